//! Gaussian blur. Lanes hold neighbouring pixels, so sums do not depend on the vector width.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use crate::plane::Plane;

/// The kernel is cut this many standard deviations from its centre.
const REACH: f32 = 3.2;

/// The plane blurred by a Gaussian of `sigma` pixels. Past the border, the nearest pixel repeats.
pub fn gaussian_blur(plane: &Plane, sigma: f32) -> Plane {
    dispatch!(Level::new(), simd => blur(simd, plane, &half_kernel(sigma)))
}

/// The weights at distances 0, 1, 2... from the centre.
fn half_kernel(sigma: f32) -> Vec<f32> {
    let radius = (REACH * sigma).ceil() as usize;
    let bell: Vec<f32> = (0..=radius).map(|i| libm::expf(-0.5 * (i * i) as f32 / (sigma * sigma))).collect();
    let total = 2.0 * bell.iter().sum::<f32>() - bell[0];
    bell.iter().map(|weight| weight / total).collect()
}

#[simd]
fn blur<S: Simd>(simd: S, plane: &Plane, weights: &[f32]) -> Plane {
    let (width, height, radius) = (plane.width, plane.height, weights.len() - 1);
    let mut blurred = Vec::with_capacity(width * height);
    let (mut padded, mut finished) = (vec![0.0; width + 2 * radius], vec![0.0; width]);
    let mut rows = Vec::with_capacity(radius);
    for y in 0..height {
        rows.clear();
        rows.extend(
            (1..=radius).map(|i| [y.saturating_sub(i), (y + i).min(height - 1)].map(|y| plane.row(y))),
        );
        weigh(simd, plane.row(y), rows.iter().copied(), weights, &mut padded[radius..][..width]);
        let (first, last) = (padded[radius], padded[radius + width - 1]);
        padded[..radius].fill(first);
        padded[radius + width..].fill(last);
        let shifted = (1..radius + 1).map(|i| [&padded[radius - i..], &padded[radius + i..]]);
        weigh(simd, &padded[radius..], shifted, weights, &mut finished);
        blurred.extend_from_slice(&finished);
    }
    Plane::new(width, height, blurred)
}

/// Adds up a centre line and the pairs of lines on either side of it.
#[inline(always)]
fn weigh<'a, S: Simd>(
    simd: S,
    centre: &[f32],
    sides: impl Iterator<Item = [&'a [f32]; 2]> + Clone,
    weights: &[f32],
    sums: &mut [f32],
) {
    const VECTORS: usize = 8;
    let (lanes, tile) = (S::f32s::LEN, S::f32s::LEN * VECTORS);
    let Some(last_start) = sums.len().checked_sub(tile) else {
        sums.iter_mut().zip(centre).for_each(|(sum, value)| *sum = value * weights[0]);
        for ([before, after], weight) in sides.zip(&weights[1..]) {
            sums.iter_mut().zip(before).zip(after).for_each(|((sum, a), b)| *sum += (a + b) * weight);
        }
        return;
    };
    // The last tile overlaps the one before it, so there is no remainder.
    for start in (0..sums.len()).step_by(tile).map(|start| start.min(last_start)) {
        let mut totals = [S::f32s::splat(simd, 0.0); VECTORS];
        for (total, values) in totals.iter_mut().zip(centre[start..][..tile].chunks_exact(lanes)) {
            *total = S::f32s::from_slice(simd, values) * weights[0];
        }
        for ([before, after], &weight) in sides.clone().zip(&weights[1..]) {
            let (before, after) = (&before[start..][..tile], &after[start..][..tile]);
            for (v, total) in totals.iter_mut().enumerate() {
                let a = S::f32s::from_slice(simd, &before[v * lanes..][..lanes]);
                *total += (a + S::f32s::from_slice(simd, &after[v * lanes..][..lanes])) * weight;
            }
        }
        for (total, target) in totals.iter().zip(sums[start..][..tile].chunks_exact_mut(lanes)) {
            total.store_slice(target);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_direct_convolution_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let weights = half_kernel(1.5);
        let radius = weights.len() as isize - 1;
        for (width, height) in [(1, 1), (3, 20), (33, 2), (150, 9)] {
            let plane = Plane::from_fn(width, height, |_, _| random.f32());
            let direct = Plane::from_fn(width, height, |x, y| {
                let taps = |at: usize, length: usize| {
                    let weights = &weights;
                    (-radius..=radius).map(move |i| {
                        (at.saturating_add_signed(i).min(length - 1), weights[i.unsigned_abs()])
                    })
                };
                taps(x, width)
                    .map(|(x, u)| taps(y, height).map(|(y, v)| plane[(x, y)] * u * v).sum::<f32>())
                    .sum::<f32>()
            });
            let blurred = gaussian_blur(&plane, 1.5);
            assert!(blurred.values.iter().zip(&direct.values).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
