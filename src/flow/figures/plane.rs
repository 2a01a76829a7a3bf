//! The joint DField as arrows on the plane of a and b.

use std::collections::BTreeMap;

use super::axes::{Axis, Plot};
use crate::drawing::{Drawing, Ink};
use crate::features::lab;
use crate::flow::JointFlow;
use crate::order::sort_by_number;

const SIDE: f32 = 340.0;
/// The plane is cut into this many cells a side, and each gets one arrow.
const CELLS: f64 = 12.0;
/// A cell with less of the image than this gets none.
const LEAST_MASS: f64 = 0.001;

/// The bins of A in one cell: their mass, and their mean colour before and after the flow.
#[derive(Default)]
struct Arrow {
    mass: f64,
    ends: [[f64; 3]; 2],
}

/// A disc for each group of A's colours, sized by its share, with an arrow to where it goes.
pub fn colour_plane(joint: &JointFlow) -> Drawing {
    let (_, first_guess) = window(&arrows(joint, 4.0));
    let arrows = arrows(joint, first_guess / CELLS);
    let (centre, side) = window(&arrows);
    let axis = |label, middle: f64| Axis { label, low: middle - side / 2.0, high: middle + side / 2.0 };
    let (x, y) = (axis("a: green to red", centre[0]), axis("b: blue to yellow", centre[1]));
    let mut plot = Plot::new("Joint DField: where A's colours go", [SIDE; 2], x, y);
    let heaviest = arrows.iter().map(|arrow| arrow.mass).fold(0.0, f64::max);
    for arrow in &arrows {
        let weight = (arrow.mass / heaviest).sqrt() as f32;
        let [from, to] = arrow.ends.map(|[_, a, b]| plot.at(a, b));
        let [old, new] = arrow.ends.map(|colour| Ink::Exact(lab::to_bytes(colour.map(|value| value as f32))));
        plot.drawing.disc(to, 2.5 + 2.0 * weight, new);
        plot.drawing.disc(from, 3.6 + 7.0 * weight, Ink::Muted);
        plot.drawing.disc(from, 3.0 + 7.0 * weight, old);
        plot.drawing.arrow(from, to, Ink::Text, 0.4 + 1.3 * weight);
    }
    plot.drawing
}

/// Lightest first, so that the heavy ones are drawn on top.
fn arrows(joint: &JointFlow, cell: f64) -> Vec<Arrow> {
    let mut cells: BTreeMap<[i32; 2], Arrow> = BTreeMap::new();
    for ((point, mass), field) in joint.a.points.iter().zip(&joint.a.mass).zip(&joint.field) {
        let arrow = cells.entry([point[1], point[2]].map(|value| (value / cell).round() as i32)).or_default();
        arrow.mass += mass;
        for axis in 0..3 {
            arrow.ends[0][axis] += mass * point[axis];
            arrow.ends[1][axis] += mass * point[axis] + field[axis];
        }
    }
    let mut arrows: Vec<Arrow> = cells.into_values().collect();
    sort_by_number(&mut arrows, |arrow| arrow.mass);
    let least = arrows.last().map_or(0.0, |heaviest| LEAST_MASS.min(heaviest.mass / 4.0));
    let mean = |Arrow { mass, ends }| Arrow { mass, ends: ends.map(|end| end.map(|sum| sum / mass)) };
    arrows.into_iter().filter(|arrow| arrow.mass >= least).map(mean).collect()
}

/// The centre and side of a square around all arrows.
fn window(arrows: &[Arrow]) -> ([f64; 2], f64) {
    let spans = [1, 2].map(|axis| {
        let values = arrows.iter().flat_map(|arrow| arrow.ends.map(|end| end[axis]));
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    });
    let widest = spans.iter().map(|(low, high)| high - low).fold(16.0, f64::max);
    (spans.map(|(low, high)| (low + high) / 2.0), 1.15 * widest)
}
