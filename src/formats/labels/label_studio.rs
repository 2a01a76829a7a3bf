//! Label Studio's tasks. Places are in percent of the image's size, and a box turns about its top-left corner.
//!
//! New tasks hold predictions, under the names of its template for object detection, `image` and `label`, and with
//! addresses in its local file storage.

use std::collections::{HashMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::json::{Json, Object, list, to_json};
use super::layout::Layout;
use super::shapes::{self, Turned};
use super::sheet::{Reading, Shape, Sheet, Units, all, has_no_box};
use super::uploads::LOCAL_FILES;
use super::{Annotation, Entry, LabelledImage, rounded};
use crate::dataset::{Origin, Part, Record};
use crate::order::sort_by_number;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const GEOMETRY: [&str; 9] =
    ["x", "y", "width", "height", "rotation", "radiusX", "radiusY", "points", "closed"];
const KINDS: [&str; 3] = ["rectangle", "polygon", "ellipse"];

/// Which list of a task holds the result that counts, and where: a person's latest, or else a model's.
fn chosen(task: &Object) -> Option<(&'static str, usize)> {
    let stands = |json: &Json| json.object().has("result") && !json.object().get("was_cancelled").is_true();
    let latest = |key| Some((key, task.get(key).list().iter().rposition(stands)?));
    ["annotations", "completions", "predictions"].into_iter().find_map(latest)
}

/// A task with other regions in the result that counts.
fn with_result(mut task: Object, regions: String) -> String {
    if let Some((key, at)) = chosen(&task) {
        let mut items: Vec<String> = task.get(key).list().iter().map(|item| item.0.into()).collect();
        let mut item = Json(&items[at]).object();
        item.put("result", regions);
        items[at] = item.to_string();
        task.put(key, list(items));
    }
    task.compact()
}

/// A task that nobody has labelled gives no sheet. Gives nothing if that is true of all.
pub(super) fn read(path: &str, tasks: &[Json]) -> Option<Reading> {
    let mut reading = Reading::default();
    for (place, task) in tasks.iter().enumerate() {
        let task = task.object();
        let data = if task.has("data") { task.get("data").object() } else { task.clone() };
        let is_image = |text: &str| text.contains('/') && text.contains('.');
        let address = data
            .get("image")
            .text()
            .or_else(|| data.entries().filter_map(|it| it.1.text()).find(|it| is_image(it)));
        let Some(address) = address else { continue };
        let mut sheet = Sheet::listed(Origin::LabelStudio, &address, Units::Shares);
        let fault = |why: String| reading.faults.push(format!("task {}, {why}", place + 1));
        if let Some((key, at)) = chosen(&task) {
            sheet.keep(Part::Image, path, place, with_result(task.clone(), "[]".into()));
            add_regions(&mut sheet, &task.get(key).list()[at].object().get("result").list(), fault);
        } else {
            // In the short export, JSON-MIN, a task lists the values of its regions.
            let values = data
                .entries()
                .flat_map(|(_, json)| json.list())
                .filter(|it| it.object().has("original_width"));
            let region = |value: Json| {
                let mut region = value.object();
                region.put("value", value.0);
                region.to_string()
            };
            let regions: Vec<String> = values.map(region).collect();
            if regions.is_empty() && !task.has("annotation_id") {
                continue;
            }
            add_regions(&mut sheet, &regions.iter().map(|region| Json(region)).collect::<Vec<_>>(), fault);
            sheet.objects.iter_mut().for_each(|object| object.kept.0.clear());
        }
        reading.sheets.push(sheet);
    }
    (!reading.sheets.is_empty() || tasks.is_empty()).then_some(reading)
}

/// Regions that share an id are one object: its shape, and then its labels, choices or text.
fn add_regions(sheet: &mut Sheet, regions: &[Json], mut fault: impl FnMut(String)) {
    let mut groups: Vec<Vec<(usize, Json)>> = Vec::new();
    let mut places = HashMap::new();
    for (place, &region) in regions.iter().enumerate() {
        let id = region.object().get("id").text().map(String::from);
        let at = id.map_or(groups.len(), |id| *places.entry(id).or_insert(groups.len()));
        groups.resize(groups.len().max(at + 1), Vec::new());
        groups[at].push((place, region));
    }
    for group in groups {
        let (place, first) = group[0];
        let region = first.object();
        let size = all(["original_width", "original_height"].map(|key| region.get(key).number()));
        let label =
            group.iter().find_map(|(_, region)| label(&region.object().get("value").object()).map(|it| it.1));
        let kind = region.get("type").text().unwrap_or_default();
        let size = size.filter(|size| size.iter().all(|&side| side > 0.0));
        if let Some((label, shape)) =
            label.zip(shape(&region.get("value").object(), size.unwrap_or([1.0; 2])))
        {
            sheet.units =
                size.map_or(Units::Shares, |[width, height]| Units::pixels(Some(width), Some(height)));
            sheet.add(&label, shape, region.get("score").number(), place, first.compact());
            let rest = group[1..]
                .iter()
                .map(|(place, it)| Record::new(sheet.format, Part::Object, *place, it.compact()));
            sheet.objects.last_mut().expect("one was added").kept.0.extend(rest);
        } else if KINDS.iter().any(|known| kind.starts_with(known)) {
            fault(format!("region {} has no label, or no numbers that give its place", place + 1));
        } else {
            if size.is_some() {
                fault(format!(
                    "region {} {}",
                    place + 1,
                    has_no_box(&format!("{kind} region"), "label-studio")
                ));
            }
            group.iter().for_each(|(place, region)| sheet.keep(Part::Other, "", *place, region.compact()));
        }
    }
}

/// The key that holds a region's labels, and the first of them.
fn label(value: &Object) -> Option<(String, String)> {
    let mut lists = value.entries().filter(|(key, _)| key.ends_with("labels"));
    lists.find_map(|(key, labels)| Some((key.into(), labels.list().first()?.text()?.trim().into())))
}

fn shape(value: &Object, [across, down]: [f64; 2]) -> Option<Shape> {
    let pixels = |[x, y]: [f64; 2]| [x * across / 100.0, y * down / 100.0];
    let pair = |keys: [&str; 2]| all(keys.map(|key| value.get(key).number())).map(pixels);
    if value.has("points") {
        let point = |point: Json| point.numbers()?.try_into().ok().map(pixels);
        return Shape::polygon(value.get("points").list().into_iter().map(point).collect::<Option<_>>()?);
    }
    let (corner, degrees) = (pair(["x", "y"])?, value.get("rotation").number().unwrap_or(0.0));
    if let Some(radii) = pair(["radiusX", "radiusY"]) {
        return Shape::polygon(Turned { centre: corner, size: radii.map(|it| 2.0 * it), degrees }.ellipse());
    }
    let size = pair(["width", "height"])?;
    let [x, y] = Turned { centre: corner, size, degrees }.at(0.5, 0.5);
    let [right, below] = size.map(|side| side / 2.0);
    Some(Shape::turned([x - right, y - below, x + right, y + below], Some(degrees)))
}

pub(super) fn write(layout: &Layout) -> Entry {
    let mut tasks: Vec<(u32, String)> = layout.images().map(|(image, name)| task(image, name)).collect();
    sort_by_number(&mut tasks, |task| task.0);
    Entry::text("labels.label-studio.json", list(tasks.into_iter().map(|task| task.1)) + "\n")
}

fn task(image: &LabelledImage, name: &str) -> (u32, String) {
    if let Some(record) = image.kept.get(Origin::LabelStudio, Part::Image) {
        return (record.place, with_result(Json(&record.text).object(), regions(image)));
    }
    let address = utf8_percent_encode(name.trim_start_matches('/'), ESCAPED);
    // Sorting tasks by score then brings up the least certain.
    let weakest = image.detections.iter().filter_map(|annotation| annotation.score).fold(1.0, f64::min);
    let data = format!(r#"{{"image":"{LOCAL_FILES}{address}","file":{}}}"#, to_json(name));
    let prediction =
        format!(r#"{{"model_version":"likeness","score":{weakest:?},"result":{}}}"#, regions(image));
    (u32::MAX, format!(r#"{{"data":{data},"predictions":[{prediction}]}}"#))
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
                describe(&mut region, annotation, image);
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

/// It takes the names of the controls from a region of its kind, if there is one.
fn new_region(annotation: &Annotation, id: String, others: &[Object]) -> Object<'static> {
    let kind = if is_rectangle(annotation) { "rectanglelabels" } else { "polygonlabels" };
    let like = others.iter().find(|other| other.get("type").text().is_some_and(|its| its == kind));
    let mut region = Object::default();
    region.set("id", id);
    region.set("type", kind);
    for (key, name) in
        [("from_name", if is_rectangle(annotation) { "label" } else { "polygon" }), ("to_name", "image")]
    {
        region.set(key, like.and_then(|like| like.get(key).text()).unwrap_or(name.into()));
    }
    region.set("image_rotation", 0);
    region.set("score", annotation.score.unwrap_or(1.0));
    region.put("value", format!(r#"{{"{kind}":[{}]}}"#, to_json(&annotation.label)));
    region
}

fn is_rectangle(annotation: &Annotation) -> bool {
    annotation.outline.as_ref().is_none_or(|outline| Turned::of(outline).is_some())
}

/// Writes where an object is. A region whose kind cannot hold that changes its kind.
fn describe(region: &mut Object, annotation: &Annotation, image: &LabelledImage) {
    let percent =
        |[x, y]: [f64; 2]| [x / image.width as f64, y / image.height as f64].map(|it| rounded(100.0 * it, 4));
    let had = region.get("value").0.to_string();
    let mut value = Json(&had).object();
    let polygon = annotation.outline.as_ref().filter(|_| value.has("points") || !is_rectangle(annotation));
    GEOMETRY.iter().for_each(|key| value.remove(key));
    if let Some(outline) = polygon {
        let vertices = shapes::one_polygon(outline, image.width, image.height);
        value.set("points", vertices.into_iter().map(percent).collect::<Vec<_>>());
        value.set("closed", true);
    } else {
        let turned = annotation
            .outline
            .as_ref()
            .and_then(Turned::of)
            .unwrap_or(Turned::new(annotation.bounds.into(), 0.0));
        let numbers = [percent(turned.corners()[0]), percent(turned.size)].concat();
        GEOMETRY.iter().zip(numbers).for_each(|(key, number)| value.set(key, number));
        value.put("rotation", turned.degrees.to_string());
    }
    let (old, wanted) =
        (region.get("type").text().unwrap_or_default().to_string(), KINDS[usize::from(polygon.is_some())]);
    if let Some(rest) = KINDS.iter().filter(|&&kind| kind != wanted).find_map(|kind| old.strip_prefix(kind)) {
        region.set("type", format!("{wanted}{rest}"));
        if value.has(&old) {
            value.put(&format!("{wanted}{rest}"), value.get(&old).0.to_string());
            value.remove(&old);
        }
    }
    region.set("original_width", image.width);
    region.set("original_height", image.height);
    region.put("value", value.to_string());
}
