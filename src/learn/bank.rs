//! Vectors in 8 bits, to be multiplied by many others at once.

use serde::{Deserialize, Serialize};

use crate::kernels::lanes::{larger, nearest};
use crate::kernels::matmul::{Columns, Rows};
use crate::plane::Plane;

/// A vector in 8 bits, and what 1 stands for.
pub fn rounded(vector: &[f32]) -> (Vec<i8>, f32) {
    let scale = vector.iter().fold(1e-12, |largest, value| larger(value.abs(), largest)) / 127.0;
    (vector.iter().map(|value| nearest(value / scale) as i8).collect(), scale)
}

/// Vectors of one even length: vector `i` is its run of `values` times `scales[i]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bank {
    values: Vec<i8>,
    scales: Vec<f32>,
}

impl Bank {
    pub fn push(&mut self, vector: &[f32]) {
        let (values, scale) = rounded(vector);
        self.values.extend(values);
        self.scales.push(scale);
    }

    pub fn len(&self) -> usize {
        self.scales.len()
    }

    /// The vectors as the right side of a matrix product. There must be one at least.
    pub fn columns(&self) -> Columns {
        Columns::new(&self.values, self.scales.clone(), vec![0.0; self.len()])
    }

    /// A row for each of `rows`, which starts with its product with each vector.
    pub fn times(&self, rows: &Rows) -> Plane {
        let (columns, mut product) = (self.columns(), Vec::new());
        columns.multiply(rows, &mut product);
        Plane::new(columns.width(), rows.scales.len(), product)
    }

    /// Whether a bank that was read from a file has vectors of this length, and no number that could overflow.
    pub fn is_sound(&self, length: usize) -> bool {
        self.len().checked_mul(length) == Some(self.values.len())
            && !self.values.is_empty()
            && self.scales.iter().all(|scale| scale.abs() < 1e6)
    }
}
