//! Boxes as other tools keep them: COCO, YOLO, Pascal VOC, CSV, Label Studio and crops.
//!
//! ```
//! use likeness::Rect;
//! use likeness::formats::labels::{Annotation, Content, Dataset, ExportOptions, Format, LabelledImage};
//!
//! let cup = Annotation { bounds: Rect::new(0.0, 0.0, 10.0, 20.0), label: "cup".into(), ..Default::default() };
//! let image = LabelledImage { file: "a.jpg".into(), width: 100, height: 50, detections: vec![cup], ..Default::default() };
//! let dataset = Dataset { images: vec![image], ..Default::default() };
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

pub use annotated::annotated;
pub use crops::crop;
pub use export::{Content, Entry, ExportOptions, Format};
#[cfg(target_arch = "wasm32")]
pub(crate) use import::import_with;
pub use import::{Imported, LabelFile, find_labels, import};
pub use names::relative_path;

pub use crate::dataset::{Annotation, Dataset, Kept, LabelledImage};
use crate::locate::Detection;

impl From<Detection> for Annotation {
    fn from(Detection { bounds, score, label, .. }: Detection) -> Self {
        Self { bounds, label, score: Some(score), ..Self::default() }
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
