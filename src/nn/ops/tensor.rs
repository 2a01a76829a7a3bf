//! A matrix of activations.

use std::ops::{Add, AddAssign};
use std::slice::{ChunksExact, ChunksExactMut};

use crate::kernels::activations::gelu;
use crate::kernels::lanes::larger;

/// Rows of equal length, one after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Tensor {
    pub fn new(width: usize, values: Vec<f32>) -> Self {
        assert!(values.len().is_multiple_of(width));
        Self { width, values }
    }

    pub fn zeros(height: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; height * width])
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The same values in rows of another length.
    pub fn reshaped(self, width: usize) -> Self {
        Self::new(width, self.values)
    }

    /// Takes each run of `height` x `width` values as a matrix, and transposes it.
    pub fn transposed(&self, height: usize, width: usize) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        for matrix in self.values.chunks_exact(height * width) {
            for column in 0..width {
                values.extend(matrix.chunks_exact(width).map(|row| row[column]));
            }
        }
        Self::new(self.width, values)
    }

    /// The rows at these indices.
    pub fn gather(&self, indices: &[usize]) -> Self {
        let mut values = Vec::with_capacity(indices.len() * self.width);
        indices.iter().for_each(|&index| values.extend_from_slice(self.row(index)));
        Self::new(self.width, values)
    }

    /// Undoes [`Self::gather`]: writes `rows` to these indices.
    pub fn scatter(&mut self, indices: &[usize], rows: &Self) {
        for (&index, row) in indices.iter().zip(rows.rows()) {
            self.values[index * self.width..][..self.width].copy_from_slice(row);
        }
    }

    /// The greatest of each four rows, column by column.
    pub fn max_pooled(&self) -> Self {
        let mut values = Vec::with_capacity(self.values.len() / 4);
        for first in (0..self.height()).step_by(4) {
            let pair = |index| self.row(index).iter().zip(self.row(index + 1)).map(|(&a, &b)| larger(a, b));
            values.extend(pair(first).zip(pair(first + 2)).map(|(a, b)| larger(a, b)));
        }
        Self::new(self.width, values)
    }

    pub fn gelu(mut self) -> Self {
        gelu(&mut self.values);
        self
    }

    pub fn relu(mut self) -> Self {
        self.values.iter_mut().for_each(|value| *value = larger(*value, 0.0));
        self
    }
}

/// The right side repeats to fill the left.
impl AddAssign<&Tensor> for Tensor {
    fn add_assign(&mut self, other: &Self) {
        for values in self.values.chunks_exact_mut(other.values.len()) {
            values.iter_mut().zip(&other.values).for_each(|(value, other)| *value += other);
        }
    }
}

impl Add<&Tensor> for Tensor {
    type Output = Self;
    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}
