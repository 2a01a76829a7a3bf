//! What to export, and how.

use serde::Deserialize;

use super::Format;
use crate::{Error, Result};

/// What to export.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ExportOptions {
    /// The format.
    pub format: Format,
    /// YOLO only: adds the images, and sets this share of those that have no side yet aside for validation.
    pub split: Option<f64>,
    /// Adds the images, where the format's readers look for them.
    #[serde(default)]
    pub with_images: bool,
    /// The folder that images are named from; empty for their whole paths. By default it is the data set's root.
    pub root: Option<String>,
    /// Whether the files will be written into `root` itself, among the images.
    #[serde(skip)]
    pub in_place: bool,
    /// The paths of the images that an earlier split left in the export's folder. They keep their sides.
    #[serde(skip)]
    pub present: Vec<String>,
}

impl ExportOptions {
    /// The labels alone.
    pub fn new(format: Format) -> Self {
        Self { format, split: None, with_images: false, root: None, in_place: false, present: Vec::new() }
    }

    pub(super) fn check(&self) -> Result<()> {
        let refuse = |why: &str| Err(Error::InvalidInput(why.into()));
        if self.split.is_some_and(|share| !self.format.takes_split() || !(0.0..1.0).contains(&share)) {
            refuse("a split is for yolo only, and is a share from 0 to below 1")
        } else if self.with_images && self.format.is_one_file() {
            refuse("this format is one file, so it cannot take the images along")
        } else {
            Ok(())
        }
    }
}
