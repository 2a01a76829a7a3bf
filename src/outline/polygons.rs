//! An object's shape as polygons.

use serde::{Deserialize, Serialize};

use crate::{Point, Rect};

/// Polygons in an image's pixels, each written `[x, y, x, y, ...]`, as in COCO. The object is their union.
///
/// A polygon is filled by the even-odd rule, so a hole is joined to its rim by a seam of no width.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Vec<f32>>", into = "Vec<Vec<f64>>")]
pub struct Outline {
    /// One for each piece of the object.
    pub polygons: Vec<Vec<Point>>,
}

impl Outline {
    /// The smallest box that holds every vertex, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.polygons.iter().flatten().copied())
    }

    /// The outline of an object whose box went from `from` to `to`.
    pub fn refitted(&self, from: Rect, to: Rect) -> Self {
        let (across, down) = (to.width() / from.width(), to.height() / from.height());
        let moved = |p: &Point| Point::new(to.x0 + (p.x - from.x0) * across, to.y0 + (p.y - from.y0) * down);
        Self { polygons: self.polygons.iter().map(|polygon| polygon.iter().map(moved).collect()).collect() }
    }
}

impl From<Vec<Vec<f32>>> for Outline {
    fn from(lists: Vec<Vec<f32>>) -> Self {
        let polygon = |list: &Vec<f32>| list.as_chunks().0.iter().map(|&pair| Point::from(pair)).collect();
        Self { polygons: lists.iter().map(polygon).collect() }
    }
}

/// Rounded to a hundredth of a pixel, as boxes are.
impl From<Outline> for Vec<Vec<f64>> {
    fn from(outline: Outline) -> Self {
        let list = |polygon: &Vec<Point>| polygon.iter().flat_map(|p| [p.x, p.y].map(hundredths)).collect();
        outline.polygons.iter().map(list).collect()
    }
}

pub(super) fn hundredths(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}
