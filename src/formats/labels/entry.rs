//! The files of an export. The caller writes them, and supplies the pixels of those that hold a photo's.

use serde::{Serialize, Serializer};

use crate::Rect;
use crate::outline::Outline;

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// Relative to the export's folder, with `/` between its parts.
    pub path: String,
    /// What it holds.
    #[serde(flatten)]
    pub content: Content,
}

/// What a file holds. Images are named by their index in the dataset.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// This text, as UTF-8.
    Text(String),
    /// These bytes.
    Bytes(#[serde(serialize_with = "as_bytes")] Vec<u8>),
    /// The bytes of an image's file.
    Copy(usize),
    /// What [`crop`](super::crop) makes of an image, a box and an outline. The crops of an image are adjacent.
    Crop(usize, Rect, Option<Outline>),
}

fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Entry {
    pub(super) fn text(path: impl Into<String>, text: String) -> Self {
        Self { path: path.into(), content: Content::Text(text) }
    }
}
