//! What has been learned, apart from the images that taught it.

use serde::{Deserialize, Serialize};

use super::PatchMemory;
use super::proposals::dense::{Dense, Features, Views};
use super::proposals::{Opinion, Proposal, propose};
use super::pyramid::Pyramid;
use super::scoring::{Head, Verdict, samples};
use super::suppression::suppress;
use super::training::TrainingSet;
use crate::kernels::dot::dot;
use crate::nn::dinov2::DIMENSIONS;
use crate::order::sort_by_number;
use crate::{Error, Method, Rect, Result};

/// Boxes with more IoU than this are one object, whatever their labels. Touching neighbours have less.
const SAME_OBJECT: f32 = 0.42;
/// A close look takes as long as 50 patches, so only likely objects whose label is in doubt get one.
const WORTH_A_LOOK: f32 = 0.25;
const CERTAIN: f32 = 0.998;
/// Two runs of one network agree far better than this, and two networks far worse.
const SAME_WEIGHTS: f32 = 0.95;

/// A trained detector. It holds filters and descriptors, but no pixels and no file names.
///
/// [`Finder::detector`](super::Finder::detector) makes one, [`Self::to_bytes`] stores it, and
/// [`Finder::from_detector`](super::Finder::from_detector) searches with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detector {
    labels: Vec<String>,
    /// For `learned`: the network's descriptor of a test pattern.
    weights: Option<Vec<f32>>,
    pub(super) dense: Dense,
    pub(super) head: Head,
}

/// An object, by the index of its label.
pub(super) struct Found {
    pub bounds: Rect,
    pub score: f32,
    pub label: usize,
}

impl Detector {
    pub(super) fn fit(set: &TrainingSet, memory: Option<&PatchMemory>) -> Result<Self> {
        let missing = || Error::InvalidInput("there is no box to learn from".into());
        let labels = Some(set.labels()).filter(|labels| !labels.is_empty()).ok_or_else(missing)?;
        let views = Views::new(set, memory);
        let dense = Dense::fit(set, &views, memory.is_some(), &|_| true).ok_or_else(missing)?;
        let boxes = samples::boxes(set, &views);
        let head = Head::fit(set, &boxes, &samples::judged(set, &views, &boxes, &dense), memory);
        Ok(Self { labels, weights: memory.map(|memory| memory.signature().unit().to_vec()), dense, head })
    }

    /// The method that it was learned by, and must be run by.
    pub fn method(&self) -> Method {
        if self.weights.is_some() { Method::Learned } else { Method::Classic }
    }

    /// What it finds, in alphabetical order.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Whether a detector that was read from a file is whole, and holds no number that could overflow.
    pub(crate) fn is_sound(&self) -> bool {
        !self.labels.is_empty()
            && self.weights.as_ref().is_none_or(|weights| weights.len() == DIMENSIONS)
            && self.dense.is_sound(self.labels.len(), self.weights.is_some())
            && self.head.is_sound(self.labels.len())
    }

    /// Refuses a network other than the one that it was learned with.
    pub(super) fn check_weights(&self, memory: &PatchMemory) -> Result<()> {
        if self
            .weights
            .as_ref()
            .is_some_and(|weights| dot(weights, &memory.signature().unit()) > SAME_WEIGHTS)
        {
            return Ok(());
        }
        Err(Error::DamagedModel(
            "the detector was learned with other weights than this model's; learn it again".into(),
        ))
    }

    pub(super) fn propose(
        &self,
        pyramid: &Pyramid,
        memory: Option<&PatchMemory>,
        of_exemplars: &[Opinion],
    ) -> Vec<Proposal> {
        let windows = self.dense.windows(pyramid.full.bounds()).into_iter();
        propose(
            &self.dense,
            pyramid,
            1.0,
            windows.map(|window| Features::new(pyramid, window, memory)),
            of_exemplars,
        )
    }

    /// One box and one label for each object, best first.
    pub(super) fn decide(
        &self,
        proposals: &[Proposal],
        pyramid: &Pyramid,
        memory: Option<&PatchMemory>,
        has_exemplars: bool,
    ) -> Vec<Found> {
        let verdicts = self.head.judge(proposals, pyramid.full.bounds(), &self.dense, has_exemplars);
        let scored: Vec<(Rect, f32)> =
            verdicts.iter().map(|verdict| (verdict.bounds, verdict.score)).collect();
        let mut found = Vec::new();
        for vote in suppress(&scored, SAME_OBJECT) {
            let mut verdict = verdicts[vote.winner];
            if let Some(memory) =
                memory.filter(|_| verdict.score > WORTH_A_LOOK && verdict.certainty < CERTAIN)
            {
                self.head.look_closely(&mut verdict, &proposals[vote.winner], pyramid, memory);
            }
            let Verdict { bounds, label, score, certainty } = verdict;
            // Doubt about the label ranks a box lower, but never takes it out of the count.
            let floor = if score >= 0.5 { 0.5 } else { 0.0 };
            found.push(Found { bounds, label, score: floor + (score - floor) * certainty });
        }
        sort_by_number(&mut found, |found| -found.score);
        found
    }
}
