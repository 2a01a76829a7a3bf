//! Attention: in each head, a query becomes the mean of all values, weighted by how it fits their keys.

use std::f32::consts::LOG2_E;
use std::sync::Mutex;

use super::Tensor;
use super::threads::spread;
use crate::kernels::activations::{SOFTMAX_STEP, quantise, softmax};
use crate::kernels::attention;
use crate::kernels::matmul::{Columns, Rows};

/// A head's products of two such numbers, 128 at most, fit in 32 bits.
const KEY_LIMIT: i16 = 4095;
/// Values are averaged, so they need few bits; the weights get the rest.
const VALUE_LIMIT: i16 = 215;
/// Queries that are scored together, so that memory does not grow with the square of the tokens.
const BATCH: usize = 32;

/// What queries must be multiplied by beforehand, in heads of this length, for a softmax in base 2.
pub fn query_scale(head: usize) -> f32 {
    LOG2_E / (head as f32).sqrt()
}

/// Attention in integers, with heads of length `head` side by side in each row. The rows are cut into `windows`
/// equal runs, and queries see only the keys of their own.
pub fn attend([queries, keys, values]: [&Tensor; 3], head: usize, windows: usize) -> Tensor {
    let (width, count, asking) = (keys.width, keys.height() / windows, queries.height() / windows);
    let weight_bits = (i32::MAX as usize / VALUE_LIMIT as usize / count).ilog2().min(14);
    let attended = Mutex::new(Tensor::zeros(queries.height(), width));
    let cost = 2 * queries.values.len() as u64 * count as u64;
    spread((0..width).step_by(head).collect(), cost, |start: usize| {
        let (mut integers, mut scores, mut means) = (Rows::default(), Vec::new(), Vec::new());
        let heads = |rows| <[f32]>::chunks_exact(rows, width).map(|row| &row[start..][..head]);
        for window in 0..windows {
            let [keys, values] =
                [keys, values].map(|all| &all.values[window * count * width..][..count * width]);
            quantise(heads(keys), KEY_LIMIT, &mut integers);
            let keys = Columns::new(&integers.values[..count * head], integers.scales.clone(), Vec::new());
            let depth = count.next_multiple_of(SOFTMAX_STEP);
            let values = Columns::rounded(&values[start..], width, [depth, head], VALUE_LIMIT);
            for first in (0..asking).step_by(BATCH) {
                let batch =
                    (window * asking + first) * width..(window * asking + asking.min(first + BATCH)) * width;
                quantise(heads(&queries.values[batch.clone()]), KEY_LIMIT, &mut integers);
                keys.multiply(&integers, &mut scores);
                softmax(scores.chunks_exact(keys.width()), count, weight_bits, &mut integers);
                values.multiply(&integers, &mut means);
                let attended = &mut attended.lock().expect("copying cannot panic").values[batch];
                for (index, mean) in means.chunks_exact(values.width()).enumerate() {
                    attended[index * width + start..][..head].copy_from_slice(&mean[..head]);
                }
            }
        }
    });
    attended.into_inner().expect("copying cannot panic")
}

/// Attention in floats, which is quicker where queries or keys are few. There are eight heads, interleaved: a row
/// holds the first dimension of every head, then the second, and so on.
pub fn attend_in_lanes([queries, keys, values]: [&Tensor; 3]) -> Tensor {
    let mut attended = Tensor::zeros(queries.height(), queries.width);
    attention::attend([&queries.values, &keys.values, &values.values], queries.width, &mut attended.values);
    attended
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(random: &mut fastrand::Rng, height: usize, width: usize, gain: f32, offset: f32) -> Tensor {
        Tensor::new(width, (0..height * width).map(|_| gain * (random.f32() - 0.5) + offset).collect())
    }

    /// One number of the result, in plain floats.
    fn plain(query: &[f32], keys: &Tensor, values: &Tensor, head: usize, dimension: usize) -> f32 {
        let start = dimension / head * head;
        let weight = |key: &[f32]| (start..start + head).map(|i| query[i] * key[i]).sum::<f32>().exp2();
        let sum: f32 =
            keys.rows().zip(values.rows()).map(|(key, value)| weight(key) * value[dimension]).sum();
        sum / keys.rows().map(weight).sum::<f32>()
    }

    #[test]
    fn agrees_with_plain_floats_whether_weights_are_peaked_or_all_equal() {
        let random = &mut fastrand::Rng::with_seed(10);
        // Equal weights on equal values make the largest integer sums.
        for (count, sharpness, offset) in [(1, 1.0, 0.0), (45, 8.0, 0.0), (609, 0.0, 1e3), (610, 0.0, 1e3)] {
            let queries = noise(random, 2 * 35, 192, sharpness, 0.0);
            let [keys, values] = [0.0, offset].map(|offset| noise(random, 2 * count, 192, 1.0, offset));
            let attended = attend([&queries, &keys, &values], 96, 2);
            for (token, dimension) in [(0, 0), (34, 100), (35, 95), (69, 191)] {
                let window: Vec<usize> = (0..count).map(|key| token / 35 * count + key).collect();
                let expected =
                    plain(queries.row(token), &keys.gather(&window), &values.gather(&window), 96, dimension);
                assert!((attended.row(token)[dimension] - expected).abs() < 2e-3 * (1.0 + offset), "{count}");
            }
        }
    }

    #[test]
    fn interleaved_heads_agree_with_plain_floats() {
        let random = &mut fastrand::Rng::with_seed(11);
        for (asking, count, head) in [(9, 300, 16), (50, 8, 16), (7, 7, 32)] {
            let [queries, keys, values] =
                [asking, count, count].map(|n| noise(random, n, 8 * head, 4.0, 0.0));
            let interleaved = [&queries, &keys, &values].map(|tensor| tensor.transposed(8, head));
            let attended = attend_in_lanes(interleaved.each_ref()).transposed(head, 8);
            for (token, dimension) in [(0, 0), (3, 77), (asking - 1, 8 * head - 1)] {
                let expected = plain(queries.row(token), &keys, &values, head, dimension);
                assert!((attended.row(token)[dimension] - expected).abs() < 1e-3);
            }
        }
    }
}
