//! Weighted regions of a map that holds an object and its surround.

use crate::Point;
use crate::kernels::dot::{dot, sum_of};
use crate::plane::Plane;

/// Weights that sum to 1.
pub struct Zone(pub Vec<f32>);

impl Zone {
    pub fn new(mut weights: Vec<f32>) -> Self {
        let total = sum_of(&weights, &weights, |weight, _| weight) + 1e-9;
        weights.iter_mut().for_each(|weight| *weight /= total);
        Self(weights)
    }

    /// The cells whose own coordinates pass a test, weighted equally.
    pub fn of_cells(own: &Plane<Point>, test: impl Fn(Point) -> bool) -> Self {
        Self::new(own.map(|&point| f32::from(test(point))).values)
    }

    /// For each side of the object, the cells beside it whose distance from the centre is in `reach`.
    pub fn sides(own: &Plane<Point>, reach: std::ops::Range<f32>) -> [Self; 4] {
        let facings: [fn(Point) -> (f32, f32); 4] =
            [|p| (-p.x, p.y), |p| (p.x, p.y), |p| (-p.y, p.x), |p| (p.y, p.x)];
        facings.map(|facing| {
            Self::of_cells(own, |point| reach.contains(&facing(point).0) && facing(point).1.abs() < 0.5)
        })
    }

    pub fn mean(&self, map: &[f32]) -> f32 {
        dot(&self.0, map)
    }

    pub fn highest(&self, map: &[f32]) -> f32 {
        self.0
            .iter()
            .zip(map)
            .filter(|&(&weight, _)| weight > 0.0)
            .map(|(_, &value)| value)
            .fold(f32::MIN, f32::max)
    }

    /// The correlation of two maps with values in 0..1, drawn towards 0 if either is nearly flat.
    pub fn correlation(&self, a: &[f32], b: &[f32]) -> f32 {
        const FLAT: f32 = 1e-3;
        let (mean_a, mean_b) = (self.mean(a), self.mean(b));
        let weighted: Vec<f32> = a.iter().zip(&self.0).map(|(a, weight)| (a - mean_a) * weight).collect();
        let variance_b = sum_of(b, &self.0, |b, weight| (b - mean_b) * (b - mean_b) * weight);
        dot(&weighted, b) / ((dot(&weighted, a).max(0.0) + FLAT) * (variance_b + FLAT)).sqrt()
    }
}

/// Whether a point in the object's own coordinates is in its box.
pub fn is_inside(own: Point) -> bool {
    own.x.abs() < 0.5 && own.y.abs() < 0.5
}

/// How likely a point is to be on the object, knowing only the box, whose corners are mostly ground.
pub fn centrality(own: Point) -> f32 {
    if is_inside(own) { (1.15 - 2.2 * (own.x * own.x + own.y * own.y)).max(0.05) } else { 0.0 }
}
