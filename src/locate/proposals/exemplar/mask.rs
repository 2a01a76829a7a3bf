//! Which cells of an example are its object, so that the ground in its box is not learned as part of it.

use super::view::{Layout, MARGIN};
use crate::Point;
use crate::features::gradients::{Background, Grid};
use crate::plane::{Plane, around};

/// What a cell of ground still counts for, since colour alone is often wrong about it.
const GROUND_WEIGHT: f32 = 0.3;
/// How far ground is drawn from average clutter towards blank, as objects tend to stand clear.
const CALM: f32 = 0.3;

/// A weight for each fine cell of the example's view.
pub struct Mask {
    weights: Plane,
    layout: Layout,
}

impl Mask {
    /// From how much each cell's colour stands out from the surround. It grows by a cell, to take in the outline.
    pub fn new(standing_out: &Plane, layout: Layout) -> Self {
        let weights = Plane::from_fn(standing_out.width, standing_out.height, |x, y| {
            let near = around(y, standing_out.height)
                .flat_map(|y| &standing_out.row(y)[around(x, standing_out.width)]);
            let figure = ((near.copied().fold(0.0, f32::max) - 0.4) / 0.35).clamp(0.0, 1.0);
            GROUND_WEIGHT + (1.0 - GROUND_WEIGHT) * figure
        });
        Self { weights, layout }
    }

    /// The cells with their ground faded. `own` gives the object's own coordinates of a position among them.
    pub fn applied(&self, mut cells: Grid, own: impl Fn(f32, f32) -> Point) -> Grid {
        let fine = |own: f32, cells: usize| 2.0 * ((own + 0.5) * cells as f32 + MARGIN as f32);
        let weights = Plane::from_fn(cells.width, cells.height, |x, y| {
            let own = own(x as f32 + 0.5, y as f32 + 0.5);
            self.weights
                .interpolated(Point::new(fine(own.x, self.layout.columns), fine(own.y, self.layout.rows)))
        });
        for (channel, mean) in
            cells.values.chunks_exact_mut(weights.values.len()).zip(Background::of_photographs().mean)
        {
            for (value, weight) in channel.iter_mut().zip(&weights.values) {
                *value = *value * weight - (1.0 - weight) * CALM * mean;
            }
        }
        cells
    }
}
