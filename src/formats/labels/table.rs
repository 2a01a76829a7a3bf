//! CSV: a row for each box, and a row without one for each image that has none.

use super::{Dataset, Entry};

pub(super) fn write(dataset: &Dataset) -> Entry {
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut row = |cells: [String; 9]| table.write_record(cells).expect("memory takes any row");
    row(["file", "width", "height", "label", "score", "x0", "y0", "x1", "y1"].map(String::from));
    for image in &dataset.images {
        let mut cells: [String; 9] = Default::default();
        cells[..3].clone_from_slice(&[
            as_text(&image.file),
            image.width.to_string(),
            image.height.to_string(),
        ]);
        if image.detections.is_empty() {
            row(cells.clone());
        }
        for annotation in &image.detections {
            cells[3] = as_text(&annotation.label);
            cells[4] = annotation.score.map(|score| score.to_string()).unwrap_or_default();
            cells[5..].clone_from_slice(&<[f64; 4]>::from(annotation.bounds).map(|edge| edge.to_string()));
            row(cells.clone());
        }
    }
    let bytes = table.into_inner().expect("memory takes any row");
    Entry::text("labels.csv", String::from_utf8(bytes).expect("the cells are text"))
}

/// Keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.into() }
}
