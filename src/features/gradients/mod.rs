//! Dense oriented gradients, whitened against what photographs usually hold.
//!
//! An image becomes a [`Grid`] of cells, each a contrast-normalised histogram of unsigned orientations, less
//! the mean of ordinary photographs. [`whiten`] turns one example's cells into a filter whose response to
//! clutter has mean 0 and variance 1: linear discriminant analysis with a single positive (Hariharan, Malik
//! and Ramanan, 2012). It plays down what any photograph has, such as long straight lines.

mod grid;
mod whitening;

pub use grid::{Grid, RoundedGrid};
pub use whitening::{Background, whiten};

use crate::kernels::lanes::smaller;
use crate::kernels::orientations::{ORIENTATIONS, pooled_orientations};
use crate::plane::Plane;

/// Values in a cell.
pub const CHANNELS: usize = ORIENTATIONS;

/// Gradients weaker than this, in grey levels, are not stretched to full contrast.
const NOISE: f32 = 12.0;
/// One strong edge may not drown the rest of its cell.
const CEILING: f32 = 0.45;

/// Gradient strength by orientation, before any normalisation.
pub struct Orientations(pub [Plane; ORIENTATIONS]);

impl Orientations {
    /// Pools an image's gradients into cells of `cell` pixels.
    pub fn of(pixels: &Plane<[u8; 4]>, cell: usize) -> Self {
        Self(pooled_orientations(pixels, cell))
    }

    /// The same for an image of `factor` times the contrast.
    pub fn times(mut self, factor: f32) -> Self {
        self.0.iter_mut().flat_map(|plane| &mut plane.values).for_each(|value| *value *= factor);
        self
    }

    /// The same in cells twice as large.
    pub fn coarser(&self) -> Self {
        Self(self.0.each_ref().map(|plane| {
            let smooth = plane.smoothed();
            Plane::from_fn(plane.width / 2, plane.height / 2, |x, y| {
                let (upper, lower) = (&smooth.row(2 * y)[2 * x..], &smooth.row(2 * y + 1)[2 * x..]);
                (upper[0] + upper[1] + lower[0] + lower[1]) / 4.0
            })
        }))
    }

    /// Each cell's gradient strength, over all orientations.
    pub fn strength(&self) -> Plane {
        self.sum_of(|value| value)
    }

    fn sum_of(&self, term: impl Fn(f32) -> f32) -> Plane {
        let mut total = self.0[0].map(|_| 0.0);
        for plane in &self.0 {
            total.values.iter_mut().zip(&plane.values).for_each(|(total, &value)| *total += term(value));
        }
        total
    }

    /// Cells divided by the contrast around them, less `mean`, with a border of `padding` average cells.
    pub fn normalised(&self, mean: &[f32; CHANNELS], padding: usize) -> Grid {
        let gain =
            self.sum_of(|value| value * value).smoothed().map(|energy| 1.0 / (energy + NOISE * NOISE).sqrt());
        let mut grid = Grid::zeros(gain.width + 2 * padding, gain.height + 2 * padding, CHANNELS);
        for (channel, plane) in self.0.iter().enumerate() {
            for y in 0..gain.height {
                let cells = &mut grid.row_mut(channel, y + padding)[padding..];
                for ((cell, value), gain) in cells.iter_mut().zip(plane.row(y)).zip(gain.row(y)) {
                    *cell = smaller(value * gain, CEILING) - mean[channel];
                }
            }
        }
        grid
    }
}
