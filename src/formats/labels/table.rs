//! CSV: a row for each box, and a row without one for each image that has none. The tables of Roboflow, TensorFlow,
//! RetinaNet and makesense.ai are read too.

use std::collections::HashMap;

use csv::StringRecord;

use super::json::{Json, Object, to_json};
use super::layout::Layout;
use super::sheet::{Reading, Shape, Sheet, Units, all, not_labels};
use super::{Annotation, Entry, LabelledImage, attributes};
use crate::Result;
use crate::dataset::{Origin, Part};
use crate::formats::spreadsheet::{self, as_text, from_text, number, to_csv};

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
        let mut known = vec![columns.file, columns.label];
        known.extend(columns.edges.iter().chain(columns.size.iter().chain([&columns.score]).flatten()));
        let is_more =
            |(at, name): &(usize, &str)| !known.contains(at) && !name.is_empty() && !HEADER.contains(name);
        columns.more =
            row.iter().enumerate().filter(is_more).map(|(at, name)| (at, from_text(name).into())).collect();
        Some(columns)
    }

    /// RetinaNet's table has no header: a file, four edges and a label.
    fn of_first_row(row: &StringRecord) -> Option<Self> {
        let is_number = |at: usize| number(&row[at]).is_some();
        let fits = row.len() == 6 && !is_number(0) && row[0].contains('.') && (1..5).all(is_number);
        fits.then(|| Self { label: 5, edges: [1, 2, 3, 4], ..Self::default() })
    }
}

pub(super) fn read(text: &str) -> Result<Reading> {
    let (columns, length, rows): (_, _, Box<dyn Iterator<Item = _>>) =
        match spreadsheet::read(text, Columns::of_header) {
            Some((header, columns, rows)) => (columns, header.len(), Box::new(rows)),
            None => {
                let why = "it needs a header with one column each for file, label, x0, y0, x1 and y1";
                let headless = Some(text)
                    .filter(|text| text.trim_start().lines().next().is_some_and(|it| it.contains('.')));
                let found = headless.and_then(|text| spreadsheet::read(text, Columns::of_first_row));
                let (first, columns, rows) = found.ok_or_else(|| not_labels("a table of boxes", why))?;
                (columns, first.len(), Box::new([first].into_iter().chain(rows)))
            }
        };
    let (mut reading, mut places) = (Reading::default(), HashMap::new());
    for row in rows {
        let line = spreadsheet::line(&row);
        let cell = |at: usize| from_text(row.get(at).unwrap_or_default());
        let is_empty = columns.edges.iter().chain([&columns.label]).all(|&at| cell(at).is_empty());
        let edges = all(columns.edges.map(|at| number(cell(at))));
        let fault = if row.iter().skip(length).any(|cell| !cell.is_empty()) {
            "has more cells than the header; put names in quotes".into()
        } else if cell(columns.file).is_empty() {
            "names no image".into()
        } else if let Some(at) = columns.edges.into_iter().find(|&at| !is_empty && number(cell(at)).is_none())
        {
            format!("has {:?} for an edge; write a number such as 1234.5", cell(at))
        } else if row.len() < length
            && is_empty
            && columns.size.iter().flatten().any(|&at| cell(at).is_empty())
        {
            "is not a row of the table".into()
        } else {
            let [width, height] = columns.size.map(|at| number(cell(at?)));
            let at = *places.entry(cell(columns.file).to_string()).or_insert(reading.sheets.len());
            if at == reading.sheets.len() {
                reading.sheets.push(Sheet::listed(
                    Origin::Csv,
                    cell(columns.file),
                    Units::pixels(width, height),
                ));
            }
            if let Some([x0, y0, x1, y1]) = edges {
                let edges = if columns.has_size_for_far_edges {
                    [x0, y0, x0 + x1, y0 + y1]
                } else {
                    [x0, y0, x1, y1]
                };
                let mut more = Object::default();
                columns.more.iter().for_each(|(at, name)| more.set(name, cell(*at)));
                let text = format!(r#"{{"edges":{},"more":{more}}}"#, to_json(&edges));
                let score = columns.score.and_then(|at| number(cell(at)));
                reading.sheets[at].add(
                    cell(columns.label),
                    Shape::upright(edges),
                    score,
                    line as usize,
                    text,
                );
            }
            continue;
        };
        let fault: String = fault;
        reading.faults.push(format!("line {line} {fault}"));
    }
    Ok(reading)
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
        let safe = |cell: String| if number(&cell).is_some() { cell } else { as_text(&cell) };
        cells.extend(more.iter().map(|name| safe(cell(others.get(name)))));
    }
    cells.resize(HEADER.len() + more.len(), String::new());
    cells
}
