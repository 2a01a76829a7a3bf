//! Whether an image is like any that a model has learned from.
//!
//! A classifier must choose among its classes, and is often surest of what lies far from them all. So a second kernel
//! ridge regression is fitted: to 1 at the training images, and to 0 at a few strangers, which are the mean statistics
//! of everyday photos. Far from both it falls to 0 by itself. The strangers show it in which directions other photos lie,
//! which distance alone does not. Its leave-one-out values at the training images set the threshold.

use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::kernels::dot::{dot, squared_distance};
use crate::learn::{Cholesky, Matrix};
use crate::order::sort_by_number;

/// Rows of `learned` statistics, which start with those of `classic`, as the upper halves of 32-bit floats.
const STRANGERS: &[u8] = include_bytes!("strangers.bin");
/// Time grows with the cube of this.
const MOST_EXAMPLES: usize = 1000;
/// The kernel's sharpness, for samples whose mean squared distance is 1.
const GAMMA: f64 = 0.25;
const RIDGE: f64 = 0.01;
/// The share of a model's own kind of image that may be called unfamiliar.
const FALSE_ALARMS: f64 = 0.036;
/// An image this familiar always passes, however tightly the training images lie together.
const ALWAYS_FAMILIAR: f64 = 0.75;
/// Too few images do not reach that share. For each factor of e that is lacking, the threshold goes below the least of
/// them by this share of its distance from the median.
const TAIL: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Familiarity {
    strangers: Vec<Vec<f32>>,
    gamma: f64,
    /// For each example, and then each stranger.
    weights: Vec<f64>,
    threshold: f64,
}

/// The statistics of other things, as `recipe` measures them.
pub fn strangers(recipe: Recipe) -> impl Iterator<Item = Vec<f32>> {
    let [wanted, stored] = [recipe, Recipe::Learned].map(|recipe| recipe.groups().iter().sum::<usize>());
    let value = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
    let rows = STRANGERS.as_chunks().0.chunks_exact(stored).filter(move |_| wanted > 0);
    rows.map(move |row| row[..wanted].iter().map(value).collect())
}

impl Familiarity {
    pub fn fit(examples: &Matrix, strangers: Vec<Vec<f32>>) -> Self {
        let points: Vec<&[f32]> = spaced(examples).chain(strangers.iter().map(Vec::as_slice)).collect();
        let distances: Vec<Vec<f32>> = (points.iter().enumerate())
            .map(|(row, point)| points[..=row].iter().map(|other| squared_distance(point, other)).collect())
            .collect();
        let (count, size) = (points.len() - strangers.len(), points.len());
        let total: f64 = distances[..count].iter().flatten().map(|&distance| f64::from(distance)).sum();
        let gamma = GAMMA / (2.0 * total / (count * count) as f64).max(1e-9);
        let factor =
            Cholesky::new(size, RIDGE, |row, column| libm::exp(-gamma * f64::from(distances[row][column])));
        let weights = factor.backward(factor.forward((0..size).map(|at| f64::from(at < count)).collect()));
        let left_out = |example: usize| {
            let column = factor.forward((0..size).map(|at| f64::from(at == example)).collect());
            1.0 - weights[example] / dot(&column, &column).max(f64::MIN_POSITIVE)
        };
        Self { threshold: threshold((0..count).map(left_out).collect()), strangers, gamma, weights }
    }

    pub fn knows(&self, examples: &Matrix, point: &[f32]) -> bool {
        let points = spaced(examples).chain(self.strangers.iter().map(Vec::as_slice));
        let likeness = points.map(|other| libm::exp(-self.gamma * f64::from(squared_distance(point, other))));
        dot(&likeness.collect::<Vec<_>>(), &self.weights) >= self.threshold
    }

    pub fn is_sound(&self, examples: &Matrix) -> bool {
        self.weights.len() == spaced(examples).len() + self.strangers.len()
            && self.strangers.iter().all(|stranger| stranger.len() == examples.width())
    }
}

fn spaced(examples: &Matrix) -> impl ExactSizeIterator<Item = &[f32]> {
    examples.rows().step_by(examples.height().div_ceil(MOST_EXAMPLES))
}

/// A new image falls below the k-th least of n with probability k / (n + 1).
fn threshold(mut left_out: Vec<f64>) -> f64 {
    sort_by_number(&mut left_out, |&value| value);
    let rank = FALSE_ALARMS * (left_out.len() + 1) as f64;
    let (low, median) = (left_out[(rank as usize).saturating_sub(1)], left_out[left_out.len() / 2]);
    (low + TAIL * (median - low) * libm::log(rank).min(0.0)).min(ALWAYS_FAMILIAR)
}
