//! What a file may hold, going by its path.

use std::collections::HashSet;

use super::names::{split_extension, split_folder};
use super::split::Side;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Json,
    Xml,
    Table,
    Yolo,
    /// Roboflow's one text file of boxes, for Keras.
    Keras,
    Yaml,
    ClassList,
    /// The images of one side of a split, unless an image has its name.
    ImageList,
    Mask,
    /// The classes of masks.
    Legend,
    /// It comes with labels, and says nothing that they do not.
    Aside,
}

const CLASS_FOLDERS: [&str; 5] = ["masks", "mask", "labels", "annotations", "segmentationclass"];
const INSTANCE_FOLDERS: [&str; 3] = ["segmentationobject", "instances", "instance_masks"];
/// Roboflow's suffix, and Cellpose's.
const CLASS_SUFFIX: &str = "_mask";
const INSTANCE_SUFFIXES: [&str; 2] = ["_cp_masks", "_masks"];

pub(super) fn kind(path: &str) -> Option<Kind> {
    let name = split_folder(path).1.to_lowercase();
    Some(match split_extension(&name) {
        ("notes", ".json") | ("readme" | "readme.roboflow" | "readme.dataset", ".txt") => Kind::Aside,
        ("labelmap", ".txt") | ("_classes", ".csv") => Kind::Legend,
        (_, ".json") => Kind::Json,
        (_, ".xml") => Kind::Xml,
        (_, ".csv" | ".tsv") => Kind::Table,
        (_, ".yaml" | ".yml") => Kind::Yaml,
        (_, ".names" | ".labels") | ("classes" | "_classes" | "labels", ".txt") => Kind::ClassList,
        ("_annotations", ".txt") => Kind::Keras,
        ("trainval" | "default", ".txt") => Kind::ImageList,
        (stem, ".txt") if Side::of_folder(stem).is_some() => Kind::ImageList,
        (_, ".txt") => Kind::Yolo,
        (_, ".png") => Kind::Mask,
        _ => return None,
    })
}

/// What a mask's path says.
pub(super) struct MaskPath {
    /// Its path, less any suffix that its image lacks.
    pub path: String,
    /// What it shares with the image's other mask.
    pub image: String,
    /// Whether each value is one object, rather than one class.
    pub by_instance: bool,
    /// Whether anything but its extension says that it is a mask.
    is_marked: bool,
}

impl MaskPath {
    pub fn new(path: &str) -> Self {
        let (stem, extension) = split_extension(path);
        let folder = split_folder(path).0.to_lowercase();
        let lies_in = |names: &[&str]| folder.split(['/', '\\']).any(|part| names.contains(&part));
        let of_instances = INSTANCE_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix));
        let bare = of_instances.or(stem.strip_suffix(CLASS_SUFFIX));
        let by_instance = of_instances.is_some() || lies_in(&INSTANCE_FOLDERS);
        let is_marked = by_instance || bare.is_some() || lies_in(&CLASS_FOLDERS);
        let stem = bare.unwrap_or(stem);
        let is_kind = |part: &&str| {
            CLASS_FOLDERS.iter().chain(&INSTANCE_FOLDERS).any(|it| part.eq_ignore_ascii_case(it))
        };
        let image = stem
            .split_inclusive(['/', '\\'])
            .filter(|part| !is_kind(&part.trim_end_matches(['/', '\\'])))
            .collect();
        Self { path: format!("{stem}{extension}"), image, by_instance, is_marked }
    }
}

/// Which of a folder's paths may hold labels, rather than photos or anything else.
///
/// A PNG file is a mask if its folder or its name says so, and there is a photo that it is named after.
pub fn find_labels(paths: &[&str]) -> Vec<bool> {
    let stem = |path: &str| split_extension(split_folder(path).1).0.to_lowercase();
    let kinds: Vec<Option<Kind>> = paths.iter().map(|path| kind(path)).collect();
    let mask = |(path, kind): (&&str, &Option<Kind>)| {
        (*kind == Some(Kind::Mask)).then(|| MaskPath::new(path)).filter(|mask| mask.is_marked)
    };
    let masks: Vec<Option<MaskPath>> = paths.iter().zip(&kinds).map(mask).collect();
    let is_photo = |&at: &usize| masks[at].is_none() && matches!(kinds[at], None | Some(Kind::Mask));
    let photos: HashSet<String> = (0..paths.len()).filter(is_photo).map(|at| stem(paths[at])).collect();
    let is_labels = |at: usize| match &masks[at] {
        Some(mask) => photos.contains(&stem(&mask.path)),
        None => !is_photo(&at),
    };
    (0..paths.len()).map(is_labels).collect()
}
