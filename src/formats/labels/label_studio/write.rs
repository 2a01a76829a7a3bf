//! A dataset to tasks.

use std::collections::{BTreeMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{KINDS, brush, label, with_result};
use crate::dataset::{Annotation, LabelledImage, Origin, Part, Record};
use crate::formats::labels::json::{Json, Object, list, to_json};
use crate::formats::labels::layout::Layout;
use crate::formats::labels::shapes::{self, Turned};
use crate::formats::labels::uploads::LOCAL_FILES;
use crate::formats::labels::{Entry, rounded};
use crate::order::sort_by_number;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const GEOMETRY: [&str; 9] =
    ["x", "y", "width", "height", "rotation", "radiusX", "radiusY", "points", "closed"];

/// A task that nobody had labelled comes back too, with a prediction if its image now has labels.
pub fn write(layout: &Layout) -> Entry {
    let waiting = layout.dataset.kept.all(Origin::LabelStudio, Part::Other);
    let mut waiting: BTreeMap<&str, &Record> = waiting.map(|task| (&*task.file, task)).collect();
    let mut tasks: Vec<(u32, String)> =
        layout.images().map(|(image, name)| task(image, name, waiting.remove(&*image.file))).collect();
    tasks.extend(waiting.values().map(|task| (task.place, task.text.to_string())));
    sort_by_number(&mut tasks, |task| task.0);
    Entry::text("labels.label-studio.json", list(tasks.into_iter().map(|task| task.1)) + "\n")
}

fn task(image: &LabelledImage, name: &str, waiting: Option<&Record>) -> (u32, String) {
    if let Some(record) = image.kept.get(Origin::LabelStudio, Part::Image) {
        return (record.place, with_result(Json(&record.text).object(), regions(image)));
    }
    let address = utf8_percent_encode(name.trim_start_matches('/'), ESCAPED);
    let new = format!(r#"{{"data":{{"image":"{LOCAL_FILES}{address}","file":{}}}}}"#, to_json(name));
    let mut task = Json(waiting.map_or(&new, |task| &task.text)).object();
    // Sorting tasks by score then brings up the least certain.
    let weakest = image.detections.iter().filter_map(|annotation| annotation.score).fold(1.0, f64::min);
    let regions = regions(image);
    task.put(
        "predictions",
        format!(r#"[{{"model_version":"likeness","score":{weakest:?},"result":{regions}}}]"#),
    );
    (waiting.map_or(u32::MAX, |task| task.place), task.to_string())
}

fn records(annotation: &Annotation) -> impl Iterator<Item = &Record> {
    annotation.kept.all(Origin::LabelStudio, Part::Object)
}

fn regions(image: &LabelledImage) -> String {
    let kept: Vec<Object> =
        image.detections.iter().flat_map(records).map(|it| Json(&it.text).object()).collect();
    let ids: HashSet<String> =
        kept.iter().filter_map(|region| region.get("id").text().map(String::from)).collect();
    let mut free_ids = (1..).map(|number| format!("box{number}")).filter(|id| !ids.contains(id));
    // A relation goes with either of its ends.
    let others = || image.kept.all(Origin::LabelStudio, Part::Other);
    let is_there =
        |id: &str| ids.contains(id) || others().any(|it| Json(&it.text).object().get("id").0 == to_json(id));
    let is_whole = |record: &&Record| {
        let region = Json(&record.text).object();
        ["from_id", "to_id"].iter().filter_map(|key| region.get(key).text()).all(|id| is_there(&id))
    };
    let mut regions: Vec<(u32, String)> =
        others().filter(is_whole).map(|record| (record.place, record.text.to_string())).collect();
    for annotation in &image.detections {
        let mut parts: Vec<(u32, Object)> =
            records(annotation).map(|it| (it.place, Json(&it.text).object())).collect();
        let is_new = parts.is_empty();
        if is_new {
            parts.push((u32::MAX, new_region(annotation, free_ids.next().unwrap_or_default(), &kept)));
        }
        for (place, mut region) in parts {
            if is_new || !annotation.is_as_read() {
                describe(&mut region, annotation, image, &kept);
            }
            let had = region.get("value").0.to_string();
            let mut value = Json(&had).object();
            if let Some((key, _)) = label(&value).filter(|(_, old)| *old != annotation.label) {
                value.set(&key, [&annotation.label]);
                region.put("value", value.to_string());
            }
            regions.push((place, region.to_string()));
        }
    }
    sort_by_number(&mut regions, |region| region.0);
    list(regions.into_iter().map(|region| region.1))
}

fn new_region(annotation: &Annotation, id: String, others: &[Object]) -> Object<'static> {
    let kind = if is_rectangle(annotation) { "rectanglelabels" } else { "polygonlabels" };
    let mut region = Object::default();
    region.set("id", id);
    set_type(&mut region, kind, others);
    region.set("image_rotation", 0);
    region.set("score", annotation.score.unwrap_or(1.0));
    region.put("value", format!(r#"{{"{kind}":[{}]}}"#, to_json(&annotation.label)));
    region
}

/// Each type has a control of its own, whose name another region may know.
fn set_type(region: &mut Object, kind: &str, others: &[Object]) {
    let like = others.iter().find(|other| other.get("type").text().is_some_and(|its| its == kind));
    let control = if kind.starts_with("polygon") { "polygon" } else { "label" };
    region.set("type", kind);
    region.set("from_name", like.and_then(|like| like.get("from_name").text()).unwrap_or(control.into()));
    region.set(
        "to_name",
        others.iter().find_map(|other| other.get("to_name").text()).unwrap_or("image".into()),
    );
}

fn is_rectangle(annotation: &Annotation) -> bool {
    annotation.outline.as_ref().is_none_or(|outline| Turned::of(outline).is_some())
}

/// Writes where an object is. A region whose type cannot hold that changes its type.
fn describe(region: &mut Object, annotation: &Annotation, image: &LabelledImage, others: &[Object]) {
    let had = region.get("value").0.to_string();
    let mut value = Json(&had).object();
    let kind = place(&mut value, annotation, image);
    let old = region.get("type").text().unwrap_or_default().to_string();
    if let Some(rest) = KINDS.iter().filter(|&&other| other != kind).find_map(|other| old.strip_prefix(other))
    {
        let new = format!("{kind}{rest}");
        set_type(region, &new, others);
        if value.has(&old) {
            value.put(&new, value.get(&old).0.to_string());
            value.remove(&old);
        }
    }
    region.set("original_width", image.width);
    region.set("original_height", image.height);
    region.put("value", value.to_string());
}

/// Sets a region's numbers, and gives the kind of region that they are of.
fn place(value: &mut Object, annotation: &Annotation, image: &LabelledImage) -> &'static str {
    let LabelledImage { width, height, .. } = *image;
    let percent = |[x, y]: [f64; 2]| [x / width as f64, y / height as f64].map(|it| rounded(100.0 * it, 4));
    if let Some(outline) = annotation.outline.as_ref().filter(|_| value.has("rle")) {
        value.set("rle", brush::encode(&outline.mask(width, height), width as u32, height as u32));
        return "brush";
    }
    let polygon = annotation.outline.as_ref().filter(|_| value.has("points") || !is_rectangle(annotation));
    GEOMETRY.iter().chain(&["format", "rle"]).for_each(|key| value.remove(key));
    if let Some(outline) = polygon {
        value.set(
            "points",
            shapes::one_polygon(outline, width, height).into_iter().map(percent).collect::<Vec<_>>(),
        );
        value.set("closed", true);
        return "polygon";
    }
    let upright = Turned::new(annotation.bounds.into(), 0.0);
    let turned = annotation.outline.as_ref().and_then(Turned::of).unwrap_or(upright);
    let numbers = [percent(turned.corners()[0]), percent(turned.size)].concat();
    GEOMETRY.iter().zip(numbers).for_each(|(key, number)| value.set(key, number));
    value.put("rotation", turned.degrees.to_string());
    "rectangle"
}
