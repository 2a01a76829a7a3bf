//! What a transformer does between its matrix products, row by row.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::lanes::{ROUNDER, larger, nearest, ordered};
use super::matmul::Rows;

/// Whole vectors on every target, since a scalar remainder is slow.
pub const SOFTMAX_STEP: usize = 32;

/// Rounds each row to integers within ±`limit`, with a scale of its own.
pub fn quantise<'a>(rows: impl Iterator<Item = &'a [f32]>, limit: i16, target: &mut Rows) {
    dispatch!(Level::new(), simd => quantise_rows(simd, rows, f32::from(limit), target));
}

#[simd]
fn quantise_rows<'a, S: Simd>(_: S, rows: impl Iterator<Item = &'a [f32]>, limit: f32, target: &mut Rows) {
    target.scales.clear();
    for (index, row) in rows.enumerate() {
        // The bits of magnitudes sort as the magnitudes do, and an integer maximum vectorises.
        let largest =
            row.iter().fold(1e-20f32.to_bits() as i32, |largest, v| largest.max(v.abs().to_bits() as i32));
        let largest = f32::from_bits(largest as u32);
        let factor = limit / largest;
        for (integer, value) in target.row_mut(index, row.len()).iter_mut().zip(row) {
            *integer = nearest(value * factor) as i16;
        }
        target.scales.push(largest / limit);
    }
}

/// Gives each row a mean of 0 and a variance of 1, then applies `gain` and `bias`. Rows are multiples of 16 long.
pub fn layer_norm(rows: &mut [f32], gain: &[f32], bias: &[f32], epsilon: f32) {
    dispatch!(Level::new(), simd => normalise(simd, rows, gain, bias, epsilon));
}

#[simd]
fn normalise<S: Simd>(simd: S, rows: &mut [f32], gain: &[f32], bias: &[f32], epsilon: f32) {
    for row in rows.chunks_exact_mut(gain.len()) {
        let mean = total(simd, row, |values| values) / gain.len() as f32;
        let variance = total(simd, row, |values| (values - mean) * (values - mean)) / gain.len() as f32;
        let factor = 1.0 / (variance + epsilon).sqrt();
        for ((value, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
            *value = (*value - mean) * factor * gain + bias;
        }
    }
}

/// Sixteen running sums on every target, so that the order of additions is fixed.
#[inline(always)]
fn total<S: Simd>(simd: S, row: &[f32], term: impl Fn(f32x16<S>) -> f32x16<S>) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for values in row.chunks_exact(16) {
        sums += term(f32x16::from_slice(simd, values));
    }
    sums.as_slice().iter().sum()
}

/// x Φ(x), where Φ is the normal distribution function.
pub fn gelu(values: &mut [f32]) {
    dispatch!(Level::new(), simd => gate(simd, values));
}

#[simd]
fn gate<S: Simd>(_: S, values: &mut [f32]) {
    for value in values {
        // Abramowitz and Stegun 26.2.19: the tail of Φ is half of this polynomial to the power -16.
        let x = value.abs();
        let high = 3.800_36e-5 + x * (4.889_06e-5 + x * 5.383e-6);
        let base = 1.0 + x * (0.049_867_347 + x * (0.021_141_006 + x * (3.277_626_3e-3 + x * high)));
        let fourth = (base * base) * (base * base);
        *value = larger(*value, 0.0) - 0.5 * x / ((fourth * fourth) * (fourth * fourth));
    }
}

/// The softmax, in base 2, of the first `length` scores of each row, as integers up to 2^`bits`.
/// Rows are padded with zeros to a multiple of [`SOFTMAX_STEP`].
pub fn softmax<'a>(rows: impl Iterator<Item = &'a [f32]>, length: usize, bits: u32, target: &mut Rows) {
    dispatch!(Level::new(), simd => exponentiate(simd, rows, length, bits as f32, target));
}

#[simd]
fn exponentiate<'a, S: Simd>(
    _: S,
    rows: impl Iterator<Item = &'a [f32]>,
    length: usize,
    bits: f32,
    target: &mut Rows,
) {
    target.scales.clear();
    for (index, row) in rows.enumerate() {
        let shift = bits - maximum(&row[..length]);
        let weights = target.row_mut(index, length.next_multiple_of(SOFTMAX_STEP));
        for (weight, score) in weights.iter_mut().zip(row) {
            *weight = nearest(power_of_two(larger(score + shift, -2.0))) as i16;
        }
        weights[length..].fill(0);
        let sum: i32 = weights.iter().map(|&weight| i32::from(weight)).sum();
        target.scales.push(1.0 / sum as f32);
    }
}

#[inline(always)]
fn maximum(row: &[f32]) -> f32 {
    let highest = row.iter().fold(i32::MIN, |highest, value| highest.max(ordered(value.to_bits() as i32)));
    f32::from_bits(ordered(highest) as u32)
}

/// To one part in 10,000.
#[inline(always)]
pub(super) fn power_of_two(exponent: f32) -> f32 {
    let rounded = exponent + ROUNDER;
    let rest = exponent - (rounded - ROUNDER);
    let power = 0.999_928_1 + rest * (0.693_261 + rest * (0.242_611_12 + rest * 0.055_171_67));
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores() -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(9);
        (0..96).map(|_| 24.0 * random.f32() - 12.0).collect()
    }

    fn assert_close(rows: &Rows, expected: impl Iterator<Item = f32>, tolerance: f32) {
        for (&integer, expected) in rows.values.iter().zip(expected) {
            assert!(
                (f32::from(integer) * rows.scales[0] - expected).abs() < tolerance,
                "{integer} {expected}"
            );
        }
    }

    #[test]
    fn gelu_follows_the_error_function() {
        let mut gated = scores();
        gelu(&mut gated);
        for (x, gated) in scores().into_iter().zip(gated) {
            assert!((gated - 0.5 * x * (1.0 + libm::erff(x / 2f32.sqrt()))).abs() < 1e-5);
        }
    }

    #[test]
    fn softmax_ignores_scores_past_the_length() {
        let mut rows = Rows::default();
        softmax([&scores()[..]].into_iter(), 37, 14, &mut rows);
        let total: f32 = scores()[..37].iter().map(|score| score.exp2()).sum();
        assert_eq!(rows.values[37..], [0; 27]);
        assert_close(&rows, scores()[..37].iter().map(|score| score.exp2() / total), 1e-4);
    }

    #[test]
    fn normalised_rows_survive_rounding() {
        let (mut normal, mut rows) = (scores(), Rows::default());
        layer_norm(&mut normal, &[2.0; 96], &[1.0; 96], 1e-6);
        quantise([&normal[..]].into_iter(), 8191, &mut rows);
        let mean = scores().iter().sum::<f32>() / 96.0;
        let deviation = (scores().iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 96.0).sqrt();
        assert_eq!(rows.values.iter().map(|value| value.abs()).max(), Some(8191));
        assert_close(&rows, scores().iter().map(|x| 2.0 * (x - mean) / deviation + 1.0), 4e-4);
    }
}
