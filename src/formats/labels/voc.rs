//! Pascal VOC XML. Pixels are counted from 1, and a box includes its last row and column.

use super::attributes::{self, FLAGS, untyped};
use super::json::finite;
use super::layout::{Layout, mirrored};
use super::names::{split_extension, split_folder};
use super::shapes::{self, Turned};
use super::sheet::{Reading, Shape, Sheet, Units, all};
use super::xml::{Element, escaped};
use super::yolo::class_list;
use super::{Annotation, Entry, LabelledImage};
use crate::dataset::{Origin, Part};

const EDGES: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];

pub(super) fn read(path: &str, mut document: Element) -> Option<Reading> {
    let root = document.children_mut().next()?;
    let objects = root.take(|child| child.name() == "object");
    let side = |name| root.child("size")?.field_number(name);
    let name = root.field("filename");
    if name.is_none() && side("width").is_none() && objects.is_empty() {
        return None;
    }
    let written =
        name.map(|name| root.field("folder").map_or(name.clone(), |folder| format!("{folder}/{name}")));
    let mut sheet = Sheet::of_file(Origin::Voc, path, written, Units::pixels(side("width"), side("height")));
    let mut faults = Vec::new();
    for (place, object) in objects.iter().enumerate() {
        match object.field("name").zip(shape(object)) {
            Some((name, shape)) => sheet.add(&name, shape, None, place, object.to_string()),
            None => faults.push(format!("object {} has no name, or no bndbox of four numbers", place + 1)),
        }
    }
    sheet.keep(Part::Image, path, 0, document.to_string());
    let is_sound = faults.is_empty() || !sheet.objects.is_empty();
    Some(Reading { sheets: Vec::from_iter(is_sound.then_some(sheet)), faults, ..Reading::default() })
}

fn shape(object: &Element) -> Option<Shape> {
    let [x0, y0, x1, y1] = all(EDGES.map(|edge| object.child("bndbox")?.field_number(edge)))?;
    let mut listed = object.child("attributes").into_iter().flat_map(Element::children);
    let degrees = listed.find(|it| is_rotation(it)).and_then(|it| it.field_number("value"));
    let shape = Shape::turned([x0 - 1.0, y0 - 1.0, x1, y1], degrees);
    // Roboflow adds `<x1>`, `<y1>`, `<x2>` and so on.
    let numbers = object.child("polygon").and_then(|it| it.children().map(|it| finite(&it.text())).collect());
    let polygon = numbers.and_then(|numbers: Vec<f64>| shapes::outline([numbers.as_chunks().0.to_vec()]));
    Some(Shape { outline: shape.outline.or(polygon), ..shape })
}

/// CVAT writes a turned box as it was before the turn, with this among its attributes.
fn is_rotation(attribute: &Element) -> bool {
    attribute.field("name").is_some_and(|name| name == "rotation")
}

pub(super) fn write(layout: &Layout) -> Vec<Entry> {
    let paths = layout.label_paths(Origin::Voc, ".xml", |folder| mirrored(folder, "Annotations"));
    let mut lists = layout.kept_lists(Origin::Voc);
    if lists.is_empty()
        && layout.dataset.kept.get(Origin::Voc, Part::Root).is_none()
        && layout.sides().iter().any(Option::is_some)
    {
        let stem =
            |path: &String| split_extension(path.rsplit("Annotations/").next().unwrap_or(path)).0.to_string();
        let sides = layout.lists(&paths.iter().map(stem).collect::<Vec<_>>());
        lists.extend(
            sides
                .into_iter()
                .map(|(side, list)| Entry::text(format!("ImageSets/Main/{}.txt", side.name()), list)),
        );
    }
    let files =
        layout.images().zip(paths).map(|((image, name), path)| Entry::text(path, document(image, name)));
    files.chain([Entry::text("classes.txt", class_list(&layout.dataset.labels))]).chain(lists).collect()
}

fn document(image: &LabelledImage, name: &str) -> String {
    let objects = image.detections.iter().map(|annotation| object(annotation, image));
    let kept =
        image.kept.get(Origin::Voc, Part::Image).and_then(|record| Element::document(&record.text).ok());
    let Some(mut document) = kept else {
        let (folder, name) = split_folder(name);
        let [folder, name] = [folder.trim_end_matches(['/', '\\']), name].map(escaped);
        let (width, height) = (image.width, image.height);
        let objects: String = objects.flat_map(|object| ["  ".into(), object, "\n".into()]).collect();
        return format!(
            "<annotation>
  <folder>{folder}</folder>
  <filename>{name}</filename>
  <size>
    <width>{width}</width>
    <height>{height}</height>
    <depth>3</depth>
  </size>
  <segmented>0</segmented>
{objects}</annotation>\n"
        );
    };
    if let Some(root) = document.children_mut().next() {
        for (key, side) in [("width", image.width), ("height", image.height)] {
            let is_stale = |size: &&mut Element| {
                size.field_number(key).is_some_and(|old| old > 0.0 && old != side as f64)
            };
            if let Some(size) = root.child_mut("size").filter(is_stale) {
                size.set_field(key, side);
            }
        }
        root.fill(objects.collect());
    }
    document.to_string()
}

/// The first and last pixels.
fn pixels([x0, y0, x1, y1]: [f64; 4]) -> [i64; 4] {
    let (right, bottom) = (x1.round().max(1.0), y1.round().max(1.0));
    [(x0.round() + 1.0).min(right), (y0.round() + 1.0).min(bottom), right, bottom].map(|edge| edge as i64)
}

fn object(annotation: &Annotation, image: &LabelledImage) -> String {
    let Some(record) = annotation.kept.get(Origin::Voc, Part::Object) else { return new_object(annotation) };
    let mut object = Element::kept(&record.text);
    object.set_field("name", &annotation.label);
    if annotation.is_as_read() {
        return object.to_string();
    }
    let mut edges = annotation.bounds.into();
    let listed = object.child_mut("attributes").into_iter().flat_map(Element::children_mut);
    for rotation in listed.filter(|it| is_rotation(it)) {
        let turned = annotation.outline.as_ref().and_then(Turned::of);
        rotation.set_field("value", turned.map_or(0.0, |turned| turned.degrees));
        edges = turned.map_or(edges, Turned::edges);
    }
    if let Some(bndbox) = object.child_mut("bndbox") {
        EDGES.into_iter().zip(pixels(edges)).for_each(|(key, edge)| bndbox.set_field(key, edge));
    }
    if !object.take(|child| child.name() == "polygon").is_empty() {
        let vertices =
            annotation.outline.as_ref().map(|it| shapes::one_polygon(it, image.width, image.height));
        let vertex = |(at, [x, y]): (usize, [f64; 2])| format!("<x{at}>{x}</x{at}><y{at}>{y}</y{at}>");
        let polygon = |vertices: Vec<_>| {
            format!("<polygon>{}</polygon>", (1..).zip(vertices).map(vertex).collect::<String>())
        };
        object.fill(vertices.map(polygon).into_iter().collect());
    }
    object.to_string()
}

fn new_object(annotation: &Annotation) -> String {
    let attributes = attributes::of(annotation);
    let name = escaped(&annotation.label);
    let pose = escaped(&attributes.get("pose").text().unwrap_or("Unspecified".into()));
    let [truncated, difficult] = ["truncated", "difficult"].map(|flag| u8::from(attributes.has(flag)));
    let occluded = if attributes.has("occluded") { "\n    <occluded>1</occluded>" } else { "" };
    let [xmin, ymin, xmax, ymax] = pixels(annotation.bounds.into());
    let mut more = String::new();
    for (name, value) in attributes.entries().filter(|(name, _)| name != "pose" && !FLAGS.contains(&&**name))
    {
        let (name, value) = (escaped(&name), escaped(&untyped(value)));
        more += &format!("\n      <attribute><name>{name}</name><value>{value}</value></attribute>");
    }
    if !more.is_empty() {
        more = format!("\n    <attributes>{more}\n    </attributes>");
    }
    format!(
        "<object>
    <name>{name}</name>
    <pose>{pose}</pose>
    <truncated>{truncated}</truncated>
    <difficult>{difficult}</difficult>{occluded}
    <bndbox>
      <xmin>{xmin}</xmin>
      <ymin>{ymin}</ymin>
      <xmax>{xmax}</xmax>
      <ymax>{ymax}</ymax>
    </bndbox>{more}
  </object>"
    )
}
