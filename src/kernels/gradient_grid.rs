//! Gradients on a small, turned grid about a point, and their histograms.

use std::f32::consts::TAU;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::lanes::{larger, nearest, smaller};
use crate::Point;
use crate::plane::Plane;

/// Gradients along each side of the grid.
pub const SIDE: usize = 16;
/// Cells along each side of the grid.
pub const CELLS: usize = 4;
/// Directions in each cell's histogram.
pub const DIRECTIONS: usize = 8;

/// Each gradient is measured between four samples.
const SAMPLES: usize = SIDE + 1;
/// The samples, in whole vectors.
const PADDED: usize = (SAMPLES * SAMPLES).next_multiple_of(16);

/// Where each sample lies, in steps from the centre: across, then down.
const OFFSETS: [[f32; PADDED]; 2] = {
    let mut offsets = [[0.0; PADDED]; 2];
    let mut i = 0;
    while i < SAMPLES * SAMPLES {
        offsets[0][i] = (i % SAMPLES) as f32 - (SIDE / 2) as f32;
        offsets[1][i] = (i / SAMPLES) as f32 - (SIDE / 2) as f32;
        i += 1;
    }
    offsets
};

/// Gradients in the grid's own axes, row by row.
pub struct GradientGrid {
    /// In no particular unit.
    pub strength: [[f32; SIDE]; SIDE],
    /// In turns from the grid's first axis towards its second, 0..=1.
    pub direction: [[f32; SIDE]; SIDE],
}

impl GradientGrid {
    /// Samples a plane of at least 2 x 2 about `centre`, where pixel centres are whole numbers.
    /// `step` leads from one column of the grid to the next.
    pub fn sample(plane: &Plane, centre: Point, step: Point) -> Self {
        dispatch!(Level::new(), simd => measure(simd, plane, centre, step))
    }

    /// A histogram of directions for each cell. `shares[cell][i]` is the weight of row or column `i` in a cell.
    pub fn pool(&self, shares: &[[f32; SIDE]; CELLS]) -> [[[f32; DIRECTIONS]; CELLS]; CELLS] {
        dispatch!(Level::new(), simd => pool(simd, self, shares))
    }
}

#[simd]
fn measure<S: Simd>(_: S, plane: &Plane, centre: Point, step: Point) -> GradientGrid {
    let samples = interpolate(plane, centre, step);
    let mut grid = GradientGrid { strength: [[0.0; SIDE]; SIDE], direction: [[0.0; SIDE]; SIDE] };
    for row in 0..SIDE {
        let (upper, lower) = samples[row * SAMPLES..][..2 * SAMPLES].split_at(SAMPLES);
        for x in 0..SIDE {
            let (falling, rising) = (lower[x + 1] - upper[x], upper[x + 1] - lower[x]);
            let (across, down) = (falling + rising, falling - rising);
            grid.strength[row][x] = (across * across + down * down).sqrt();
            grid.direction[row][x] = turns(across, down);
        }
    }
    grid
}

/// Bilinear samples, in three passes so that only the loads are scalar.
#[inline(always)]
fn interpolate(plane: &Plane, centre: Point, step: Point) -> [f32; PADDED] {
    let (width, right, bottom) = (plane.width, plane.width as f32 - 1.01, plane.height as f32 - 1.01);
    let (mut starts, mut across, mut down) = ([0; PADDED], [0.0; PADDED], [0.0; PADDED]);
    for i in 0..PADDED {
        let (u, v) = (OFFSETS[0][i], OFFSETS[1][i]);
        let x = smaller(larger(centre.x + u * step.x - v * step.y, 0.0), right);
        let y = smaller(larger(centre.y + u * step.y + v * step.x, 0.0), bottom);
        let (column, row) = (nearest(x - 0.5), nearest(y - 0.5));
        (starts[i], across[i], down[i]) = (row * width as i32 + column, x - column as f32, y - row as f32);
    }
    let (mut upper, mut lower) = ([[0.0; 2]; PADDED], [[0.0; 2]; PADDED]);
    for i in 0..SAMPLES * SAMPLES {
        let square = &plane.values[starts[i] as usize..][..width + 2];
        upper[i].copy_from_slice(&square[..2]);
        lower[i].copy_from_slice(&square[width..]);
    }
    let mut samples = [0.0; PADDED];
    for i in 0..PADDED {
        let top = upper[i][0] + (upper[i][1] - upper[i][0]) * across[i];
        let bottom = lower[i][0] + (lower[i][1] - lower[i][0]) * across[i];
        samples[i] = top + (bottom - top) * down[i];
    }
    samples
}

/// The direction of a vector in turns, to a quarter of a degree.
#[inline(always)]
fn turns(x: f32, y: f32) -> f32 {
    let slope = smaller(x.abs(), y.abs()) / (larger(x.abs(), y.abs()) + 1e-20);
    let octant = slope * (0.125 + 0.273 / TAU * (1.0 - slope));
    let quadrant = if y.abs() > x.abs() { 0.25 - octant } else { octant };
    let half = if x < 0.0 { 0.5 - quadrant } else { quadrant };
    if y < 0.0 { 1.0 - half } else { half }
}

#[simd]
fn pool<S: Simd>(
    _: S,
    grid: &GradientGrid,
    shares: &[[f32; SIDE]; CELLS],
) -> [[[f32; DIRECTIONS]; CELLS]; CELLS] {
    let mut columns = [[[0.0; DIRECTIONS]; CELLS]; SIDE];
    for bin in 0..DIRECTIONS {
        let mut bands = [[0.0; SIDE]; CELLS];
        for (row, (strength, direction)) in grid.strength.iter().zip(&grid.direction).enumerate() {
            for x in 0..SIDE {
                // The distance from the opposite direction needs no wrapping round.
                let from_opposite = ((direction[x] * DIRECTIONS as f32 - bin as f32).abs() - 4.0).abs();
                let vote = larger(from_opposite - 3.0, 0.0) * strength[x];
                for band in 0..CELLS {
                    bands[band][x] += vote * shares[band][row];
                }
            }
        }
        for (x, column) in columns.iter_mut().enumerate() {
            for band in 0..CELLS {
                column[band][bin] = bands[band][x];
            }
        }
    }
    let mut cells = [[[0.0; DIRECTIONS]; CELLS]; CELLS];
    for (cell, shares) in cells.iter_mut().zip(shares) {
        for (column, share) in columns.iter().zip(shares) {
            for (sum, vote) in cell.as_flattened_mut().iter_mut().zip(column.as_flattened()) {
                *sum += vote * share;
            }
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_has_its_direction_in_the_axes_of_the_grid() {
        for sixteenths in [1, 3, 6, 9, 12, 15] {
            let (sine, cosine) = (sixteenths as f32 / 16.0 * TAU).sin_cos();
            let ramp = Plane::from_fn(40, 40, |x, y| x as f32 * cosine + y as f32 * sine);
            let grid = GradientGrid::sample(&ramp, Point::new(20.3, 19.6), Point::new(0.0, 0.7));
            let expected = (sixteenths as f32 / 16.0 - 0.25).rem_euclid(1.0);
            assert!(grid.direction.as_flattened().iter().all(|turns| (turns - expected).abs() < 1e-3));
            assert!(grid.strength.as_flattened().iter().all(|strength| (strength - 1.4).abs() < 1e-3));
        }
    }
}
