//! Label Studio tasks with predictions. A box is its corner and size, in percent of the image's.
//!
//! The names `image` and `label` are those of its template for object detection, and the addresses are
//! those of its local file storage.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Annotation, Dataset, Entry, LabelledImage, rounded};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn write(dataset: &Dataset) -> Entry {
    Entry::json("labels.label-studio.json", &Value::from_iter(dataset.images.iter().map(task)))
}

fn task(image: &LabelledImage) -> Value {
    let regions = image.detections.iter().zip(1..).map(|(annotation, id)| region(image, annotation, id));
    let address = utf8_percent_encode(image.file.trim_start_matches('/'), ESCAPED);
    // Sorting tasks by score then brings up the least certain.
    let weakest = image.detections.iter().filter_map(|annotation| annotation.score).fold(1.0, f64::min);
    json!({
        "data": {"image": format!("/data/local-files/?d={address}"), "file": image.file},
        "predictions": [{"model_version": "likeness", "score": weakest, "result": Value::from_iter(regions)}],
    })
}

fn region(image: &LabelledImage, annotation: &Annotation, id: u32) -> Value {
    let [x0, y0, x1, y1]: [f64; 4] = annotation.bounds.into();
    let percent = |length: f64, whole: usize| rounded(100.0 * length / whole as f64, 4);
    json!({
        "id": format!("box{id}"),
        "type": "rectanglelabels",
        "from_name": "label",
        "to_name": "image",
        "original_width": image.width,
        "original_height": image.height,
        "image_rotation": 0,
        "score": annotation.score.unwrap_or(1.0),
        "value": {
            "x": percent(x0, image.width),
            "y": percent(y0, image.height),
            "width": percent(x1 - x0, image.width),
            "height": percent(y1 - y0, image.height),
            "rotation": 0,
            "rectanglelabels": [annotation.label],
        },
    })
}
