//! Images and their labelled objects, with all that the files they came from said besides.

mod kept;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use kept::Kept;
pub(crate) use kept::{Origin, Part, Record};

use crate::Rect;
use crate::outline::Outline;

/// Images and their boxes. A result of Locate has this shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// The classes. Those without a kept id take the free ids in this order, and labels that are not listed
    /// follow, as they are met.
    #[serde(default)]
    pub labels: Vec<String>,
    /// What is kept of each class, such as its id, by label.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, Kept>,
    /// An image with no boxes is one that holds no object.
    pub images: Vec<LabelledImage>,
    /// What is kept of the files as wholes, such as their layout and licences.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

/// One image and its boxes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelledImage {
    /// Its path.
    pub file: String,
    /// Its upright width in pixels.
    pub width: usize,
    /// Its upright height in pixels.
    pub height: usize,
    /// Its boxes.
    #[serde(default)]
    pub detections: Vec<Annotation>,
    /// Its id, split, flags and the like.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

/// A labelled object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its class.
    pub label: String,
    /// Absent for a box that a person drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Its exact shape. That of a turned box is its four corners.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
    /// Its id, keypoints, attributes and the like.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

impl LabelledImage {
    /// The whole image as a box.
    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
    }
}
