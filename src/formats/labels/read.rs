//! Gives each file to its reader, with the names of classes that lie nearest to it.

use std::collections::{HashMap, HashSet};

use super::detect::{Kind, kind};
use super::file::{LabelFile, check_file_size};
use super::json::{Json, Object};
use super::matching::{Index, Match};
use super::names::{outer_folders, split_extension, split_folder};
use super::sheet::{Names, Reading, not_labels};
use super::xml::Element;
use super::yolo::{self, ClassNames, rows};
use super::{coco, cvat, label_studio, labelme, masks, roboflow, table, voc};
use crate::dataset::Origin;
use crate::formats::text;
use crate::order::sort_by_number;
use crate::{Error, Result, Skipped};

/// All that some files say, each part with its file's path.
#[derive(Default)]
pub(super) struct Readings<'a> {
    pub files: Vec<(&'a str, Reading)>,
    /// The files that name classes for others.
    pub legends: Vec<(&'a str, Reading)>,
    /// The lines of the files that list images.
    pub lists: Vec<(&'a str, Vec<String>)>,
    pub skipped: Vec<Skipped>,
    /// The stems of YOLO's files, read or not.
    stems: HashSet<&'a str>,
}

impl<'a> Readings<'a> {
    pub fn of(files: &[LabelFile<'a>], index: &Index) -> Self {
        let mut readings = Self::default();
        let mut kinds = Vec::new();
        for &file in files {
            let has_image = || index.find(file.path, &own(file.path)) != Match::None;
            let unknown = || {
                Error::UnsupportedFormat("not a label file: .json, .xml, .txt, .csv, .yaml or .png".into())
            };
            let known =
                check_file_size(file.bytes.len() as u64).and_then(|()| kind(file.path).ok_or_else(unknown));
            match readings.attempt(file.path, known) {
                Some(Kind::ImageList | Kind::ClassList | Kind::Aside)
                    if file.path.ends_with(".txt") && has_image() =>
                {
                    kinds.push((Kind::Yolo, file));
                }
                Some(Kind::Aside) if has_image() => kinds.push((Kind::Json, file)),
                kind => kinds.extend(kind.map(|kind| (kind, file))),
            }
        }
        let of_kind =
            |wanted: Kind| kinds.iter().filter(move |(kind, _)| *kind == wanted).map(|&(_, file)| file);

        // A `data.yaml` comes before plain lists, and so wins ties.
        let mut lists = Nearest::new();
        for (kind, read) in
            [(Kind::Yaml, ClassNames::from_yaml as fn(&str) -> _), (Kind::ClassList, ClassNames::from_list)]
        {
            for LabelFile { path, bytes } in of_kind(kind) {
                let Some((names, text)) =
                    readings.attempt(path, text(bytes).and_then(|text| Ok((read(text)?, text))))
                else {
                    continue;
                };
                readings.legends.push((path, names.reading(path, text)));
                lists.add(path, names);
            }
        }
        let mut rows = yolo::Reader::new(of_kind(Kind::Yolo).map(|file| file.bytes));
        for &(kind, LabelFile { path, bytes }) in &kinds {
            let names = || lists.to(path);
            let reading = match kind {
                Kind::Json => text(bytes).and_then(|text| read_json(path, text)),
                Kind::Xml => text(bytes).and_then(|text| read_xml(path, text)),
                Kind::Table => text(bytes).and_then(table::read),
                Kind::Keras => text(bytes).map(|text| roboflow::read_keras(text, names())),
                Kind::Yolo => {
                    readings.stems.insert(stem(path));
                    let reading = text(bytes).map(|text| rows.read(path, text, names()));
                    // Notes lie among labels, and belong to no image.
                    let is_labels = reading.as_ref().is_ok_and(|reading| !reading.sheets.is_empty());
                    if !is_labels && index.find(path, &own(path)) == Match::None {
                        continue;
                    }
                    reading
                }
                Kind::ImageList => {
                    readings.add_list(path, bytes);
                    continue;
                }
                _ => continue,
            };
            readings.add(path, reading);
        }
        readings.legends.extend(rows.unnamed_classes().map(|reading| (readings.files[0].0, reading)));
        // The first list to name an image gives its side, and VOC's main split counts before that of its masks.
        sort_by_number(&mut readings.lists, |(path, _)| path.contains("Segmentation"));
        readings.add_masks(of_kind(Kind::Mask).collect(), of_kind(Kind::Legend).collect());
        readings
    }

    /// Whether no YOLO file, not even a faulty one, is named after an image.
    pub fn is_unlabelled(&self, image: &str) -> bool {
        !self.stems.contains(stem(image))
    }

    fn attempt<T>(&mut self, path: &str, result: Result<T>) -> Option<T> {
        let report =
            |error: Error| Skipped { file: path.into(), code: error.code(), message: error.to_string() };
        result.map_err(|error| self.skipped.push(report(error))).ok()
    }

    fn add(&mut self, path: &'a str, reading: Result<Reading>) {
        let Some(mut reading) = self.attempt(path, reading) else { return };
        for fault in reading.faults.drain(..) {
            self.attempt::<()>(path, Err(Error::InvalidInput(fault)));
        }
        self.files.push((path, reading));
    }

    fn add_list(&mut self, path: &'a str, bytes: &[u8]) {
        // VOC's lists for its other tasks are of people, not of images.
        if !["Action/", "Layout/"].iter().any(|task| split_folder(path).0.ends_with(task))
            && let Some(text) = self.attempt(path, text(bytes))
        {
            self.lists.push((path, rows(text).map(|(_, line)| line.into()).collect()));
        }
    }

    fn add_masks(&mut self, files: Vec<LabelFile<'a>>, legends: Vec<LabelFile<'a>>) {
        let Some(first) = files.first() else { return };
        let mut read = Nearest::new();
        for LabelFile { path, bytes } in legends {
            if let Some(text) = self.attempt(path, text(bytes)) {
                read.add(path, masks::Legend::read(text));
            }
        }
        let mut reader = masks::Reader::default();
        for pair in masks::pair(&files) {
            self.add(pair.path(), reader.read(&pair, read.to(pair.path())));
        }
        // Masks that give way to other labels bring no classes.
        let classes = reader.classes(read.lists.iter());
        if self.files.iter().flat_map(|(_, it)| &it.sheets).all(|it| it.format == Origin::Masks) {
            self.legends.push((first.path, classes));
        }
    }
}

fn own(path: &str) -> Names {
    Names { own: Some(path.into()), written: None }
}

fn stem(path: &str) -> &str {
    split_extension(split_folder(path).1).0
}

/// Lists of classes, by their folders.
struct Nearest<'a, T> {
    lists: Vec<T>,
    by_folder: HashMap<&'a str, usize>,
}

impl<'a, T> Nearest<'a, T> {
    fn new() -> Self {
        Self { lists: Vec::new(), by_folder: HashMap::new() }
    }

    fn add(&mut self, path: &'a str, list: T) {
        self.by_folder.entry(split_folder(path).0).or_insert(self.lists.len());
        self.lists.push(list);
    }

    /// The first in the innermost folder that holds `path`, or else the first of all.
    fn to(&self, path: &str) -> Option<&T> {
        self.lists
            .get(outer_folders(path).find_map(|folder| self.by_folder.get(folder).copied()).unwrap_or(0))
    }
}

fn read_json(path: &str, text: &str) -> Result<Reading> {
    let refuse = |why: &dyn std::fmt::Display| not_labels("COCO, labelme or Label Studio labels", why);
    if text.trim_start().starts_with('[') {
        let items = Json::parse_list(text).map_err(|cause| refuse(&cause))?;
        let first = items.first().map(|item| item.object()).unwrap_or_default();
        return match first.has("image") && first.has("annotations") {
            true => Ok(roboflow::read_create_ml(&items)),
            false => label_studio::read(path, &items)
                .ok_or_else(|| refuse(&"no item of its list is a labelled task")),
        };
    }
    let file = Object::parse(text).map_err(|cause| refuse(&cause))?;
    if file.has("shapes") {
        Ok(labelme::read(path, file))
    } else if file.has("images") {
        coco::read(path, file)
    } else {
        label_studio::read(path, &[Json(text.trim())])
            .ok_or_else(|| refuse(&"it has no images, shapes or labelled data"))
    }
}

fn read_xml(path: &str, text: &str) -> Result<Reading> {
    let refuse = |why: &str| not_labels("Pascal VOC or CVAT labels", why);
    let document = Element::document(text).map_err(|why| refuse(&why))?;
    if document.child("annotations").is_some() {
        Ok(cvat::read(path, document))
    } else {
        voc::read(path, document)
            .ok_or_else(|| refuse("it has no <annotation> with a filename, size or object"))
    }
}
