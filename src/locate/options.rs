//! What a finder is given, and what it gives back.

use serde::{Deserialize, Serialize};

use crate::{Method, Rect};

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
}

impl Default for Example {
    fn default() -> Self {
        Self { bounds: None, label: "object".into(), negative: false }
    }
}

/// One object found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// In 0..1, and comparable between images.
    pub score: f64,
    /// The label of the examples that it is like.
    pub label: String,
}
