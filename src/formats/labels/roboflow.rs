//! Two of Roboflow's downloads that are like no other format. They hold nothing but boxes, as a table does.

use super::json::{Json, finite};
use super::sheet::{Reading, Shape, Sheet, Units, all};
use super::yolo::{ClassNames, rows};
use crate::dataset::Origin;

/// Create ML's list of images, whose boxes are a centre and a size in pixels.
pub(super) fn read_create_ml(images: &[Json]) -> Reading {
    let mut reading = Reading::default();
    for image in images.iter().map(|image| image.object()) {
        let name = image.get("image").text().unwrap_or_default();
        let mut sheet = Sheet::listed(Origin::Csv, &name, Units::Pixels(None));
        for (place, object) in image.get("annotations").list().into_iter().map(Json::object).enumerate() {
            let numbers =
                all(["x", "y", "width", "height"]
                    .map(|key| object.get("coordinates").object().get(key).number()));
            match object.get("label").text().zip(numbers) {
                Some((label, [x, y, width, height])) => {
                    let edges = [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0];
                    sheet.add(&label, Shape::upright(edges), None, place, "");
                }
                None => reading
                    .faults
                    .push(format!("annotation {} of {name} has no label or no coordinates", place + 1)),
            }
        }
        reading.sheets.push(sheet);
    }
    reading
}

/// A line for each image: its name, and then `x0,y0,x1,y1,class` for each box.
pub(super) fn read_keras(text: &str, classes: Option<&ClassNames>) -> Reading {
    let mut reading = Reading::default();
    for (line, row) in rows(text) {
        let (mut name, mut boxes) = (row, Vec::new());
        while let Some((rest, field)) = name.rsplit_once(' ').filter(|(_, field)| field.contains(',')) {
            boxes.push(field);
            name = rest.trim_end();
        }
        let mut sheet = Sheet::listed(Origin::Csv, name, Units::Pixels(None));
        for field in boxes.into_iter().rev() {
            let Some(&[x0, y0, x1, y1, id]) =
                field.split(',').map(finite).collect::<Option<Vec<_>>>().as_deref()
            else {
                reading.faults.push(format!("line {line} has {field:?} for x0,y0,x1,y1,class"));
                continue;
            };
            let name = classes.and_then(|classes| classes.names.get(&(id as u32))).cloned();
            sheet.add(&name.unwrap_or(id.to_string()), Shape::upright([x0, y0, x1, y1]), None, line, "");
        }
        reading.sheets.push(sheet);
    }
    reading
}
