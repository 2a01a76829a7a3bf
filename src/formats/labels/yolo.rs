//! YOLO text files, as Ultralytics and Darknet read them. A line is a class id from 0, then the box's
//! centre, width and height as shares of the image's.

use std::fmt::Write;

use serde_json::Value;

use super::classes::Classes;
use super::import::{Sheet, Units};
use super::names::{distinct, relative_path, split_extension};
use super::{Annotation, Content, Dataset, Entry, LabelledImage, rounded};
use crate::formats::text;
use crate::{Error, Point, Rect, Result};

pub(super) fn write(dataset: &Dataset, stems: &[String], split: Option<f64>) -> Vec<Entry> {
    let held_out = held_out(dataset.images.len(), split.unwrap_or(0.0));
    // A folder called `images` within `images/` would send a trainer to the wrong labels, so a split is flat.
    let flat = distinct(stems.iter().map(|stem| stem.replace('/', "_")));
    let stems = if split.is_some() { &flat } else { stems };
    let mut entries = Vec::new();
    for (index, (image, stem)) in dataset.images.iter().zip(stems).enumerate() {
        let part = split.map_or("", |_| if held_out[index] { "val/" } else { "train/" });
        entries.push(Entry::text(format!("labels/{part}{stem}.txt"), lines(dataset, image)));
        if split.is_some() {
            let path = format!("images/{part}{stem}{}", split_extension(&relative_path(&image.file)).1);
            entries.push(Entry { path, content: Content::Copy(index) });
        }
    }
    let train = if split.is_some() { "images/train" } else { "images" };
    let validation = if held_out.contains(&true) { "images/val" } else { train };
    let mut yaml = format!("train: {train}\nval: {validation}\nnc: {}\nnames:\n", dataset.labels.len());
    for (id, label) in dataset.labels.iter().enumerate() {
        // A JSON string is a YAML string, and the quotes keep `0` or `no` from becoming another type.
        writeln!(yaml, "  {id}: {}", Value::from(label.as_str())).expect("strings grow");
    }
    entries.extend([Entry::text("data.yaml", yaml), dataset.class_list()]);
    entries
}

/// Which images are for validation: a fixed choice, with at least one on each side where there are two.
fn held_out(count: usize, share: f64) -> Vec<bool> {
    let wanted = (count as f64 * share).round().max(share.ceil()) as usize;
    let wanted = wanted.min(count.saturating_sub(1));
    // Evenly spaced, so that each folder of a sorted list gives its share.
    (0..count as u64).map(|index| (index + 1) * wanted as u64 % (count as u64) < wanted as u64).collect()
}

fn lines(dataset: &Dataset, image: &LabelledImage) -> String {
    let (across, down) = (image.width as f64, image.height as f64);
    let line = |annotation: &Annotation| {
        let [x0, y0, x1, y1]: [f64; 4] = annotation.bounds.into();
        let shares = [(x0 + x1) / 2.0 / across, (y0 + y1) / 2.0 / down, (x1 - x0) / across, (y1 - y0) / down];
        let [x, y, width, height] = shares.map(|share| rounded(share, 6));
        format!("{} {x} {y} {width} {height}\n", dataset.class_id(&annotation.label))
    };
    image.detections.iter().map(line).collect()
}

/// The lines that hold anything, with their numbers.
pub(super) fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// Without class names, a class is called by its id.
pub(super) fn read(path: &str, bytes: &[u8], classes: &Classes) -> Result<Sheet> {
    let annotation = |(number, line)| {
        read_line(line, classes).map_err(|why| Error::InvalidInput(format!("line {number} {why}")))
    };
    let boxes = rows(text(bytes)?).filter(|(_, line)| !line.starts_with('#')).map(annotation);
    Ok(Sheet { names: vec![path.into()], units: Units::Shares, boxes: boxes.collect::<Result<_>>()? })
}

fn read_line(line: &str, classes: &Classes) -> Result<Annotation, String> {
    let malformed =
        || "is not a YOLO label: a class id, then x, y, width and height, with spaces between".to_string();
    let numbers: Option<Vec<f32>> = line.split_whitespace().map(|field| field.parse().ok()).collect();
    let numbers = numbers.ok_or_else(malformed)?;
    let bounds = match numbers[1..] {
        // A sixth number is a detector's confidence.
        [x, y, width, height, ..] if numbers.len() <= 6 || classes.poses => {
            Rect::about(Point::new(x, y), width, height)
        }
        [_, _, _, _, _, _, ..] => {
            Rect::around(numbers[1..].as_chunks().0.iter().map(|&point| Point::from(point)))
                .ok_or_else(malformed)?
        }
        _ => return Err(malformed()),
    };
    if !(bounds.centre().x <= 1.0 && bounds.centre().y <= 1.0 && bounds.width().max(bounds.height()) <= 2.0) {
        return Err("has a box outside 0..1: YOLO boxes are shares of the image's size, not pixels".into());
    }
    let id = numbers[0];
    let label = match classes.names.get(id as usize) {
        _ if id < 0.0 || id.fract() != 0.0 => return Err(malformed()),
        Some(name) => name.clone(),
        None if classes.names.is_empty() => id.to_string(),
        None => return Err(format!("has class {id}, but only {} classes are named", classes.names.len())),
    };
    Ok(Annotation { bounds, label, ..Default::default() })
}
