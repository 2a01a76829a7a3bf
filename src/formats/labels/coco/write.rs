//! A dataset to COCO files. What came from one stays in its order, and what is new follows.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::dataset::{Annotation, Kept, LabelledImage, Origin, Part, Record};
use crate::formats::labels::ids::{Class, Classes, Id, numbered};
use crate::formats::labels::json::{Json, Object, list, to_json};
use crate::formats::labels::layout::{Layout, side_folder};
use crate::formats::labels::names::split_folder;
use crate::formats::labels::shapes::Turned;
use crate::formats::labels::{Entry, attributes, rle, rounded};
use crate::order::sort_by_number;

const NEW_FILE: &str = r#"{"info":{"description":"Exported by Likeness"},"licenses":[]}"#;

/// The files that were read, each with its place among them.
type Sources<'a> = HashMap<&'a str, (u64, &'a Record)>;

/// One file to write.
struct File<'a> {
    layout: &'a Layout<'a>,
    sources: &'a Sources<'a>,
    /// Its images, by their places in the dataset.
    images: Vec<usize>,
    /// The one file that all of them came from, or that those came from which came from any.
    source: Option<&'a str>,
    /// Whether other files hold the rest of the dataset.
    is_part: bool,
    as_runs: bool,
}

/// All images in one file. With `as_runs`, outlines become run-length masks.
pub fn write(layout: &Layout, as_runs: bool) -> Entry {
    let mut files = layout.dataset.images.iter().filter_map(source_of);
    let source = files.next().filter(|first| files.all(|other| other == *first));
    let images = (0..layout.names.len()).collect();
    Entry::text(
        "labels.coco.json",
        File { layout, sources: &sources(layout), images, source, is_part: false, as_runs }.text(),
    )
}

/// An image goes back to its file. A new one joins its neighbours, or else the others on its side.
pub fn write_folder(layout: &Layout) -> Vec<Entry> {
    let folder = |name| split_folder(name).0;
    let mut neighbours = BTreeMap::new();
    for (image, name) in layout.images() {
        neighbours.extend(source_of(image).map(|source| (folder(name), source)));
    }
    let sources = &sources(layout);
    let mut files: BTreeMap<String, File> = BTreeMap::new();
    for (index, ((image, name), side)) in layout.images().zip(layout.sides()).enumerate() {
        let source = source_of(image).or(neighbours.get(folder(name)).copied());
        let by_side = || format!("annotations/instances_{}.json", side.map_or("default", |side| side.name()));
        let path = source.and_then(|source| layout.place_of(source)).unwrap_or_else(by_side);
        let new = || File { layout, sources, images: Vec::new(), source, is_part: true, as_runs: false };
        files.entry(path).or_insert_with(new).images.push(index);
    }
    files.into_iter().map(|(path, file)| Entry::text(path, file.text())).collect()
}

fn sources<'a>(layout: &Layout<'a>) -> Sources<'a> {
    layout
        .dataset
        .kept
        .all(Origin::Coco, Part::File)
        .zip(0..)
        .map(|(it, place)| (&*it.file, (place, it)))
        .collect()
}

fn source_of(image: &LabelledImage) -> Option<&str> {
    image.kept.get(Origin::Coco, Part::Image).map(|record| &*record.file)
}

fn kept(record: Option<&Record>) -> Object<'_> {
    record.map(|record| Json(&record.text).object()).unwrap_or_default()
}

/// Sets a key to an id, as it is `spelt`, unless it says that already.
fn set_id(object: &mut Object, key: &str, id: &Id, spelt: &str) {
    if Id::of(object.get(key)).as_ref() != Some(id) {
        object.put(key, spelt.to_string());
    }
}

impl<'a> File<'a> {
    fn image(&self, index: usize) -> &'a LabelledImage {
        &self.layout.dataset.images[index]
    }

    /// Orders what came from several files by file and then by place. The first to want an id gets it.
    fn rank(&self, image: usize, kept: &Kept, part: Part) -> f64 {
        let file =
            source_of(self.image(image)).and_then(|source| self.sources.get(source)).map_or(0, |it| it.0);
        kept.get(Origin::Coco, part).map_or(f64::MAX, |record| (file << 32 | u64::from(record.place)) as f64)
    }

    fn text(mut self) -> String {
        let dataset = self.layout.dataset;
        let mut order = std::mem::take(&mut self.images);
        sort_by_number(&mut order, |&image| self.rank(image, &self.image(image).kept, Part::Image));
        self.images = order;
        let classes = Classes::new(dataset, Origin::Coco, self.source);
        let categories: Vec<Object> = classes.list.iter().map(category).collect();
        let images = self.listed_images();
        let (annotations, used) = self.annotations(&images, &classes, &categories);

        let is_its = |class: &Class| {
            class.record.is_none_or(|it| !self.is_part || self.source.is_none_or(|file| *file == *it.file))
        };
        let mut listed: Vec<usize> =
            (0..categories.len()).filter(|at| used.contains(at) || is_its(&classes.list[*at])).collect();
        let place = |record: &Record| (record.part == Part::Class).then_some(record.place);
        sort_by_number(&mut listed, |&at| classes.list[at].record.and_then(place).unwrap_or(u32::MAX));

        let its_rest = self.source.and_then(|source| Some(self.sources.get(source)?.1));
        let rest = its_rest.or_else(|| dataset.kept.get(Origin::Coco, Part::File));
        let mut file = Json(rest.map_or(NEW_FILE, |rest| &rest.text)).object();
        file.put("images", list(images.iter().map(Object::to_string)));
        file.put("categories", list(listed.into_iter().map(|at| categories[at].to_string())));
        file.put("annotations", annotations);
        file.to_string() + "\n"
    }

    /// The folder that the file's names start from: that of its first image's, or for a side of its own that side's.
    fn base(&self, first: Option<&Object>) -> Option<&'a str> {
        let name = self.layout.names[*self.images.first()?];
        if self.source.is_some() {
            return name.strip_suffix(&*first?.get("file_name").text()?);
        }
        let folder = split_folder(name).0;
        let holds_all =
            || self.images.iter().all(|&image| split_folder(self.layout.names[image]).0 == folder);
        (self.is_part && side_folder(&name.split('/').collect::<Vec<_>>()).is_some() && holds_all())
            .then_some(folder)
    }

    fn listed_images(&self) -> Vec<Object<'a>> {
        let record = |&image: &usize| kept(self.image(image).kept.get(Origin::Coco, Part::Image));
        let mut objects: Vec<Object> = self.images.iter().map(record).collect();
        let ids = numbered(objects.iter().map(|object| Id::of(object.get("id"))).collect(), 1);
        let base = self.base(objects.first());
        for ((object, id), &index) in objects.iter_mut().zip(ids).zip(&self.images) {
            let (image, name, is_new) = (self.image(index), self.layout.names[index], object.is_empty());
            set_id(object, "id", &id, &id.to_string());
            if is_new || source_of(image) != self.source {
                object.set("file_name", base.and_then(|base| name.strip_prefix(base)).unwrap_or(name));
            }
            for (key, size) in [("width", image.width), ("height", image.height)] {
                if is_new { object.set(key, size) } else { object.correct_size(key, size) }
            }
        }
        objects
    }

    /// The list of annotations, and the places of the classes that they use.
    fn annotations(
        &self,
        images: &[Object],
        classes: &Classes,
        categories: &[Object],
    ) -> (String, HashSet<usize>) {
        let of_image =
            |(at, &image): (usize, &usize)| self.image(image).detections.iter().map(move |it| (at, it));
        let mut objects: Vec<(usize, &Annotation)> =
            self.images.iter().enumerate().flat_map(of_image).collect();
        sort_by_number(&mut objects, |(at, object)| self.rank(self.images[*at], &object.kept, Part::Object));
        let record = |object: &'a Annotation| kept(object.kept.get(Origin::Coco, Part::Object));
        let ids = numbered(objects.iter().map(|(_, object)| Id::of(record(object).get("id"))).collect(), 1);
        let mut used = HashSet::new();
        let annotations = objects.into_iter().zip(ids).map(|((at, annotation), id)| {
            let mut object = record(annotation);
            let is_new = object.is_empty();
            let class = classes.place(&annotation.label, Id::of(object.get("category_id")).as_ref());
            used.insert(class);
            set_id(&mut object, "id", &id, &id.to_string());
            for (key, other) in [("image_id", &images[at]), ("category_id", &categories[class])] {
                set_id(
                    &mut object,
                    key,
                    &Id::of(other.get("id")).expect("each was given an id"),
                    other.get("id").0,
                );
            }
            let needs_runs = self.as_runs && annotation.outline.is_some() && !has_runs(&object);
            if is_new || needs_runs || !annotation.is_as_read() {
                describe(&mut object, annotation, self.image(self.images[at]), is_new, self.as_runs);
            }
            object.to_string()
        });
        (list(annotations), used)
    }
}

fn category<'a>(Class { label, id, record }: &Class<'a>) -> Object<'a> {
    let mut category = kept(*record);
    set_id(&mut category, "id", id, &id.to_string());
    category.set_name("name", label);
    if record.is_none() {
        category.set("supercategory", "");
    }
    category
}

fn has_runs(object: &Object) -> bool {
    object.get("segmentation").0.starts_with('{')
}

/// Writes where an object is, and for a new one what else is known of it.
fn describe(
    object: &mut Object,
    annotation: &Annotation,
    image: &LabelledImage,
    is_new: bool,
    as_runs: bool,
) {
    let had = object.get("attributes").0.to_string();
    let mut attributes = if is_new { attributes::of(annotation) } else { Json(&had).object() };
    let is_crowd = object.get("iscrowd").is_true() || attributes.has("iscrowd");
    let turned = annotation.outline.as_ref().and_then(Turned::of);
    // A box that CVAT turned stays in its form: as it was before the turn, with no segmentation.
    let by_cvat = turned
        .filter(|_| !as_runs && attributes.has("rotation") && object.get("segmentation").list().is_empty());
    let [x0, y0, x1, y1] = by_cvat.map_or(annotation.bounds.into(), Turned::edges);
    let (width, height) = (rounded(x1 - x0, 2), rounded(y1 - y0, 2));
    object.set("bbox", [x0, y0, width, height]);

    let outline = annotation.outline.as_ref().filter(|_| by_cvat.is_none());
    let mask = outline.map(|outline| outline.mask(image.width, image.height));
    object.set("area", mask.as_ref().map_or(rounded(width * height, 4), |mask| mask.area() as f64));
    if is_new {
        object.set("iscrowd", u8::from(is_crowd));
    }
    match outline.zip(mask) {
        Some((_, mask)) if as_runs || is_crowd || has_runs(object) => {
            let counts = rle::counts(&mask, image.width, image.height);
            let counts = if is_crowd { to_json(&counts) } else { to_json(&rle::compress(&counts)) };
            object.put(
                "segmentation",
                format!(r#"{{"size":[{},{}],"counts":{counts}}}"#, image.height, image.width),
            );
        }
        Some((outline, _)) => object.set("segmentation", outline),
        None if is_new || object.has("segmentation") => object.put("segmentation", "[]"),
        None => {}
    }

    if is_new {
        object.set("score", annotation.score.unwrap_or(1.0));
        attributes.remove("iscrowd");
    } else {
        rescale_keypoints(object, image);
    }
    if attributes.has("rotation") || (is_new && turned.is_some()) {
        attributes.set("rotation", turned.map_or(0.0, |turned| turned.degrees));
    }
    if !attributes.is_empty() {
        object.put("attributes", attributes.to_string());
    }
}

/// Keypoints stay where they are on the image, even one that was resized after it was labelled.
fn rescale_keypoints(object: &mut Object, image: &LabelledImage) {
    let Some(mut keypoints) = object.get("keypoints").numbers() else { return };
    let listed = kept(image.kept.get(Origin::Coco, Part::Image));
    let factor = |key, size: usize| {
        listed.get(key).number().filter(|&old| old > 0.0).map_or(1.0, |old| size as f64 / old)
    };
    let factors = [factor("width", image.width), factor("height", image.height), 1.0];
    if factors != [1.0; 3] {
        keypoints
            .iter_mut()
            .zip(factors.iter().cycle())
            .for_each(|(value, factor)| *value = rounded(*value * factor, 2));
        object.put("keypoints", list(keypoints.iter().map(f64::to_string)));
    }
}
