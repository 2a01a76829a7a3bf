//! Labels as other tools keep them: COCO, YOLO, Pascal VOC, CVAT, labelme, Label Studio, CSV, masks and crops.
//!
//! A reader cuts a file into its classes, images and objects, and leaves each one's text in a [`Kept`]. [`import`]
//! finds the image that each part belongs to. A writer starts from that text where it is in its own format, and
//! changes only what no longer agrees with the [`Dataset`].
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
mod attributes;
mod coco;
mod crops;
mod cvat;
mod detect;
mod entry;
mod export;
mod file;
mod fit;
mod format;
mod ids;
mod import;
mod json;
mod label_studio;
mod labelme;
mod layout;
mod masks;
mod matching;
pub(crate) mod names;
mod options;
mod pieces;
mod read;
mod rle;
mod roboflow;
mod shapes;
mod sheet;
mod split;
mod table;
mod uploads;
mod voc;
mod xml;
mod yolo;

pub use annotated::annotated;
pub use crops::crop;
pub use detect::find_labels;
pub use entry::{Content, Entry};
pub use file::{LabelFile, check_file_size};
pub use format::Format;
#[cfg(target_arch = "wasm32")]
pub(crate) use import::import_with;
pub use import::{Imported, import};
pub use names::relative_path;
pub use options::ExportOptions;

pub use crate::dataset::{Annotation, Dataset, Kept, LabelledImage};
use crate::locate::Detection;

impl From<Detection> for Annotation {
    fn from(Detection { bounds, score, label, outline }: Detection) -> Self {
        Self { bounds, label, score: Some(score), outline, ..Self::default() }
    }
}

/// A number with its noise dropped, so that it prints short.
fn rounded(value: f64, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    // Adding 0 drops the sign of -0.
    (value * scale).round() / scale + 0.0
}

/// Whether every format can hold this as the name of a class.
fn is_label(label: &str) -> bool {
    !label.trim().is_empty() && !label.contains(char::is_control)
}
