//! Relaxation labelling: match, then let connected matches support each other (equations 2 and 3).

use super::hypotheses::Hypothesis;
use super::placement::{Pose, bell};
use crate::assignment::Costs;

/// The support of a match that has none, as in a leaky noisy-OR: most features of the example have no right match, so
/// a right one often has no matched neighbour.
const LEAK: f32 = 0.3;
/// How far two right matches may differ: in the centre, as a share of the object's side, and in the scale's logarithm.
const CENTRE_SPREAD: f32 = 0.12;
const SCALE_SPREAD: f32 = 0.35;

/// The paper's Q, without its zeros: for each feature of the example, image features and their probabilities.
pub struct Probabilities {
    pub rows: Vec<Vec<Hypothesis>>,
    image_features: usize,
}

/// For each feature of the example, the hypothesis that it has been given.
pub type Matching = Vec<Option<Hypothesis>>;

impl Probabilities {
    pub fn new(mut rows: Vec<Vec<Hypothesis>>, image_features: usize) -> Self {
        rows.iter_mut().for_each(|row| normalise(row));
        Self { rows, image_features }
    }

    /// The one-to-one matching with the greatest sum of probabilities. `observe` is shown the problem.
    pub fn best_matching(&self, mut observe: impl FnMut(&Costs)) -> Matching {
        let mut costs = Costs::new(self.image_features);
        for row in &self.rows {
            costs.push_row(row.iter().map(|it| (it.feature, -f64::from(it.probability))));
        }
        observe(&costs);
        let chosen = |(choice, row): (Option<usize>, &Vec<Hypothesis>)| {
            row.iter().find(|it| Some(it.feature) == choice).copied()
        };
        costs.assign_or_pay(0.0).into_iter().zip(&self.rows).map(chosen).collect()
    }

    /// Multiplies each entry by its support and its prior, and normalises (equation 2). `neighbours` are the example's
    /// connections and then the image's, and `side` is the example's size.
    pub fn update(
        &mut self,
        matching: &Matching,
        neighbours: [&[Vec<usize>]; 2],
        side: f32,
        prior: impl Fn(usize) -> f32,
    ) {
        for (row, connected) in self.rows.iter_mut().zip(neighbours[0]) {
            let matched: Vec<Hypothesis> = connected.iter().filter_map(|&beta| matching[beta]).collect();
            for hypothesis in row.iter_mut() {
                let support = support(hypothesis, &matched, &neighbours[1][hypothesis.feature], side);
                hypothesis.probability *= (LEAK + (1.0 - LEAK) * support) * prior(hypothesis.feature);
            }
            normalise(row);
        }
    }
}

/// Equation 3, over the matches of the example's neighbours that are `connected` in the image too, as far as they agree
/// on where the object is.
fn support(hypothesis: &Hypothesis, matched: &[Hypothesis], connected: &[usize], side: f32) -> f32 {
    let Pose { centre, scale } = hypothesis.pose;
    let reach = CENTRE_SPREAD * side * libm::expf(scale);
    let mut doubt = 1.0;
    for other in matched {
        let agreement = bell((other.pose.scale - scale) / SCALE_SPREAD)
            * bell((other.pose.centre - centre).length() / reach);
        if agreement > 0.0 && connected.binary_search(&other.feature).is_ok() {
            doubt *= 1.0 - agreement * other.probability;
        }
    }
    1.0 - doubt
}

/// Row by row. Over the whole matrix, as published, all but one cluster of values would vanish.
fn normalise(row: &mut [Hypothesis]) {
    let total = row.iter().map(|it| it.probability).sum::<f32>().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|it| it.probability /= total);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;

    fn at(feature: usize, probability: f32, x: f32) -> Hypothesis {
        Hypothesis { feature, probability, pose: Pose { centre: Point::new(x, 0.0), scale: 0.0 } }
    }

    #[test]
    fn support_is_a_noisy_or_of_the_connected_matches_that_agree() {
        let matched = [at(0, 0.5, 0.0), at(1, 0.25, 0.0), at(2, 0.9, 90.0), at(3, 0.9, 0.0)];
        assert_eq!(support(&at(4, 1.0, 0.0), &matched, &[0, 1, 2], 100.0), 1.0 - 0.5 * 0.75);
    }

    #[test]
    fn neighbours_overturn_a_likelier_match_that_stands_alone() {
        let triangle = [vec![1, 2], vec![0, 2], vec![0, 1], vec![]];
        let rows = vec![vec![at(0, 1.0, 0.0)], vec![at(1, 1.0, 0.0)], vec![at(2, 0.3, 0.0), at(3, 0.7, 0.0)]];
        let mut q = Probabilities::new(rows, 4);
        let first = q.best_matching(|_| ());
        assert_eq!(first[2].unwrap().feature, 3);
        q.update(&first, [&triangle[..3], &triangle], 100.0, |_| 1.0);
        assert!(q.best_matching(|_| ()).iter().map(|label| label.unwrap().feature).eq(0..3));
    }
}
