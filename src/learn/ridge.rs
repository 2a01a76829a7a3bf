//! Kernel ridge regression onto each class's indicator (Rifkin and Lippert, 2007).
//!
//! It minimises Σ w(i) (y(i) - β·φ(i))² + λ |β|². With h(i) the leverage of a sample on its own fit f(i), the
//! fit without that sample is (f(i) - h(i) y(i)) / (1 - h(i)). So leave-one-out scores cost about as much as
//! one fit, and they choose the kernel's width, λ and the calibration.

use super::calibration::{Calibration, HeldOut, least_loss, level};
use super::kernel::{Distances, Machine};
use super::matrix::Cholesky;
use super::{Matrix, Samples};
use crate::kernels::dot::dot;

const GAMMAS: [f64; 2] = [0.25, 1.0];
const RIDGES: [f64; 4] = [0.01, 0.03, 0.1, 0.3];
/// The width and ridge are chosen on at most this many samples.
const MOST_FOR_TUNING: usize = 384;

pub fn fit(mut samples: Samples) -> (Machine, Calibration) {
    let factors = samples.standardise();
    let (gamma, ridge) = tune(&samples.balanced(MOST_FOR_TUNING));
    let distances = Distances::of(&samples);
    let embedding = distances.embed(gamma);
    let (weights, mut held_out) = Equations::new(&samples, &embedding.points).solve(ridge);
    let shifts = level(&samples, &mut held_out);
    (embedding.machine(weights, &shifts, factors), Calibration::fit(&samples, &held_out).0)
}

fn tune(samples: &Samples) -> (f64, f64) {
    let distances = Distances::of(samples);
    least_loss(GAMMAS.into_iter().flat_map(|gamma| {
        let points = distances.embed(gamma).points;
        let equations = Equations::new(samples, &points);
        RIDGES.map(|ridge| {
            let (_, mut held_out) = equations.solve(ridge);
            level(samples, &mut held_out);
            ((gamma, ridge), Calibration::fit(samples, &held_out).1)
        })
    }))
}

/// The normal equations, without the ridge.
struct Equations<'a> {
    samples: &'a Samples,
    points: &'a Matrix<f64>,
    /// The lower triangle of Φᵀ W Φ.
    products: Vec<Vec<f64>>,
    /// Φᵀ W y, for each class.
    moments: Vec<Vec<f64>>,
}

impl<'a> Equations<'a> {
    fn new(samples: &'a Samples, points: &'a Matrix<f64>) -> Self {
        let (columns, weights) = (points.transposed(), samples.weights());
        let project = |values: &[f64], count: usize| -> Vec<f64> {
            let weighted: Vec<f64> =
                values.iter().zip(&weights).map(|(value, weight)| value * weight).collect();
            columns.rows().take(count).map(|column| dot(column, &weighted)).collect()
        };
        let products = columns.rows().zip(1..).map(|(column, count)| project(column, count)).collect();
        let indicator =
            |class| samples.labels.iter().map(|&label| f64::from(label == class)).collect::<Vec<_>>();
        let moments = (0..samples.classes).map(|class| project(&indicator(class), points.width())).collect();
        Self { samples, points, products, moments }
    }

    /// Each class's β, and each sample's scores when it is left out.
    fn solve(&self, ridge: f64) -> (Vec<Vec<f64>>, Vec<HeldOut>) {
        let factor = Cholesky::new(self.products.len(), ridge, |row, column| self.products[row][column]);
        let solutions: Vec<Vec<f64>> =
            self.moments.iter().map(|moment| factor.backward(factor.forward(moment.clone()))).collect();
        let leave_out = |(sample, weight): (usize, f64)| {
            let (point, label) = (self.points.row(sample), self.samples.labels[sample]);
            let whitened = factor.forward(point.to_vec());
            let leverage = weight * dot(&whitened, &whitened);
            let score = |(class, solution): (usize, &Vec<f64>)| {
                (dot(solution, point) - leverage * f64::from(class == label)) / (1.0 - leverage)
            };
            (sample, solutions.iter().enumerate().map(score).collect())
        };
        let held_out = self.samples.weights().into_iter().enumerate().map(leave_out).collect();
        (solutions, held_out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::dot::squared_distance;
    use crate::learn::tests::rings;

    #[test]
    fn left_out_scores_are_those_of_exact_kernel_ridge_without_the_sample() {
        let samples = rings(16, 2, 1.0, 1);
        let points = Distances::of(&samples).embed(1.0).points;
        let kernel =
            |a, b| 1.0 + f64::from(-squared_distance(samples.features.row(a), samples.features.row(b))).exp();
        for (sample, scores) in Equations::new(&samples, &points).solve(0.1).1 {
            let others: Vec<usize> = (0..24).filter(|&other| other != sample).collect();
            let ridge = |row, column| if row == column { 0.1 / samples.weights()[others[row]] } else { 0.0 };
            let factor = Cholesky::new(23, 0.0, |row, column| {
                kernel(others[row], others[column]) + ridge(row, column)
            });
            let targets = others.iter().map(|&other| f64::from(samples.labels[other] == 0)).collect();
            let duals = factor.backward(factor.forward(targets));
            let expected: f64 =
                others.iter().zip(duals).map(|(&other, dual)| dual * kernel(sample, other)).sum();
            assert!((scores[0] - expected).abs() < 5e-3, "{} {expected}", scores[0]);
        }
    }
}
