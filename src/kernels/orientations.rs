//! Gradient strength by orientation, pooled into square cells, in 16-bit integers.
//!
//! A gradient counts for an orientation by how far its projection on it exceeds cos 22.5° of its length. That is
//! positive only for the two nearest orientations, and needs no arc tangent.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16};
use fearless_simd_macros::simd;

use super::lanes::ROUNDER;
use crate::plane::Plane;

/// Unsigned orientations, evenly spaced over half a turn.
pub const ORIENTATIONS: usize = 8;

/// A vector of length [`LENGTH`] along each orientation. The 5-12-13 triangle makes them whole numbers.
const DIRECTIONS: [[i16; 2]; ORIENTATIONS] =
    [[65, 0], [60, 25], [46, 46], [25, 60], [0, 65], [-25, 60], [-46, 46], [-60, 25]];
const LENGTH: f32 = 65.0;
/// The projection of a unit gradient that is one orientation away.
const FLOOR: f32 = LENGTH * 0.923_879_5;
/// In a larger cell, a column's sum could pass 16 bits.
const LARGEST_CELL: usize = 6;
/// Spare values after a row, so that any vector can be read from any place in it.
const SLACK: usize = 48;

/// The mean gradient in each cell of `cell` pixels, one plane an orientation, in grey levels over two pixels.
///
/// Each pixel takes its strongest colour channel, and is shared between neighbouring orientations and cells.
pub fn pooled_orientations(pixels: &Plane<[u8; 4]>, cell: usize) -> [Plane; ORIENTATIONS] {
    assert!(cell <= LARGEST_CELL);
    dispatch!(Level::new(), simd => pool(simd, pixels, cell))
}

/// Works down the image in bands, each from the middle of one row of cells to the middle of the next.
#[simd]
fn pool<S: Simd>(simd: S, pixels: &Plane<[u8; 4]>, cell: usize) -> [Plane; ORIENTATIONS] {
    let (columns, rows, half) = (pixels.width / cell, pixels.height / cell, cell / 2);
    let mut cells = std::array::from_fn(|_| Plane::filled(columns, rows, 0.0));
    if pixels.width < 3 || columns == 0 || rows == 0 {
        return cells;
    }
    let tent = i16x16::from_fn(simd, |i| (2 * cell as i16 - (2 * (i as i16 - cell as i16) + 1).abs()).max(0));
    let scale = 1.0 / (cell.pow(4) as f32 * (LENGTH - FLOOR));
    let mut band = Band::new(simd, pixels.width, cell);
    // Column sums for the row of cells above the band, and for the one below.
    let [mut above, mut below] = [(); 2].map(|()| Plane::filled(pixels.width + SLACK, ORIENTATIONS, 0));
    for row in 0..=rows {
        band.measure(pixels, (row * cell) as isize - half as isize);
        for (k, plane) in cells.iter_mut().enumerate() {
            let sums = above.row_mut(k);
            band.share(DIRECTIONS[k], &mut sums[half + 1..], below.row_mut(k));
            let Some(finished) = row.checked_sub(1) else { continue };
            sums[half + pixels.width - 1..].fill(0);
            for (total, window) in plane.row_mut(finished).iter_mut().zip(sums.windows(16).step_by(cell)) {
                *total =
                    scale * i16x16::from_slice(simd, window).pairwise_dot_product(tent).reduce_sum() as f32;
            }
        }
    }
    cells
}

/// The gradients of a vector of pixels.
struct Gradients<S: Simd> {
    across: S::i16s,
    down: S::i16s,
    /// What a projection must exceed for the gradient to be within one step of that orientation.
    floor: S::u16s,
}

/// The rows of one band, from their second pixel on.
struct Band<S: Simd> {
    simd: S,
    cell: usize,
    /// The band's pixel rows and one more on either side, each as a row of green, of red and of blue.
    channels: Plane<i16>,
    /// Down the first vector of columns, then down the next.
    gradients: Vec<Gradients<S>>,
}

impl<S: Simd> Band<S> {
    #[inline(always)]
    fn new(simd: S, width: usize, cell: usize) -> Self {
        let gradients =
            (0..(width - 2).div_ceil(S::i16s::LEN) * cell).map(|_| Gradients::flat(simd)).collect();
        Self { simd, cell, channels: Plane::filled(width + SLACK, 3 * (cell + 2), 0), gradients }
    }

    #[inline(always)]
    fn measure(&mut self, pixels: &Plane<[u8; 4]>, top: isize) {
        let (simd, lanes, stride) = (self.simd, S::i16s::LEN, self.channels.width);
        for (y, channels) in (top - 1..).zip(self.channels.values.chunks_exact_mut(3 * stride)) {
            split_channels(simd, pixels.row(y.clamp(0, pixels.height as isize - 1) as usize), channels);
        }
        for y in 0..self.cell {
            let inside = (0..pixels.height as isize).contains(&(top + y as isize));
            let levels = &self.channels.values[3 * y * stride..][..9 * stride];
            for (x, column) in (0..).step_by(lanes).zip(self.gradients.chunks_exact_mut(self.cell)) {
                column[y] =
                    if inside { Gradients::at(simd, &levels[x..], stride) } else { Gradients::flat(simd) };
            }
        }
    }

    /// Completes one orientation's column sums for the cells above, and leaves in `carried` the share of those below.
    #[inline(always)]
    fn share(&self, [cosine, sine]: [i16; 2], sums: &mut [i16], carried: &mut [i16]) {
        let (simd, lanes) = (self.simd, S::i16s::LEN);
        let targets = sums.chunks_exact_mut(lanes).zip(carried.chunks_exact_mut(lanes));
        for (column, (sums, carried)) in self.gradients.chunks_exact(self.cell).zip(targets) {
            // Summing the running total weighs the rows by a falling ramp, with no multiplication.
            let [mut total, mut ramp] = [S::u16s::splat(simd, 0); 2];
            for Gradients { across, down, floor } in column {
                total += (*across * cosine + *down * sine).abs().bitcast::<S::u16s>().saturating_sub(*floor);
                ramp += total;
            }
            let upwards = ramp + ramp - total;
            let downwards = total * (2 * self.cell) as u16 - upwards;
            // Quartered, so that two bands' shares add up within a signed number.
            (S::i16s::from_slice(simd, carried) + (upwards >> 2).bitcast::<S::i16s>()).store_slice(sums);
            (downwards >> 2).bitcast::<S::i16s>().store_slice(carried);
        }
    }
}

/// Writes a row's green, red and blue to the thirds of `channels`.
#[inline(always)]
fn split_channels<S: Simd>(simd: S, pixels: &[[u8; 4]], channels: &mut [i16]) {
    let (lanes, stride) = (S::i16s::LEN, channels.len() / 3);
    let mut last = [[0; 4]; SLACK];
    let whole = pixels.chunks_exact(lanes);
    last[..whole.remainder().len()].copy_from_slice(whole.remainder());
    for (x, run) in (0..).step_by(lanes).zip(whole.chain([&last[..lanes]])) {
        let (low, high) = run.as_flattened().split_at(S::u8s::LEN);
        let (low, high): (S::u16s, S::u16s) =
            (S::u8s::from_slice(simd, low).bitcast(), S::u8s::from_slice(simd, high).bitcast());
        let (red_green, blue_alpha) = low.deinterleave(high);
        for (channel, levels) in [red_green >> 8, red_green & 255, blue_alpha & 255].into_iter().enumerate() {
            levels.bitcast::<S::i16s>().store_slice(&mut channels[channel * stride + x..][..lanes]);
        }
    }
}

impl<S: Simd> Gradients<S> {
    #[inline(always)]
    fn flat(simd: S) -> Self {
        Self {
            across: S::i16s::splat(simd, 0),
            down: S::i16s::splat(simd, 0),
            floor: S::u16s::splat(simd, 0),
        }
    }

    /// Those of each pixel's strongest channel. `levels` starts above and to the left of the first pixel.
    #[inline(always)]
    fn at(simd: S, levels: &[i16], stride: usize) -> Self {
        let lanes = S::i16s::LEN;
        let (Self { mut across, mut down, .. }, mut strongest) = (Self::flat(simd), S::u16s::splat(simd, 0));
        for channel in 0..3 {
            let middle = &levels[(3 + channel) * stride..][..lanes + 2];
            let dx = S::i16s::from_slice(simd, &middle[2..]) - S::i16s::from_slice(simd, &middle[..lanes]);
            let dy = S::i16s::from_slice(simd, &levels[(6 + channel) * stride + 1..][..lanes])
                - S::i16s::from_slice(simd, &levels[channel * stride + 1..][..lanes]);
            let squared = (dx * dx).bitcast::<S::u16s>().saturating_add((dy * dy).bitcast::<S::u16s>());
            let weaker = squared.simd_le(strongest);
            (across, down) =
                if channel == 0 { (dx, dy) } else { (weaker.select(across, dx), weaker.select(down, dy)) };
            strongest = strongest.max(squared);
        }
        let (low, high) = across.interleave(down);
        Self { across, down, floor: Self::floor_of(low).unzip_low(Self::floor_of(high)) }
    }

    /// From pairs of slopes, in the first of each pair.
    #[inline(always)]
    fn floor_of(pairs: S::i16s) -> S::u16s {
        (S::f32s::float_from(pairs.pairwise_dot_product(pairs)).sqrt() * FLOOR + ROUNDER).bitcast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition, in floats, one pixel at a time.
    fn plainly(pixels: &Plane<[u8; 4]>, cell: usize, k: usize, (column, row): (usize, usize)) -> f32 {
        let tent = |at: usize, middle: usize| {
            (1.0 - ((at as f32 + 0.5) / cell as f32 - middle as f32 - 0.5).abs()).max(0.0)
        };
        let (sine, cosine) = (k as f32 * std::f32::consts::FRAC_PI_8).sin_cos();
        let step = std::f32::consts::FRAC_PI_8.cos();
        let mut sum = 0.0;
        for (x, y) in (1..pixels.width - 1).flat_map(|x| (0..pixels.height).map(move |y| (x, y))) {
            let slopes = [2, 0, 1].map(|channel| {
                let level = |x: usize, y: usize| f32::from(pixels[(x, y.min(pixels.height - 1))][channel]);
                (level(x + 1, y) - level(x - 1, y), level(x, y + 1) - level(x, y.saturating_sub(1)))
            });
            let (dx, dy) = slopes.into_iter().max_by_key(|(dx, dy)| (dx * dx + dy * dy) as u32).unwrap();
            let excess = (dx * cosine + dy * sine).abs() - step * dx.hypot(dy);
            sum += excess.max(0.0) * tent(x, column) * tent(y, row);
        }
        sum / ((cell * cell) as f32 * (1.0 - step))
    }

    #[test]
    fn agrees_with_the_definition_on_noise_and_at_full_contrast() {
        let mut random = fastrand::Rng::with_seed(2);
        let noise = Plane::from_fn(41, 17, |_, _| [(); 4].map(|()| random.u8(..180)));
        let stripes = Plane::from_fn(24, 24, |x, y| [if (x + y) % 4 < 2 { 255 } else { 0 }; 4]);
        for (pixels, cell) in [(&noise, 4), (&noise, 6), (&stripes, 6)] {
            let planes = pooled_orientations(pixels, cell);
            for at in (0..planes[0].width).flat_map(|x| (0..planes[0].height).map(move |y| (x, y))) {
                let expected: [f32; ORIENTATIONS] = std::array::from_fn(|k| plainly(pixels, cell, k, at));
                let tolerance = 0.015 * expected.iter().sum::<f32>();
                for (plane, expected) in planes.iter().zip(expected) {
                    assert!(
                        (plane[at] - expected).abs() < tolerance,
                        "{} for {expected} at {at:?}",
                        plane[at]
                    );
                }
            }
        }
    }
}
