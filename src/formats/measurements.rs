//! Measured objects as CSV.

use serde::{Deserialize, Serialize};

use super::spreadsheet::{as_text, to_csv};
use crate::outline::Measurement;

/// The objects of one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredImage {
    /// Its path.
    pub file: String,
    /// In the order in which they are numbered.
    pub objects: Vec<MeasuredObject>,
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredObject {
    /// Its class.
    pub label: String,
    /// Absent for an object that has no outline, whose row then has empty cells.
    pub measurement: Option<Measurement>,
}

const HEADER: &str = "file,object,label,unit,area,perimeter,length,width,major_axis,minor_axis,angle,centre_x,centre_y,red,green,blue";

/// A row for each object, numbered from 1 within its image.
pub fn measurements_csv(images: &[MeasuredImage]) -> String {
    let row = |file: &str, index: usize, object: &MeasuredObject| {
        let mut row = vec![as_text(file), (index + 1).to_string(), as_text(&object.label)];
        if let Some(Measurement { area, perimeter, length, width, axes, angle, centre, colour, unit }) =
            &object.measurement
        {
            let numbers =
                [&[*area, *perimeter, *length, *width][..], axes, &[*angle], centre, colour].concat();
            row.push(as_text(unit));
            row.extend(numbers.iter().map(f64::to_string));
        }
        row.resize(HEADER.split(',').count(), String::new());
        row
    };
    let rows = images.iter().flat_map(|image| {
        image.objects.iter().enumerate().map(|(index, object)| row(&image.file, index, object))
    });
    to_csv(HEADER.split(','), rows)
}
