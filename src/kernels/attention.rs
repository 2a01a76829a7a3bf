//! Attention in floats, with a head in each of eight lanes, so that no sum runs across a vector.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::activations::power_of_two;
use super::lanes::larger;

pub const HEADS: usize = 8;
/// The dimensions whose sums are held in registers together.
const STEP: usize = 4;

/// Rows are `width` long, a multiple of 32. The softmax is in base 2.
pub fn attend(inputs: [&[f32]; 3], width: usize, attended: &mut [f32]) {
    dispatch!(Level::new(), simd => attend_rows(simd, inputs, width, attended));
}

#[simd]
fn attend_rows<S: Simd>(simd: S, [queries, keys, values]: [&[f32]; 3], width: usize, attended: &mut [f32]) {
    let load = |block: &[f32; STEP * HEADS], i: usize| f32x8::from_slice(simd, &block[i * HEADS..][..HEADS]);
    let zero = f32x8::splat(simd, 0.0);
    let mut weights = vec![[0.0; HEADS]; keys.len() / width];
    for (query, attended) in queries.chunks_exact(width).zip(attended.chunks_exact_mut(width)) {
        let mut highest = f32x8::splat(simd, f32::MIN);
        for (score, key) in weights.iter_mut().zip(keys.chunks_exact(width)) {
            let mut sums = [zero; STEP];
            for (query, key) in query.as_chunks().0.iter().zip(key.as_chunks().0) {
                for (i, sum) in sums.iter_mut().enumerate() {
                    *sum += load(query, i) * load(key, i);
                }
            }
            let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            highest = highest.simd_lt(sum).select(sum, highest);
            sum.store_slice(score);
        }
        for score in &mut weights {
            (f32x8::from_slice(simd, score) - highest).store_slice(score);
        }
        for weight in weights.as_flattened_mut() {
            *weight = power_of_two(larger(*weight, -60.0));
        }
        let share =
            f32x8::splat(simd, 1.0) / weights.iter().fold(zero, |sum, w| sum + f32x8::from_slice(simd, w));
        for (block, attended) in attended.chunks_exact_mut(STEP * HEADS).enumerate() {
            let mut sums = [zero; STEP];
            for (weight, value) in weights.iter().zip(values.chunks_exact(width)) {
                let (weight, value) = (f32x8::from_slice(simd, weight), &value.as_chunks().0[block]);
                for (i, sum) in sums.iter_mut().enumerate() {
                    *sum += weight * load(value, i);
                }
            }
            for (sum, attended) in sums.into_iter().zip(attended.chunks_exact_mut(HEADS)) {
                (sum * share).store_slice(attended);
            }
        }
    }
}
