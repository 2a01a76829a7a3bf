//! Label files to objects on known images. Whatever cannot be placed is reported.

use std::collections::HashSet;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::layout::root_of;
use super::matching::{Compose, Fit, Index, Match};
use super::names::{split_extension, split_folder};
use super::read::{LabelFile, Readings};
use super::sheet::{Names, Sheet, Units};
use super::split::Side;
use super::{Annotation, Dataset, LabelledImage, is_label};
use crate::dataset::{Origin, Part, Record};
use crate::order::sort_by;
use crate::outline::Outline;
use crate::{Error, Point, Result, Skipped};

/// How far two formats may put one edge apart, in pixels: VOC rounds, and tools count it from 0 or from 1.
const AGREEMENT: f32 = 1.51;
/// How far the shape of a resized image may be from that of the one that was labelled.
const ASPECT_TOLERANCE: f32 = 0.02;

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
    let mut formats: Vec<Origin> =
        used.iter().flatten().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    mark_listed(&readings, &index, images, &mut placed, formats == [Origin::Yolo]);
    imported.dataset.images = placed.into_iter().flatten().collect();

    let paths =
        readings.files.iter().zip(&used).filter(|(_, used)| used.is_some()).map(|((path, _), _)| *path);
    let paths = paths.chain(readings.legends.iter().map(|(path, _)| *path));
    let root = root_of(paths.chain(images.iter().map(|image| &*image.file)));
    let roots = formats.drain(..).map(|format| Record::new(format, Part::Root, 0, "").in_file(root));
    imported.dataset.kept.0.extend(roots);
    imported.gather_classes(readings, &used);
    imported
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
                placed[at] = Some(LabelledImage {
                    file: images[at].file.clone(),
                    detections: Vec::new(),
                    kept: Default::default(),
                    ..images[at]
                });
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
            let side = Side::of_stem(split_extension(split_folder(path).1).0);
            for mut sheet in std::mem::take(&mut read.sheets) {
                let why = match index.find(path, &sheet.names) {
                    Match::One(image, fit) => {
                        if let Some(side) = side.filter(|_| sheet.names.own.is_none()) {
                            sheet.keep(Part::Side, "", 0, side.name());
                        }
                        claims[image].reserve_exact(1);
                        claims[image].push(Claim { fit, reading, sheet });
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
        if claims.len() > 1 {
            let rank = |claim: &Claim| {
                let lacks_side = claim.sheet.kept.parts(Part::Side).next().is_none();
                (claim.sheet.format, std::cmp::Reverse(claim.fit), lacks_side)
            };
            sort_by(&mut claims, |a, b| rank(a).cmp(&rank(b)));
        }
        let mut rivals: Vec<Claim> = Vec::new();
        for mut claim in claims {
            let format = claim.sheet.format;
            match rivals.last() {
                // Masks are often drawn from the labels beside them, and say less.
                Some(best) if format == Origin::Masks && best.sheet.format != format => {}
                Some(best) if best.sheet.format == format && best.fit > claim.fit => {
                    self.leave_out(&claim.sheet.names, format!("other labels fit {} better", image.file));
                }
                _ => match self.fit(&mut claim.sheet, image, readings.files[claim.reading].0) {
                    Ok(()) => rivals.push(claim),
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

    /// Brings a sheet's objects into the pixels of `image`, which may have been resized since it was labelled.
    fn fit(&mut self, sheet: &mut Sheet, image: &LabelledImage, path: &str) -> Result<()> {
        let (width, height) = (image.width as f32, image.height as f32);
        let (across, down) = match sheet.units {
            Units::Shares => (width, height),
            Units::Pixels(None) => (1.0, 1.0),
            Units::Pixels(Some([x, y])) if (width / x * y / height - 1.0).abs() < ASPECT_TOLERANCE => {
                (width / x, height / y)
            }
            Units::Pixels(Some([x, y])) => {
                let why =
                    format!("the labels are for a {x} x {y} image, but upright it is {width} x {height}");
                return Err(Error::InvalidInput(why));
            }
        };
        // Then the numbers in the file are not this image's, and an export writes new ones.
        let is_resized = matches!(sheet.units, Units::Pixels(_)) && (across, down) != (1.0, 1.0);
        sheet.kept.0.retain(|record| !is_resized || record.part != Part::Other);
        sheet.objects.retain_mut(|object| match settle(object, across, down, image) {
            Ok(()) => {
                if !is_resized {
                    object.mark_as_read();
                }
                true
            }
            Err(error) => {
                let message = format!("a {:?} in {path}: {error}", object.label);
                self.skipped.push(Skipped { file: image.file.clone(), code: error.code(), message });
                false
            }
        });
        sheet.objects.shrink_to_fit();
        Ok(())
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

/// Scales an object, rounds it as JSON would, and clips its box.
fn settle(object: &mut Annotation, across: f32, down: f32, image: &LabelledImage) -> Result<()> {
    if !is_label(&object.label) {
        return Err(Error::InvalidInput("its label is not one line of text".into()));
    }
    let edges = <[f64; 4]>::from(object.bounds.scaled(across, down)).map(|edge| edge as f32);
    object.bounds = crate::Rect::from(edges).clipped_to(image.bounds())?;
    if let Some(Outline { polygons }) = &mut object.outline {
        // An outline may pass the image's edge, but filling one takes time by its length.
        let place = |value: f32, side: usize| {
            super::rounded(value.into(), 2).clamp(-(side as f64), 2.0 * side as f64) as f32
        };
        for point in polygons.iter_mut().flatten() {
            *point = Point::new(place(point.x * across, image.width), place(point.y * down, image.height));
        }
    }
    Ok(())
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
