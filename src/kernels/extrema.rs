//! Local extrema in the differences of a stack of planes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lanes::nearest;
use crate::plane::Plane;

/// Differences within ±½ are compared as 16-bit integers, which doubles the lanes.
const SCALE: f32 = 65_000.0;

/// Each `[x, y, level]` at which `planes[level + 1] - planes[level]` is past ±`threshold`, and as large
/// or as small as its 26 neighbours. `margin` pixels at each border, at least one, are left out.
pub fn difference_extrema(planes: &[Plane], threshold: f32, margin: usize) -> Vec<[usize; 3]> {
    dispatch!(Level::new(), simd => scan(simd, planes, (threshold * SCALE) as i16, margin))
}

#[simd]
fn scan<S: Simd>(simd: S, planes: &[Plane], threshold: i16, margin: usize) -> Vec<[usize; 3]> {
    let (width, height, lanes) = (planes[0].width, planes[0].height, S::i16s::LEN);
    let mut found = Vec::new();
    if width.min(height) <= 2 * margin {
        return found;
    }
    let mut levels: Vec<Window> = planes[1..].iter().map(|_| Window::new(width + lanes)).collect();
    for newest in margin - 1..=height - margin {
        for (window, pair) in levels.iter_mut().zip(planes.windows(2)) {
            window.advance(pair[0].row(newest), pair[1].row(newest));
        }
        if newest <= margin {
            continue;
        }
        for (below, stack) in levels.windows(3).enumerate() {
            for x in (margin..width - margin).step_by(lanes) {
                let mut hits = extreme_lanes(simd, stack, x, threshold);
                while hits != 0 {
                    let column = x + hits.trailing_zeros() as usize;
                    found.extend((column < width - margin).then_some([column, newest - 1, below + 1]));
                    hits &= hits - 1;
                }
            }
        }
    }
    found
}

/// One bit for each extremum of the middle level, from column `x` on.
#[inline(always)]
fn extreme_lanes<S: Simd>(simd: S, stack: &[Window], x: usize, threshold: i16) -> u64 {
    let lanes = S::i16s::LEN;
    let (mut high, mut low) = (S::i16s::splat(simd, threshold), S::i16s::splat(simd, -threshold));
    for window in &stack[..3] {
        let (highest, lowest) = (&window.highest[x - 1..][..lanes + 2], &window.lowest[x - 1..][..lanes + 2]);
        for shift in 0..3 {
            high = high.max(S::i16s::from_slice(simd, &highest[shift..][..lanes]));
            low = low.min(S::i16s::from_slice(simd, &lowest[shift..][..lanes]));
        }
    }
    let centre = S::i16s::from_slice(simd, &stack[1].rows[1][x..][..lanes]);
    (centre.simd_eq(high) | centre.simd_eq(low)).to_bitmask()
}

/// The last three rows of one difference, and their range in each column.
struct Window {
    rows: [Vec<i16>; 3],
    highest: Vec<i16>,
    lowest: Vec<i16>,
}

impl Window {
    fn new(width: usize) -> Self {
        Self { rows: [(); 3].map(|()| vec![0; width]), highest: vec![0; width], lowest: vec![0; width] }
    }

    #[inline(always)]
    fn advance(&mut self, finer: &[f32], coarser: &[f32]) {
        self.rows.rotate_left(1);
        let [top, middle, bottom] = &mut self.rows;
        for ((difference, fine), coarse) in bottom.iter_mut().zip(finer).zip(coarser) {
            *difference = nearest((coarse - fine) * SCALE) as i16;
        }
        let columns = top.iter().zip(&*middle).zip(&*bottom);
        for ((high, low), ((&a, &b), &c)) in self.highest.iter_mut().zip(&mut self.lowest).zip(columns) {
            (*high, *low) = (a.max(b).max(c), a.min(b).min(c));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_comparing_every_neighbour() {
        let mut random = fastrand::Rng::with_seed(2);
        let planes = [(); 5].map(|()| Plane::from_fn(45, 12, |_, _| f32::from(random.u8(..)) / 1024.0));
        let difference = |[x, y, level]: [usize; 3]| planes[level + 1][(x, y)] - planes[level][(x, y)];
        let mut expected = Vec::new();
        for (y, level, x) in (2..10).flat_map(|y| (1..3).flat_map(move |l| (2..43).map(move |x| (y, l, x)))) {
            let centre = difference([x, y, level]);
            let mut around =
                (0..27).map(|i| difference([x + i % 3 - 1, y + i / 3 % 3 - 1, level + i / 9 - 1]));
            if centre.abs() > 0.2 && around.all(|other| (centre - other) * centre >= 0.0) {
                expected.push([x, y, level]);
            }
        }
        assert!(expected.len() > 5);
        assert_eq!(difference_extrema(&planes, 0.2, 2), expected);
    }
}
