//! Sums over slices. They run in a fixed number of lanes, so they vectorise and still give the same bits everywhere.

use std::iter::Sum;
use std::ops::{Add, Mul};

const LANES: usize = 8;

/// The sum of `term(a, b)` over `a` and the start of `b`.
#[inline(always)]
pub fn sum_of<T: Copy + Default + Add<Output = T> + Sum>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) =
        (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut sums = [T::default(); LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + term(a[lane], b[lane]);
        }
    }
    a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).chain(sums).sum()
}

/// The dot product of `a` with the start of `b`.
pub fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T> + Sum>(a: &[T], b: &[T]) -> T {
    sum_of(a, b, |a, b| a * b)
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_of(a, b, |a, b| (a - b) * (a - b))
}

/// Adds `factor` times `source` to `target`.
#[inline]
pub fn add_scaled<T: Copy + Add<Output = T> + Mul<Output = T>>(target: &mut [T], factor: T, source: &[T]) {
    target.iter_mut().zip(source).for_each(|(target, &source)| *target = *target + factor * source);
}
