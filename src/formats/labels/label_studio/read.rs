//! Tasks to sheets.

use std::collections::HashMap;

use super::{KINDS, brush, chosen, label, with_result};
use crate::dataset::{Origin, Part, Record};
use crate::formats::labels::json::{Json, Object};
use crate::formats::labels::shapes::Turned;
use crate::formats::labels::sheet::{Reading, Shape, Sheet, Units, all, has_no_box};

/// A task that nobody has labelled gives no sheet. Gives nothing if that is true of all.
pub fn read(path: &str, tasks: &[Json]) -> Option<Reading> {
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
                let record = Record::new(Origin::LabelStudio, Part::Other, place, task.compact());
                reading.waiting.extend(task.has("data").then_some((sheet.names, record)));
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

fn shape(value: &Object, [across, down]: [f64; 2]) -> Option<Shape> {
    let pixels = |[x, y]: [f64; 2]| [x * across / 100.0, y * down / 100.0];
    let pair = |keys: [&str; 2]| all(keys.map(|key| value.get(key).number())).map(pixels);
    if let Some(bytes) = value.get("rle").numbers() {
        let bytes: Vec<u8> = bytes.into_iter().map(|byte| byte as u8).collect();
        return Shape::outlined(brush::decode(&bytes, across as u32, down as u32)?.outline());
    }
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
