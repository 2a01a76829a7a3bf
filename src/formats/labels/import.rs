//! COCO, YOLO and VOC files to boxes on known images. Whatever cannot be placed is reported.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::classes::Classes;
use super::matching::{Compose, Fit, Index};
use super::names::split_extension;
use super::{Annotation, Dataset, LabelledImage, coco, is_label, voc, yolo};
use crate::order::sort_by;
use crate::{Error, Result, Skipped};

/// COCO's own training labels take 450 MiB.
const MAX_BYTES: usize = 512 << 20;

/// A file that may hold labels or the names of classes. Its extension gives its format.
#[derive(Clone, Copy, Debug)]
pub struct LabelFile<'a> {
    /// Its path.
    pub path: &'a str,
    /// Its contents.
    pub bytes: &'a [u8],
}

/// The result of [`import`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Imported {
    /// The images that the files speak of, and the classes.
    #[serde(flatten)]
    pub dataset: Dataset,
    /// The files, images and boxes that were left out.
    pub skipped: Vec<Skipped>,
}

/// One image's boxes, as a file gives them.
pub(super) struct Sheet {
    /// Paths that may lead to the image, the most trusted first.
    pub names: Vec<String>,
    pub units: Units,
    pub boxes: Vec<Annotation>,
}

pub(super) enum Units {
    /// Of an image of this size, if the file says.
    Pixels(Option<[f32; 2]>),
    /// Of the image's width and height.
    Shares,
}

impl Units {
    /// Some tools write a size of 0 when they do not know it.
    pub fn pixels(width: Option<f32>, height: Option<f32>) -> Self {
        Self::Pixels(
            width.zip(height).map(<[f32; 2]>::from).filter(|size| size.iter().all(|&side| side > 0.0)),
        )
    }

    /// The factors that give pixels of `image`, which may have been resized since it was labelled.
    fn scale_to(&self, image: &LabelledImage) -> Result<[f32; 2]> {
        let (across, down) = (image.width as f32, image.height as f32);
        match *self {
            Self::Shares => Ok([across, down]),
            Self::Pixels(None) => Ok([1.0, 1.0]),
            Self::Pixels(Some([width, height])) if (across / width * height / down - 1.0).abs() < 0.02 => {
                Ok([across / width, down / height])
            }
            Self::Pixels(Some([width, height])) => Err(Error::InvalidInput(format!(
                "the labels are for a {width} x {height} image, but upright it is {across} x {down}"
            ))),
        }
    }
}

/// Reads label files onto `images`, of which only the paths and sizes matter.
pub fn import(files: &[LabelFile], images: &[LabelledImage]) -> Imported {
    import_with(files, images, |text| text.nfc().collect())
}

/// Lets the wasm use its host's Unicode tables, which are too large to download again.
pub(crate) fn import_with(files: &[LabelFile], images: &[LabelledImage], compose: Compose) -> Imported {
    let index = Index::new(images.iter().map(|image| image.file.as_str()), compose);
    let mut imported = Imported::default();
    let sheets = imported.read(files, &index);
    let mut claims: Vec<Vec<(Fit, Sheet)>> = images.iter().map(|_| Vec::new()).collect();
    for sheet in sheets {
        match sheet.names.iter().find_map(|name| index.best(name)) {
            Some((fit, found)) if found.len() == 1 => claims[found[0]].push((fit, sheet)),
            Some((_, found)) => {
                let [a, b] = [0, 1].map(|place| &images[found[place]].file);
                imported.leave_out(&sheet.names[0], format!("these labels fit both {a} and {b}"));
            }
            None if sheet.boxes.is_empty() => {}
            None => imported.leave_out(&sheet.names[0], "there is no image of this name".into()),
        }
    }
    for (image, claims) in images.iter().zip(claims) {
        if let Some(sheet) = imported.choose(image, claims) {
            imported.place(sheet, image);
        }
    }
    imported.dataset.labels.retain(|label| is_label(label));
    imported
}

/// Which of these paths may hold labels, rather than photos or anything else.
pub fn find_labels(paths: &[&str]) -> Vec<bool> {
    paths.iter().map(|path| LabelFile { path, bytes: &[] }.kind().is_some()).collect()
}

enum Kind {
    Coco,
    Voc,
    Yolo,
    Yaml,
    ClassList,
}

impl LabelFile<'_> {
    fn kind(&self) -> Option<Kind> {
        let name = self.path[self.folder().len()..].to_lowercase();
        match split_extension(&name) {
            (_, ".json") => Some(Kind::Coco),
            (_, ".xml") => Some(Kind::Voc),
            (_, ".yaml" | ".yml") => Some(Kind::Yaml),
            (_, ".names" | ".labels") | ("classes" | "labels", ".txt") => Some(Kind::ClassList),
            (_, ".txt") => Some(Kind::Yolo),
            _ => None,
        }
    }

    fn folder(&self) -> &str {
        self.path.trim_end_matches(|character| !matches!(character, '/' | '\\'))
    }
}

impl Imported {
    fn report(&mut self, file: &str, error: &Error) {
        self.skipped.push(Skipped { file: file.into(), code: error.code(), message: error.to_string() });
    }

    fn leave_out(&mut self, file: &str, why: String) {
        self.report(file, &Error::InvalidInput(why));
    }

    /// Each list of classes with its file. A `data.yaml` follows plain lists, and so wins ties.
    fn class_lists<'a>(&mut self, files: &'a [LabelFile]) -> Vec<(&'a str, Classes)> {
        let (mut lists, mut yamls) = (Vec::new(), Vec::new());
        for file in files {
            let (classes, kept) = match file.kind() {
                Some(Kind::ClassList) => (Classes::from_list(file.bytes), &mut lists),
                Some(Kind::Yaml) => (Classes::from_yaml(file.bytes), &mut yamls),
                _ => continue,
            };
            match classes {
                Ok(classes) => kept.push((file.folder(), classes)),
                Err(error) => self.report(file.path, &error),
            }
        }
        lists.append(&mut yamls);
        for name in lists.iter().rev().flat_map(|(_, classes)| &classes.names) {
            Dataset::enrol(&mut self.dataset.labels, name);
        }
        lists
    }

    fn read(&mut self, files: &[LabelFile], index: &Index) -> Vec<Sheet> {
        let lists = self.class_lists(files);
        let unnamed = Classes::default();
        let mut sheets = Vec::new();
        for file @ &LabelFile { path, bytes } in files {
            let read = match file.kind() {
                _ if bytes.len() > MAX_BYTES => {
                    Err(Error::TooLarge("the file is past the limit of 512 MiB".into()))
                }
                Some(Kind::Coco) => coco::read(bytes, &mut self.dataset.labels),
                Some(Kind::Voc) => voc::read(path, bytes).map(|sheet| vec![sheet]),
                Some(Kind::Yolo) => {
                    let nearest = lists
                        .iter()
                        .max_by_key(|(folder, _)| path.starts_with(folder).then_some(folder.len()));
                    match yolo::read(path, bytes, nearest.map_or(&unnamed, |(_, classes)| classes)) {
                        // Notes and lists of files lie among labels, and belong to no image.
                        Err(_) if index.best(path).is_none() => continue,
                        read => read.map(|sheet| vec![sheet]),
                    }
                }
                Some(Kind::Yaml | Kind::ClassList) => continue,
                None => Err(Error::UnsupportedFormat(
                    "not COCO (.json), YOLO (.txt) or Pascal VOC (.xml) labels".into(),
                )),
            };
            match read {
                Ok(read) => sheets.extend(read),
                Err(error) => self.report(path, &error),
            }
        }
        sheets
    }

    /// The one sheet that fits an image best, if there is only one.
    fn choose(&mut self, image: &LabelledImage, mut claims: Vec<(Fit, Sheet)>) -> Option<Sheet> {
        sort_by(&mut claims, |a, b| a.0.cmp(&b.0));
        let tied = matches!(&claims[..], [.., (second, _), (first, _)] if first == second);
        let chosen = if tied { None } else { claims.pop() };
        for (_, sheet) in claims {
            self.leave_out(
                &sheet.names[0],
                format!("other labels fit {} too; import one set at a time", image.file),
            );
        }
        chosen.map(|(_, sheet)| sheet)
    }

    fn place(&mut self, sheet: Sheet, image: &LabelledImage) {
        let [across, down] = match sheet.units.scale_to(image) {
            Ok(factors) => factors,
            Err(error) => return self.report(&image.file, &error),
        };
        let mut detections = Vec::new();
        for annotation in sheet.boxes {
            match annotation.bounds.scaled(across, down).clipped_to(image.bounds()) {
                Ok(_) if !is_label(&annotation.label) => {
                    self.leave_out(&image.file, "a box's label is not one line of text".into())
                }
                Ok(bounds) => {
                    Dataset::enrol(&mut self.dataset.labels, &annotation.label);
                    detections.push(Annotation { bounds, ..annotation });
                }
                Err(error) => self.report(&image.file, &error),
            }
        }
        self.dataset.images.push(LabelledImage { detections, ..image.clone() });
    }
}
