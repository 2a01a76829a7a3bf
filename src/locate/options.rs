//! What a finder is given, and what it gives back.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::nn::sam2::{Prompt, Segmenter};
use crate::outline::{Outline, OutlineOptions, Outliner};
use crate::{Method, Picture, Rect, Result};

/// How a [`Finder`](super::Finder) searches.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LocateOptions {
    /// By default, the best that is at hand.
    pub method: Option<Method>,
    /// The least score that is reported. By default, [`default_min_score`](super::Finder::default_min_score).
    pub min_score: Option<f32>,
    /// `paper` only: whether boundary segments are matched.
    pub segments: bool,
    /// `paper` only: whether keypoints are matched.
    pub keypoints: bool,
    /// `paper` only: whether the elliptical prior applies.
    pub prior: bool,
}

impl Default for LocateOptions {
    fn default() -> Self {
        Self { method: None, min_score: None, segments: true, keypoints: true, prior: true }
    }
}

/// A box that shows what to find, or what not to.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Example {
    /// By default, all that is visible of the image.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
    /// What detections of this object are called.
    pub label: String,
    /// Whether this is a look-alike that should not be given the label. If no other example has that
    /// label, it counts against every label.
    pub negative: bool,
    /// Which part of the box is the object, if that is known.
    pub outline: Option<Outline>,
}

impl Default for Example {
    fn default() -> Self {
        Self { bounds: None, label: "object".into(), negative: false, outline: None }
    }
}

/// One object found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Detection {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// In 0..1, and comparable between images.
    pub score: f64,
    /// The label of the examples that it is like.
    pub label: String,
    /// Its exact shape, once [`Findings::outline`] has traced it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
}

/// A number of objects for each label, including those of which there are none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts(pub BTreeMap<String, usize>);

impl Counts {
    /// The counts of several images together.
    pub fn sum<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        all.into_iter().flat_map(|counts| &counts.0).for_each(|(label, count)| sum.add(label, *count));
        sum
    }

    /// The objects of all labels.
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub(super) fn add(&mut self, label: &str, count: usize) {
        *self.0.entry(label.into()).or_default() += count;
    }
}

/// What is in one image.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// From the least score on, best first.
    pub detections: Vec<Detection>,
    /// From the default threshold on, whatever the least score.
    pub counts: Counts,
}

impl Findings {
    /// Gives each detection its outline. `picture` is the one that was searched.
    pub fn outline(&mut self, segmenter: Arc<Segmenter>, picture: &Picture) -> Result<()> {
        let prompts: Vec<Prompt> =
            self.detections.iter().map(|detection| Prompt::boxed(detection.bounds)).collect();
        let outlined = Outliner::new(segmenter, picture).outline_all(&prompts, &OutlineOptions::default())?;
        self.detections
            .iter_mut()
            .zip(outlined)
            .for_each(|(detection, own)| detection.outline = Some(own.outline));
        Ok(())
    }
}
