//! The operations that have weights.

use super::Tensor;
use crate::kernels::activations::{layer_norm, quantise};
use crate::kernels::matmul::{Columns, Rows};

/// Activations are rounded to 14 bits, or fewer where a dot product could then pass 32.
const ACTIVATION_LIMIT: usize = 8191;
/// Rows that are rounded and multiplied together, so that they stay in cache.
const BATCH: usize = 96;

/// A fully connected layer.
pub struct Linear {
    columns: Columns,
    outputs: usize,
    activation_limit: i16,
}

impl Linear {
    /// From a row of integers within ±`limit` for each output, with that row's scale and bias.
    pub fn new(matrix: &[i16], limit: i16, scales: Vec<f32>, biases: Vec<f32>) -> Self {
        let (outputs, inputs) = (scales.len(), matrix.len() / scales.len());
        let activation_limit = (i32::MAX as usize / limit as usize / inputs).min(ACTIVATION_LIMIT) as i16;
        Self { columns: Columns::new(matrix, scales, biases), outputs, activation_limit }
    }

    /// From a row of weights for each output, which are rounded to 11 bits.
    pub fn from_floats(matrix: &Tensor, biases: Vec<f32>) -> Self {
        const LIMIT: i16 = 1023;
        let mut rounded = Rows::default();
        quantise(matrix.rows(), LIMIT, &mut rounded);
        Self::new(&rounded.values, LIMIT, rounded.scales, biases)
    }

    pub fn apply(&self, input: &Tensor) -> Tensor {
        Self::apply_each(std::slice::from_ref(self), input).remove(0)
    }

    /// The outputs of several layers, which share the work of rounding their input.
    pub fn apply_each(layers: &[Self], input: &Tensor) -> Vec<Tensor> {
        let mut products: Vec<Tensor> =
            layers.iter().map(|layer| Tensor::zeros(input.height(), layer.columns.width())).collect();
        let mut integers = Rows::default();
        for (index, batch) in input.values.chunks(BATCH * input.width).enumerate() {
            quantise(batch.chunks_exact(input.width), layers[0].activation_limit, &mut integers);
            for (layer, product) in layers.iter().zip(&mut products) {
                layer.columns.multiply_into(&integers, &mut product.values[index * BATCH * product.width..]);
            }
        }
        for (layer, product) in layers.iter().zip(&mut products) {
            if product.width > layer.outputs {
                let unpadded = product.rows().flat_map(|row| &row[..layer.outputs]).copied().collect();
                *product = Tensor::new(layer.outputs, unpadded);
            }
        }
        products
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
    pub fn add_to(&self, tokens: &mut Tensor) {
        for batch in tokens.values.chunks_mut(BATCH * tokens.width) {
            let normal = self.norm.apply(Tensor::new(tokens.width, batch.to_vec()));
            let changes = self.contract.apply(&self.expand.apply(&normal).gelu());
            batch.iter_mut().zip(changes.values).for_each(|(value, change)| *value += change);
        }
    }
}
