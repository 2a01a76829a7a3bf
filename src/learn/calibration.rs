//! Scores to probabilities, by one temperature fitted to scores of samples that the learner did not see.
//!
//! As in Platt (1999), the target for a class of n samples is (n + 1) / (n + 2) rather than 1, so that a few
//! samples, all judged rightly, do not claim certainty. A temperature never changes which class is likeliest.

use serde::{Deserialize, Serialize};

use super::{Samples, argmax};
use crate::kernels::dot::{add_scaled, dot};

const SHARPNESS: [f64; 2] = [1e-2, 1e3];
const HALVINGS: usize = 24;

/// A sample's index, and the score that each class got without it.
pub type HeldOut = (usize, Vec<f64>);

/// One sample's part in a sum, from its scores, its probabilities and their targets.
type Term = fn(&[f64], &[f64], &[f64]) -> f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// One over the temperature.
    sharpness: f64,
}

impl Calibration {
    /// The calibration of least cross-entropy, and that cross-entropy.
    pub fn fit(samples: &Samples, held_out: &[HeldOut]) -> (Self, f64) {
        let (sizes, weights) = (samples.sizes(), samples.weights());
        let target = |label: usize| {
            let doubt = 1.0 / (sizes[label] + 2) as f64;
            let mut target = vec![doubt / (samples.classes - 1) as f64; samples.classes];
            target[label] = 1.0 - doubt;
            target
        };
        let targets: Vec<Vec<f64>> = (0..samples.classes).map(target).collect();
        let total = |calibration: Self, term: Term| -> f64 {
            let weighted = |(sample, scores): &HeldOut| {
                weights[*sample]
                    * term(scores, &calibration.probabilities(scores), &targets[samples.labels[*sample]])
            };
            held_out.iter().map(weighted).sum()
        };
        // The loss is convex in the sharpness, so the sign of its slope says which half holds the least.
        let [mut low, mut high] = SHARPNESS;
        for _ in 0..HALVINGS {
            let sharpness = (low * high).sqrt();
            let slope =
                total(Self { sharpness }, |scores, said, target| dot(scores, said) - dot(scores, target));
            *(if slope < 0.0 { &mut low } else { &mut high }) = sharpness;
        }
        let best = Self { sharpness: low };
        (best, total(best, |_, said, target| cross_entropy(said, target)))
    }

    /// The softmax of the sharpened scores.
    pub fn probabilities(self, scores: &[f64]) -> Vec<f64> {
        let best = scores[argmax(scores)];
        let odds: Vec<f64> = scores.iter().map(|score| libm::exp(self.sharpness * (score - best))).collect();
        let total: f64 = odds.iter().sum();
        odds.iter().map(|odds| odds / total).collect()
    }

    pub fn is_sound(self) -> bool {
        (SHARPNESS[0]..=SHARPNESS[1]).contains(&self.sharpness)
    }
}

/// Shifts each class's score so that 0 lies half way between its mean on its own samples and on the other
/// classes', and returns the shifts. A kernel machine fits a small class well, but underrates its new members.
pub fn level(samples: &Samples, held_out: &mut [HeldOut]) -> Vec<f64> {
    let weights = samples.weights();
    let mean = |class: usize, of_own: bool| {
        let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
        for (sample, scores) in
            held_out.iter().filter(|(sample, _)| (samples.labels[*sample] == class) == of_own)
        {
            sum += weights[*sample] * scores[class];
            total += weights[*sample];
        }
        sum / total
    };
    let shifts: Vec<f64> =
        (0..samples.classes).map(|class| -0.5 * (mean(class, true) + mean(class, false))).collect();
    held_out.iter_mut().for_each(|(_, scores)| add_scaled(scores, 1.0, &shifts));
    shifts
}

fn cross_entropy(said: &[f64], target: &[f64]) -> f64 {
    said.iter().zip(target).map(|(said, target)| -target * libm::log(said.max(f64::MIN_POSITIVE))).sum()
}

/// The candidate of least loss; of equals, the first.
pub fn least_loss<T>(candidates: impl IntoIterator<Item = (T, f64)>) -> T {
    candidates.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a candidate").0
}
