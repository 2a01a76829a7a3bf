//! CSV: a row for each box, and a row without one for each image that has none.

use super::{Annotation, Dataset, Entry, LabelledImage};
use crate::formats::spreadsheet::{as_text, to_csv};

const HEADER: [&str; 9] = ["file", "width", "height", "label", "score", "x0", "y0", "x1", "y1"];

pub(super) fn write(dataset: &Dataset) -> Entry {
    let rows = dataset.images.iter().flat_map(|image| {
        (0..image.detections.len().max(1)).map(move |index| row(image, image.detections.get(index)))
    });
    Entry::text("labels.csv", to_csv(HEADER, rows))
}

fn row(image: &LabelledImage, annotation: Option<&Annotation>) -> Vec<String> {
    let mut cells = vec![as_text(&image.file), image.width.to_string(), image.height.to_string()];
    if let Some(Annotation { bounds, label, score, .. }) = annotation {
        cells.extend([as_text(label), score.map(|score| score.to_string()).unwrap_or_default()]);
        cells.extend(<[f64; 4]>::from(*bounds).map(|edge| edge.to_string()));
    }
    cells.resize(HEADER.len(), String::new());
    cells
}
