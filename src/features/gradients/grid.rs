//! Cells of several channels, laid out for sliding dot products.

use crate::kernels::correlate::{SLACK, Sample, Tap, correlate_pair};
use crate::kernels::dot::dot;
use crate::kernels::lanes::{larger, nearest};
use crate::plane::Plane;

/// A plane for each channel, end to end in one buffer. Both images and filters are grids.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T = f32> {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// Ends in [`SLACK`] zeros.
    pub values: Vec<T>,
}

impl<T: Sample> Grid<T> {
    pub fn zeros(width: usize, height: usize, channels: usize) -> Self {
        Self { width, height, channels, values: vec![T::zeroed(); width * height * channels + SLACK] }
    }

    pub fn offset(&self, channel: usize, x: usize, y: usize) -> usize {
        (channel * self.height + y) * self.width + x
    }

    pub fn row(&self, channel: usize, y: usize) -> &[T] {
        &self.values[self.offset(channel, 0, y)..][..self.width]
    }

    pub fn row_mut(&mut self, channel: usize, y: usize) -> &mut [T] {
        let start = self.offset(channel, 0, y);
        &mut self.values[start..][..self.width]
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
        correlate_pair(&self.values, &taps, spare_y * self.width + spare_x + 1).map(|flat| {
            let rows: Vec<_> = flat.chunks(self.width).map(|row| &row[..=spare_x]).collect();
            Plane::new(spare_x + 1, spare_y + 1, rows.concat())
        })
    }
}

impl Grid {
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
}

/// A grid rounded to 11 bits, with two channels to a word, which correlates twice as fast.
pub struct RoundedGrid {
    pub pairs: Grid<[i16; 2]>,
    /// What 1 stands for.
    unit: f32,
}

impl RoundedGrid {
    /// With no value past this, a filter of up to 2,047 values cannot overflow.
    const LARGEST: f32 = 1024.0;

    pub fn new(grid: &Grid) -> Self {
        let gain = Self::LARGEST / grid.values.iter().map(|value| value.abs()).fold(1e-12, larger);
        let mut pairs = Grid::zeros(grid.width, grid.height, grid.channels / 2);
        let area = grid.width * grid.height;
        for (pairs, planes) in pairs.values.chunks_exact_mut(area).zip(grid.values.chunks_exact(2 * area)) {
            for ((pair, first), second) in pairs.iter_mut().zip(planes).zip(&planes[area..]) {
                *pair = [first, second].map(|value| nearest(value * gain) as i16);
            }
        }
        Self { pairs, unit: 1.0 / gain }
    }

    /// As [`Grid::correlate`].
    pub fn correlate(&self, filters: &[Self; 2]) -> [Plane; 2] {
        let mut responses = self.pairs.correlate(filters.each_ref().map(|filter| &filter.pairs));
        for (response, filter) in responses.iter_mut().zip(filters) {
            let unit = self.unit * filter.unit;
            response.values.iter_mut().for_each(|value| *value *= unit);
        }
        responses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_changes_responses_little_even_at_the_extremes() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut grid = |width, height, value: fn(f32) -> f32| {
            let mut grid = Grid::zeros(width, height, 8);
            grid.values[..width * height * 8].fill_with(|| value(random.f32()));
            grid
        };
        let (image, filters) =
            (grid(40, 9, |x| 0.4 + 0.05 * x), [grid(26, 5, |_| -70.0), grid(26, 5, |x| x - 0.4)]);
        let rounded = RoundedGrid::new(&image).correlate(&filters.each_ref().map(RoundedGrid::new));
        for (rounded, exact) in rounded.iter().zip(image.correlate(filters.each_ref())) {
            assert_eq!((rounded.width, rounded.height), (15, 5));
            assert!(rounded.values.iter().zip(exact.values).all(|(a, b)| (a / b - 1.0).abs() < 1e-3));
        }
    }
}
