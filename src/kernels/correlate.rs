//! Sliding dot products. Lanes hold neighbouring positions, so sums do not depend on the vector width.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use fearless_simd_macros::simd;

/// How many values past the last position [`correlate_pair`] may read.
pub const SLACK: usize = 64;

/// One weight of two filters, and its offset from a position in the flat signal.
#[derive(Clone, Copy)]
pub struct Tap {
    pub offset: usize,
    pub weights: [f32; 2],
}

/// Two filters' responses at the first `positions` places of `signal`, which ends in [`SLACK`] spare values.
pub fn correlate_pair(signal: &[f32], taps: &[Tap], positions: usize) -> [Vec<f32>; 2] {
    dispatch!(Level::new(), simd => correlate(simd, signal, taps, positions))
}

#[simd]
fn correlate<S: Simd>(simd: S, signal: &[f32], taps: &[Tap], positions: usize) -> [Vec<f32>; 2] {
    const VECTORS: usize = 4;
    let lanes = S::f32s::LEN;
    let tile = lanes * VECTORS;
    let mut responses = [(); 2].map(|()| vec![0.0; positions.next_multiple_of(tile)]);
    for start in (0..positions).step_by(tile) {
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; 2];
        for tap in taps {
            let values = &signal[start + tap.offset..][..tile];
            let (first, second) =
                (S::f32s::splat(simd, tap.weights[0]), S::f32s::splat(simd, tap.weights[1]));
            for v in 0..VECTORS {
                let value = S::f32s::from_slice(simd, &values[v * lanes..][..lanes]);
                sums[0][v] += value * first;
                sums[1][v] += value * second;
            }
        }
        for (response, sums) in responses.iter_mut().zip(sums) {
            for (v, sum) in sums.into_iter().enumerate() {
                sum.store_slice(&mut response[start + v * lanes..][..lanes]);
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
        let taps: Vec<Tap> = (0..20)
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
