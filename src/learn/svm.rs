//! Support vector machines, one class against the rest, by dual coordinate descent (Hsieh et al., 2008).
//!
//! Each minimises ½ |β|² + C Σ w(i) max(0, 1 - y(i) β·φ(i)). Held-out folds choose C and the calibration.

use super::calibration::{Calibration, least_loss, level};
use super::kernel::{Distances, Machine};
use super::{Matrix, Samples};
use crate::kernels::dot::{add_scaled, dot};

const GAMMA: f64 = 1.0;
const COSTS: [f64; 2] = [1.0, 10.0];
/// Descent ends when no margin is further than this from where optimality wants it.
const TOLERANCE: f64 = 0.05;
const MOST_PASSES: usize = 100;

pub fn fit(mut samples: Samples) -> (Machine, Calibration) {
    let factors = samples.standardise();
    let distances = Distances::of(&samples);
    let embedding = distances.embed(GAMMA);
    let (points, weights) = (&embedding.points, samples.weights());
    let solve = |members: &[usize], cost: f64| -> Vec<Vec<f64>> {
        let against_rest = |class: usize| {
            let term = |&sample: &usize| {
                let side = if samples.labels[sample] == class { 1.0 } else { -1.0 };
                Term { sample, side, limit: cost * weights[sample], dual: 0.0 }
            };
            descend(points, &mut members.iter().map(term).collect::<Vec<_>>())
        };
        (0..samples.classes).map(against_rest).collect()
    };
    let (cost, shifts, calibration) = least_loss(COSTS.map(|cost| {
        let mut held_out = Vec::new();
        for split in samples.splits() {
            let planes = solve(&split.train, cost);
            let scores = |sample| planes.iter().map(|plane| dot(plane, points.row(sample))).collect();
            held_out.extend(split.test.iter().map(|&sample| (sample, scores(sample))));
        }
        let shifts = level(&samples, &mut held_out);
        let (calibration, loss) = Calibration::fit(&samples, &held_out);
        ((cost, shifts, calibration), loss)
    }));
    let everything: Vec<usize> = (0..samples.labels.len()).collect();
    (embedding.machine(solve(&everything, cost), &shifts, factors), calibration)
}

/// One sample's part in the dual problem: 0 ≤ `dual` ≤ `limit`.
struct Term {
    sample: usize,
    side: f64,
    limit: f64,
    dual: f64,
}

fn descend(points: &Matrix<f64>, terms: &mut [Term]) -> Vec<f64> {
    let (mut plane, mut random) = (vec![0.0; points.width()], fastrand::Rng::with_seed(0));
    for _ in 0..MOST_PASSES {
        super::shuffle(terms, &mut random);
        let mut worst: f64 = 0.0;
        for Term { sample, side, limit, dual } in &mut *terms {
            let point = points.row(*sample);
            let slope = *side * dot(&plane, point) - 1.0;
            if (slope > 0.0 && *dual > 0.0) || (slope < 0.0 && dual < limit) {
                let moved = (*dual - slope / dot(point, point)).clamp(0.0, *limit);
                add_scaled(&mut plane, (moved - *dual) * *side, point);
                (*dual, worst) = (moved, worst.max(slope.abs()));
            }
        }
        if worst < TOLERANCE {
            break;
        }
    }
    plane
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::tests::rings;

    #[test]
    fn the_duality_gap_closes() {
        let samples = rings(100, 2, 1.5, 1);
        let points = Distances::of(&samples).embed(GAMMA).points;
        let term =
            |sample| Term { sample, side: 2.0 * samples.labels[sample] as f64 - 1.0, limit: 1.0, dual: 0.0 };
        let mut terms: Vec<Term> = (0..150).map(term).collect();
        let plane = descend(&points, &mut terms);
        let hinge = |term: &Term| (1.0 - term.side * dot(&plane, points.row(term.sample))).max(0.0);
        let primal = 0.5 * dot(&plane, &plane) + terms.iter().map(hinge).sum::<f64>();
        let dual = terms.iter().map(|term| term.dual).sum::<f64>() - 0.5 * dot(&plane, &plane);
        assert!(dual <= primal && primal < 1.01 * dual, "{primal} {dual}");
    }
}
