//! An object's shape as pixels.

use std::ops::Range;

use crate::Rect;
use crate::order::sort_by_number;

/// The pixels `top..bottom` of column `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The column.
    pub x: u32,
    /// The first row.
    pub top: u32,
    /// The row after the last.
    pub bottom: u32,
}

/// A set of an image's pixels, kept as runs down the columns, as COCO's RLE is. Its size grows with the
/// object's perimeter, not with the image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mask {
    /// Column by column, from the top. None is empty, and none touches the next.
    runs: Vec<Run>,
}

impl Mask {
    /// The pixels of any of these runs, which may come in any order.
    pub fn from_runs(mut runs: Vec<Run>) -> Self {
        runs.retain(|run| run.top < run.bottom);
        if !runs.is_sorted_by_key(|run| (run.x, run.top)) {
            sort_by_number(&mut runs, |run| run.top);
            sort_by_number(&mut runs, |run| run.x);
        }
        runs.dedup_by(|next, run| {
            let joined = next.x == run.x && next.top <= run.bottom;
            if joined {
                run.bottom = run.bottom.max(next.bottom);
            }
            joined
        });
        Self { runs }
    }

    /// The pixels in these columns and rows for which `inside(x, y)` holds.
    pub fn from_fn(columns: Range<u32>, rows: Range<u32>, mut inside: impl FnMut(u32, u32) -> bool) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for x in columns {
            for y in rows.clone().filter(|&y| inside(x, y)) {
                match runs.last_mut() {
                    Some(run) if (run.x, run.bottom) == (x, y) => run.bottom += 1,
                    _ => runs.push(Run { x, top: y, bottom: y + 1 }),
                }
            }
        }
        Self { runs }
    }

    /// The longest runs, column by column and from the top.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Each pixel's `(x, y)`, column by column.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        self.runs.iter().flat_map(|run| (run.top..run.bottom).map(|y| (run.x, y)))
    }

    /// Whether the pixel belongs to the mask.
    pub fn contains(&self, x: u32, y: u32) -> bool {
        self.run_at(x, y).is_some()
    }

    /// The index of the run that holds a pixel.
    pub(super) fn run_at(&self, x: u32, y: u32) -> Option<usize> {
        let index = self.runs.partition_point(|run| (run.x, run.bottom) <= (x, y));
        self.runs.get(index).is_some_and(|run| run.x == x && run.top <= y).then_some(index)
    }

    /// The number of pixels.
    pub fn area(&self) -> usize {
        self.runs.iter().map(|run| (run.bottom - run.top) as usize).sum()
    }

    /// The smallest box that holds every pixel, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let rect = |run: &Run| Rect::new(run.x as f32, run.top as f32, (run.x + 1) as f32, run.bottom as f32);
        self.runs.iter().map(rect).reduce(Rect::union)
    }

    /// The number of pixels that both masks hold.
    pub fn shared_area(&self, other: &Self) -> usize {
        let (mut i, mut j, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.runs.get(i), other.runs.get(j)) {
            if a.x == b.x {
                shared += a.bottom.min(b.bottom).saturating_sub(a.top.max(b.top)) as usize;
            }
            if (a.x, a.bottom) < (b.x, b.bottom) { i += 1 } else { j += 1 }
        }
        shared
    }

    /// Intersection over union, in 0..1.
    pub fn iou(&self, other: &Self) -> f32 {
        let shared = self.shared_area(other);
        if shared > 0 { shared as f32 / (self.area() + other.area() - shared) as f32 } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_in_any_order_hold_the_same_pixels_as_a_grid() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut scatter = || {
            let run = |_| Run { x: random.u32(..6), top: random.u32(..12), bottom: random.u32(..12) };
            let runs: Vec<Run> = (0..14).map(run).collect();
            let inside = |x, y| runs.iter().any(|run| run.x == x && (run.top..run.bottom).contains(&y));
            let mask = Mask::from_fn(0..6, 0..12, inside);
            assert!((0..7).all(|x| (0..13).all(|y| mask.contains(x, y) == inside(x, y))));
            assert_eq!(Mask::from_runs(runs), mask);
            mask
        };
        for _ in 0..50 {
            let (a, b) = (scatter(), scatter());
            assert_eq!(a.shared_area(&b), a.pixels().filter(|&(x, y)| b.contains(x, y)).count());
        }
    }
}
