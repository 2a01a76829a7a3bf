//! YOLO text files, as Ultralytics and Darknet read them. A row is a class id from 0, then a box's centre, width and
//! height, or a polygon's vertices, as shares of the image's size. Keypoints may follow a box.

mod classes;
mod read;
mod rows;
mod write;

pub(super) use classes::{ClassNames, class_list};
pub(super) use read::{Reader, track_id};
pub(super) use write::write;

/// In a kept row, this sets off what trainers would misread: a detector's confidence and a tracker's id.
const ASIDE: &str = " #";

/// The lines that hold anything, with their numbers.
pub(super) fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}
