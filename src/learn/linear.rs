//! Weighted ridge regression with an intercept, by conjugate gradients.

use super::conjugate_gradients;
use crate::kernels::dot::{add_scaled, dot};

/// Enough for the ridges in use, which leave the system well conditioned.
const STEPS: usize = 16;

/// The probability for some log odds.
pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}

/// One row of a regression.
pub struct Sample {
    pub features: Vec<f32>,
    pub target: f32,
    pub weight: f32,
}

/// The function `weights · x + bias`.
pub struct Linear {
    pub weights: Vec<f32>,
    pub bias: f32,
}

impl Linear {
    /// Minimises the weighted sum of squared errors, plus `ridge` times the squared length of the weights.
    pub fn ridge(samples: &[Sample], dimensions: usize, ridge: f32) -> Self {
        let total = samples.iter().map(|sample| sample.weight).sum::<f32>().max(1e-12);
        let level = samples.iter().map(|sample| sample.weight * sample.target).sum::<f32>() / total;
        let (mut mean, mut target) = (vec![0.0; dimensions], vec![0.0; dimensions]);
        for Sample { features, target: wanted, weight } in samples {
            add_scaled(&mut mean, weight / total, features);
            add_scaled(&mut target, weight * (wanted - level), features);
        }
        let scatter_times = |direction: &[f32]| {
            let mut product: Vec<f32> = direction.iter().map(|value| ridge * value).collect();
            let centre = dot(&mean, direction);
            for Sample { features, weight, .. } in samples {
                add_scaled(&mut product, weight * (dot(features, direction) - centre), features);
            }
            product
        };
        let weights =
            conjugate_gradients(&target, STEPS, 1e-4 * dot(&target, &target) + 1e-12, scatter_times);
        Self { bias: level - dot(&weights, &mean), weights }
    }

    pub fn apply(&self, features: &[f32]) -> f32 {
        dot(&self.weights, features) + self.bias
    }

    /// The function that gives 0 where this gives `low`, and 1 where it gives `high`.
    pub fn stretched(self, low: f32, high: f32) -> Self {
        let gain = 1.0 / (high - low);
        Self {
            weights: self.weights.iter().map(|weight| weight * gain).collect(),
            bias: (self.bias - low) * gain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_recovered_and_a_weightless_outlier_ignored() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut samples: Vec<Sample> = (0..50)
            .map(|_| vec![random.f32() + 3.0, random.f32()])
            .map(|x| Sample { target: 2.0 * x[0] - x[1] + 5.0, features: x, weight: 1.0 })
            .collect();
        samples.push(Sample { features: vec![9.0, 9.0], target: -100.0, weight: 0.0 });
        assert!((Linear::ridge(&samples, 2, 1e-4).apply(&[3.5, 2.0]) - 10.0).abs() < 0.02);
    }
}
