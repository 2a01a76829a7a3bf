//! What a reader makes of a file, before it is known which images the file speaks of.

use std::collections::HashMap;

use super::{Annotation, Kept, shapes};
use crate::dataset::{Origin, Part, Record};
use crate::outline::Outline;
use crate::{Error, Rect};

/// One file's contents.
#[derive(Default)]
pub(super) struct Reading {
    pub sheets: Vec<Sheet>,
    /// The classes that it lists, in the order of their ids.
    pub classes: Vec<(String, Record)>,
    /// The rest of the file.
    pub kept: Option<Record>,
    /// What it says of images that nobody has labelled yet.
    pub waiting: Vec<(Names, Record)>,
    /// The rows that were left out, each with its place and the cause.
    pub faults: Vec<String>,
}

/// One image's objects, as a file gives them.
pub(super) struct Sheet {
    pub format: Origin,
    pub names: Names,
    pub units: Units,
    pub objects: Vec<Annotation>,
    pub kept: Kept,
}

/// What leads from a sheet to its image.
#[derive(Default)]
pub(super) struct Names {
    /// The path of a file that is named after its image.
    pub own: Option<String>,
    /// The path that is written in the file.
    pub written: Option<String>,
}

pub(super) enum Units {
    /// Of an image of this size, if the file says.
    Pixels(Option<[f32; 2]>),
    /// Of the image's width and height.
    Shares,
}

impl Units {
    /// Some tools write a size of 0 when they do not know it.
    pub fn pixels(width: Option<f64>, height: Option<f64>) -> Self {
        let size = width.zip(height).map(|(width, height)| [width as f32, height as f32]);
        Self::Pixels(size.filter(|size| size.iter().all(|&side| side > 0.0)))
    }
}

impl Sheet {
    /// Of an image that a file lists among others.
    pub fn listed(format: Origin, name: &str, units: Units) -> Self {
        let names = Names { own: None, written: Some(name.into()) };
        Self { format, names, units, objects: Vec::new(), kept: Kept::default() }
    }

    /// Of the image that the file at `path` is named after.
    pub fn of_file(format: Origin, path: &str, written: Option<String>, units: Units) -> Self {
        let names = Names { own: Some(path.into()), written };
        Self { format, names, units, objects: Vec::new(), kept: Kept::default() }
    }

    pub fn keep(&mut self, part: Part, path: &str, place: usize, text: impl Into<Box<str>>) {
        self.kept.0.push(Record::new(self.format, part, place, text).in_file(path));
    }

    pub fn add(
        &mut self,
        label: &str,
        shape: Shape,
        score: Option<f64>,
        place: usize,
        text: impl Into<Box<str>>,
    ) {
        let kept = Kept(vec![Record::new(self.format, Part::Object, place, text)]);
        let Shape { bounds, outline } = shape;
        // A score of 1 is how the formats that need one mark a box that a person drew.
        let score = score.filter(|score| (0.0..1.0).contains(score));
        self.objects.push(Annotation { bounds, label: label.trim().into(), score, outline, kept });
    }

    /// Makes one object of those that have the same label and the same `group`.
    pub fn join_pieces(&mut self, group: impl Fn(&Record) -> Option<u64>) {
        let mut firsts = HashMap::new();
        for mut piece in std::mem::take(&mut self.objects) {
            let group = piece.outline.as_ref().and_then(|_| group(&piece.kept.0[0]));
            let first =
                group.map(|group| *firsts.entry((group, piece.label.clone())).or_insert(self.objects.len()));
            match first.and_then(|first| self.objects.get_mut(first)) {
                Some(Annotation { bounds, outline: Some(outline), kept, .. }) => {
                    *bounds = bounds.union(piece.bounds);
                    outline.polygons.extend(piece.outline.into_iter().flat_map(|piece| piece.polygons));
                    kept.0.append(&mut piece.kept.0);
                }
                _ => self.objects.push(piece),
            }
        }
    }
}

/// Where an object is.
pub(super) struct Shape {
    pub bounds: Rect,
    pub outline: Option<Outline>,
}

impl Shape {
    pub fn upright(edges: [f64; 4]) -> Self {
        Self { bounds: edges.map(|edge| edge as f32).into(), outline: None }
    }

    /// A box that was then turned about its centre.
    pub fn turned(edges: [f64; 4], degrees: Option<f64>) -> Self {
        let turned =
            degrees.filter(|degrees| degrees % 360.0 != 0.0).map(|it| shapes::Turned::new(edges, it));
        turned.and_then(|turned| Self::polygon(turned.corners().into())).unwrap_or(Self::upright(edges))
    }

    pub fn polygon(vertices: Vec<[f64; 2]>) -> Option<Self> {
        Self::outlined(shapes::outline([vertices])?)
    }

    pub fn outlined(outline: Outline) -> Option<Self> {
        Some(Self { bounds: outline.bounds()?, outline: Some(outline) })
    }
}

/// The values, if none is missing.
pub(super) fn all<const N: usize>(values: [Option<f64>; N]) -> Option<[f64; N]> {
    values.iter().all(Option::is_some).then(|| values.map(Option::unwrap_or_default))
}

/// Why a shape with no area is not among the objects.
pub(super) fn has_no_box(kind: &str, format: &str) -> String {
    format!("is a {kind}, which has no box, so only an export as {format} holds it")
}

pub(super) fn not_labels(kind: &str, why: impl std::fmt::Display) -> Error {
    Error::InvalidInput(format!("not {kind}: {why}"))
}
