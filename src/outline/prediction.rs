//! The network's logits as shapes in the image.

use super::trace::Crack;
use super::{Mask, Outline};
use crate::nn::sam2::Prediction;
use crate::{Point, Rect};

/// Vertices that lie within this share of a logit's side from a straight line say nothing that the network knew.
const TOLERANCE: f32 = 0.15;

impl Prediction {
    /// The logits that are above `level`, as a mask on their own grid.
    pub fn above(&self, level: f32) -> Mask {
        let (width, height) = (self.logits.width as u32, self.logits.height as u32);
        Mask::from_fn(0..width, 0..height, |x, y| self.logits[(x as usize, y as usize)] > level)
    }

    /// How little the mask changes when its threshold does, in 0..1. Vague masks score low.
    pub fn stability(&self) -> f32 {
        let count = |level: f32| self.logits.values.iter().filter(|&&logit| logit > level).count();
        count(1.0) as f32 / count(-1.0).max(1) as f32
    }

    /// The line on which the logits are zero, in the image's pixels.
    pub fn outline(&self) -> Outline {
        self.outline_of(&self.above(0.0))
    }

    /// The same, round some of the logits only.
    pub(super) fn outline_of(&self, inside: &Mask) -> Outline {
        let polygon = |cracks: &Vec<Crack>| cracks.iter().map(|&crack| self.crossing(crack)).collect();
        let grid = Rect::new(0.0, 0.0, self.logits.width as f32, self.logits.height as f32);
        let outline = Outline { polygons: inside.borders().iter().map(polygon).collect() };
        outline.simplified(TOLERANCE).refitted(grid, self.region)
    }

    /// Where the logits pass zero between the two sides of a crack. At the grid's edge, that is on the crack.
    fn crossing(&self, crack: Crack) -> Point {
        let logit = |(x, y): (i32, i32)| {
            let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
            (x < self.logits.width && y < self.logits.height).then(|| self.logits[(x, y)])
        };
        let share = match [crack.inside(), crack.outside()].map(logit) {
            [Some(inside), Some(outside)] if inside > 0.0 && outside <= 0.0 => inside / (inside - outside),
            _ => 0.5,
        };
        let [inside, outside] =
            [crack.inside(), crack.outside()].map(|(x, y)| Point::new(x as f32 + 0.5, y as f32 + 0.5));
        inside + (outside - inside) * share
    }
}
