//! Self-attention: in each head, a token becomes the mean of all values, weighted by how its query fits their keys.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::{DIMENSIONS, Token};
use crate::kernels::activations::{SOFTMAX_STEP, quantise, softmax};
use crate::kernels::matmul::{Columns, Rows};

/// The dimensions of one head.
const HEAD: usize = 64;
/// One over the root of [`HEAD`], for a softmax in base 2.
pub const QUERY_SCALE: f32 = LOG2_E / 8.0;
/// [`HEAD`] products of two such numbers fit in 32 bits.
const KEY_LIMIT: i16 = 4095;
/// Values are averaged, so they need few bits; the weights get the rest.
const VALUE_LIMIT: i16 = 215;
/// Queries that are scored together, so that memory does not grow with the square of the tokens.
const BATCH: usize = 24;

pub fn attend([queries, keys, values]: [&[Token]; 3], attended: &mut [Token]) {
    let count = keys.len();
    let weight_bits = (i32::MAX as usize / VALUE_LIMIT as usize / count).ilog2().min(14);
    let mut integers = Rows::default();
    let (mut transposed, mut scores, mut means) = (Vec::new(), Vec::new(), Vec::new());
    for head in (0..DIMENSIONS).step_by(HEAD).map(|start| start..start + HEAD) {
        let keys = columns(slices(keys, &head), HEAD, KEY_LIMIT, &mut integers);
        let depth = count.next_multiple_of(SOFTMAX_STEP);
        transpose(values, &head, depth, &mut transposed);
        let values = columns(transposed.chunks_exact(depth), depth, VALUE_LIMIT, &mut integers);
        for (queries, attended) in queries.chunks(BATCH).zip(attended.chunks_mut(BATCH)) {
            quantise(slices(queries, &head), KEY_LIMIT, &mut integers);
            keys.multiply(&integers, &mut scores);
            softmax(scores.chunks_exact(keys.width()), count, weight_bits, &mut integers);
            values.multiply(&integers, &mut means);
            for (token, mean) in attended.iter_mut().zip(means.chunks_exact(values.width())) {
                token[head.clone()].copy_from_slice(&mean[..HEAD]);
            }
        }
    }
}

fn slices<'a>(tokens: &'a [Token], head: &Range<usize>) -> impl Iterator<Item = &'a [f32]> {
    tokens.iter().map(|token| &token[head.clone()])
}

fn columns<'a>(
    lines: impl Iterator<Item = &'a [f32]>,
    depth: usize,
    limit: i16,
    integers: &mut Rows,
) -> Columns {
    quantise(lines, limit, integers);
    let count = integers.scales.len();
    Columns::new(&integers.values[..count * depth], integers.scales.clone(), Vec::new())
}

/// One line of `length` for each dimension of the head, padded with zeros.
fn transpose(tokens: &[Token], head: &Range<usize>, length: usize, lines: &mut Vec<f32>) {
    const CACHE_LINE: usize = 16;
    lines.resize(HEAD * length, 0.0);
    for (start, block) in (0..).step_by(CACHE_LINE).zip(tokens.chunks(CACHE_LINE)) {
        for (line, dimension) in lines.chunks_exact_mut(length).zip(head.clone()) {
            line[start..].iter_mut().zip(block).for_each(|(target, token)| *target = token[dimension]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_plain_floats_whether_weights_are_peaked_or_all_equal() {
        let mut random = fastrand::Rng::with_seed(10);
        // Equal weights on equal values make the largest integer sums.
        for (count, sharpness, offset) in [(1, 1.0, 0.0), (45, 8.0, 0.0), (609, 0.0, 1e3), (610, 0.0, 1e3)] {
            let mut tokens = |gain: f32, offset: f32| -> Vec<Token> {
                (0..count).map(|_| std::array::from_fn(|_| gain * (random.f32() - 0.5) + offset)).collect()
            };
            let (queries, keys, values) = (tokens(sharpness, 0.0), tokens(1.0, 0.0), tokens(1.0, offset));
            let mut attended = vec![[0.0; DIMENSIONS]; count];
            attend([&queries, &keys, &values], &mut attended);
            for (token, dimension) in [(0, 0), (count / 2, 100), (count - 1, 383)] {
                let head = dimension / HEAD * HEAD..(dimension / HEAD + 1) * HEAD;
                let weight =
                    |key: &Token| head.clone().map(|i| queries[token][i] * key[i]).sum::<f32>().exp2();
                let sum: f32 =
                    keys.iter().zip(&values).map(|(key, value)| weight(key) * value[dimension]).sum();
                let expected = sum / keys.iter().map(weight).sum::<f32>();
                assert!((attended[token][dimension] - expected).abs() < 2e-3 * (1.0 + offset), "{count}");
            }
        }
    }
}
