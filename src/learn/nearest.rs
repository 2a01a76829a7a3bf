//! Nearest neighbour, under Euclidean distance.

use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::{Matrix, Samples};
use crate::kernels::dot::squared_distance;

/// One temperature needs no more held-out samples than this from each fold.
const MOST_HELD_OUT: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nearest {
    pub features: Matrix,
    labels: Vec<usize>,
    classes: usize,
}

impl Nearest {
    pub fn fit(samples: Samples) -> (Self, Calibration) {
        let rule = Self {
            features: samples.features.clone(),
            labels: samples.labels.clone(),
            classes: samples.classes,
        };
        let mut held_out = Vec::new();
        for split in samples.splits() {
            let may_see = |other: usize| split.train.binary_search(&other).is_ok();
            let tested = split.test.iter().step_by(split.test.len().div_ceil(MOST_HELD_OUT).max(1));
            held_out.extend(tested.map(|&sample| (sample, rule.scores(rule.features.row(sample), may_see))));
        }
        (rule, Calibration::fit(&samples, &held_out).0)
    }

    /// For each class, minus the logarithm of the squared distance to its nearest sample that `may_see` allows.
    pub fn scores(&self, features: &[f32], may_see: impl Fn(usize) -> bool) -> Vec<f64> {
        let mut nearest = vec![f32::MAX; self.classes];
        for (sample, &label) in self.labels.iter().enumerate().filter(|(sample, _)| may_see(*sample)) {
            nearest[label] = nearest[label].min(squared_distance(features, self.features.row(sample)));
        }
        nearest.iter().map(|&distance| -libm::log(f64::from(distance) + 1e-9)).collect()
    }

    pub fn is_sound(&self, features: usize, classes: usize) -> bool {
        self.classes == classes
            && self.features.is_sound(self.labels.len(), features)
            && self.labels.iter().all(|&label| label < classes)
    }
}
