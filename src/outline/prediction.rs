//! The network's logits as shapes in the image.

use super::polygons::hundredths;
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

    /// The box round the positive logits, in the image's pixels, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let Rect { x0, y0, x1, y1 } = self.above(0.0).bounds()?;
        Rect::around([Point::new(x0, y0), Point::new(x1, y1)].map(|corner| self.in_image(corner)))
    }

    /// The logit at a point of the image. It is positive if the point is on the object.
    pub fn logit_at(&self, at: Point) -> f32 {
        self.logits.interpolated(self.on_grid(at))
    }

    /// The line on which the logits are zero, in the image's pixels.
    pub fn outline(&self) -> Outline {
        self.outline_within(self.region)
    }

    /// The same, pressed into a box.
    pub(super) fn outline_within(&self, bounds: Rect) -> Outline {
        let vertex = |&crack: &Crack| {
            let Point { x, y } = self.in_image(self.crossing(crack));
            // Rounded as it will be written, so that an outline measures the same once it is saved.
            Point::from(
                [x.clamp(bounds.x0, bounds.x1), y.clamp(bounds.y0, bounds.y1)].map(|v| hundredths(v) as f32),
            )
        };
        let polygon = |cracks: &Vec<Crack>| {
            let mut polygon: Vec<Point> = cracks.iter().map(vertex).collect();
            polygon.dedup();
            (Rect::around(polygon.iter().copied())?.area() > 0.0 && polygon.len() > 2).then_some(polygon)
        };
        let outline = Outline { polygons: self.above(0.0).borders().iter().filter_map(polygon).collect() };
        let logit = self.in_image(Point::new(1.0, 1.0)) - self.in_image(Point::default());
        outline.simplified(TOLERANCE * logit.x.min(logit.y))
    }

    pub(super) fn on_grid(&self, at: Point) -> Point {
        let Self { logits, region, .. } = self;
        let (across, down) = (logits.width as f32 / region.width(), logits.height as f32 / region.height());
        Point::new((at.x - region.x0) * across, (at.y - region.y0) * down)
    }

    fn in_image(&self, at: Point) -> Point {
        let Self { logits, region, .. } = self;
        let (across, down) = (region.width() / logits.width as f32, region.height() / logits.height as f32);
        Point::new(region.x0 + at.x * across, region.y0 + at.y * down)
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
