//! What wholly labelled images add to the prior: a Gaussian process on its log odds, and another on a box's sides.
//!
//! Both have a mean of 0, so with few labels, or far from them, the prior stands. The loss is logistic and the
//! kernel wide, so a few wrong labels do little harm.

use serde::{Deserialize, Serialize};

use super::Kernel;
use super::gallery::Gallery;
use super::prior::Prior;
use super::samples::Judged;
use crate::Rect;
use crate::kernels::dot::dot;
use crate::learn::{Cholesky, logistic};
use crate::locate::embedding::Embedding;
use crate::order::sort_by_number;

/// For `classic` and for `learned`.
const KERNELS: [Kernel; 2] = [
    Kernel { parts: [1.0, 0.3, 0.6, 1.0, 0.3], size: 0.5, aspect: 0.2 },
    Kernel { parts: [2.0, 0.3, 0.3, 0.5, 0.2], size: 0.5, aspect: 0.2 },
];
/// The variance, in log odds, of the part that varies with the embedding, of an offset, and of a gain on the prior.
const VARIANCES: [f32; 3] = [10.0, 0.5, 0.05];
/// The noise in a side, relative to the process's variance.
const SIDE_RIDGE: f64 = 2.0;
/// The most proposals kept. Fitting takes time in the cube of this.
const MOST_SAMPLES: usize = 700;
const NEWTON_STEPS: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Correction {
    samples: Gallery,
    /// A coefficient for each sample: for the log odds, and for each side.
    coefficients: [Vec<f32>; 5],
    /// What is added to the prior's log odds, and the share of them that is added too.
    offset: f32,
    gain: f32,
}

/// A proposal whose truth is known.
struct Sample<'a> {
    judged: &'a Judged<'a>,
    prior: f32,
    is_object: bool,
    /// How many proposals it stands for.
    weight: f32,
}

/// The proposals to learn from. Where there are too many, those that the prior gets wrong are likelier to be kept.
fn sampled<'a>(judged: &'a [Judged]) -> Vec<Sample<'a>> {
    let mut random = fastrand::Rng::with_seed(1);
    let draw = |judged: &'a Judged| {
        let (prior, iou) = (Prior::of(&judged.cues).log_odds, judged.nearest.map_or(0.0, |(_, iou)| iou));
        let need = (logistic(prior) - f32::from(iou > 0.5)).abs() + 0.05;
        (need / (random.f32() + 1e-6), need, Sample { judged, prior, is_object: iou > 0.5, weight: 1.0 })
    };
    // Priority sampling (Duffield, Lund and Thorup, 2007), whose weights keep sums unbiased.
    let mut drawn: Vec<_> = judged.iter().map(draw).collect();
    sort_by_number(&mut drawn, |(priority, ..)| -priority);
    let threshold = drawn.get(MOST_SAMPLES).map_or(0.0, |&(priority, ..)| priority);
    let weighted =
        |(_, need, sample): (f32, f32, Sample<'a>)| Sample { weight: (threshold / need).max(1.0), ..sample };
    drawn.into_iter().take(MOST_SAMPLES).map(weighted).collect()
}

impl Correction {
    pub fn fit(judged: &[Judged], is_learned: bool) -> Self {
        let samples = sampled(judged);
        let embeddings: Vec<&Embedding> =
            samples.iter().map(|sample| &sample.judged.proposal.embedding).collect();
        let gallery = Gallery::new(&embeddings);
        let compared = gallery.compare(&embeddings);
        let gram: Vec<Vec<f32>> =
            (0..samples.len()).map(|row| KERNELS[usize::from(is_learned)].row(compared.row(row))).collect();

        let [varying, constant, linear] = VARIANCES;
        let odds = fit_log_odds(&samples, &|a, b| {
            varying * gram[a][b] + constant + linear * samples[a].prior * samples[b].prior
        });
        let [left, top, right, bottom] = fit_sides(&samples, &gram);
        Self {
            samples: gallery,
            offset: constant * odds.iter().sum::<f32>(),
            gain: linear * odds.iter().zip(&samples).map(|(value, sample)| value * sample.prior).sum::<f32>(),
            coefficients: [odds.iter().map(|value| varying * value).collect(), left, top, right, bottom],
        }
    }

    pub fn is_sound(&self) -> bool {
        self.samples.is_sound()
            && self.coefficients.iter().all(|row| row.len() == self.samples.len())
            && self
                .coefficients
                .iter()
                .flatten()
                .chain([&self.offset, &self.gain])
                .all(|value| value.abs() < 1e6)
    }

    /// For each proposal: its log odds, and how far each side should move, as a share of the box.
    pub fn apply(
        &self,
        embeddings: &[&Embedding],
        priors: &[Prior],
        is_learned: bool,
    ) -> Vec<(f32, [f32; 4])> {
        let compared = self.samples.compare(embeddings);
        let correct = |(at, prior): (usize, &Prior)| {
            let kernels = KERNELS[usize::from(is_learned)].row(compared.row(at));
            let [change, shift @ ..] =
                self.coefficients.each_ref().map(|coefficients| dot(coefficients, &kernels));
            (
                (1.0 + self.gain) * prior.log_odds + self.offset + change,
                shift.map(|side| side.clamp(-0.3, 0.3)),
            )
        };
        priors.iter().enumerate().map(correct).collect()
    }
}

/// The coefficients of the most probable process under a logistic loss, by Newton's method.
fn fit_log_odds(samples: &[Sample], covariance: &dyn Fn(usize, usize) -> f32) -> Vec<f32> {
    let (mut changes, mut coefficients) = (vec![0.0; samples.len()], Vec::new());
    for _ in 0..NEWTON_STEPS {
        let linearised = |(sample, change): (&Sample, &f32)| {
            let probability = logistic(sample.prior + change);
            // The floor on the curvature keeps a confident mistake from throwing a step too far.
            let curvature = (probability * (1.0 - probability))
                .max(0.5 * (f32::from(sample.is_object) - probability).abs().min(0.3))
                .max(1e-4);
            let target = change + (f32::from(sample.is_object) - probability) / curvature;
            (f64::from(target), 1.0 / (curvature * sample.weight))
        };
        let (targets, noise): (Vec<f64>, Vec<f32>) = samples.iter().zip(&changes).map(linearised).unzip();
        let factor = Cholesky::new(samples.len(), 1e-3, |a, b| {
            f64::from(covariance(a, b) + if a == b { noise[a] } else { 0.0 })
        });
        coefficients =
            factor.backward(factor.forward(targets)).into_iter().map(|value| value as f32).collect();
        changes = (0..samples.len())
            .map(|a| (0..samples.len()).map(|b| covariance(a, b) * coefficients[b]).sum())
            .collect();
    }
    coefficients
}

/// For each side, the coefficients of a ridge regression on the proposals that lie on an object.
fn fit_sides(samples: &[Sample], gram: &[Vec<f32>]) -> [Vec<f32>; 4] {
    let truth = |at: usize| {
        samples[at].judged.nearest.filter(|&(_, iou)| iou > 0.4).map(|(object, _)| (at, object.bounds))
    };
    let matched: Vec<(usize, Rect)> = (0..samples.len()).filter_map(truth).collect();
    let factor = Cholesky::new(matched.len(), SIDE_RIDGE, |a, b| f64::from(gram[matched[a].0][matched[b].0]));
    std::array::from_fn(|side| {
        let shift = |&(at, to): &(usize, Rect)| {
            let from = samples[at].judged.proposal.bounds;
            let length = if side % 2 == 0 { from.width() } else { from.height() };
            f64::from([to.x0 - from.x0, to.y0 - from.y0, to.x1 - from.x1, to.y1 - from.y1][side] / length)
        };
        let (solved, mut all) =
            (factor.backward(factor.forward(matched.iter().map(shift).collect())), vec![0.0; samples.len()]);
        matched.iter().zip(solved).for_each(|(&(at, _), value)| all[at] = value as f32);
        all
    })
}

/// The box with each side moved by a share of its length.
pub fn shifted(bounds: Rect, [left, top, right, bottom]: [f32; 4]) -> Rect {
    let (Rect { x0, y0, x1, y1 }, width, height) = (bounds, bounds.width(), bounds.height());
    Rect::new(x0 + left * width, y0 + top * height, x1 + right * width, y1 + bottom * height)
}
