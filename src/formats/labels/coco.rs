//! COCO detection JSON. A box is `[x, y, width, height]`, and ids start at 1.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::import::{Sheet, Units};
use super::{Annotation, Dataset, Entry, rounded};
use crate::formats::from_json;
use crate::order::sort_by_number;
use crate::{Error, Rect, Result};

pub(super) fn write(dataset: &Dataset) -> Entry {
    let numbered = || dataset.images.iter().zip(1..);
    let images = numbered().map(|(image, id)| json!({"id": id, "file_name": image.file, "width": image.width, "height": image.height}));
    let categories = (dataset.labels.iter().zip(1..))
        .map(|(name, id)| json!({"id": id, "name": name, "supercategory": ""}));
    let boxes =
        numbered().flat_map(|(image, id)| image.detections.iter().map(move |annotation| (annotation, id)));
    let annotations = boxes.zip(1..).map(|((annotation, image_id), id)| {
        let [x0, y0, x1, y1]: [f64; 4] = annotation.bounds.into();
        let (width, height) = (rounded(x1 - x0, 2), rounded(y1 - y0, 2));
        json!({
            "id": id,
            "image_id": image_id,
            "category_id": dataset.class_id(&annotation.label) + 1,
            "bbox": [x0, y0, width, height],
            "area": rounded(width * height, 4),
            "iscrowd": 0,
            "segmentation": [],
            "score": annotation.score.unwrap_or(1.0),
        })
    });
    let file = json!({
        "info": {"description": "Exported by Likeness"},
        "licenses": [],
        "images": Value::from_iter(images),
        "categories": Value::from_iter(categories),
        "annotations": Value::from_iter(annotations),
    });
    Entry::json("labels.coco.json", &file)
}

/// Ids are numbers in the specification, and strings in some tools.
#[derive(Deserialize)]
struct File {
    images: Vec<Image>,
    #[serde(default)]
    annotations: Vec<Object>,
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Image {
    id: Value,
    file_name: String,
    width: Option<f32>,
    height: Option<f32>,
}

#[derive(Deserialize)]
struct Object {
    image_id: Value,
    category_id: Value,
    bbox: [f64; 4],
}

#[derive(Deserialize)]
struct Category {
    id: Value,
    name: String,
}

/// The same text for `7`, `7.0` and `"7"`.
fn key(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string().trim_end_matches(".0").into(), String::from)
}

fn by_id<'a>(ids: impl Iterator<Item = &'a Value>, kind: &str) -> Result<BTreeMap<String, usize>> {
    let mut places = BTreeMap::new();
    for (place, id) in ids.enumerate() {
        if places.insert(key(id), place).is_some() {
            return Err(Error::InvalidInput(format!("two {kind} have the id {id}")));
        }
    }
    Ok(places)
}

/// A sheet for each image. The classes join `labels` in the order of their ids.
pub(super) fn read(bytes: &[u8], labels: &mut Vec<String>) -> Result<Vec<Sheet>> {
    let mut file: File = from_json(bytes, "COCO labels")?;
    sort_by_number(&mut file.categories, |category| key(&category.id).parse().unwrap_or(f64::MIN));
    let categories = by_id(file.categories.iter().map(|category| &category.id), "categories")?;
    let images = by_id(file.images.iter().map(|image| &image.id), "images")?;
    let sheet = |image: Image| Sheet {
        names: vec![image.file_name],
        units: Units::pixels(image.width, image.height),
        boxes: Vec::new(),
    };
    let mut sheets: Vec<Sheet> = file.images.into_iter().map(sheet).collect();
    for Object { image_id, category_id, bbox: [x, y, width, height] } in file.annotations {
        let unknown = |field: &str, id: &Value| {
            Error::InvalidInput(format!("an annotation has the {field} {id}, which is not listed"))
        };
        let image = *images.get(&key(&image_id)).ok_or_else(|| unknown("image_id", &image_id))?;
        let class =
            *categories.get(&key(&category_id)).ok_or_else(|| unknown("category_id", &category_id))?;
        let bounds = Rect::from([x, y, x + width, y + height].map(|edge| edge as f32));
        sheets[image].boxes.push(Annotation {
            bounds,
            label: file.categories[class].name.trim().into(),
            ..Default::default()
        });
    }
    file.categories.iter().for_each(|category| Dataset::enrol(labels, category.name.trim()));
    Ok(sheets)
}
