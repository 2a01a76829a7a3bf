//! Bilinear sampling along a slanted grid.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lanes::{larger, nearest, smaller};
use crate::Point;
use crate::plane::Plane;

/// Positions are rounded to 1/128 of a pixel, so that a blend fits in 16 bits.
const SHARE_BITS: u32 = 7;

/// Samples `source` at `origin + x * across + y * down`, in pixel indices. Its border repeats outwards.
pub fn warp(
    source: &Plane<[u8; 4]>,
    origin: Point,
    axes: [Point; 2],
    width: usize,
    height: usize,
) -> Plane<[u8; 4]> {
    if source.width.min(source.height) == 1 {
        let repeated = |x: usize, y: usize| source[(x.min(source.width - 1), y.min(source.height - 1))];
        return warp(
            &Plane::from_fn(source.width + 1, source.height + 1, repeated),
            origin,
            axes,
            width,
            height,
        );
    }
    let mut target = Plane::filled(width, height, [0; 4]);
    dispatch!(Level::new(), simd => sample(simd, source, origin, axes, &mut target));
    target
}

/// Each row is placed, fetched and blended in three loops, since only fetching cannot be done in vectors.
#[simd]
fn sample<S: Simd>(
    simd: S,
    source: &Plane<[u8; 4]>,
    origin: Point,
    [across, down]: [Point; 2],
    target: &mut Plane<[u8; 4]>,
) {
    let (lanes, count) = (S::u32s::LEN, target.width.next_multiple_of(S::u32s::LEN));
    let steps: Vec<f32> = (0..count).map(|x| x as f32).collect();
    let [mut places, mut rightwards, mut downwards, mut blended] = [(); 4].map(|()| vec![0_u32; count]);
    let [mut upper, mut lower] = [(); 2].map(|()| vec![[0_u32; 2]; count]);
    let next_rows = &source.values[source.width..];
    let rows = &source.values[..next_rows.len()];
    for y in 0..target.height {
        let start = origin + down * y as f32;
        for (((place, rightwards), downwards), step) in
            places.iter_mut().zip(&mut rightwards).zip(&mut downwards).zip(&steps)
        {
            let (left, top);
            (left, *rightwards) = between(start.x + across.x * step, source.width);
            (top, *downwards) = between(start.y + across.y * step, source.height);
            *place = top.wrapping_mul(source.width as u32).wrapping_add(left).min(rows.len() as u32 - 2);
        }
        for ((upper, lower), &place) in upper.iter_mut().zip(&mut lower).zip(&places) {
            let pair = place as usize..place as usize + 2;
            *upper = bytemuck::pod_read_unaligned(rows[pair.clone()].as_flattened());
            *lower = bytemuck::pod_read_unaligned(next_rows[pair].as_flattened());
        }
        for x in (0..count).step_by(lanes) {
            let rightwards = S::u32s::from_slice(simd, &rightwards[x..][..lanes]).bitcast();
            let downwards = S::u32s::from_slice(simd, &downwards[x..][..lanes]).bitcast();
            let upper = blend_pairs(simd, upper[x..][..lanes].as_flattened(), rightwards);
            let lower = blend_pairs(simd, lower[x..][..lanes].as_flattened(), rightwards);
            let pixels =
                blend::<S>(upper[0], lower[0], downwards) | blend::<S>(upper[1], lower[1], downwards) << 8;
            pixels.bitcast::<S::u32s>().store_slice(&mut blended[x..][..lanes]);
        }
        let row = target.row_mut(y);
        row.copy_from_slice(&bytemuck::cast_slice(&blended)[..row.len()]);
    }
}

/// The first of the two pixels around a position, and the share of the second in both halves of a word.
#[inline(always)]
fn between(at: f32, length: usize) -> (u32, u32) {
    let at = larger(smaller(at, (length - 1) as f32), 0.0);
    let first = nearest(smaller(at - 0.5, (length - 2) as f32));
    let share = nearest((at - first as f32) * (1 << SHARE_BITS) as f32) as u32;
    (first as u32, share | share << 16)
}

/// Blends each pixel with the next: first their red and blue, then their green and alpha.
#[inline(always)]
fn blend_pairs<S: Simd>(simd: S, pixels: &[u32], shares: S::i16s) -> [S::i16s; 2] {
    let (low, high) = pixels.split_at(S::u32s::LEN);
    let (from, to) = S::u32s::from_slice(simd, low).deinterleave(S::u32s::from_slice(simd, high));
    let (from, to): (S::u16s, S::u16s) = (from.bitcast(), to.bitcast());
    [
        blend::<S>((from & 255).bitcast(), (to & 255).bitcast(), shares),
        blend::<S>((from >> 8).bitcast(), (to >> 8).bitcast(), shares),
    ]
}

#[inline(always)]
fn blend<S: Simd>(from: S::i16s, to: S::i16s, shares: S::i16s) -> S::i16s {
    from + (((to - from) * shares + (1 << (SHARE_BITS - 1))) >> SHARE_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_sampled_exactly_and_its_border_repeats() {
        let ramp = Plane::from_fn(10, 10, |x, y| [20 * x as u8, 20 * y as u8, 7, 255]);
        let turned = warp(&ramp, Point::new(2.5, 1.25), [Point::new(0.0, 1.0), Point::new(-2.0, 0.0)], 3, 3);
        assert_eq!(turned[(2, 0)], [50, 65, 7, 255]);
        assert_eq!(turned[(0, 1)], [10, 25, 7, 255]);
        assert_eq!(turned[(0, 2)], [0, 25, 7, 255]);
    }

    #[test]
    fn agrees_with_float_interpolation_on_sources_of_any_shape() {
        let mut random = fastrand::Rng::with_seed(5);
        let (origin, [across, down]) =
            (Point::new(-2.3, -3.1), [Point::new(0.7, 0.2), Point::new(-0.1, 0.9)]);
        for (width, height) in [(1, 1), (1, 9), (9, 1), (2, 2), (13, 11)] {
            let source = Plane::from_fn(width, height, |_, _| random.u32(..).to_le_bytes());
            for (i, pixel) in warp(&source, origin, [across, down], 27, 19).values.iter().enumerate() {
                let at = origin + across * (i % 27) as f32 + down * (i / 27) as f32 + Point::new(0.5, 0.5);
                for (channel, &level) in pixel.iter().enumerate() {
                    let expected = source.map(|pixel| f32::from(pixel[channel])).interpolated(at);
                    assert!((f32::from(level) - expected).abs() < 2.5, "{width} x {height} at {at:?}");
                }
            }
        }
    }
}
