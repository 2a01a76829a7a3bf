//! The JSON file that labelme and X-AnyLabeling keep beside each image. Polygons with one label and one `group_id`
//! are the pieces of one object.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::json::{Json, Object, list};
use super::layout::Layout;
use super::names::split_folder;
use super::pieces::{self, Piece};
use super::shapes::{self, Turned};
use super::sheet::{Reading, Shape, Sheet, Units, has_no_box};
use super::{Annotation, Entry, LabelledImage, attributes, masks, rounded};
use crate::dataset::{Origin, Part};

use crate::outline::Mask;

const NEW_FILE: &str = r#"{"version":"5.5.0","flags":{},"shapes":[],"imagePath":"","imageData":null}"#;
const NEW_SHAPE: &str =
    r#"{"label":"","points":[],"group_id":null,"description":"","shape_type":"","flags":{}}"#;

pub(super) fn read(path: &str, mut file: Object) -> Reading {
    let units = Units::pixels(file.get("imageWidth").number(), file.get("imageHeight").number());
    let mut sheet =
        Sheet::of_file(Origin::Labelme, path, file.get("imagePath").text().map(String::from), units);
    let (mut faults, mut is_sound) = (Vec::new(), true);
    for (place, json) in file.get("shapes").list().into_iter().enumerate() {
        let object = json.object();
        let kind = kind(&object);
        match object.get("label").text().zip(shape(&object, &kind)) {
            Some((label, shape)) => {
                sheet.add(&label, shape, object.get("score").number(), place, json.compact())
            }
            None if matches!(&*kind, "rectangle" | "polygon" | "rotation" | "circle" | "mask") => {
                faults.push(format!("shape {} has no label, or too few points for a {kind}", place + 1));
                is_sound = false;
            }
            None => {
                faults.push(format!("shape {} {}", place + 1, has_no_box(&kind, "labelme")));
                sheet.keep(Part::Other, "", place, json.compact());
            }
        }
    }
    sheet.join_pieces(|record| Json(&record.text).object().group());
    file.put("shapes", "[]");
    // The image itself, which would be stored a second time. Both tools then open `imagePath`.
    file.put("imageData", "null");
    sheet.keep(Part::Image, path, 0, file.compact());
    let is_sound = is_sound || !sheet.objects.is_empty();
    Reading { sheets: Vec::from_iter(is_sound.then_some(sheet)), faults, ..Reading::default() }
}

fn kind(shape: &Object) -> String {
    shape.get("shape_type").text().map_or("polygon".into(), String::from)
}

fn shape(object: &Object, kind: &str) -> Option<Shape> {
    let point = |point: Json| <[f64; 2]>::try_from(point.numbers()?).ok();
    let points: Vec<[f64; 2]> = object.get("points").list().into_iter().map(point).collect::<Option<_>>()?;
    match (kind, &points[..]) {
        // Two opposite corners in any order, or all four.
        ("rectangle", &[[a, b], [c, d]] | &[[a, b], _, [c, d], _]) => {
            Some(Shape::upright([a.min(c), b.min(d), a.max(c), b.max(d)]))
        }
        ("circle", &[centre, [x, y]]) => {
            let size = [2.0 * libm::hypot(x - centre[0], y - centre[1]); 2];
            Shape::polygon(Turned { centre, size, degrees: 0.0 }.ellipse())
        }
        ("mask", &[[left, top], _]) => {
            let values =
                masks::decode(&BASE64_STANDARD.decode(&*object.get("mask").text()?).ok()?).ok()?.values;
            let [left, top] = [left, top].map(|edge| (edge as u32).min(1 << 24));
            let (columns, rows) = (left..left + values.width as u32, top..top + values.height as u32);
            let mask =
                Mask::from_fn(columns, rows, |x, y| values[((x - left) as usize, (y - top) as usize)] != 0);
            Shape::outlined(mask.outline())
        }
        ("polygon" | "rotation" | "quadrilateral" | "oriented_rectangle", _) => Shape::polygon(points),
        _ => None,
    }
}

pub(super) fn write(layout: &Layout) -> Vec<Entry> {
    let paths = layout.label_paths(Origin::Labelme, ".json", str::to_string);
    let entry = |((image, name), path): ((&LabelledImage, &str), String)| {
        let record = image.kept.get(Origin::Labelme, Part::Image);
        let mut file = Json(record.map_or(NEW_FILE, |record| &record.text)).object();
        file.put("shapes", list(pieces::write::<Object>(image)));
        if record.is_none() {
            let (from, to) = (split_folder(&path).0, split_folder(name));
            let way = if super::relative_path(to.0) == super::relative_path(from) {
                to.1.into()
            } else {
                "../".repeat(from.matches('/').count()) + name
            };
            file.set("imagePath", way);
        }
        for (key, size) in [("imageHeight", image.height), ("imageWidth", image.width)] {
            if record.is_none() { file.set(key, size) } else { file.correct_size(key, size) }
        }
        Entry::text(path, Json(&file.to_string()).indented())
    };
    layout.images().zip(paths).map(entry).collect()
}

impl<'a> Piece<'a> for Object<'a> {
    const FORMAT: Origin = Origin::Labelme;

    fn from_kept(text: &'a str) -> Self {
        Json(text).object()
    }

    fn group(&self) -> Option<u64> {
        self.get("group_id").number().map(|id| id as u64)
    }

    fn set_group(&mut self, group: u64) {
        self.set("group_id", group);
    }

    fn set_label(&mut self, label: &str) {
        self.set_name("label", label);
    }

    /// `score` and `attributes` are X-AnyLabeling's. labelme keeps them.
    fn of_new(annotation: &Annotation) -> Self {
        let mut shape = Json(NEW_SHAPE).object();
        annotation.score.into_iter().for_each(|score| shape.set("score", score));
        let attributes = attributes::of(annotation);
        if !attributes.is_empty() {
            shape.put("attributes", attributes.to_string());
        }
        shape
    }

    fn placed(mut self, annotation: &Annotation) -> Vec<Self> {
        let mut kind = kind(&self);
        if self.has("mask") {
            self.put("mask", "null");
        }
        let polygons = match (&annotation.outline, shapes::corners(annotation.bounds)) {
            (None, corners) => {
                let has_four = kind == "rectangle" && self.get("points").list().len() == 4;
                kind = "rectangle".into();
                vec![if has_four { corners } else { vec![corners[0], corners[2]] }]
            }
            (Some(outline), _) => {
                match Turned::of(outline).filter(|_| matches!(&*kind, "rotation" | "oriented_rectangle")) {
                    Some(turned) if self.has("direction") => {
                        self.set("direction", rounded(turned.degrees.to_radians(), 6))
                    }
                    Some(_) => {}
                    None => kind = "polygon".into(),
                }
                shapes::polygons(outline)
            }
        };
        self.set("shape_type", kind);
        let piece = |points: Vec<[f64; 2]>| {
            let mut piece = self.clone();
            piece.set("points", points);
            piece
        };
        polygons.into_iter().map(piece).collect()
    }
}
