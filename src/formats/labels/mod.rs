//! Boxes as other tools keep them: COCO, YOLO, Pascal VOC, CSV, Label Studio and crops.
//!
//! ```
//! use likeness::Rect;
//! use likeness::formats::labels::{Annotation, Content, Dataset, ExportOptions, Format, LabelledImage};
//!
//! let cup = Annotation { bounds: Rect::new(0.0, 0.0, 10.0, 20.0), label: "cup".into(), score: None };
//! let image = LabelledImage { file: "a.jpg".into(), width: 100, height: 50, detections: vec![cup] };
//! let dataset = Dataset { labels: vec![], images: vec![image] };
//! let files = dataset.export(ExportOptions::new(Format::Yolo))?;
//! assert_eq!(files[0].path, "labels/a.txt");
//! assert_eq!(files[0].content, Content::Text("0 0.05 0.2 0.1 0.4\n".into()));
//! # Ok::<(), likeness::Error>(())
//! ```

mod annotated;
mod classes;
mod coco;
mod crops;
mod export;
mod import;
mod label_studio;
mod matching;
pub(crate) mod names;
mod table;
mod voc;
mod yolo;

use serde::{Deserialize, Serialize};

pub use annotated::annotated;
pub use crops::crop;
pub use export::{Content, Entry, ExportOptions, Format};
#[cfg(target_arch = "wasm32")]
pub(crate) use import::import_with;
pub use import::{Imported, LabelFile, import};
pub use names::relative_path;

use crate::Rect;
use crate::locate::Detection;

/// Images and their boxes. A result of Locate has this shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// The classes, in the order of their ids. Labels that are not listed follow, as they are met.
    #[serde(default)]
    pub labels: Vec<String>,
    /// An image with no boxes is one that holds no object.
    pub images: Vec<LabelledImage>,
}

/// One image and its boxes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

/// A labelled box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its class.
    pub label: String,
    /// Absent for a box that a person drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

impl From<Detection> for Annotation {
    fn from(Detection { bounds, score, label, .. }: Detection) -> Self {
        Self { bounds, label, score: Some(score) }
    }
}

impl LabelledImage {
    fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
    }
}

impl Dataset {
    /// Adds a class to a list that lacks it.
    fn enrol(labels: &mut Vec<String>, label: &str) {
        if !labels.iter().any(|known| known == label) {
            labels.push(label.into());
        }
    }

    fn class_id(&self, label: &str) -> usize {
        self.labels.iter().position(|known| known == label).expect("every label is enrolled")
    }

    /// `classes.txt`, the class list of labelImg and Darknet.
    fn class_list(&self) -> Entry {
        Entry::text("classes.txt", self.labels.iter().map(|label| format!("{label}\n")).collect())
    }
}

/// A number with its noise dropped, so that it prints short.
fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = libm::pow(10.0, decimals.into());
    (value * scale).round() / scale
}

/// Whether every format can hold this as the name of a class.
fn is_label(label: &str) -> bool {
    !label.trim().is_empty() && !label.contains(char::is_control)
}
