//! Sliding dot products. Lanes hold neighbouring positions, so sums do not depend on the vector width.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use fearless_simd_macros::simd;

/// How many values past the last position [`correlate_pair`] may read.
pub const SLACK: usize = 64;

/// A value of a signal or a filter: a float, or two channels in 16-bit integers, which take half the time.
pub trait Sample: Pod {
    /// Adds the products of values and weights to sums. All three travel as their bits.
    fn accumulate<S: Simd>(sums: S::i32s, values: S::i32s, weights: S::i32s) -> S::i32s;
    fn to_floats<S: Simd>(sums: S::i32s) -> S::f32s;
}

impl Sample for f32 {
    #[inline(always)]
    fn accumulate<S: Simd>(sums: S::i32s, values: S::i32s, weights: S::i32s) -> S::i32s {
        (sums.bitcast::<S::f32s>() + values.bitcast::<S::f32s>() * weights.bitcast::<S::f32s>()).bitcast()
    }

    #[inline(always)]
    fn to_floats<S: Simd>(sums: S::i32s) -> S::f32s {
        sums.bitcast()
    }
}

/// Callers keep each response within 32 bits.
impl Sample for [i16; 2] {
    #[inline(always)]
    fn accumulate<S: Simd>(sums: S::i32s, values: S::i32s, weights: S::i32s) -> S::i32s {
        sums + values.bitcast::<S::i16s>().pairwise_dot_product(weights.bitcast::<S::i16s>())
    }

    #[inline(always)]
    fn to_floats<S: Simd>(sums: S::i32s) -> S::f32s {
        S::f32s::float_from(sums)
    }
}

/// One weight of two filters, and its offset from a position in the flat signal.
#[derive(Clone, Copy)]
pub struct Tap<T> {
    pub offset: usize,
    pub weights: [T; 2],
}

/// Two filters' responses at the first `positions` places of `signal`, which ends in [`SLACK`] spare values.
pub fn correlate_pair<T: Sample>(signal: &[T], taps: &[Tap<T>], positions: usize) -> [Vec<f32>; 2] {
    dispatch!(Level::new(), simd => correlate(simd, signal, taps, positions))
}

#[simd]
fn correlate<S: Simd, T: Sample>(simd: S, signal: &[T], taps: &[Tap<T>], positions: usize) -> [Vec<f32>; 2] {
    const VECTORS: usize = 4;
    let lanes = S::f32s::LEN;
    let tile = lanes * VECTORS;
    let reach = taps.iter().map(|tap| tap.offset).max().unwrap_or(0);
    let mut responses = [(); 2].map(|()| vec![0.0; positions.next_multiple_of(tile)]);
    for start in (0..positions).step_by(tile) {
        let mut sums = [[S::i32s::splat(simd, 0); VECTORS]; 2];
        let signal = &signal[start..];
        // Known to be in bounds, the loop has no branches, and its sums stay in registers.
        let last = signal.len().checked_sub(tile).filter(|&last| last >= reach).expect("there is slack");
        for tap in taps {
            let values = &signal[tap.offset.min(last)..][..tile];
            let first = S::i32s::splat(simd, bytemuck::cast(tap.weights[0]));
            let second = S::i32s::splat(simd, bytemuck::cast(tap.weights[1]));
            for v in 0..VECTORS {
                let value =
                    S::u8s::from_slice(simd, bytemuck::cast_slice(&values[v * lanes..][..lanes])).bitcast();
                sums[0][v] = T::accumulate::<S>(sums[0][v], value, first);
                sums[1][v] = T::accumulate::<S>(sums[1][v], value, second);
            }
        }
        for (response, sums) in responses.iter_mut().zip(sums) {
            for (v, sum) in sums.into_iter().enumerate() {
                T::to_floats::<S>(sum).store_slice(&mut response[start + v * lanes..][..lanes]);
            }
        }
    }
    responses.iter_mut().for_each(|response| response.truncate(positions));
    responses
}

/// Shifts along each axis that [`correlate_nearby`] tries.
pub const SHIFTS: usize = 7;

/// A filter's responses by shift, down then across. The eighth column is only padding.
pub type Shifted = [[f32; 8]; SHIFTS];

/// The square of each shift along one axis. The eighth is padding, which must never win.
pub const SQUARED: [f32; 8] = [9.0, 4.0, 1.0, 0.0, 1.0, 4.0, 9.0, 1e9];

/// The best response, less `stiffness` for each squared step of its shift: first down, then across.
pub fn best_shifted(responses: &Shifted, stiffness: f32) -> f32 {
    dispatch!(Level::new(), simd => best(simd, responses, stiffness))
}

#[simd]
fn best<S: Simd>(simd: S, responses: &Shifted, stiffness: f32) -> f32 {
    let mut columns = f32x8::splat(simd, f32::MIN);
    for (row, squared) in responses.iter().zip(SQUARED) {
        columns = columns.max(f32x8::from_slice(simd, row) - stiffness * squared);
    }
    (columns - f32x8::from_slice(simd, &SQUARED) * stiffness).reduce_max()
}

/// The responses of a filter, given as offsets and weights, over a small square of a signal with rows of `stride`.
pub fn correlate_nearby(signal: &[f32], stride: usize, taps: &[(usize, f32)]) -> Shifted {
    dispatch!(Level::new(), simd => nearby(simd, signal, stride, taps))
}

#[simd]
fn nearby<S: Simd>(simd: S, signal: &[f32], stride: usize, taps: &[(usize, f32)]) -> Shifted {
    let mut sums = [f32x8::splat(simd, 0.0); SHIFTS];
    for &(offset, weight) in taps {
        let square = &signal[offset..][..(SHIFTS - 1) * stride + 8];
        for (row, sum) in sums.iter_mut().enumerate() {
            *sum += f32x8::from_slice(simd, &square[row * stride..][..8]) * weight;
        }
    }
    sums.map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kernels_equal_the_plain_sum() {
        let mut random = fastrand::Rng::with_seed(1);
        let signal: Vec<f32> = (0..300 + SLACK).map(|_| random.f32()).collect();
        let taps: Vec<Tap<f32>> = (0..20)
            .map(|_| Tap { offset: random.usize(..150), weights: [random.f32(), -random.f32()] })
            .collect();
        let plain = |at: usize, k: usize| {
            taps.iter().fold(0.0, |sum, tap| sum + signal[at + tap.offset] * tap.weights[k])
        };

        for (k, response) in correlate_pair(&signal, &taps, 131).iter().enumerate() {
            assert_eq!(*response, (0..131).map(|at| plain(at, k)).collect::<Vec<_>>());
        }
        let first: Vec<_> = taps.iter().map(|tap| (tap.offset, tap.weights[0])).collect();
        let expected: Shifted = std::array::from_fn(|y| std::array::from_fn(|x| plain(y * 11 + x, 0)));
        assert_eq!(correlate_nearby(&signal, 11, &first), expected);
    }
}
