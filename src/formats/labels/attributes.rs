//! An object's attributes, carried from the format that it came in to another.

use super::json::{Json, Object, finite, to_json};
use super::xml::Element;
use super::{Annotation, yolo};
use crate::dataset::{Origin, Part};

/// VOC's flags, which other tools hold as attributes of the same names.
pub(super) const FLAGS: [&str; 3] = ["truncated", "difficult", "occluded"];

/// Flags that are off are left out, and so is a rotation, which the outline holds.
pub(super) fn of(annotation: &Annotation) -> Object<'static> {
    let mut attributes = Object::default();
    let Some(record) = annotation.kept.parts(Part::Object).next() else { return attributes };
    let mut add = |name: &str, json: Json| {
        let is_flag = FLAGS.contains(&name) || name == "iscrowd";
        if is_flag && json.is_true() {
            attributes.put(name, "true");
        } else if !is_flag && name != "rotation" && !json.is_null() {
            attributes.put(name, json.0.to_string());
        }
    };
    match record.format {
        Origin::Coco | Origin::Labelme => {
            let object = Json(&record.text).object();
            for name in ["iscrowd", "difficult", "track_id"] {
                add(name, object.get(name));
            }
            for group in ["flags", "attributes"].map(|group| object.get(group).object()) {
                group.entries().for_each(|(name, value)| add(&name, value));
            }
        }
        Origin::Csv => Json(&record.text)
            .object()
            .get("more")
            .object()
            .entries()
            .for_each(|(name, value)| add(&name, value)),
        Origin::Voc => {
            let object = Element::kept(&record.text);
            let own =
                FLAGS.iter().chain(&["pose"]).filter_map(|&name| Some((name.into(), object.field(name)?)));
            let listed = object.child("attributes").into_iter().flat_map(Element::children);
            let listed =
                listed.filter_map(|it| Some((it.field("name")?, it.field("value").unwrap_or_default())));
            for (name, text) in own.filter(|(_, text)| text != "Unspecified").chain(listed) {
                add(&name, Json(&typed(&text)));
            }
        }
        Origin::Cvat => {
            let shape = Element::kept(&record.text);
            add("occluded", Json(&typed(&shape.attribute("occluded").unwrap_or_default())));
            for child in shape.children().filter(|child| child.name() == "attribute") {
                add(&child.attribute("name").unwrap_or_default(), Json(&typed(&child.text())));
            }
        }
        Origin::Yolo => {
            add("track_id", Json(&yolo::track_id(record).map_or("null".into(), |id| id.to_string())))
        }
        Origin::LabelStudio | Origin::Masks => {}
    }
    attributes
}

/// Text as JSON: a flag or a number if it is spelt as one, or else a string.
pub(super) fn typed(text: &str) -> String {
    match text {
        "true" | "True" | "false" | "False" => text.to_lowercase(),
        _ if finite(text).is_some() && serde_json::from_str::<f64>(text).is_ok() => text.into(),
        _ => to_json(text),
    }
}

/// A value as text.
pub(super) fn untyped(json: Json) -> String {
    json.text().map_or_else(|| json.0.into(), String::from)
}
