//! Label files to objects on known images. Whatever cannot be placed is reported.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::file::LabelFile;
use super::layout::root_of;
use super::matching::{Compose, Fit, Index, Match};
use super::names::{split_extension, split_folder};
use super::read::Readings;
use super::sheet::{Names, Sheet};
use super::split::Side;
use super::{Annotation, Dataset, LabelledImage, is_label};
use crate::dataset::{Origin, Part, Record};
use crate::order::sort_by;
use crate::{Error, Skipped};

/// How far two formats may put one edge apart, in pixels: VOC rounds, and tools count it from 0 or from 1.
const AGREEMENT: f32 = 1.51;

/// The result of [`import`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Imported {
    /// The images that the files speak of, in the order given, and the classes.
    #[serde(flatten)]
    pub dataset: Dataset,
    /// The files, images and boxes that were left out.
    pub skipped: Vec<Skipped>,
    /// Whether any file held labels at all, even if they fit no image.
    #[serde(skip)]
    pub has_labels: bool,
}

/// A sheet that fits an image, and the reading that it is from.
struct Claim {
    fit: Fit,
    /// Whether it counts only where there are no other labels.
    gives_way: bool,
    reading: usize,
    sheet: Sheet,
}

/// Reads label files onto `images`, of which only the paths and sizes matter.
pub fn import(files: &[LabelFile], images: &[LabelledImage]) -> Imported {
    import_with(files, images, |text| text.nfc().collect())
}

/// Lets the wasm use its host's Unicode tables, which are too large to download again.
pub(crate) fn import_with(files: &[LabelFile], images: &[LabelledImage], compose: Compose) -> Imported {
    let mut index = Index::new(images.iter().map(|image| image.file.as_str()).collect(), compose);
    let mut readings = Readings::of(files, &index);
    let sheets = || readings.files.iter().flat_map(|(_, reading)| &reading.sheets);
    sheets().for_each(|sheet| index.expect(&sheet.names));
    let has_labels = sheets().next().is_some();
    let mut imported =
        Imported { skipped: std::mem::take(&mut readings.skipped), has_labels, ..Imported::default() };

    let claims = imported.claims(&mut readings, &index, images);
    let mut used = vec![None; readings.files.len()];
    let mut placed: Vec<Option<LabelledImage>> = Vec::new();
    for (image, claims) in images.iter().zip(claims) {
        placed.push(imported.choose(image, claims, &readings).map(|Claim { reading, sheet, .. }| {
            used[reading] = Some(sheet.format);
            let Sheet { objects: detections, kept, .. } = sheet;
            LabelledImage { file: image.file.clone(), detections, kept, ..*image }
        }));
    }
    let formats: BTreeSet<Origin> = used.iter().flatten().copied().collect();
    mark_listed(&readings, &index, images, &mut placed, formats.iter().eq(&[Origin::Yolo]));
    imported.dataset.images = placed.into_iter().flatten().collect();

    let paths =
        readings.files.iter().zip(&used).filter(|(_, used)| used.is_some()).map(|((path, _), _)| *path);
    let paths = paths.chain(readings.legends.iter().map(|(path, _)| *path));
    let root = root_of(paths.chain(images.iter().map(|image| &*image.file)));
    let roots = formats.into_iter().map(|format| Record::new(format, Part::Root, 0, "").in_file(root));
    imported.dataset.kept.0.extend(roots);
    for (path, reading) in &mut readings.files {
        for (names, record) in reading.waiting.drain(..) {
            if let Match::One(image, _) = index.find(path, &names) {
                imported.dataset.kept.0.push(record.in_file(&images[image].file));
            }
        }
    }
    imported.gather_classes(readings, &used);
    imported
}

/// Masks are often drawn from the labels beside them, and COCO's other tasks come along with its instances.
fn gives_way(stem: &str, sheets: &[Sheet]) -> bool {
    match sheets.first().map(|sheet| sheet.format) {
        Some(Origin::Coco) => {
            ["person_keypoints_", "stuff_"].iter().any(|task| stem.starts_with(task))
                || sheets.iter().all(|sheet| sheet.objects.is_empty())
        }
        format => format == Some(Origin::Masks),
    }
}

/// Notes the lists that name each image, and so its side. To YOLO, a listed image with no labels holds no object.
fn mark_listed(
    readings: &Readings,
    index: &Index,
    images: &[LabelledImage],
    placed: &mut [Option<LabelledImage>],
    is_yolo: bool,
) {
    for (path, lines) in &readings.lists {
        let side = Side::of_folder(split_extension(split_folder(path).1).0);
        for (place, line) in lines.iter().enumerate() {
            let names = Names { own: None, written: Some(line.trim_start_matches("./").into()) };
            let Match::One(at, _) = index.find(path, &names) else { continue };
            if is_yolo && placed[at].is_none() && readings.is_unlabelled(&images[at].file) {
                let LabelledImage { ref file, width, height, .. } = images[at];
                placed[at] = Some(LabelledImage { file: file.clone(), width, height, ..Default::default() });
            }
            let Some(LabelledImage { kept, .. }) = &mut placed[at] else { continue };
            let format = kept.0.first().map_or(Origin::Yolo, |record| record.format);
            kept.0.push(Record::new(format, Part::Listed, place, line.as_str()).in_file(path));
            if let Some(side) = side.filter(|_| kept.parts(Part::Side).next().is_none()) {
                kept.0.push(Record::new(format, Part::Side, 0, side.name()));
            }
        }
    }
}

impl Imported {
    fn report(&mut self, file: &str, error: &Error) {
        self.skipped.push(Skipped { file: file.into(), code: error.code(), message: error.to_string() });
    }

    fn leave_out(&mut self, names: &Names, why: String) {
        self.report(
            names.own.as_ref().or(names.written.as_ref()).map_or("", |name| name),
            &Error::InvalidInput(why),
        );
    }

    /// For each image, the sheets that fit it.
    fn claims(
        &mut self,
        readings: &mut Readings,
        index: &Index,
        images: &[LabelledImage],
    ) -> Vec<Vec<Claim>> {
        let mut claims: Vec<Vec<Claim>> = images.iter().map(|_| Vec::new()).collect();
        for (reading, (path, read)) in readings.files.iter_mut().enumerate() {
            let stem = split_extension(split_folder(path).1).0;
            let (side, gives_way) = (Side::of_stem(stem), gives_way(stem, &read.sheets));
            for mut sheet in std::mem::take(&mut read.sheets) {
                let why = match index.find(path, &sheet.names) {
                    Match::One(image, fit) => {
                        if let Some(side) = side.filter(|_| sheet.names.own.is_none()) {
                            sheet.keep(Part::Side, "", 0, side.name());
                        }
                        claims[image].reserve_exact(1);
                        claims[image].push(Claim { fit, gives_way, reading, sheet });
                        continue;
                    }
                    Match::Tie(a, b) => {
                        format!("these labels fit both {} and {}", images[a].file, images[b].file)
                    }
                    Match::Elsewhere(image) => {
                        format!("these labels are for another folder than that of {}", images[image].file)
                    }
                    Match::None if sheet.objects.is_empty() => continue,
                    Match::None => "there is no image of this name".into(),
                };
                self.leave_out(&sheet.names, why);
            }
        }
        claims
    }

    /// The sheet that fits an image best. Among equals, and among formats, all must say the same.
    fn choose(
        &mut self,
        image: &LabelledImage,
        mut claims: Vec<Claim>,
        readings: &Readings,
    ) -> Option<Claim> {
        let rank = |claim: &Claim| {
            let lacks_side = claim.sheet.kept.parts(Part::Side).next().is_none();
            (claim.gives_way, claim.sheet.format, Reverse(claim.fit), lacks_side)
        };
        if claims.len() > 1 {
            sort_by(&mut claims, |a, b| rank(a).cmp(&rank(b)));
        }
        let mut rivals: Vec<Claim> = Vec::new();
        for mut claim in claims {
            let path = readings.files[claim.reading].0;
            match rivals.last() {
                Some(best) if claim.gives_way && !best.gives_way => {
                    let Sheet { format, objects, .. } = &claim.sheet;
                    let says_less = *format == Origin::Masks || objects.is_empty();
                    if !says_less
                        && (claim.sheet.fit_to(image).is_err()
                            || !agree(&claim.sheet.objects, &best.sheet.objects))
                    {
                        self.leave_out(&claim.sheet.names, format!("{path} gives way to other labels"));
                    }
                }
                Some(best) if best.sheet.format == claim.sheet.format && best.fit > claim.fit => {
                    self.leave_out(&claim.sheet.names, format!("other labels fit {} better", image.file));
                }
                _ => match claim.sheet.fit_to(image) {
                    Ok(misfits) => {
                        self.skipped.extend(misfits.into_iter().map(|(label, error)| Skipped {
                            file: image.file.clone(),
                            code: error.code(),
                            message: format!("a {label:?} in {path}: {error}"),
                        }));
                        rivals.push(claim);
                    }
                    Err(error) => self.report(&image.file, &error),
                },
            }
        }
        let Some(other) =
            rivals.iter().skip(1).find(|it| !agree(&it.sheet.objects, &rivals[0].sheet.objects))
        else {
            return rivals.into_iter().next();
        };
        let [a, b] = [&rivals[0], other].map(|claim| readings.files[claim.reading].0);
        let why = format!("{a} and {b} give it different labels; import one set at a time");
        self.report(&image.file, &Error::InvalidInput(why));
        None
    }

    /// Lists the classes of the files that were `used`, and keeps the rest of those files.
    fn gather_classes(&mut self, readings: Readings, used: &[Option<Origin>]) {
        let Dataset { labels, classes, images, kept } = &mut self.dataset;
        let files =
            readings.files.into_iter().zip(used).filter(|(_, used)| used.is_some()).map(|(file, _)| file);
        let mut known = HashSet::new();
        let mut enrol = |label: &String| {
            if !known.contains(label) {
                known.insert(label.clone());
                labels.push(label.clone());
            }
        };
        for (_, reading) in readings.legends.into_iter().chain(files) {
            kept.0.extend(reading.kept);
            for (label, record) in reading.classes.into_iter().filter(|(label, _)| is_label(label)) {
                enrol(&label);
                classes.entry(label).or_default().0.push(record);
            }
        }
        images.iter().flat_map(|image| &image.detections).for_each(|object| enrol(&object.label));
    }
}

/// Whether two files hold the same boxes. Without a list of names, YOLO calls a class by its id.
fn agree(these: &[Annotation], those: &[Annotation]) -> bool {
    let are_alike = |a: &Annotation, b: &Annotation| {
        let [p, q] = [a, b].map(|it| [it.bounds.x0, it.bounds.y0, it.bounds.x1, it.bounds.y1]);
        let is_id = |it: &Annotation| it.label.parse::<u32>().is_ok();
        (0..4).all(|edge| (p[edge] - q[edge]).abs() < AGREEMENT)
            && (a.label == b.label || is_id(a) != is_id(b))
    };
    let has_twin =
        |(place, this)| those[place..].iter().chain(&those[..place]).any(|that| are_alike(this, that));
    these.len() == those.len() && these.iter().enumerate().all(has_twin)
}
