//! CSV: a row for each box, and a row without one for each image that has none.

use super::{Dataset, Entry};
use crate::formats::spreadsheet::{as_text, to_csv};

const HEADER: [&str; 9] = ["file", "width", "height", "label", "score", "x0", "y0", "x1", "y1"];

pub(super) fn write(dataset: &Dataset) -> Entry {
    let mut rows = Vec::new();
    for image in &dataset.images {
        let mut cells = vec![as_text(&image.file), image.width.to_string(), image.height.to_string()];
        cells.resize(HEADER.len(), String::new());
        if image.detections.is_empty() {
            rows.push(cells.clone());
        }
        for annotation in &image.detections {
            cells[3] = as_text(&annotation.label);
            cells[4] = annotation.score.map(|score| score.to_string()).unwrap_or_default();
            cells[5..].clone_from_slice(&<[f64; 4]>::from(annotation.bounds).map(|edge| edge.to_string()));
            rows.push(cells.clone());
        }
    }
    Entry::text("labels.csv", to_csv(HEADER, rows))
}
