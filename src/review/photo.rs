//! One photo's record, as projects and the browser store it.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::Rect;
use crate::dataset::Kept;
use crate::outline::Outline;

/// One photo and its boxes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Photo {
    /// Its path, which is unique in the job.
    pub file: String,
    /// The file's length.
    pub bytes: u64,
    /// The [`digest`](super::digest) of the file, by which it is known again under any name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Its upright width and height, once it has been opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What the last search found, weak candidates included, best first. Absent if it was never searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Vec<Mark>>,
    /// The number of the search that last covered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<u32>,
    /// Whether it had no decisions then, so that the search could not have learned from it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unseen: bool,
    /// What the user drew, imported, accepted or rejected. No search changes these.
    pub decided: Vec<Decision>,
    /// Whether the user has finished with the photo.
    pub done: bool,
    /// What imported labels said of the photo itself. Absent if none have listed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<Listing>,
}

/// A photo's entry in imported labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// Its id, split and the like.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

/// A box of some class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its label's [`id`](super::Label::id). In a project file, that is its place in the list of labels.
    pub class: usize,
    /// Absent for a box that a person drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The object's exact shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
}

/// The user's word on one box.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The box as it now stands.
    #[serde(flatten)]
    pub mark: Mark,
    /// Whether the box is wrong.
    pub rejected: bool,
    /// Where a suggested or imported box was before the user moved or relabelled it, so that it does not come again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Rect>,
    /// A box that the user has removed is never shown or learned from. It stays so that it does not come again.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub removed: bool,
    /// Whether it came from a file of labels.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub imported: bool,
    /// What that file said of it besides.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

impl Decision {
    /// Whether the box stands for an object.
    pub fn is_accepted(&self) -> bool {
        !self.rejected && !self.removed
    }

    /// Whether the user has ruled on a box that a search found.
    pub(super) fn was_suggested(&self) -> bool {
        self.mark.score.is_some() && !self.imported
    }

    /// Where the box was when it came.
    pub(super) fn first_bounds(&self) -> Rect {
        self.origin.unwrap_or(self.mark.bounds)
    }
}

impl From<Mark> for Decision {
    fn from(mark: Mark) -> Self {
        Self { mark, ..Self::default() }
    }
}

/// A box as it is after being stored, so that it can be named by its edges before and after.
pub(super) fn as_stored(bounds: Rect) -> Rect {
    <[f64; 4]>::from(bounds).map(|edge| edge as f32).into()
}
