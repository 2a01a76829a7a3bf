//! One transformer block: attention, then a perceptron, each added to the tokens.

use super::attention::{QUERY_SCALE, attend};
use super::weights::Weights;
use super::{DIMENSIONS, Token};
use crate::Result;
use crate::kernels::activations::{gelu, layer_norm, quantise};
use crate::kernels::matmul::{Columns, Rows};

const HIDDEN: usize = 4 * DIMENSIONS;
/// The longest dot product, of [`HIDDEN`] activations and 8-bit weights, then fits in 32 bits.
pub const ACTIVATION_LIMIT: i16 = 8191;
/// Tokens that pass through the perceptron together, so that its hidden layer stays in cache.
const BATCH: usize = 48;

/// A layer normalisation.
pub struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn read(weights: &Weights, name: &str) -> Result<Self> {
        let vector = |part| weights.vector(&format!("{name}.{part}"), DIMENSIONS);
        Ok(Self { gain: vector("weight")?, bias: vector("bias")? })
    }

    pub fn apply(&self, tokens: &mut [Token]) {
        layer_norm(tokens.as_flattened_mut(), &self.gain, &self.bias);
    }
}

/// Buffers that serve block after block.
#[derive(Default)]
pub struct Scratch {
    hidden: Vec<f32>,
    changes: Vec<f32>,
    integers: Rows,
    /// Queries, keys and values.
    projections: [Vec<f32>; 3],
    /// What the next layer reads, before it is rounded.
    input: Vec<Token>,
}

impl Scratch {
    fn load_normalised(&mut self, tokens: &[Token], norm: &Norm) {
        self.input.clear();
        self.input.extend_from_slice(tokens);
        norm.apply(&mut self.input);
        self.round_input();
    }

    fn round_input(&mut self) {
        quantise(self.input.iter().map(|token| &token[..]), ACTIVATION_LIMIT, &mut self.integers);
    }

    fn add_product(&mut self, layer: &Columns, tokens: &mut [Token]) {
        layer.multiply(&self.integers, &mut self.changes);
        tokens.as_flattened_mut().iter_mut().zip(&self.changes).for_each(|(value, change)| *value += change);
    }
}

pub struct Block {
    attention_norm: Norm,
    projections: [Columns; 3],
    merge: Columns,
    perceptron_norm: Norm,
    expand: Columns,
    contract: Columns,
}

impl Block {
    /// Constant factors, and the gains of the two branches, are folded into the layers before them.
    pub fn read(weights: &Weights, layer: usize) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let square = |part| weights.linear(&name(&format!("attention.{part}")), DIMENSIONS, DIMENSIONS);
        let gains = |branch: u8| weights.vector(&name(&format!("layer_scale{branch}.lambda1")), DIMENSIONS);
        Ok(Self {
            attention_norm: Norm::read(weights, &name("norm1"))?,
            projections: [
                square("attention.query")?.times(&[QUERY_SCALE; DIMENSIONS]).columns(),
                square("attention.key")?.columns(),
                square("attention.value")?.columns(),
            ],
            merge: square("output.dense")?.times(&gains(1)?).columns(),
            perceptron_norm: Norm::read(weights, &name("norm2"))?,
            expand: weights.linear(&name("mlp.fc1"), DIMENSIONS, HIDDEN)?.columns(),
            contract: weights.linear(&name("mlp.fc2"), HIDDEN, DIMENSIONS)?.times(&gains(2)?).columns(),
        })
    }

    pub fn apply(&self, tokens: &mut [Token], scratch: &mut Scratch) {
        self.project(tokens, scratch);
        attend(scratch.projections.each_ref().map(|values| values.as_chunks().0), &mut scratch.input);
        scratch.round_input();
        scratch.add_product(&self.merge, tokens);

        for batch in tokens.chunks_mut(BATCH) {
            scratch.load_normalised(batch, &self.perceptron_norm);
            self.expand.multiply(&scratch.integers, &mut scratch.hidden);
            gelu(&mut scratch.hidden);
            quantise(scratch.hidden.chunks_exact(HIDDEN), ACTIVATION_LIMIT, &mut scratch.integers);
            scratch.add_product(&self.contract, batch);
        }
    }

    fn project(&self, tokens: &[Token], scratch: &mut Scratch) {
        scratch.load_normalised(tokens, &self.attention_norm);
        for (layer, projected) in self.projections.iter().zip(&mut scratch.projections) {
            layer.multiply(&scratch.integers, projected);
        }
    }
}
