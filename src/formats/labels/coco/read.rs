//! A COCO file to a sheet for each image.

use std::collections::HashMap;

use crate::Result;
use crate::dataset::{Origin, Part, Record};
use crate::formats::labels::ids::Id;
use crate::formats::labels::json::{Json, Object};
use crate::formats::labels::sheet::{Reading, Shape, Sheet, Units, not_labels};
use crate::formats::labels::{rle, shapes};
use crate::order::sort_by_number;
use crate::outline::Outline;

/// Where the file's images or classes are, by id. An id that two have leads to neither.
#[derive(Default)]
struct Places(HashMap<Id, Option<usize>>);

impl Places {
    fn add(&mut self, id: Id, place: usize) {
        self.0.entry(id).and_modify(|known| *known = None).or_insert(Some(place));
    }

    fn find(&self, object: &Object, key: &str) -> Result<usize, String> {
        let id = Id::of(object.get(key)).ok_or_else(|| format!("has no {key}"))?;
        match self.0.get(&id) {
            Some(&Some(place)) => Ok(place),
            Some(None) => Err(format!("has the {key} {id}, which is listed twice")),
            None => Err(format!("has the {key} {id}, which is not listed")),
        }
    }
}

pub fn read(path: &str, mut file: Object) -> Result<Reading> {
    if let Some(key) = ["images", "categories"].into_iter().find(|key| !file.get(key).0.starts_with('[')) {
        return Err(not_labels("COCO labels", format!("it has no list of {key}")));
    }
    let mut reading = Reading::default();
    let classes = read_classes(path, file.get("categories"), &mut reading);
    let images = read_images(path, file.get("images"), &mut reading);
    for (place, json) in file.get("annotations").list().into_iter().enumerate() {
        let object = json.object();
        let mut add = || -> Result<(), String> {
            let sheet = &mut reading.sheets[images.find(&object, "image_id")?];
            let label = &reading.classes[classes.find(&object, "category_id")?].0;
            sheet.add(label, shape(&object)?, object.get("score").number(), place, json.compact());
            Ok(())
        };
        if let Err(why) = add() {
            let id = Id::of(object.get("id")).map(|id| format!(", with the id {id},")).unwrap_or_default();
            reading.faults.push(format!("annotation {}{id} {why}", place + 1));
        }
    }
    for key in ["images", "categories", "annotations"] {
        file.put(key, "[]");
    }
    reading.kept = Some(Record::new(Origin::Coco, Part::File, 0, file.compact()).in_file(path));
    Ok(reading)
}

fn read_classes(path: &str, list: Json, reading: &mut Reading) -> Places {
    let mut found = Vec::new();
    for (place, json) in list.list().into_iter().enumerate() {
        let category = json.object();
        match Id::of(category.get("id")).zip(category.get("name").text()) {
            Some((id, name)) => {
                let record = Record::new(Origin::Coco, Part::Class, place, json.compact()).in_file(path);
                found.push((id, name.trim().to_string(), record));
            }
            None => reading.faults.push(format!("category {} has no id or no name", place + 1)),
        }
    }
    sort_by_number(&mut found, |(id, ..)| id.number().map_or(f64::MAX, |id| id as f64));
    let mut places = Places::default();
    for (id, name, record) in found {
        places.add(id, reading.classes.len());
        reading.classes.push((name, record));
    }
    places
}

fn read_images(path: &str, list: Json, reading: &mut Reading) -> Places {
    let (mut places, mut found) = (Places::default(), Vec::new());
    for (place, json) in list.list().into_iter().enumerate() {
        let image = json.object();
        // LVIS names its images by their addresses.
        let name = image.get("file_name").text().or_else(|| image.get("coco_url").text());
        let Some((id, name)) = Id::of(image.get("id")).zip(name) else {
            reading.faults.push(format!("image {} has no id or no file_name", place + 1));
            continue;
        };
        let units = Units::pixels(image.get("width").number(), image.get("height").number());
        let mut sheet = Sheet::listed(Origin::Coco, name.trim(), units);
        sheet.keep(Part::Image, path, place, json.compact());
        places.add(id.clone(), 0);
        found.push((id, sheet));
    }
    for (id, sheet) in found {
        match places.0.get_mut(&id) {
            Some(Some(place)) => {
                *place = reading.sheets.len();
                reading.sheets.push(sheet);
            }
            // Which objects are its is not known, so it must not pass for an image of nothing.
            _ => reading.faults.push(format!("two images have the id {id}")),
        }
    }
    places
}

fn shape(object: &Object) -> Result<Shape, String> {
    let outline = outline(object.get("segmentation"));
    let edges = match object.get("bbox").numbers().as_deref() {
        Some(&[x, y, width, height]) => [x, y, x + width, y + height],
        _ => return outline.and_then(Shape::outlined).ok_or_else(|| "has no bbox of four numbers".into()),
    };
    Ok(match outline {
        Some(_) => Shape { outline, ..Shape::upright(edges) },
        // CVAT writes a turned box as it was before the turn.
        None => Shape::turned(edges, object.get("attributes").object().get("rotation").number()),
    })
}

/// A segmentation that cannot be read leaves the box, and is kept.
fn outline(segmentation: Json) -> Option<Outline> {
    let pairs = |numbers: Vec<f64>| numbers.as_chunks().0.to_vec();
    if let Some(flat) = segmentation.numbers() {
        return shapes::outline([pairs(flat)]);
    }
    let runs = segmentation.object();
    let Some(&[height, width]) = runs.get("size").numbers().as_deref() else {
        return shapes::outline(segmentation.list().into_iter().filter_map(Json::numbers).map(pairs));
    };
    let counts = match runs.get("counts").numbers() {
        Some(counts) => counts.into_iter().map(|count| count as u64).collect(),
        None => rle::expand(&runs.get("counts").text()?)?,
    };
    Some(rle::by_columns(&counts, width as u32, height as u32)?.outline())
        .filter(|it| !it.polygons.is_empty())
}
