//! Each box as a PNG file, in a folder for its label: the layout that classifiers train on.

use super::names::{distinct, safe_name};
use super::{Content, Dataset, Entry};
use crate::{Picture, Rect, Result};

pub(super) fn write(dataset: &Dataset, stems: &[String]) -> Vec<Entry> {
    let folders = distinct(dataset.labels.iter().map(|label| safe_name(label)));
    let mut entries = Vec::new();
    for (index, (image, stem)) in dataset.images.iter().zip(stems).enumerate() {
        entries.extend(image.detections.iter().zip(1..).map(|(annotation, number)| Entry {
            path: format!("{}/{stem}-{number}.png", folders[dataset.class_id(&annotation.label)]),
            content: Content::Crop(index, annotation.bounds),
        }));
    }
    entries
}

/// A PNG file of the whole pixels that a box touches.
pub fn crop(picture: &Picture, bounds: Rect) -> Result<Vec<u8>> {
    let Rect { x0, y0, x1, y1 } = bounds.clipped_to(picture.bounds())?;
    let (left, top) = (x0 as usize, y0 as usize);
    let (width, height) = (x1.ceil() as usize - left, y1.ceil() as usize - top);
    Ok(Picture::from_fn(width, height, |x, y| picture.pixel(left + x, top + y)).to_png())
}
