//! Each box as a PNG file, in a folder for its label: the layout that classifiers train on.

use std::collections::HashMap;

use super::layout::Layout;
use super::names::{distinct, safe_name, stems};
use super::{Content, Entry};
use crate::outline::Outline;
use crate::{Picture, Rect, Result};

pub(super) fn write(layout: &Layout, along_outlines: bool) -> Vec<Entry> {
    let labels = &layout.dataset.labels;
    let folders: HashMap<&String, String> =
        labels.iter().zip(distinct(labels.iter().map(|it| safe_name(it)))).collect();
    let mut entries = Vec::new();
    for (index, (image, stem)) in
        layout.dataset.images.iter().zip(stems(layout.names.iter().copied())).enumerate()
    {
        entries.extend(image.detections.iter().zip(1..).map(|(annotation, number)| Entry {
            path: format!("{}/{stem}-{number}.png", folders[&annotation.label]),
            content: Content::Crop(
                index,
                annotation.bounds,
                annotation.outline.clone().filter(|_| along_outlines),
            ),
        }));
    }
    entries
}

/// A PNG file of the whole pixels that a box touches. Those outside the outline are transparent black.
pub fn crop(picture: &Picture, bounds: Rect, outline: Option<&Outline>) -> Result<Vec<u8>> {
    let Rect { x0, y0, x1, y1 } = bounds.clipped_to(picture.bounds())?;
    let (left, top) = (x0 as usize, y0 as usize);
    let (width, height) = (x1.ceil() as usize - left, y1.ceil() as usize - top);
    let mask = outline.map(|outline| outline.mask(picture.width(), picture.height()));
    let pixel = |x: usize, y: usize| match &mask {
        Some(mask) if !mask.contains(x as u32, y as u32) => [0; 4],
        _ => picture.pixel(x, y),
    };
    Ok(Picture::from_fn(width, height, |x, y| pixel(left + x, top + y)).to_png())
}
