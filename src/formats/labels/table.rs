//! CSV: a row for each box, and a row without one for each image that has none. The tables of Roboflow, TensorFlow,
//! RetinaNet and makesense.ai are read too.

use std::collections::HashMap;

use csv::StringRecord;

use super::json::{Json, Object, finite, to_json};
use super::layout::Layout;
use super::sheet::{Reading, Shape, Sheet, Units, not_labels};
use super::{Annotation, Entry, LabelledImage, attributes};
use crate::Result;
use crate::dataset::{Origin, Part};
use crate::formats::spreadsheet::{self, Notation, Table, as_text, from_text, to_csv};

const HEADER: [&str; 9] = ["file", "width", "height", "label", "score", "x0", "y0", "x1", "y1"];

/// The names that columns go by, in lower case and without punctuation.
const FILE: [&str; 8] =
    ["file", "filename", "image", "imagename", "imagepath", "filepath", "path", "imageid"];
const LABEL: [&str; 6] = ["label", "class", "labelname", "classname", "category", "name"];
const EDGES: [[&str; 4]; 4] = [
    ["x0", "y0", "x1", "y1"],
    ["xmin", "ymin", "xmax", "ymax"],
    ["x1", "y1", "x2", "y2"],
    ["left", "top", "right", "bottom"],
];
const CORNER_AND_SIZE: [&str; 4] = ["bboxx", "bboxy", "bboxwidth", "bboxheight"];

#[derive(Default)]
struct Columns {
    file: usize,
    label: usize,
    edges: [usize; 4],
    has_size_for_far_edges: bool,
    size: [Option<usize>; 2],
    score: Option<usize>,
    /// The rest, with their names.
    more: Vec<(usize, String)>,
}

impl Columns {
    fn of_header(row: &StringRecord) -> Option<Self> {
        let names: Vec<String> = row
            .iter()
            .map(|name| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), ""))
            .collect();
        let only = |name: &&str| {
            let mut found = (0..names.len()).filter(|&at| names[at] == *name);
            found.next().filter(|_| found.next().is_none())
        };
        let any = |names: &[&str]| names.iter().find_map(only);
        let four = |names: &[&str; 4]| names.iter().map(only).collect::<Option<Vec<_>>>()?.try_into().ok();
        let edges = EDGES.iter().find_map(four);
        let mut columns = Self {
            file: any(&FILE)?,
            label: any(&LABEL)?,
            has_size_for_far_edges: edges.is_none(),
            edges: edges.or_else(|| four(&CORNER_AND_SIZE))?,
            size: [any(&["imagewidth", "width"]), any(&["imageheight", "height"])],
            score: any(&["score", "confidence", "conf"]),
            more: Vec::new(),
        };
        let known: Vec<usize> = columns.numeric().chain([columns.file, columns.label]).collect();
        let is_more =
            |(at, name): &(usize, &str)| !known.contains(at) && !name.is_empty() && !HEADER.contains(name);
        columns.more =
            row.iter().enumerate().filter(is_more).map(|(at, name)| (at, from_text(name).into())).collect();
        Some(columns)
    }

    /// RetinaNet's table has no header: a file, four edges and a label.
    fn of_first_row(row: &StringRecord) -> Option<Self> {
        let is_number = |at: usize| finite(&row[at]).is_some();
        let fits = row.len() == 6 && !is_number(0) && row[0].contains('.') && (1..5).all(is_number);
        fits.then(|| Self { label: 5, edges: [1, 2, 3, 4], ..Self::default() })
    }

    fn numeric(&self) -> impl Iterator<Item = usize> {
        self.edges.into_iter().chain(self.size.into_iter().chain([self.score]).flatten())
    }
}

fn headless(text: &str) -> Option<Table<Columns>> {
    // A table that lacks a column is not one of these.
    text.trim_start().lines().next().filter(|first| first.contains('.'))?;
    let mut table = spreadsheet::read(text, Columns::of_first_row)?;
    table.rows.insert(0, table.header.clone());
    Some(table)
}

pub(super) fn read(text: &str) -> Result<Reading> {
    let why = "it needs a header with one column each for file, label, x0, y0, x1 and y1";
    let table = spreadsheet::read(text, Columns::of_header).or_else(|| headless(text));
    let Table { separator, header, columns, rows } =
        table.ok_or_else(|| not_labels("a table of boxes", why))?;
    let numbers = rows.iter().flat_map(|row| columns.numeric().filter_map(|at| row.get(at)));
    let notation = Notation::of(separator, numbers);
    let mut reader =
        Reader { columns, length: header.len(), notation, sheets: Vec::new(), places: HashMap::new() };
    let fault =
        |row: StringRecord| Some(format!("line {} {}", spreadsheet::line(&row), reader.add(&row).err()?));
    let faults = rows.into_iter().filter_map(fault).collect();
    Ok(Reading { sheets: reader.sheets, faults, ..Reading::default() })
}

struct Reader {
    columns: Columns,
    length: usize,
    notation: Notation,
    sheets: Vec<Sheet>,
    /// Where each file's sheet is.
    places: HashMap<String, usize>,
}

impl Reader {
    fn add(&mut self, row: &StringRecord) -> Result<(), String> {
        let Self { columns, notation, sheets, .. } = self;
        let cell = |at: usize| from_text(row.get(at).unwrap_or_default());
        let number = |at: usize| {
            notation
                .number(cell(at))
                .ok_or_else(|| format!("has {:?} for a number, such as 1234.5", cell(at)))
        };
        let optional = |at: Option<usize>| at.filter(|&at| !cell(at).is_empty()).map(number).transpose();
        let file = cell(columns.file);
        if row.iter().skip(self.length).any(|cell| !cell.is_empty()) {
            return Err("has more cells than the header; put names in quotes".into());
        } else if file.is_empty() {
            return Err("names no image".into());
        }
        let is_empty = columns.edges.iter().chain([&columns.label]).all(|&at| cell(at).is_empty());
        let edges = (!is_empty)
            .then(|| columns.edges.into_iter().map(number).collect::<Result<Vec<_>, _>>())
            .transpose()?;
        let units = Units::pixels(optional(columns.size[0])?, optional(columns.size[1])?);
        let at = *self.places.entry(file.into()).or_insert(sheets.len());
        sheets.extend((at == sheets.len()).then(|| Sheet::listed(Origin::Csv, file, units)));

        let Some(&[x0, y0, x1, y1]) = edges.as_deref() else { return Ok(()) };
        let edges =
            if columns.has_size_for_far_edges { [x0, y0, x0 + x1, y0 + y1] } else { [x0, y0, x1, y1] };
        let mut more = Object::default();
        columns.more.iter().for_each(|(at, name)| more.set(name, cell(*at)));
        let text = format!(r#"{{"edges":{},"more":{more}}}"#, to_json(&edges));
        let score = optional(columns.score);
        sheets[at].add(cell(columns.label), Shape::upright(edges), score.clone().unwrap_or(None), 0, text);
        score.map(drop).map_err(|why| why + "; its box was read without a score")
    }
}

fn kept(annotation: &Annotation) -> Object<'_> {
    annotation
        .kept
        .get(Origin::Csv, Part::Object)
        .map(|record| Json(&record.text).object())
        .unwrap_or_default()
}

/// A table's other columns follow the usual ones.
pub(super) fn write(layout: &Layout) -> Entry {
    let mut more: Vec<String> = Vec::new();
    for annotation in layout.dataset.images.iter().flat_map(|image| &image.detections) {
        for (name, _) in kept(annotation).get("more").object().entries() {
            more.extend((!more.iter().any(|known| *known == name)).then(|| name.into()));
        }
    }
    let more = &more;
    let rows = layout.images().flat_map(|(image, name)| {
        (0..image.detections.len().max(1))
            .map(move |index| row(image, name, image.detections.get(index), more))
    });
    let header = HEADER.into_iter().chain(more.iter().map(String::as_str)).map(as_text);
    Entry::text("labels.csv", to_csv(header, rows))
}

fn row(image: &LabelledImage, name: &str, annotation: Option<&Annotation>, more: &[String]) -> Vec<String> {
    let mut cells = vec![as_text(name), image.width.to_string(), image.height.to_string()];
    if let Some(annotation @ Annotation { bounds, label, score, .. }) = annotation {
        cells.extend([as_text(label), score.map(|score| score.to_string()).unwrap_or_default()]);
        let kept = kept(annotation);
        let edges = kept.get("edges").numbers().filter(|edges| edges.len() == 4 && annotation.is_as_read());
        cells.extend(edges.unwrap_or_else(|| <[f64; 4]>::from(*bounds).into()).iter().map(f64::to_string));
        let others = kept.get("more").object();
        let cell = |json: Json| if json.is_null() { String::new() } else { attributes::untyped(json) };
        let safe = |cell: String| if finite(&cell).is_some() { cell } else { as_text(&cell) };
        cells.extend(more.iter().map(|name| safe(cell(others.get(name)))));
    }
    cells.resize(HEADER.len() + more.len(), String::new());
    cells
}
