//! Machines whose score for a class is b + Σ c(j) exp(-γ |x - z(j)|²), over landmarks z.
//!
//! With L Lᵀ the kernel among the landmarks, φ(x) = L⁻¹ k(x) has the kernel as its dot product (Williams and
//! Seeger, 2001), so any linear learner on φ is a kernel learner. Up to [`MOST_LANDMARKS`] samples, all are
//! landmarks and this is exact. Past that, time and memory grow only in proportion to the samples.

use serde::{Deserialize, Serialize};

use super::matrix::Cholesky;
use super::{Matrix, Samples};
use crate::kernels::dot::{dot, squared_distance};

const MOST_LANDMARKS: usize = 768;
/// Outweighs the rounding of the distances, which would break the factor where landmarks are nearly alike.
const JITTER: f64 = 1e-4;
/// Distances are measured for this many samples at once, which stay in the cache while the landmarks pass.
const BLOCK: usize = 16;

/// The places of the samples that become landmarks.
pub fn landmarks_among(labels: &[usize]) -> Vec<usize> {
    super::interleave(labels).into_iter().take(MOST_LANDMARKS).collect()
}

/// The squared distances from each sample to each landmark, and among the landmarks.
pub struct Distances {
    landmarks: Matrix,
    from_samples: Matrix,
    among: Matrix,
}

impl Distances {
    pub fn of(samples: &Samples) -> Self {
        let chosen = landmarks_among(&samples.labels);
        let (landmarks, rows) =
            (samples.features.select(&chosen), samples.features.rows().collect::<Vec<_>>());
        let measure = |block: &[&[f32]]| {
            let mut distances = vec![Vec::with_capacity(chosen.len()); block.len()];
            for landmark in landmarks.rows() {
                distances
                    .iter_mut()
                    .zip(block)
                    .for_each(|(row, sample)| row.push(squared_distance(sample, landmark)));
            }
            distances
        };
        let from_samples = Matrix::from_rows(chosen.len(), rows.chunks(BLOCK).flat_map(measure));
        Self { landmarks, among: from_samples.select(&chosen), from_samples }
    }

    pub fn embed(&self, gamma: f64) -> Embedding<'_> {
        let factor =
            Cholesky::new(self.among.width(), JITTER, |row, column| bell(gamma, self.among.row(row)[column]));
        let embed = |distances: &[f32]| {
            let mut point = factor.forward(distances.iter().map(|&distance| bell(gamma, distance)).collect());
            point.push(1.0);
            point
        };
        let points = Matrix::from_rows(self.among.width() + 1, self.from_samples.rows().map(embed));
        Embedding { points, landmarks: &self.landmarks, gamma, factor }
    }
}

fn bell(gamma: f64, squared_distance: f32) -> f64 {
    libm::exp(-gamma * f64::from(squared_distance))
}

/// The samples in the kernel's space.
pub struct Embedding<'a> {
    /// φ(x) of each sample, and then a 1 for the bias.
    pub points: Matrix<f64>,
    landmarks: &'a Matrix,
    gamma: f64,
    factor: Cholesky,
}

impl Embedding<'_> {
    /// The machine that scores as these linear weights do, plus `shifts`, for features that `factors` standardise.
    pub fn machine(&self, mut weights: Vec<Vec<f64>>, shifts: &[f64], factors: Vec<f32>) -> Machine {
        let bias = self.points.width() - 1;
        weights.iter_mut().zip(shifts).for_each(|(weights, shift)| weights[bias] += shift);
        // The factor is one row short of the weights, so the bias passes through.
        let coefficients = weights.into_iter().map(|weights| self.factor.backward(weights));
        Machine {
            factors: Matrix::from_rows(factors.len(), [factors]),
            landmarks: self.landmarks.clone(),
            gamma: self.gamma,
            coefficients: Matrix::from_rows(self.points.width(), coefficients),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    factors: Matrix,
    pub landmarks: Matrix,
    gamma: f64,
    /// For each class: one for each landmark, and then the bias.
    coefficients: Matrix<f64>,
}

impl Machine {
    pub fn scaled(&self, features: &[f32]) -> Vec<f32> {
        features.iter().zip(self.factors.row(0)).map(|(value, factor)| value * factor).collect()
    }

    pub fn scores(&self, features: &[f32]) -> Vec<f64> {
        let scaled = self.scaled(features);
        let likeness =
            self.landmarks.rows().map(|landmark| bell(self.gamma, squared_distance(&scaled, landmark)));
        let terms: Vec<f64> = likeness.chain([1.0]).collect();
        self.coefficients.rows().map(|coefficients| dot(coefficients, &terms)).collect()
    }

    pub fn is_sound(&self, features: usize, classes: usize) -> bool {
        let count = self.landmarks.height();
        self.gamma.is_normal()
            && self.gamma > 0.0
            && self.factors.is_sound(1, features)
            && self.landmarks.is_sound(count, features)
            && self.coefficients.is_sound(classes, count + 1)
    }
}
