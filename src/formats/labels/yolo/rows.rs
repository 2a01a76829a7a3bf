//! Objects to rows.

use std::fmt::Write;

use super::ASIDE;
use crate::dataset::{Annotation, Dataset, LabelledImage, Origin, Part};
use crate::formats::labels::ids::{Classes, Id};
use crate::formats::labels::json::finite;

use crate::formats::labels::{Format, rounded, shapes};
use crate::outline::Outline;

/// Ultralytics paints each pixel that a polygon's sides touch, so a traced mask would grow by one to the right and below.
/// Sides this many pixels further in touch only the mask's own, and round back to where they were.
const INSET: f64 = 0.003;

/// What a row holds after its class.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// A box, and this many numbers for its keypoints.
    Box(usize),
    Polygon,
    /// The four corners of an oriented box.
    Corners,
}

/// A kept row.
struct Row<'a> {
    class: &'a str,
    numbers: &'a str,
    style: Style,
}

impl<'a> Row<'a> {
    fn of(annotation: &'a Annotation) -> Option<Self> {
        let record = annotation.kept.get(Origin::Yolo, Part::Object)?;
        let (class, numbers) = record.text.split(ASIDE).next()?.split_once(' ')?;
        let style = match (record.read?.1 != 0, numbers.split(' ').count()) {
            (false, count) => Style::Box(count.saturating_sub(4)),
            (true, 8) => Style::Corners,
            (true, _) => Style::Polygon,
        };
        Some(Self { class, numbers, style })
    }
}

/// Writes the rows of one export.
pub(super) struct Writer<'a> {
    pub classes: Classes<'a>,
    /// The style of new rows. Trainers take only one in a data set.
    style: Style,
    /// Whether rows of another style stay as they came.
    keeps_styles: bool,
}

impl<'a> Writer<'a> {
    pub fn new(dataset: &'a Dataset, format: Format) -> Self {
        let styles = dataset
            .images
            .iter()
            .flat_map(|image| &image.detections)
            .filter_map(Row::of)
            .map(|row| row.style);
        let wider = |a: Style, b: Style| match (a, b) {
            (Style::Box(a), Style::Box(b)) => Style::Box(a.max(b)),
            (Style::Corners, Style::Corners) => Style::Corners,
            _ => Style::Polygon,
        };
        let style = match format {
            Format::YoloSeg => Style::Polygon,
            Format::YoloObb => Style::Corners,
            _ => styles.reduce(wider).unwrap_or(Style::Box(0)),
        };
        Self {
            classes: Classes::new(dataset, Origin::Yolo, None),
            style,
            keeps_styles: format == Format::Yolo,
        }
    }

    pub fn file(&self, image: &LabelledImage) -> String {
        let mut text = String::new();
        for annotation in &image.detections {
            let row = Row::of(annotation);
            let had = row.as_ref().and_then(|row| finite(row.class)).map(|id| Id::Number(id as i64));
            let id = &self.classes.list[self.classes.place(&annotation.label, had.as_ref())].id;
            match &row {
                Some(row) if had.as_ref() == Some(id) => text += row.class,
                _ => write!(text, "{id}").expect("strings grow"),
            }
            let fits = |row: &Row| {
                self.keeps_styles
                    || row.style == self.style
                    || (row.style, self.style) == (Style::Corners, Style::Polygon)
            };
            match row {
                Some(row) if fits(&row) && annotation.is_as_read() => text.extend([" ", row.numbers]),
                row => self.describe(&mut text, annotation, image, row),
            }
            text.push('\n');
        }
        text
    }

    fn describe(&self, text: &mut String, annotation: &Annotation, image: &LabelledImage, row: Option<Row>) {
        let size = [image.width as f64, image.height as f64];
        // Enough for a hundredth of a pixel, or for the inset, to come back from the largest photos.
        let decimals = if self.style == Style::Polygon { 8 } else { 6 };
        let put = |[x, y]: [f64; 2]| {
            // Trainers drop a whole image for one number outside 0..1.
            let [x, y] = [x / size[0], y / size[1]].map(|share| rounded(share.clamp(0.0, 1.0), decimals));
            write!(text, " {x} {y}").expect("strings grow");
        };
        let vertices = match (self.style, &annotation.outline) {
            (Style::Box(keypoints), _) => {
                let [x0, y0, x1, y1]: [f64; 4] = annotation.bounds.into();
                [[(x0 + x1) / 2.0, (y0 + y1) / 2.0], [x1 - x0, y1 - y0]].into_iter().for_each(put);
                let kept = row.iter().flat_map(|row| row.numbers.split(' ').skip(4));
                let numbers = kept.chain(std::iter::repeat("0")).take(keypoints);
                return text.extend(numbers.flat_map(|number| [" ", number]));
            }
            (Style::Polygon, Some(outline)) => {
                let pieces = shapes::disjoint_pieces(outline, image.width, image.height);
                // A plain rectangle keeps its plain numbers.
                let by = if matches!(&pieces[..], [only] if only.len() == 4) { 0.0 } else { INSET };
                shapes::join(pieces.into_iter().map(|piece| shapes::inset(piece, by)).collect())
            }
            (Style::Corners, Some(outline)) if matches!(&outline.polygons[..], [only] if only.len() == 4) => {
                shapes::polygons(outline).concat()
            }
            (_, outline) => match outline.as_ref().and_then(Outline::oriented_box) {
                Some(corners) => corners.map(|corner| [corner.x.into(), corner.y.into()]).into(),
                None => shapes::corners(annotation.bounds),
            },
        };
        vertices.into_iter().for_each(put);
        // A triangle that ends in a whole number would read as a tracker's box.
        if text.ends_with(" 0") || text.ends_with(" 1") {
            *text += ".0";
        }
    }
}
