//! Cells of several channels, laid out for sliding dot products.

use crate::kernels::correlate::{SLACK, Tap, correlate_pair};
use crate::kernels::dot::dot;
use crate::plane::Plane;

/// A plane for each channel, end to end in one buffer. Both images and filters are grids.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// Ends in [`SLACK`] zeros.
    pub values: Vec<f32>,
}

impl Grid {
    pub fn zeros(width: usize, height: usize, channels: usize) -> Self {
        Self { width, height, channels, values: vec![0.0; width * height * channels + SLACK] }
    }

    pub fn offset(&self, channel: usize, x: usize, y: usize) -> usize {
        (channel * self.height + y) * self.width + x
    }

    pub fn row(&self, channel: usize, y: usize) -> &[f32] {
        &self.values[self.offset(channel, 0, y)..][..self.width]
    }

    pub fn row_mut(&mut self, channel: usize, y: usize) -> &mut [f32] {
        let start = self.offset(channel, 0, y);
        &mut self.values[start..][..self.width]
    }

    /// The grid with `border` cells of zeros added on each side, or with cells cut off if it is negative.
    pub fn bordered(&self, border: isize) -> Self {
        let resized = |length: usize| length.saturating_add_signed(2 * border);
        let mut result = Self::zeros(resized(self.width), resized(self.height), self.channels);
        let (from, to) = ((-border).max(0) as usize, border.max(0) as usize);
        let width = self.width.min(result.width);
        for channel in 0..self.channels {
            for y in 0..self.height.min(result.height) {
                result.row_mut(channel, y + to)[to..][..width]
                    .copy_from_slice(&self.row(channel, y + from)[from..][..width]);
            }
        }
        result
    }

    /// The dot product with a grid of the same shape.
    pub fn dot(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values)
    }

    pub fn scale(&mut self, factor: f32) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    /// The responses of two filters of one shape, wherever they fit. The planes are empty if they fit nowhere.
    pub fn correlate(&self, [first, second]: [&Self; 2]) -> [Plane; 2] {
        let (Some(spare_x), Some(spare_y)) =
            (self.width.checked_sub(first.width), self.height.checked_sub(first.height))
        else {
            return Default::default();
        };
        let mut taps = Vec::with_capacity(first.values.len());
        for channel in 0..first.channels {
            for y in 0..first.height {
                let weights = first.row(channel, y).iter().zip(second.row(channel, y)).enumerate();
                taps.extend(
                    weights.map(|(x, (&a, &b))| Tap { offset: self.offset(channel, x, y), weights: [a, b] }),
                );
            }
        }
        correlate_pair(&self.values, &taps, spare_y * self.width + spare_x + 1)
            .map(|flat| Plane::from_fn(spare_x + 1, spare_y + 1, |x, y| flat[y * self.width + x]))
    }
}
