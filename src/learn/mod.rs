//! Learners on vectors of numbers. They know nothing of images.
//!
//! A [`Classifier`] is a rule that scores each class (`nearest`, or a `kernel` machine fitted by `ridge` or
//! `svm`) and a `calibration` that turns scores into probabilities. Kernel machines and calibration give every
//! class the same weight, whatever its size.

mod bank;
mod calibration;
mod conjugate;
mod kernel;
mod kmeans;
mod linear;
mod matrix;
mod nearest;
mod ridge;
mod samples;
mod svm;

use serde::{Deserialize, Serialize};

pub use self::bank::{Bank, rounded};
use self::calibration::Calibration;
pub use self::conjugate::conjugate_gradients;
use self::kernel::Machine;
pub use self::kmeans::Codebook;
pub use self::linear::{Linear, Sample, logistic};
pub use self::matrix::{Cholesky, Matrix, argmax};
use self::nearest::Nearest;
pub use self::samples::{Samples, interleave, shuffle};

/// Gives the probability of each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    rule: Rule,
    calibration: Calibration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Rule {
    Nearest(Nearest),
    Kernel(Machine),
}

impl Classifier {
    pub fn nearest(samples: Samples) -> Self {
        let (nearest, calibration) = Nearest::fit(samples);
        Self { rule: Rule::Nearest(nearest), calibration }
    }

    pub fn ridge(samples: Samples) -> Self {
        let (machine, calibration) = ridge::fit(samples);
        Self { rule: Rule::Kernel(machine), calibration }
    }

    pub fn svm(samples: Samples) -> Self {
        let (machine, calibration) = svm::fit(samples);
        Self { rule: Rule::Kernel(machine), calibration }
    }

    pub fn probabilities(&self, features: &[f32]) -> Vec<f64> {
        self.calibration.probabilities(&match &self.rule {
            Rule::Nearest(nearest) => nearest.scores(features, |_| true),
            Rule::Kernel(machine) => machine.scores(features),
        })
    }

    /// For nearest neighbour: the probabilities of one training sample, from those others that `may_see` allows.
    pub fn left_out(&self, sample: usize, may_see: impl Fn(usize) -> bool) -> Option<Vec<f64>> {
        let Rule::Nearest(nearest) = &self.rule else { return None };
        Some(self.calibration.probabilities(&nearest.scores(nearest.features.row(sample), may_see)))
    }

    /// The training samples that the rule keeps, as [`Self::scaled`] gives them.
    pub fn examples(&self) -> &Matrix {
        match &self.rule {
            Rule::Nearest(nearest) => &nearest.features,
            Rule::Kernel(machine) => &machine.landmarks,
        }
    }

    /// The place of each of those among the samples that had these `labels`.
    pub fn places_of_examples(&self, labels: &[usize]) -> Vec<usize> {
        match &self.rule {
            Rule::Nearest(_) => (0..labels.len()).collect(),
            Rule::Kernel(_) => kernel::landmarks_among(labels),
        }
    }

    /// Features in the units in which the rule measures distance.
    pub fn scaled(&self, features: &[f32]) -> Vec<f32> {
        let Rule::Kernel(machine) = &self.rule else { return features.to_vec() };
        machine.scaled(features)
    }

    /// The inverse of that.
    pub fn unscaled(&self, example: &[f32]) -> Vec<f32> {
        let factors = self.scaled(&vec![1.0; example.len()]);
        example.iter().zip(factors).map(|(value, factor)| value / factor.max(1e-12)).collect()
    }

    /// Whether a classifier that was read from a file is whole, and has this shape.
    pub fn is_sound(&self, features: usize, classes: usize) -> bool {
        self.calibration.is_sound()
            && match &self.rule {
                Rule::Nearest(nearest) => nearest.is_sound(features, classes),
                Rule::Kernel(machine) => machine.is_sound(features, classes),
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noisy rings about the origin, which no line separates. Each class is half the size of the last.
    pub fn rings(largest: usize, classes: usize, noise: f32, seed: u64) -> Samples {
        let mut random = fastrand::Rng::with_seed(seed);
        let labels: Vec<usize> = (0..classes).flat_map(|class| vec![class; largest >> class]).collect();
        let points = labels.iter().map(|&class| {
            let (angle, radius) = (random.f32() * 6.3, class as f32 + noise * (random.f32() + random.f32()));
            [radius * angle.cos(), radius * angle.sin()]
        });
        let folds = (0..labels.len()).map(|index| [index % 5; 2]).collect();
        Samples { features: Matrix::from_rows(2, points), groups: vec![2], labels, classes, folds }
    }

    /// Balanced accuracy, and the mean probability that the answers claim.
    fn measure(classifier: &Classifier, test: &Samples) -> (f64, f64) {
        let (mut accuracy, mut claimed) = (0.0, 0.0);
        for ((features, &label), weight) in test.features.rows().zip(&test.labels).zip(test.weights()) {
            let (probabilities, share) =
                (classifier.probabilities(features), weight / test.labels.len() as f64);
            accuracy += share * f64::from(argmax(&probabilities) == label);
            claimed += share * probabilities[argmax(&probabilities)];
        }
        (accuracy, claimed)
    }

    #[test]
    fn every_learner_separates_unequal_rings() {
        for fit in [Classifier::nearest, Classifier::ridge, Classifier::svm] {
            let classifier = fit(rings(160, 3, 0.3, 1));
            assert!(classifier.is_sound(2, 3) && !classifier.is_sound(3, 3) && !classifier.is_sound(2, 2));
            assert!(measure(&classifier, &rings(400, 3, 0.3, 2)).0 > 0.97);
        }
    }

    #[test]
    fn a_small_class_is_found_as_often_as_a_large_one() {
        // With more features than samples a kernel machine fits every sample, and weights alone change nothing.
        let clouds = |sizes: [usize; 2], seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let labels = [vec![0; sizes[0]], vec![1; sizes[1]]].concat();
            let rows = labels.iter().map(|&class| [(); 200].map(|()| random.f32() + 0.08 * class as f32));
            let folds = (0..labels.len()).map(|index| [index % 5; 2]).collect();
            Samples { features: Matrix::from_rows(200, rows), groups: vec![200], labels, classes: 2, folds }
        };
        for fit in [Classifier::ridge, Classifier::svm] {
            assert!(measure(&fit(clouds([150, 12], 1)), &clouds([300, 300], 2)).0 > 0.85);
        }
    }

    #[test]
    fn probabilities_are_calibrated_where_classes_overlap() {
        for fit in [Classifier::nearest, Classifier::ridge, Classifier::svm] {
            let (accuracy, claimed) = measure(&fit(rings(600, 2, 1.5, 3)), &rings(2000, 2, 1.5, 4));
            assert!(
                (0.6..0.85).contains(&accuracy) && (accuracy - claimed).abs() < 0.05,
                "{accuracy} {claimed}"
            );
        }
    }
}
