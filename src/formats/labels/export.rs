//! A dataset to files. The caller writes them, and supplies the pixels of those that hold any.

use serde::{Deserialize, Serialize};

use super::{Dataset, coco, crops, is_label, label_studio, names, table, voc, yolo};
use crate::dataset::{Kept, Origin};
use crate::{Error, Rect, Result};

/// A way of keeping boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// One JSON file
    Coco,
    /// A folder with a text file for each image, and data.yaml
    Yolo,
    /// A folder with a Pascal VOC XML file for each image
    Voc,
    /// One table, with a row for each box
    Csv,
    /// One JSON file of tasks with predictions
    LabelStudio,
    /// A folder of PNG files for each label
    Crops,
}

impl Format {
    /// Each format, with its name for people.
    pub const ALL: [(Self, &str); 6] = [
        (Self::Coco, "COCO"),
        (Self::Yolo, "YOLO"),
        (Self::Voc, "Pascal VOC"),
        (Self::Csv, "CSV"),
        (Self::LabelStudio, "Label Studio"),
        (Self::Crops, "Crops"),
    ];

    /// The format that gives back the files which a data set's `kept` came from.
    pub fn of(kept: &Kept) -> Option<Self> {
        match kept.0.first()?.format {
            Origin::Yolo => Some(Self::Yolo),
            Origin::Voc => Some(Self::Voc),
            _ => Some(Self::Coco),
        }
    }

    /// Whether an export may add the images, and split them.
    pub fn takes_split(self) -> bool {
        self == Self::Yolo
    }

    /// Whether an export is one file, rather than a folder.
    pub fn is_one_file(self) -> bool {
        matches!(self, Self::Coco | Self::Csv | Self::LabelStudio)
    }
}

/// What to export.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct ExportOptions {
    /// The format.
    pub format: Format,
    /// YOLO only: adds the images, and sets this share of them aside for validation.
    pub split: Option<f64>,
}

impl ExportOptions {
    /// The labels alone.
    pub fn new(format: Format) -> Self {
        Self { format, split: None }
    }
}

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
    /// The bytes of an image's file.
    Copy(usize),
    /// What [`crop`](super::crop) makes of an image and a box. The crops of an image are adjacent.
    Crop(usize, Rect),
}

impl Entry {
    pub(super) fn text(path: impl Into<String>, text: String) -> Self {
        Self { path: path.into(), content: Content::Text(text) }
    }

    pub(super) fn json(path: &str, value: &impl Serialize) -> Self {
        Self::text(path, serde_json::to_string(value).expect("labels are plain data") + "\n")
    }
}

impl Dataset {
    /// The files that hold this dataset in a format.
    pub fn export(mut self, ExportOptions { format, split }: ExportOptions) -> Result<Vec<Entry>> {
        if split.is_some_and(|share| format != Format::Yolo || !(0.0..1.0).contains(&share)) {
            return Err(Error::InvalidInput(
                "a split is for yolo only, and is a share from 0 to below 1".into(),
            ));
        }
        self.tidy()?;
        let stems = names::stems(self.images.iter().map(|image| image.file.as_str()));
        Ok(match format {
            Format::Coco => vec![coco::write(&self)],
            Format::Yolo => yolo::write(&self, &stems, split),
            Format::Voc => voc::write(&self, &stems),
            Format::Csv => vec![table::write(&self)],
            Format::LabelStudio => vec![label_studio::write(&self)],
            Format::Crops => crops::write(&self, &stems),
        })
    }

    /// Clips the boxes, completes the list of classes, and refuses what no format could hold.
    fn tidy(&mut self) -> Result<()> {
        for label in std::mem::take(&mut self.labels) {
            Self::enrol(&mut self.labels, &label);
        }
        for image in &mut self.images {
            let whole = image.bounds();
            for annotation in &mut image.detections {
                annotation.bounds = (annotation.bounds.clipped_to(whole))
                    .map_err(|cause| Error::InvalidBox(format!("{}: {cause}", image.file)))?;
                Self::enrol(&mut self.labels, &annotation.label);
            }
        }
        match self.labels.iter().find(|label| !is_label(label)) {
            Some(label) => Err(Error::InvalidInput(format!("the label {label:?} must be one line of text"))),
            None => Ok(()),
        }
    }
}
