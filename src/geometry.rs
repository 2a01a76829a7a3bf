//! Points and boxes in pixels. The origin is the top-left corner of the top-left pixel.

use std::ops::{Add, Mul, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A position or an offset, written `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Point {
    /// Rightwards.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The distance from the origin.
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl From<[f32; 2]> for Point {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [f32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

/// An upright box, written `[x0, y0, x1, y1]`. A whole image is `[0, 0, width, height]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 4]", into = "[f64; 4]")]
pub struct Rect {
    /// Left edge.
    pub x0: f32,
    /// Top edge.
    pub y0: f32,
    /// Right edge.
    pub x1: f32,
    /// Bottom edge.
    pub y1: f32,
}

impl Rect {
    /// The box with these edges.
    pub const fn new(x0: f32, y0: f32, x1: f32, y1: f32) -> Self {
        Self { x0, y0, x1, y1 }
    }

    /// The box of this size about `centre`.
    pub fn about(centre: Point, width: f32, height: f32) -> Self {
        let (half_width, half_height) = (width / 2.0, height / 2.0);
        Self::new(
            centre.x - half_width,
            centre.y - half_height,
            centre.x + half_width,
            centre.y + half_height,
        )
    }

    /// The smallest box that holds all the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(|p| Self::new(p.x, p.y, p.x, p.y)).reduce(Self::union)
    }

    /// Negative if the edges are swapped.
    pub fn width(self) -> f32 {
        self.x1 - self.x0
    }

    /// Negative if the edges are swapped.
    pub fn height(self) -> f32 {
        self.y1 - self.y0
    }

    /// Zero for an empty box.
    pub fn area(self) -> f32 {
        self.width().max(0.0) * self.height().max(0.0)
    }

    /// The middle of the box.
    pub fn centre(self) -> Point {
        Point::new((self.x0 + self.x1) / 2.0, (self.y0 + self.y1) / 2.0)
    }

    /// Whether the point is inside; the right and bottom edges are outside.
    pub fn contains(self, point: Point) -> bool {
        (self.x0..self.x1).contains(&point.x) && (self.y0..self.y1).contains(&point.y)
    }

    /// The part that both boxes cover. Its area is zero if there is none.
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.x0.max(other.x0), self.y0.max(other.y0), self.x1.min(other.x1), self.y1.min(other.y1))
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.x0.min(other.x0), self.y0.min(other.y0), self.x1.max(other.x1), self.y1.max(other.y1))
    }

    /// Intersection over union, in 0..1.
    pub fn overlap(self, other: Self) -> f32 {
        let both = self.intersection(other).area();
        if both > 0.0 { both / (self.area() + other.area() - both) } else { 0.0 }
    }

    /// The same box in an image resized by these factors.
    pub fn scaled(self, across: f32, down: f32) -> Self {
        Self::new(self.x0 * across, self.y0 * down, self.x1 * across, self.y1 * down)
    }

    /// The box about the same centre, with both sides multiplied by `factor`.
    pub fn grown(self, factor: f32) -> Self {
        Self::about(self.centre(), self.width() * factor, self.height() * factor)
    }

    /// The part of a user's box that lies in `image`, or an error that says why there is none.
    pub fn clipped_to(self, image: Self) -> Result<Self> {
        let Self { x0, y0, x1, y1 } = self;
        let refuse = |why: &str| Err(Error::InvalidBox(format!("the box {x0},{y0},{x1},{y1} {why}")));
        if ![x0, y0, x1, y1].iter().all(|edge| edge.is_finite()) {
            return refuse("is not four finite numbers");
        }
        if self.area() == 0.0 {
            return refuse("is empty: it is x0,y0,x1,y1, with x1 past x0 and y1 past y0");
        }
        let inside = self.intersection(image);
        if inside.area() == 0.0 {
            return refuse(&format!("is outside the {} x {} image", image.width(), image.height()));
        }
        Ok(inside)
    }
}

impl From<[f32; 4]> for Rect {
    fn from([x0, y0, x1, y1]: [f32; 4]) -> Self {
        Self { x0, y0, x1, y1 }
    }
}

/// Rounded to a hundredth of a pixel, so that JSON and JavaScript show the same short numbers.
impl From<Rect> for [f64; 4] {
    fn from(rect: Rect) -> Self {
        [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| (f64::from(edge) * 100.0).round() / 100.0)
    }
}

impl FromStr for Rect {
    type Err = Error;

    /// Reads `x0,y0,x1,y1`, with or without brackets and spaces.
    fn from_str(text: &str) -> Result<Self> {
        let fields = text.split([',', ' ', '[', ']']).filter(|field| !field.is_empty());
        let edges: Option<Vec<f32>> = fields.map(|field| field.parse().ok()).collect();
        edges
            .and_then(|edges| <[f32; 4]>::try_from(edges).ok())
            .map(Self::from)
            .ok_or_else(|| Error::InvalidBox(format!("a box is four numbers, x0,y0,x1,y1, not \"{text}\"")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_is_intersection_over_union() {
        let square = Rect::new(0.0, 0.0, 10.0, 10.0);
        assert_eq!(square.overlap(Rect::new(5.0, 0.0, 20.0, 10.0)), 0.25);
        assert_eq!(square.overlap(Rect::new(20.0, 20.0, 30.0, 30.0)), 0.0);
    }

    #[test]
    fn boxes_are_clipped_or_refused_with_the_cause() {
        let image = Rect::new(0.0, 0.0, 100.0, 50.0);
        let clip = |text: &str| text.parse::<Rect>()?.clipped_to(image);
        assert_eq!(clip("[-5, 10, 20, 80]"), Ok(Rect::new(0.0, 10.0, 20.0, 50.0)));
        for (text, cause) in
            [("9,9,9,20", "empty"), ("100,0,120,9", "outside"), ("0,0,NaN,9", "finite"), ("1,2,3", "four")]
        {
            assert!(clip(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
