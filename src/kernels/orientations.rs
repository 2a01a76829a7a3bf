//! Gradient strength by orientation, pooled into square cells.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use crate::plane::Plane;

/// Unsigned orientations, evenly spaced over half a turn.
pub const ORIENTATIONS: usize = 8;

/// Cosines of multiples of 22.5 degrees; the sines are the same table a quarter turn on.
const COSINES: [f32; ORIENTATIONS] =
    [1.0, 0.923_879_5, 0.707_106_77, 0.382_683_43, 0.0, -0.382_683_43, -0.707_106_77, -0.923_879_5];

/// The mean gradient in each cell of `cell` pixels, one plane an orientation, in grey levels over two pixels.
///
/// Each pixel takes its strongest colour channel, and is shared between neighbouring orientations and cells.
pub fn pooled_orientations(pixels: &Plane<[u8; 4]>, cell: usize) -> [Plane; ORIENTATIONS] {
    dispatch!(Level::new(), simd => pool(simd, pixels, cell))
}

#[simd]
fn pool<S: Simd>(_: S, pixels: &Plane<[u8; 4]>, cell: usize) -> [Plane; ORIENTATIONS] {
    let (columns, rows) = (pixels.width / cell, pixels.height / cell);
    let mut cells = std::array::from_fn(|_| Plane::filled(columns, rows, 0.0));
    if pixels.width < 3 || columns == 0 || rows == 0 {
        return cells;
    }
    let tent: Vec<f32> = (0..2 * cell).map(|i| 1.0 - ((i as f32 + 0.5) / cell as f32 - 1.0).abs()).collect();
    let mut gradient = Gradient::new(pixels.width);
    // Column sums for the row of cells above the current pixel row, and for the one below.
    let stride = pixels.width + 2 * cell;
    let (mut upper, mut lower) = (vec![0.0; stride * ORIENTATIONS], vec![0.0; stride * ORIENTATIONS]);
    for band in 0..=rows {
        for (step, &to_lower) in tent[..cell].iter().enumerate() {
            let Some(y) = (band * cell + step).checked_sub(cell / 2).filter(|&y| y < pixels.height) else {
                continue;
            };
            gradient.measure(pixels, y);
            for (k, (upper, lower)) in
                upper.chunks_exact_mut(stride).zip(lower.chunks_exact_mut(stride)).enumerate()
            {
                gradient.share(k, to_lower, &mut upper[cell / 2..], &mut lower[cell / 2..]);
            }
        }
        if band > 0 {
            for (plane, sums) in cells.iter_mut().zip(upper.chunks_exact(stride)) {
                pool_row(sums, &tent, plane.row_mut(band - 1));
            }
        }
        std::mem::swap(&mut upper, &mut lower);
        lower.fill(0.0);
    }
    cells
}

#[inline(always)]
fn pool_row(sums: &[f32], tent: &[f32], cells: &mut [f32]) {
    let cell = tent.len() / 2;
    let scale = 1.0 / ((cell * cell) as f32 * (1.0 - COSINES[1]));
    for (total, window) in cells.iter_mut().zip(sums.windows(tent.len()).step_by(cell)) {
        *total = scale * window.iter().zip(tent).map(|(sum, weight)| sum * weight).sum::<f32>();
    }
}

/// The gradients along one row of pixels.
struct Gradient {
    across: Vec<f32>,
    down: Vec<f32>,
    /// What a projection must exceed for the gradient to be within one step of that orientation.
    floor: Vec<f32>,
}

impl Gradient {
    #[inline(always)]
    fn new(width: usize) -> Self {
        Self { across: vec![0.0; width], down: vec![0.0; width], floor: vec![0.0; width] }
    }

    #[inline(always)]
    fn measure(&mut self, pixels: &Plane<[u8; 4]>, y: usize) {
        let inner = pixels.width - 2;
        let above = &pixels.row(y.saturating_sub(1))[1..][..inner];
        let below = &pixels.row((y + 1).min(pixels.height - 1))[1..][..inner];
        let (left, right) = (&pixels.row(y)[..inner], &pixels.row(y)[2..][..inner]);
        let (across, down) = (&mut self.across[1..][..inner], &mut self.down[1..][..inner]);
        let floor = &mut self.floor[1..][..inner];
        for x in 0..inner {
            let channel = |pixel: [u8; 4], shift: u32| (i32::from_le_bytes(pixel) >> shift) & 255;
            let slope = |shift| {
                let dx = (channel(right[x], shift) - channel(left[x], shift)) as f32;
                let dy = (channel(below[x], shift) - channel(above[x], shift)) as f32;
                (dx * dx + dy * dy, dx, dy)
            };
            let stronger = |a: (f32, f32, f32), b: (f32, f32, f32)| if b.0 > a.0 { b } else { a };
            let (squared, dx, dy) = stronger(stronger(slope(8), slope(0)), slope(16));
            (across[x], down[x], floor[x]) = (dx, dy, squared.sqrt() * COSINES[1]);
        }
    }

    #[inline(always)]
    fn share(&self, orientation: usize, to_lower: f32, upper: &mut [f32], lower: &mut [f32]) {
        let (cosine, sine) =
            (COSINES[orientation], COSINES[(orientation + ORIENTATIONS / 2) % ORIENTATIONS].abs());
        let width = self.floor.len();
        let (across, down) = (&self.across[..width], &self.down[..width]);
        let (upper, lower) = (&mut upper[..width], &mut lower[..width]);
        for x in 0..width {
            let excess = (across[x] * cosine + down[x] * sine).abs() - self.floor[x];
            let strength = if excess > 0.0 { excess } else { 0.0 };
            upper[x] += strength * (1.0 - to_lower);
            lower[x] += strength * to_lower;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_falls_in_the_orientation_of_its_slope() {
        for (across, down, orientation) in [(3, 0, 0), (2, 2, 2), (0, 3, 4), (-2, 2, 6)] {
            let ramp =
                Plane::from_fn(24, 24, |x, y| [(100 + across * x as i32 + down * y as i32) as u8, 0, 0, 255]);
            let slope = 2.0 * ((across * across + down * down) as f32).sqrt();
            for (k, plane) in pooled_orientations(&ramp, 4).iter().enumerate() {
                let expected = if k == orientation { slope } else { 0.0 };
                assert!((plane[(2, 3)] - expected).abs() < 1e-3, "{across},{down} in {k}: {}", plane[(2, 3)]);
            }
        }
    }
}
