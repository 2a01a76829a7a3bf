//! Bilinear sampling along a slanted grid.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use crate::Point;
use crate::plane::Plane;

/// Samples `source` at `origin + x * across + y * down`, in pixel indices. Its border repeats outwards.
pub fn warp(
    source: &Plane<[u8; 4]>,
    origin: Point,
    [across, down]: [Point; 2],
    width: usize,
    height: usize,
) -> Plane<[u8; 4]> {
    let mut target = Plane::filled(width, height, [0; 4]);
    dispatch!(Level::new(), simd => sample(simd, source, origin, [across, down], &mut target));
    target
}

#[simd]
fn sample<S: Simd>(
    _: S,
    source: &Plane<[u8; 4]>,
    origin: Point,
    [across, down]: [Point; 2],
    target: &mut Plane<[u8; 4]>,
) {
    const ONE: f32 = 65_536.0;
    let (last_x, last_y) = (source.width - 1, source.height - 1);
    let (step_x, step_y) = ((across.x * ONE) as i64, (across.y * ONE) as i64);
    let width = target.width;
    let mut corners = [(); 4].map(|()| vec![0; width]);
    let (mut rightwards, mut downwards) = (vec![0; width], vec![0; width]);
    for y in 0..target.height {
        let start = origin + down * y as f32;
        let (mut at_x, mut at_y) = ((start.x * ONE) as i64, (start.y * ONE) as i64);
        let [a, b, c, d] = corners.each_mut().map(|corner| &mut corner[..width]);
        let (rightwards, downwards) = (&mut rightwards[..width], &mut downwards[..width]);
        for x in 0..width {
            let (fixed_x, fixed_y) =
                (at_x.clamp(0, (last_x as i64) << 16), at_y.clamp(0, (last_y as i64) << 16));
            let (left, top) = ((fixed_x >> 16) as usize, (fixed_y >> 16) as usize);
            let (right, bottom) = ((left + 1).min(last_x), (top + 1).min(last_y));
            let pixel = |x, y| u32::from_le_bytes(source[(x, y)]);
            (a[x], b[x], c[x], d[x]) =
                (pixel(left, top), pixel(right, top), pixel(left, bottom), pixel(right, bottom));
            (rightwards[x], downwards[x]) = ((fixed_x >> 8) as u32 & 255, (fixed_y >> 8) as u32 & 255);
            (at_x, at_y) = (at_x + step_x, at_y + step_y);
        }
        let row = &mut target.row_mut(y)[..width];
        for x in 0..width {
            row[x] = blend(blend(a[x], b[x], rightwards[x]), blend(c[x], d[x], rightwards[x]), downwards[x])
                .to_le_bytes();
        }
    }
}

/// `share`/256 of the way from one packed pixel to another, two channels at a time.
#[inline(always)]
fn blend(from: u32, to: u32, share: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let mix = |from: u32, to: u32| (from & EVEN) * (256 - share) + (to & EVEN) * share + 0x0080_0080;
    (mix(from, to) >> 8) & EVEN | mix(from >> 8, to >> 8) & !EVEN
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
}
