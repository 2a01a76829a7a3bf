//! Writing the formats that list shapes, in which an object of several pieces is a group of them.

use std::fmt::Display;

use crate::dataset::{Annotation, LabelledImage, Origin, Part};
use crate::order::sort_by_number;

/// One shape in such a format.
pub(super) trait Piece<'a>: Display + Sized {
    const FORMAT: Origin;

    fn from_kept(text: &'a str) -> Self;
    /// All that is known of a new object but its label and its place.
    fn of_new(annotation: &Annotation) -> Self;
    fn group(&self) -> Option<u64>;
    fn set_group(&mut self, group: u64);
    fn set_label(&mut self, label: &str);
    /// A box or polygons that are where the object is, and otherwise like this.
    fn placed(self, annotation: &Annotation) -> Vec<Self>;
}

/// An image's shapes, in the order that they came in.
pub(super) fn write<'a, P: Piece<'a>>(image: &'a LabelledImage) -> Vec<String> {
    let records = |annotation: &'a Annotation| annotation.kept.all(P::FORMAT, Part::Object);
    let others = || image.kept.all(P::FORMAT, Part::Other);
    let mut last_group = None;
    let mut new_group = || {
        let kept = image.detections.iter().flat_map(records).chain(others());
        let last = last_group.or_else(|| kept.filter_map(|record| P::from_kept(&record.text).group()).max());
        *last_group.insert(last.unwrap_or(0).saturating_add(1))
    };
    let mut shapes: Vec<(u32, String)> =
        others().map(|record| (record.place, record.text.to_string())).collect();
    for annotation in &image.detections {
        let mut pieces: Vec<(u32, P)> =
            records(annotation).map(|it| (it.place, P::from_kept(&it.text))).collect();
        if pieces.is_empty() || !annotation.is_as_read() {
            let (place, mut model) =
                pieces.into_iter().next().unwrap_or_else(|| (u32::MAX, P::of_new(annotation)));
            if annotation.outline.as_ref().is_some_and(|it| it.polygons.len() > 1) && model.group().is_none()
            {
                model.set_group(new_group());
            }
            pieces = model.placed(annotation).into_iter().map(|piece| (place, piece)).collect();
        }
        for (place, mut piece) in pieces {
            piece.set_label(&annotation.label);
            shapes.push((place, piece.to_string()));
        }
    }
    sort_by_number(&mut shapes, |shape| shape.0);
    shapes.into_iter().map(|shape| shape.1).collect()
}
