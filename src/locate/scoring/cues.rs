//! What speaks for and against a proposal, in numbers that mean the same whatever is sought.

use super::gallery::Comparison;
use crate::Rect;
use crate::kernels::dot::{add_scaled, dot};
use crate::locate::proposals::dense::SPAN;
use crate::locate::proposals::{Opinion, Proposal};
use crate::locate::suppression::BoxIndex;
use crate::locate::training::size;
use crate::nn::dinov2::DIMENSIONS;

pub const COUNT: usize = 30;
/// Where the two sources' log odds are among the cues.
pub const DENSE: usize = 0;
pub const EXEMPLAR: usize = COUNT - 4;

pub type Cues = [f32; COUNT];

/// A source's log odds, which are at their floor where it proposes nothing.
fn log_odds(opinion: Option<Opinion>) -> f32 {
    let score = opinion.map_or(0.0, |opinion| opinion.score).clamp(0.02, 0.995);
    libm::logf(score / (1.0 - score))
}

/// The proposals of one image, as context for each other.
pub struct Company<'a> {
    proposals: &'a [Proposal],
    image: Rect,
    index: BoxIndex,
    /// Of the surest proposals: the mean patch, the mean colours, and the mean log of the size.
    patch: Vec<f32>,
    colours: Vec<f32>,
    size: f32,
    /// About how many objects there are.
    count: f32,
    /// The best log odds of each source.
    best: [f32; 2],
    /// Whether the method is `learned`, the log of the number of boxes, and whether an image was wholly labelled.
    context: [f32; 3],
}

fn strength(proposal: &Proposal) -> f32 {
    proposal.dense.map_or(0.0, |dense| dense.score)
}

impl<'a> Company<'a> {
    pub fn new(proposals: &'a [Proposal], image: Rect, context: [f32; 3]) -> Self {
        let (mut patch, mut colours) = (vec![0.0; DIMENSIONS], vec![0.0; 76]);
        let (mut sizes, mut total, mut count, mut best) = (0.0, 1e-9, 0.0, [log_odds(None); 2]);
        for proposal in proposals {
            let weight = strength(proposal).powi(4) + 1e-7;
            add_scaled(&mut patch, weight, &proposal.embedding.unit(0));
            add_scaled(&mut colours, weight, &proposal.embedding.unit(3));
            sizes += weight * libm::logf(size(proposal.bounds));
            total += weight;
            count += strength(proposal).powi(2);
            best = [best[0].max(log_odds(proposal.dense)), best[1].max(log_odds(proposal.exemplar))];
        }
        for mean in [&mut patch, &mut colours] {
            let length = dot(mean, mean).sqrt().max(1e-12);
            mean.iter_mut().for_each(|value| *value /= length);
        }
        let index = BoxIndex::new(&proposals.iter().map(|proposal| proposal.bounds).collect::<Vec<_>>());
        Self { proposals, image, index, patch, colours, size: sizes / total, count, best, context }
    }

    /// The cues of one proposal, given how it compares with each training box.
    pub fn cues(&self, at: usize, with_boxes: &[Comparison]) -> Cues {
        let own @ Proposal { bounds, dense, exemplar, embedding, .. } = &self.proposals[at];
        let best = |value: &dyn Fn(&Comparison) -> f32| with_boxes.iter().map(value).fold(-3.0, f32::max);
        let growth = |comparison: &Comparison| (comparison.sides[0] + comparison.sides[1]) / 2.0;
        let mean_growth =
            (with_boxes.iter().map(growth).sum::<f32>() / with_boxes.len().max(1) as f32).clamp(-2.0, 2.0);
        let (mut around, mut within, mut rival) = (0.0_f32, 0.0, 0.0_f32);
        for other in self
            .index
            .meeting(*bounds)
            .into_iter()
            .filter(|&other| other != at)
            .map(|other| &self.proposals[other])
        {
            let shared = bounds.intersection(other.bounds).area();
            if other.bounds.area() > bounds.area() {
                around = around.max(strength(other) * (shared / bounds.area()).powi(2));
            } else {
                within += (strength(other) * shared / other.bounds.area()).powi(2);
            }
            if strength(other) > strength(own) {
                rival = rival.max(bounds.overlap(other.bounds));
            }
        }
        let is_cut = bounds.grown(1.06).intersection(self.image) != bounds.grown(1.06);
        let agreement =
            dense.zip(*exemplar).map_or(0.0, |(dense, exemplar)| dense.bounds.overlap(exemplar.bounds));
        [
            log_odds(*dense),
            libm::logf(own.support[0] + 0.05),
            (own.support[0] + 0.01) / (own.support[1] + 0.02),
            libm::logf(own.span / SPAN).clamp(-2.0, 2.0),
            around,
            within.min(2.0).sqrt(),
            rival,
            f32::from(is_cut),
            mean_growth,
            mean_growth.abs(),
            best(&|comparison| -growth(comparison).abs()).max(-2.0),
            best(&|comparison| -(comparison.sides[0] - comparison.sides[1]).abs()).max(-2.0),
            best(&|comparison| comparison.cosines[0]),
            best(&|comparison| comparison.cosines[1]),
            best(&|comparison| comparison.cosines[2]),
            best(&|comparison| comparison.cosines[3]),
            best(&|comparison| comparison.cosines[4]),
            dot(&self.patch, &embedding.unit(0)),
            dot(&self.colours, &embedding.unit(3)),
            (libm::logf(size(*bounds)) - self.size).abs().min(2.0),
            self.best[0],
            libm::logf(1.0 + self.count.min(30.0)),
            libm::logf(size(*bounds) / size(self.image)).max(-3.0),
            self.context[0],
            self.context[1],
            self.context[2],
            // The rest are of the exemplars' search.
            log_odds(*exemplar),
            self.best[1],
            agreement,
            f32::from(dense.is_none()),
        ]
    }
}
