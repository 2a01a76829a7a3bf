//! The operations that have weights.

use std::cell::LazyCell;

use super::Tensor;
use super::threads::spread;
use crate::kernels::activations::{layer_norm, quantise};
use crate::kernels::byte_matmul::{ByteColumns, ByteRows};
use crate::kernels::matmul::{Columns, Rows};

/// Fine activations have 14 bits, or fewer where a dot product could then pass 32.
const ACTIVATION_LIMIT: usize = 8191;
/// Rows that are rounded and multiplied together, so that they stay in cache.
const BATCH: usize = 96;

/// What a layer's input is rounded to. Either gives the same bits on every machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// 14 bits.
    Fine,
    /// 8 bits, which some machines multiply twice as fast.
    Coarse,
}

/// A fully connected layer.
pub struct Linear {
    columns: Columns,
    /// The same weights, for a coarse input on a machine that gains by it.
    bytes: Option<ByteColumns>,
    outputs: usize,
    activation_limit: i16,
}

impl Linear {
    /// From a row of integers within ±`limit` for each output, with that row's scale and bias. `precision` is the
    /// coarsest that it will be asked for.
    pub fn new(matrix: &[i16], limit: i16, scales: Vec<f32>, biases: Vec<f32>, precision: Precision) -> Self {
        let (outputs, inputs) = (scales.len(), matrix.len() / scales.len());
        let activation_limit = (i32::MAX as usize / limit as usize / inputs).min(ACTIVATION_LIMIT) as i16;
        let has_bytes = precision == Precision::Coarse && limit <= i8::MAX.into();
        let bytes = has_bytes.then(|| ByteColumns::new(matrix, &scales, &biases)).flatten();
        Self { columns: Columns::new(matrix, scales, biases), bytes, outputs, activation_limit }
    }

    /// From a row of weights for each output, which are rounded to 11 bits.
    pub fn from_floats(matrix: &Tensor, biases: Vec<f32>) -> Self {
        const LIMIT: i16 = 1023;
        let mut rounded = Rows::default();
        quantise(matrix.rows(), LIMIT, &mut rounded);
        Self::new(&rounded.values, LIMIT, rounded.scales, biases, Precision::Fine)
    }

    pub fn apply(&self, input: &Tensor) -> Tensor {
        self.apply_in(input, Precision::Fine)
    }

    pub fn apply_in(&self, input: &Tensor, precision: Precision) -> Tensor {
        Self::apply_each(std::slice::from_ref(self), input, precision).remove(0)
    }

    /// The outputs of several layers, which share the work of rounding their input.
    pub fn apply_each(layers: &[Self], input: &Tensor, precision: Precision) -> Vec<Tensor> {
        let mut products: Vec<Tensor> =
            layers.iter().map(|layer| Tensor::zeros(input.height(), layer.columns.width())).collect();
        let mut batches: Vec<_> =
            input.values.chunks(BATCH * input.width).map(|rows| (rows, Vec::new())).collect();
        for product in &mut products {
            let parts = product.values.chunks_mut(BATCH * product.width);
            batches.iter_mut().zip(parts).for_each(|((_, targets), part)| targets.push(part));
        }
        let cost = input.values.len() as u64 * layers.iter().map(|layer| layer.outputs as u64).sum::<u64>();
        spread(batches, cost, |(rows, targets)| {
            Self::multiply(layers, rows, input.width, precision, targets)
        });
        for (layer, product) in layers.iter().zip(&mut products) {
            if product.width > layer.outputs {
                let unpadded = product.rows().flat_map(|row| &row[..layer.outputs]).copied().collect();
                *product = Tensor::new(layer.outputs, unpadded);
            }
        }
        products
    }

    fn multiply(layers: &[Self], rows: &[f32], width: usize, precision: Precision, targets: Vec<&mut [f32]>) {
        let coarse = (precision == Precision::Coarse).then(|| ByteRows::rounded(rows, width));
        let wide = LazyCell::new(|| {
            coarse.as_ref().map(ByteRows::widened).unwrap_or_else(|| {
                let mut fine = Rows { values: vec![0; rows.len()], scales: Vec::new() };
                quantise(rows.chunks_exact(width), layers[0].activation_limit, &mut fine);
                fine
            })
        });
        for (layer, target) in layers.iter().zip(targets) {
            match (&layer.bytes, &coarse) {
                (Some(columns), Some(coarse)) => columns.multiply_into(coarse, target),
                _ => layer.columns.multiply_into(&wide, target),
            }
        }
    }
}

/// A layer normalisation.
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    /// Added to the variance.
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, mut tokens: Tensor) -> Tensor {
        layer_norm(&mut tokens.values, &self.gain, &self.bias, self.epsilon);
        tokens
    }
}

/// The second half of a transformer block: a normalisation, and two layers with a GELU between them.
pub struct Perceptron {
    pub norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
}

impl Perceptron {
    /// Adds its output to its input, a batch at a time, so that the hidden layer is never whole in memory.
    pub fn add_to(&self, tokens: &mut Tensor, precision: Precision) {
        let cost = 2 * tokens.values.len() as u64 * self.expand.outputs as u64;
        spread(tokens.values.chunks_mut(BATCH * tokens.width).collect(), cost, |batch: &mut [f32]| {
            let normal = self.norm.apply(Tensor::new(tokens.width, batch.to_vec()));
            let changes = self.contract.apply_in(&self.expand.apply_in(&normal, precision).gelu(), precision);
            batch.iter_mut().zip(changes.values).for_each(|(value, change)| *value += change);
        });
    }
}
