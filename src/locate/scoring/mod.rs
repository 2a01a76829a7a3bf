//! The head: from a proposal to a label, a probability and a box.
//!
//! It starts from a fixed `prior` on the proposal's `cues`, so one example is enough. Every decision then adds to
//! it, through one kernel on embeddings:
//!
//! | Decision | Teaches | By |
//! |---|---|---|
//! | A box with a label | Which label a proposal has | `labels` |
//! | A rejected box | What is not wanted | The nearest neighbour of each kind |
//! | A wholly labelled image | What the prior gets wrong here, and where sides belong | `correction` |

mod correction;
pub mod cues;
mod gallery;
mod labels;
mod prior;
pub mod samples;

use serde::{Deserialize, Serialize};

use self::correction::Correction;
use self::cues::EXEMPLAR;
use self::gallery::{Comparison, Gallery};
use self::labels::{Labeller, close_up};
use self::prior::Prior;
use self::samples::{BATCH, Boxed, Judged, cues_of, gallery_of};
use super::embedding::{Embedding, PARTS};
use super::proposals::Proposal;
use super::proposals::dense::Dense;
use super::proposals::exemplar::trust;
use super::pyramid::Pyramid;
use super::training::{TrainingSet, size};
use crate::Rect;
use crate::features::map::PatchMemory;
use crate::kernels::dot::dot;
use crate::learn::logistic;
use crate::order::sort_by_number;

/// How fast a kernel falls with the difference in each part, in size, and in shape.
struct Kernel {
    parts: [f32; PARTS.len()],
    size: f32,
    aspect: f32,
}

impl Kernel {
    /// The kernel that tells one kind of object from another.
    fn between_boxes(is_learned: bool) -> &'static Self {
        const KERNELS: [Kernel; 2] = [
            Kernel { parts: [0.6, 0.3, 1.2, 0.5, 0.3], size: 1.0, aspect: 0.15 },
            Kernel { parts: [2.5, 0.3, 0.45, 0.5, 0.1], size: 0.3, aspect: 0.05 },
        ];
        &KERNELS[usize::from(is_learned)]
    }

    fn distance(&self, Comparison { cosines, sides: [across, down] }: &Comparison) -> f32 {
        let (growth, stretch) = ((across + down) / 2.0, across - down);
        dot(&self.parts, &cosines.map(|cosine| 1.0 - cosine))
            + self.size * growth.abs()
            + self.aspect * stretch.abs()
    }

    fn row(&self, comparisons: &[Comparison]) -> Vec<f32> {
        comparisons.iter().map(|comparison| libm::expf(-self.distance(comparison))).collect()
    }
}

/// Log odds for each unit by which a rejected box is nearer than any accepted one.
const REJECTION_SHARPNESS: f32 = 14.0;
/// Proposals that end in boxes this alike are one claim. A box that was merely placed badly overlaps the right one less.
const SAME_BOX: f32 = 0.75;

/// A proposal, judged.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub bounds: Rect,
    pub label: usize,
    /// The probability that it is an object.
    pub score: f32,
    /// The probability of its label, if so.
    pub certainty: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub positives: Gallery,
    labeller: Labeller,
    negatives: Gallery,
    /// The label that each rejected box counts against, or none for all.
    opposed: Vec<Option<usize>>,
    correction: Correction,
}

impl Head {
    pub fn fit(set: &TrainingSet, boxes: &[Boxed], judged: &[Judged], memory: Option<&PatchMemory>) -> Self {
        let of_positives = samples::positives(boxes, &|_| true);
        let of_negatives: Vec<&Boxed> = boxes.iter().filter(|boxed| boxed.object.negative).collect();
        let (labels, positives) = (set.labels(), gallery_of(&of_positives));
        Self {
            labeller: Labeller::fit(set, &of_positives, &positives, memory),
            positives,
            negatives: gallery_of(&of_negatives),
            opposed: of_negatives
                .iter()
                .map(|boxed| labels.binary_search(&boxed.object.label).ok())
                .collect(),
            correction: Correction::fit(judged, memory.is_some()),
        }
    }

    pub fn is_sound(&self, labels: usize) -> bool {
        self.positives.is_sound()
            && self.negatives.is_sound()
            && self.opposed.len() == self.negatives.len()
            && self.labeller.is_sound(labels, self.positives.len())
            && self.correction.is_sound()
    }

    /// A verdict on each proposal of an image. `has_exemplars` says whether every label was searched for by one.
    pub fn judge(
        &self,
        proposals: &[Proposal],
        image: Rect,
        dense: &Dense,
        has_exemplars: bool,
    ) -> Vec<Verdict> {
        let is_learned = dense.context()[0] > 0.0;
        let kernel = Kernel::between_boxes(is_learned);
        let cues = cues_of(proposals, image, dense, &self.positives);
        let trust = if has_exemplars { trust(dense.scales.smallest() / size(image)) } else { 0.0 };
        let (mut verdicts, mut factors) = (Vec::new(), Vec::new());
        for (proposals, cues) in proposals.chunks(BATCH).zip(cues.chunks(BATCH)) {
            let embeddings: Vec<&Embedding> = proposals.iter().map(|proposal| &proposal.embedding).collect();
            let [positives, negatives] =
                [&self.positives, &self.negatives].map(|kept| kept.compare(&embeddings));
            let priors: Vec<Prior> = cues.iter().map(Prior::of).collect();
            let corrected = self.correction.apply(&embeddings, &priors, is_learned);
            for (at, (proposal, (log_odds, shift))) in proposals.iter().zip(corrected).enumerate() {
                let (label, certainty) = self.labeller.label(&kernel.row(positives.row(at)));
                let opposing = negatives
                    .row(at)
                    .iter()
                    .zip(&self.opposed)
                    .filter(|(_, of)| of.is_none_or(|of| of == label));
                let rejected = opposing.map(|(other, _)| kernel.distance(other)).fold(1e3, f32::min);
                let accepted =
                    positives.row(at).iter().map(|other| kernel.distance(other)).fold(1e2, f32::min);
                // A factor on the probability, so that however sure the rest is, a nearer rejected box wins.
                factors.push(logistic(REJECTION_SHARPNESS * (rejected - accepted)));
                let blend = if proposal.exemplar.is_some() { priors[at].blend.max(trust) } else { 0.0 };
                let ours = correction::shifted(proposal.bounds, shift);
                let bounds = between(ours, proposal.exemplar.map_or(ours, |exemplar| exemplar.bounds), blend);
                verdicts.push(Verdict {
                    bounds: bounds.intersection(image),
                    label,
                    score: logistic(log_odds + trust * (cues[at][EXEMPLAR] - log_odds)),
                    certainty,
                });
            }
        }
        oppose(&mut verdicts, &factors);
        if self.positives.len() + self.negatives.len() == 1 {
            favour_best_match(proposals, &mut verdicts);
        }
        verdicts
    }

    /// Gives a verdict its label again, from a close look, where that can tell more.
    pub fn look_closely(
        &self,
        verdict: &mut Verdict,
        proposal: &Proposal,
        pyramid: &Pyramid,
        memory: &PatchMemory,
    ) {
        if self.labeller.looks_closely() {
            let (seen, compared) =
                (close_up(pyramid, verdict.bounds, memory), self.positives.compare(&[&proposal.embedding]));
            (verdict.label, verdict.certainty) = self.labeller.label_close_up(&seen, compared.row(0));
        }
    }
}

/// Scales each score by its factor, or by that of a surer proposal for the same box. Otherwise a rejected object would
/// come back through whichever of its proposals looks least like it.
fn oppose(verdicts: &mut [Verdict], factors: &[f32]) {
    let mut opposed: Vec<(Verdict, f32)> =
        verdicts.iter().copied().zip(factors.iter().copied()).filter(|&(_, factor)| factor < 0.5).collect();
    sort_by_number(&mut opposed, |(other, _)| other.bounds.x0);
    for (verdict, &own) in verdicts.iter_mut().zip(factors) {
        let (Verdict { bounds, label, score, .. }, slack) =
            (*verdict, (1.0 / SAME_BOX - 1.0) * verdict.bounds.width());
        let first = opposed.partition_point(|(other, _)| other.bounds.x0 < bounds.x0 - slack);
        let near = opposed[first..].iter().take_while(|(other, _)| other.bounds.x0 <= bounds.x0 + slack);
        let surer = near.filter(|(other, _)| {
            other.label == label && other.score >= score && other.bounds.overlap(bounds) > SAME_BOX
        });
        verdict.score *= surer.map(|&(_, factor)| factor).fold(own, f32::min);
    }
}

/// With one example, the box that is most like that very object comes first, unless it is a poor match.
fn favour_best_match(proposals: &[Proposal], verdicts: &mut [Verdict]) {
    const POOR: f32 = 0.27;
    let best_score = verdicts.iter().map(|verdict| verdict.score).fold(0.0, f32::max);
    let matches =
        proposals.iter().zip(verdicts).filter_map(|(proposal, verdict)| Some((proposal.exemplar?, verdict)));
    let best = matches.filter(|(own, _)| own.score > POOR).max_by(|a, b| a.0.score.total_cmp(&b.0.score));
    if let Some((own, verdict)) = best {
        (verdict.bounds, verdict.score) = (own.bounds, (best_score + 1e-4).min(1.0));
    }
}

fn between(a: Rect, b: Rect, share: f32) -> Rect {
    let mix = |a: f32, b: f32| a + share * (b - a);
    Rect::new(mix(a.x0, b.x0), mix(a.y0, b.y0), mix(a.x1, b.x1), mix(a.y1, b.y1))
}
