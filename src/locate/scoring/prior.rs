//! What a proposal's cues say before anything is learned about its label: a small, fixed perceptron.
//!
//! `benches/locate_fit.py` fits it, on sets that the decoder had not seen. On a set that it has not seen itself, it
//! ranks well but may be too shy or too bold, so it is averaged with the sources' own scores, which err in other ways.

use std::sync::LazyLock;

use super::cues::{COUNT, Cues, DENSE, EXEMPLAR};
use crate::kernels::dot::dot;
use crate::learn::logistic;

const HIDDEN: usize = 24;
/// The perceptron's share of the log odds.
const SHARE: f32 = 0.55;
/// Added to its log odds. Misses then about equal false finds, which is what a count needs.
const BOLDNESS: f32 = 0.5;
/// The decoder's log odds at which half its boxes are right. Its focal loss also flattens them by about half.
const DENSE_EVEN: f32 = 0.4;
/// Past these log odds, the exemplars' search has seen something very like an example, and knows its box best.
const EXEMPLAR_SURE: f32 = 1.0;

/// The hidden units' weights over the cues, and then each output's over the cues and the units. Biases come last.
static WEIGHTS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    include_bytes!("prior.bin").as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
});

pub struct Prior {
    /// That the proposal is an object.
    pub log_odds: f32,
    /// How far its box should go from the dense source's to the exemplars', in 0..1.
    pub blend: f32,
}

impl Prior {
    pub fn of(cues: &Cues) -> Self {
        let (units, outputs) = WEIGHTS.split_at(HIDDEN * (COUNT + 1));
        let apply = |inputs: &[f32], weights: &[f32]| dot(inputs, weights) + weights[inputs.len()];
        let hidden = units.chunks(COUNT + 1).map(|unit| apply(cues, unit).max(0.0));
        let inputs: Vec<f32> = cues.iter().copied().chain(hidden).collect();
        let (score, blend) = outputs.split_at(inputs.len() + 1);
        let of_sources = (2.0 * (cues[DENSE] - DENSE_EVEN)).max(cues[EXEMPLAR]);
        let sureness = (cues[EXEMPLAR] - EXEMPLAR_SURE).max(0.0);
        Self {
            log_odds: SHARE * (apply(&inputs, score) + BOLDNESS) + (1.0 - SHARE) * of_sources + sureness,
            blend: logistic(apply(&inputs, blend)).max(sureness.min(2.0) / 2.0),
        }
    }
}
