//! What a label file said that Likeness does not edit.
//!
//! Projects and the browser's storage hold this, so its serialised form is a stored format: fields may be added,
//! but none renamed or given another meaning.

use std::collections::HashSet;

use serde::{Deserialize, Serialize, Serializer};

use super::Annotation;
use crate::Rect;
use crate::outline::Outline;

/// Pieces of the files that a data set, class, image or object was read from. Carry it along unchanged: an export
/// finds out for itself what was edited, and writes the rest as it came.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Option<Vec<Record>>")]
pub struct Kept(pub(crate) Vec<Record>);

/// One piece of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub format: Origin,
    pub part: Part,
    /// The file's path. An object leaves that to its image.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub file: Box<str>,
    /// Where it stood among its like. For a class, that is its id in the formats that count them.
    #[serde(default)]
    pub place: u32,
    /// The piece as it was written. Being text, it keeps long ids and the spelling of numbers through JavaScript.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub text: Box<str>,
    /// The box that an object was read as, and the checksum of its outline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<(Rect, u32)>,
}

/// The format that a [`Record`] is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    // The richest first.
    Coco,
    Cvat,
    Labelme,
    LabelStudio,
    Yolo,
    Voc,
    Csv,
    Masks,
}

/// What a [`Record`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Part {
    /// The folder that held both the images and the labels.
    Root,
    /// A file, less its classes, images and objects.
    File,
    Class,
    /// A class that has given up its id.
    Unnumbered,
    /// An image, less its objects.
    Image,
    /// The side of the split that an image is on.
    Side,
    /// An image's line in a list of images.
    Listed,
    Object,
    /// What stood among an image's objects but has no box, such as a point or a tag. For a data set, it is a task
    /// that nobody has labelled, and its file is the image's.
    Other,
}

impl Kept {
    /// Whether nothing is kept, as for what was made in Likeness.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Drops a class's id, so that it takes one by its place among the labels.
    pub fn forget_id(&mut self) {
        for record in self.0.iter_mut().filter(|record| record.part == Part::Class) {
            record.part = Part::Unnumbered;
        }
    }

    /// Adds what a second import kept of the same data set or class. A file that is known already changes nothing.
    pub fn absorb(&mut self, mut other: Kept) {
        let key = |record: &Record| (record.file.clone(), record.part == Part::Root);
        let known: HashSet<_> = self.0.iter().map(key).collect();
        other.0.retain(|record| !known.contains(&key(record)));
        self.0.append(&mut other.0);
    }

    pub(crate) fn all(&self, format: Origin, part: Part) -> impl Iterator<Item = &Record> {
        self.0.iter().filter(move |record| record.format == format && record.part == part)
    }

    pub(crate) fn get(&self, format: Origin, part: Part) -> Option<&Record> {
        self.all(format, part).next()
    }

    /// The records of one kind, in any format.
    pub(crate) fn parts(&self, part: Part) -> impl Iterator<Item = &Record> + Clone {
        self.0.iter().filter(move |record| record.part == part)
    }
}

impl Record {
    pub fn new(format: Origin, part: Part, place: usize, text: impl Into<Box<str>>) -> Self {
        Self { format, part, file: "".into(), place: place as u32, text: text.into(), read: None }
    }

    pub fn in_file(self, file: &str) -> Self {
        Self { file: file.into(), ..self }
    }
}

impl Annotation {
    /// Notes the shape as it now stands, rounded as JSON rounds it, so that an edit shows wherever it is made.
    pub(crate) fn mark_as_read(&mut self) {
        let shape = self.shape();
        if let Some(record) = self.kept.0.first_mut() {
            record.read = Some(shape);
        }
    }

    /// Whether the box and the outline are still those that its file gave.
    pub(crate) fn is_as_read(&self) -> bool {
        self.kept.0.first().is_some_and(|record| record.read == Some(self.shape()))
    }

    /// The checksum is 0 only where there is no outline.
    fn shape(&self) -> (Rect, u32) {
        let checksum = |outline: &Outline| {
            let mut sum = crc32fast::Hasher::new();
            for polygon in Vec::<Vec<f64>>::from(outline.clone()) {
                let hundredths = polygon.iter().map(|value| (value * 100.0).round() as i32);
                sum.update(&hundredths.chain([i32::MIN]).flat_map(i32::to_le_bytes).collect::<Vec<_>>());
            }
            sum.finalize().max(1)
        };
        let edges = <[f64; 4]>::from(self.bounds).map(|edge| edge as f32);
        (edges.into(), self.outline.as_ref().map_or(0, checksum))
    }
}

impl From<Option<Vec<Record>>> for Kept {
    fn from(records: Option<Vec<Record>>) -> Self {
        Self(records.unwrap_or_default())
    }
}

impl Serialize for Kept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
