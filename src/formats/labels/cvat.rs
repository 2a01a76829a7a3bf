//! CVAT's own XML. Both of its forms are read, for images and for video; the one for images is written.

use std::collections::{BTreeMap, HashMap};

use super::attributes::{self, untyped};
use super::ids::{Classes, Id, numbered};
use super::json::finite;
use super::layout::Layout;
use super::pieces::{self, Piece};
use super::shapes::{self, Turned};
use super::sheet::{Reading, Shape, Sheet, Units, all, has_no_box};
use super::split::Side;
use super::xml::Element;
use super::{Annotation, Entry, LabelledImage, rle};
use crate::dataset::{Origin, Part, Record};
use crate::order::sort_by_number;

const EDGES: [&str; 4] = ["xtl", "ytl", "xbr", "ybr"];
const GEOMETRY: [&str; 15] = [
    "xtl", "ytl", "xbr", "ybr", "rotation", "points", "cx", "cy", "rx", "ry", "rle", "left", "top", "width",
    "height",
];

/// The element of `<meta>` that describes the task, job or project.
fn task<'a, 'b>(root: &'b mut Element<'a>) -> Option<&'b mut Element<'a>> {
    root.child_mut("meta")?.children_mut().find(|child| child.child("labels").is_some())
}

pub(super) fn read(path: &str, mut document: Element) -> Reading {
    let mut reading = Reading::default();
    let Some(root) = document.child_mut("annotations") else { return reading };
    let labels = task(root).and_then(|task| task.child_mut("labels")).map(|labels| labels.take(|_| true));
    for (place, label) in labels.into_iter().flatten().enumerate() {
        let record = Record::new(Origin::Cvat, Part::Class, place, label.to_string()).in_file(path);
        reading.classes.extend(label.field("name").map(|name| (name, record)));
    }
    let size = task(root).and_then(|task| task.child("original_size"));
    let [width, height] = ["width", "height"].map(|side| size?.field_number(side));
    let mut frames: BTreeMap<u64, Vec<Element>> = BTreeMap::new();
    let elements = root.take(|child| matches!(child.name(), "image" | "track"));
    let mut uses: HashMap<String, usize> = HashMap::new();
    elements
        .iter()
        .filter_map(|it| it.attribute("name"))
        .for_each(|name| *uses.entry(name.into()).or_default() += 1);
    for (place, mut element) in elements.into_iter().enumerate() {
        let shapes = element.take(|_| true);
        if element.name() == "track" {
            spread(&element, shapes, &mut frames);
            continue;
        }
        let units = Units::pixels(element.number("width"), element.number("height"));
        // A project's images lie in a folder for each subset, which their names leave out.
        let name = element.attribute("name").unwrap_or_default();
        let folder =
            element.attribute("subset").filter(|_| uses.get(&*name) > Some(&1)).map(|subset| subset + "/");
        let mut sheet = Sheet::listed(Origin::Cvat, &format!("{}{name}", folder.unwrap_or_default()), units);
        sheet.keep(Part::Image, path, place, element.to_string());
        if let Some(side) = element.attribute("subset").and_then(|subset| Side::of_folder(&subset)) {
            sheet.keep(Part::Side, "", 0, side.name());
        }
        fill(sheet, shapes, &mut reading);
    }
    for (frame, shapes) in frames {
        fill(
            Sheet::listed(Origin::Cvat, &format!("frame_{frame:06}"), Units::pixels(width, height)),
            shapes,
            &mut reading,
        );
    }
    if let Some(task) =
        task(root).filter(|task| task.field("mode").is_some_and(|mode| mode == "interpolation"))
    {
        task.set_field("mode", "annotation");
    }
    reading.kept = Some(Record::new(Origin::Cvat, Part::File, 0, document.to_string()).in_file(path));
    reading
}

/// Gives a track's shapes to their frames, as CVAT does when it exports a video as images.
fn spread<'a>(track: &Element, shapes: Vec<Element<'a>>, frames: &mut BTreeMap<u64, Vec<Element<'a>>>) {
    for mut shape in shapes.into_iter().filter(|shape| shape.number("outside") != Some(1.0)) {
        let Some(frame) = shape.number("frame") else { continue };
        let (kind, label) = (shape.name().to_string(), track.attribute("label").unwrap_or_default());
        shape.retag(&kind, &["frame", "outside", "keyframe"], Some(("label", &label)));
        shape.push(attribute("track_id", &track.attribute("id").unwrap_or_default()));
        frames.entry(frame as u64).or_default().push(shape);
    }
}

fn attribute(name: &str, value: &str) -> Element<'static> {
    let mut attribute = Element::new("attribute");
    attribute.set_attribute("name", name);
    attribute.set_text(value);
    attribute
}

fn fill(mut sheet: Sheet, elements: Vec<Element>, reading: &mut Reading) {
    let image = sheet.names.written.clone().unwrap_or_default();
    for (place, element) in elements.iter().enumerate() {
        let mut fault = |why: &str| reading.faults.push(format!("shape {} of {image} {why}", place + 1));
        match (element.name(), element.attribute("label").zip(shape(element))) {
            (_, Some((label, shape))) => sheet.add(&label, shape, None, place, element.to_string()),
            ("box" | "polygon" | "ellipse" | "mask", None) => {
                fault("has no label, or no numbers that give its place")
            }
            (kind, None) => {
                if kind != "tag" {
                    fault(&has_no_box(&format!("<{kind}>"), "cvat"));
                }
                sheet.keep(Part::Other, "", place, element.to_string());
            }
        }
    }
    let can_be_piece = |shape: &Element| matches!(shape.name(), "polygon" | "mask");
    sheet.join_pieces(|record| Some(Element::kept(&record.text)).filter(can_be_piece)?.group());
    reading.sheets.push(sheet);
}

fn shape(element: &Element) -> Option<Shape> {
    let four = |keys: [&str; 4]| all(keys.map(|key| element.number(key)));
    let list = |key| element.attribute(key)?.split([',', ';']).map(finite).collect::<Option<Vec<f64>>>();
    match element.name() {
        "box" => Some(Shape::turned(four(EDGES)?, element.number("rotation"))),
        "polygon" => Shape::polygon(list("points")?.as_chunks().0.to_vec()),
        "ellipse" => {
            let [x, y, across, down] = four(["cx", "cy", "rx", "ry"])?;
            let degrees = element.number("rotation").unwrap_or(0.0);
            Shape::polygon(Turned { centre: [x, y], size: [2.0 * across, 2.0 * down], degrees }.ellipse())
        }
        "mask" => {
            let counts: Vec<u64> = list("rle")?.into_iter().map(|count| count as u64).collect();
            let place = four(["left", "top", "width", "height"])?.map(|number| number as u32);
            Shape::outlined(rle::by_rows(&counts, place)?.outline())
        }
        _ => None,
    }
}

/// A task, or for a split a project with a task for each side, which is the form that may name subsets.
fn new_file(sides: &[Option<Side>]) -> String {
    let task = |side: Option<Side>| format!("\n        <task><subset>{}</subset></task>", subset(side));
    let tasks: String =
        Side::ALL.map(Some).into_iter().chain([None]).filter(|it| sides.contains(it)).map(task).collect();
    let (kind, head) = match sides.iter().any(Option::is_some) {
        true => ("project", format!("<tasks>{tasks}\n      </tasks>")),
        false => ("task", "<mode>annotation</mode>".into()),
    };
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <{kind}>
      {head}
      <labels>
        <gap/>
      </labels>
    </{kind}>
  </meta>
</annotations>
"#
    )
}

fn subset(side: Option<Side>) -> &'static str {
    side.map_or("default", Side::name)
}

pub(super) fn write(layout: &Layout) -> Entry {
    let dataset = layout.dataset;
    let (sides, is_merged) = (layout.sides(), dataset.kept.all(Origin::Cvat, Part::File).count() > 1);
    let new = new_file(&sides);
    // No one file's tasks describe the images of several.
    let kept = dataset.kept.get(Origin::Cvat, Part::File).filter(|_| !is_merged);
    let kept = kept.and_then(|record| Element::document(&record.text).ok());
    let has_subsets = kept.is_none() && sides.iter().any(Option::is_some);
    let mut document = kept.unwrap_or_else(|| Element::document(&new).expect("it is XML"));

    let mut order: Vec<_> =
        layout.images().zip(sides).map(|((image, name), side)| (image, name, side)).collect();
    sort_by_number(&mut order, |(image, ..)| {
        record(image).filter(|_| !is_merged).map_or(u32::MAX, |it| it.place)
    });
    let element =
        |image| Element::kept(record(image).map_or("<image>\n    <gap/>\n  </image>", |it| &it.text));
    let id = |image| element(image).number("id").map(|id| Id::Number(id as i64));
    // CVAT's names start from its folder of images.
    let base = if layout.names.iter().all(|name| name.starts_with("images/")) { "images/" } else { "" };
    let ids = numbered(order.iter().map(|&(image, ..)| id(image)).collect(), 0);
    let images = order.into_iter().zip(ids).map(|((image, name, side), id)| {
        let mut element = element(image);
        element.set_attribute("id", id);
        if is_merged || record(image).is_none() {
            element.set_attribute("name", &name[base.len()..]);
        }
        if has_subsets {
            element.set_attribute("subset", subset(side));
        }
        element.set_attribute("width", image.width);
        element.set_attribute("height", image.height);
        element.fill(pieces::write::<Element>(image));
        element.to_string()
    });

    if let Some(root) = document.child_mut("annotations") {
        let classes = Classes::new(dataset, Origin::Cvat, None);
        let labels = classes.by_id().into_iter().flatten().map(|class| {
            let mut label =
                Element::kept(class.record.map_or("<label><name/><attributes/></label>", |it| &it.text));
            label.set_field("name", class.label);
            label.to_string()
        });
        if let Some(list) = task(root).and_then(|task| task.child_mut("labels")) {
            list.fill(labels.collect());
        }
        root.fill(images.collect());
    }
    Entry::text("labels.cvat.xml", document.to_string())
}

fn record(image: &LabelledImage) -> Option<&Record> {
    image.kept.get(Origin::Cvat, Part::Image)
}

impl<'a> Piece<'a> for Element<'a> {
    const FORMAT: Origin = Origin::Cvat;

    fn from_kept(text: &'a str) -> Self {
        Self::kept(text)
    }

    fn group(&self) -> Option<u64> {
        self.number("group_id").map(|id| id as u64).filter(|&id| id > 0)
    }

    fn set_group(&mut self, group: u64) {
        self.set_attribute("group_id", group);
    }

    fn set_label(&mut self, label: &str) {
        self.set_attribute("label", label);
    }

    fn of_new(annotation: &Annotation) -> Self {
        let attributes = attributes::of(annotation);
        let mut shape = Element::kept(r#"<box label="" source="manual" occluded="0" z_order="0"/>"#);
        shape.set_attribute("source", if annotation.score.is_some() { "auto" } else { "manual" });
        shape.set_attribute("occluded", u8::from(attributes.has("occluded")));
        for (name, value) in attributes.entries().filter(|(name, _)| name != "occluded") {
            shape.push(attribute(&name, &untyped(value)));
        }
        shape
    }

    fn placed(mut self, annotation: &Annotation) -> Vec<Self> {
        let turned = annotation.outline.as_ref().and_then(Turned::of).filter(|_| self.name() == "box");
        let Some(outline) = annotation.outline.as_ref().filter(|_| turned.is_none()) else {
            let is_stale = |key: &&str| !EDGES.contains(key) && (turned.is_none() || *key != "rotation");
            self.retag("box", &GEOMETRY.into_iter().filter(is_stale).collect::<Vec<_>>(), None);
            for (key, edge) in EDGES.into_iter().zip(turned.map_or(annotation.bounds.into(), Turned::edges)) {
                self.set_attribute(key, format!("{edge:.2}"));
            }
            turned.into_iter().for_each(|turned| self.set_attribute("rotation", turned.degrees));
            return vec![self];
        };
        let piece = |polygon: Vec<[f64; 2]>| {
            let points: Vec<String> = polygon.iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect();
            let mut piece = self.clone();
            piece.retag("polygon", &GEOMETRY, Some(("points", &points.join(";"))));
            piece
        };
        shapes::polygons(outline).into_iter().map(piece).collect()
    }
}
