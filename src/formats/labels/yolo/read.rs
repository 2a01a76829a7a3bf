//! Rows to objects. How many numbers a row has does not always say what they are, so all the files are looked at first.

use std::borrow::Cow;

use super::{ASIDE, ClassNames, rows};
use crate::dataset::{Origin, Part, Record};
use crate::formats::labels::ids::MAX_CLASS_ID;
use crate::formats::labels::json::finite;
use crate::formats::labels::sheet::{Reading, Shape, Sheet, Units};

const MALFORMED: &str = "is not a YOLO label: a class id, then x, y, width and height, with spaces between";

/// Reads the files of one import.
pub struct Reader {
    /// Whether any row is too long to be a tracker's box.
    has_long_rows: bool,
    /// The classes that were met where no file names them. Each is called by its id.
    unnamed: ClassNames,
}

/// What the numbers after a row's class are.
struct Layout {
    is_polygon: bool,
    /// How many of them trainers read. A confidence, a track id or both may follow.
    length: usize,
}

impl Reader {
    pub fn new<'a>(mut files: impl Iterator<Item = &'a [u8]>) -> Self {
        let is_long = |row: &[u8]| {
            let fields = row.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
            row.first().is_some_and(u8::is_ascii_digit) && fields.count() > 7
        };
        let has_long_rows = files.any(|bytes| bytes.split(|byte| b"\r\n".contains(byte)).any(is_long));
        Self { has_long_rows, unnamed: ClassNames::default() }
    }

    pub fn unnamed_classes(&self) -> Option<Reading> {
        (!self.unnamed.names.is_empty()).then(|| self.unnamed.reading("", ""))
    }

    /// A file in which no row is sound gives no sheet, so that it does not pass for an image of nothing.
    pub fn read(&mut self, path: &str, text: &str, classes: Option<&ClassNames>) -> Reading {
        let (mut sheet, mut faults) = (Sheet::of_file(Origin::Yolo, path, None, Units::Shares), Vec::new());
        sheet.keep(Part::Image, path, 0, "");
        for (number, row) in rows(text).filter(|(_, row)| !row.starts_with('#')) {
            if let Err(why) = self.add(&mut sheet, number, &plain(row), classes) {
                faults.push(format!("line {number} {why}"));
            }
        }
        let is_sound = faults.is_empty() || !sheet.objects.is_empty();
        Reading { sheets: Vec::from_iter(is_sound.then_some(sheet)), faults, ..Reading::default() }
    }

    fn add(
        &mut self,
        sheet: &mut Sheet,
        line: usize,
        row: &str,
        classes: Option<&ClassNames>,
    ) -> Result<(), String> {
        let all: Vec<f64> = row.split(' ').map(finite).collect::<Option<_>>().ok_or(MALFORMED)?;
        let [id, x, y, width, height, ..] = all[..] else { return Err(MALFORMED.into()) };
        let Layout { is_polygon, length } = self.layout(&all[1..], row, classes).ok_or(MALFORMED)?;
        let (numbers, aside) = all[1..].split_at(length);
        let shape = match is_polygon {
            true => Shape::polygon(numbers.as_chunks().0.to_vec()).ok_or(MALFORMED)?,
            false => Shape::upright([x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]),
        };
        let (centre, size) = (shape.bounds.centre(), shape.bounds.width().max(shape.bounds.height()));
        if !(centre.x <= 1.0 && centre.y <= 1.0 && size <= 2.0) {
            return Err(
                "has a box outside 0..1: YOLO boxes are shares of the image's size, not pixels".into()
            );
        }
        if id.fract() != 0.0 || !(0.0..=MAX_CLASS_ID.into()).contains(&id) {
            return Err(MALFORMED.into());
        }
        let label = match classes.map(|classes| &classes.names).filter(|names| !names.is_empty()) {
            Some(names) => (names.get(&(id as u32))).ok_or_else(|| {
                format!("has class {id}, which is not among the {} that are named", names.len())
            })?,
            None => self.unnamed.names.entry(id as u32).or_insert_with(|| (id as u32).to_string()),
        };
        let text = match row.match_indices(' ').nth(length) {
            Some((end, _)) => format!("{}{ASIDE}{}", &row[..end], &row[end..]),
            None => row.into(),
        };
        sheet.add(label, shape, aside.first().copied().filter(|&first| first > 0.0), line, text);
        Ok(())
    }

    fn layout(&self, numbers: &[f64], row: &str, classes: Option<&ClassNames>) -> Option<Layout> {
        let count = numbers.len();
        let boxed = |length: usize| {
            (length..=length + 2).contains(&count).then_some(Layout { is_polygon: false, length })
        };
        if let Some(keypoints) = classes.and_then(|classes| classes.keypoint_numbers) {
            return boxed(4 + keypoints).or(boxed(4));
        }
        let last = numbers[count - 1];
        // No share is 2 or more. An id of 0 or 1 could be a triangle's last number, but only among other polygons.
        let is_spelt_whole = row.rsplit(' ').next().is_some_and(|field| !field.contains('.'));
        let is_track =
            last.fract() == 0.0 && (last >= 2.0 || (count == 6 && is_spelt_whole && !self.has_long_rows));
        let (keypoints, rest) = numbers[4..].as_chunks::<3>();
        let visibilities = || keypoints.iter().map(|keypoint| keypoint[2]);
        if rest.is_empty()
            && visibilities().all(|it| [0.0, 1.0, 2.0].contains(&it))
            && visibilities().any(|it| it != 1.0)
        {
            return boxed(count);
        }
        match (count - usize::from(is_track)) / 2 * 2 {
            ..=4 => boxed(4),
            length => Some(Layout { is_polygon: true, length }),
        }
    }
}

/// A row with one space between its numbers, and points for decimal commas.
fn plain(row: &str) -> Cow<'_, str> {
    if !row.contains([',', ';', '\t']) && !row.contains("  ") {
        return row.into();
    }
    let commas_separate = row.contains('.') || !row.contains([' ', '\t', ';']);
    let row = row.replace(',', if commas_separate { " " } else { "." }).replace(';', " ");
    row.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// The id that a tracker put at the end of a row.
pub fn track_id(record: &Record) -> Option<u64> {
    let aside: Vec<f64> = record.text.split_once(ASIDE)?.1.split_whitespace().filter_map(finite).collect();
    aside.last().filter(|&&id| aside.len() == 2 || id >= 2.0).map(|&id| id as u64)
}
