//! Pascal VOC XML. Pixels are counted from 1, and a box includes its last row and column.

use serde::{Deserialize, Serialize};

use super::import::{Sheet, Units};
use super::{Annotation, Dataset, Entry, LabelledImage};
use crate::formats::text;
use crate::{Error, Rect, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename = "annotation")]
struct File {
    #[serde(default)]
    folder: String,
    filename: Option<String>,
    #[serde(default)]
    size: Size,
    #[serde(skip_deserializing)]
    segmented: u8,
    #[serde(default)]
    object: Vec<Object>,
}

#[derive(Default, Serialize, Deserialize)]
struct Size {
    width: Option<f32>,
    height: Option<f32>,
    #[serde(skip_deserializing)]
    depth: u8,
}

#[derive(Serialize, Deserialize)]
struct Object {
    name: String,
    #[serde(skip_deserializing)]
    pose: String,
    #[serde(skip_deserializing)]
    truncated: u8,
    #[serde(skip_deserializing)]
    difficult: u8,
    bndbox: Edges,
}

#[derive(Serialize, Deserialize)]
struct Edges {
    xmin: f32,
    ymin: f32,
    xmax: f32,
    ymax: f32,
}

pub(super) fn write(dataset: &Dataset, stems: &[String]) -> Vec<Entry> {
    let entry = |(image, stem)| Entry::text(format!("Annotations/{stem}.xml"), document(image));
    dataset.images.iter().zip(stems).map(entry).chain([dataset.class_list()]).collect()
}

fn document(image: &LabelledImage) -> String {
    let object = |Annotation { bounds, label, .. }: &Annotation| {
        let (xmax, ymax) = (bounds.x1.round().max(1.0), bounds.y1.round().max(1.0));
        let (xmin, ymin) = ((bounds.x0.round() + 1.0).min(xmax), (bounds.y0.round() + 1.0).min(ymax));
        let bndbox = Edges { xmin, ymin, xmax, ymax };
        Object { name: label.clone(), pose: "Unspecified".into(), truncated: 0, difficult: 0, bndbox }
    };
    // XML cannot hold control characters, even escaped.
    let path = image.file.replace(char::is_control, "_");
    let (folder, filename) = path.rsplit_once(['/', '\\']).unwrap_or(("", &path));
    let file = File {
        folder: folder.into(),
        filename: Some(filename.into()),
        size: Size { width: Some(image.width as f32), height: Some(image.height as f32), depth: 3 },
        segmented: 0,
        object: image.detections.iter().map(object).collect(),
    };
    let mut xml = String::new();
    let mut serializer = quick_xml::se::Serializer::new(&mut xml);
    serializer.indent(' ', 2);
    file.serialize(serializer).expect("labels are plain data");
    xml + "\n"
}

pub(super) fn read(path: &str, bytes: &[u8]) -> Result<Sheet> {
    let refuse = |why: String| Error::InvalidInput(format!("not Pascal VOC labels: {why}"));
    let file: File = quick_xml::de::from_str(text(bytes)?).map_err(|cause| refuse(cause.to_string()))?;
    if file.filename.is_none() && file.size.width.is_none() && file.object.is_empty() {
        return Err(refuse("it has no filename, size or object".into()));
    }
    let annotation = |Object { name, bndbox: Edges { xmin, ymin, xmax, ymax }, .. }| Annotation {
        bounds: Rect::new(xmin - 1.0, ymin - 1.0, xmax, ymax),
        label: name.trim().into(),
        ..Default::default()
    };
    // Photos are often renamed along with their label files, which leaves the name inside stale.
    let named_inside = file.filename.map(|name| format!("{}/{}", file.folder.trim(), name.trim()));
    Ok(Sheet {
        names: [path.into()].into_iter().chain(named_inside).collect(),
        units: Units::pixels(file.size.width, file.size.height),
        boxes: file.object.into_iter().map(annotation).collect(),
    })
}
