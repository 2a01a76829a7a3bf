//! Dense rows of numbers, and the little linear algebra that the learners need.

use crate::kernels::dot::{add_scaled, dot};
use serde::{Deserialize, Serialize};

const LARGEST: f64 = 1e12;

/// The place of the largest value; of equals, the first.
pub fn argmax<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}

/// Rows of equal length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix<T = f32> {
    width: usize,
    values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item = impl AsRef<[T]>>) -> Self {
        let rows = rows.into_iter();
        let mut values = Vec::with_capacity(rows.size_hint().0 * width);
        for row in rows {
            assert_eq!(row.as_ref().len(), width);
            values.extend_from_slice(row.as_ref());
        }
        Self { width, values }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.values.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The rows at `indices`.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self::from_rows(self.width, indices.iter().map(|&index| self.row(index)))
    }

    pub fn transposed(&self) -> Self {
        let columns = (0..self.width).flat_map(|column| self.rows().map(move |row| row[column]));
        Self { width: self.height(), values: columns.collect() }
    }

    /// Whether a matrix that was read from a file has this shape, and no number that could overflow a sum.
    pub fn is_sound(&self, height: usize, width: usize) -> bool
    where
        T: Into<f64>,
    {
        let has_shape = self.width == width && height.checked_mul(width) == Some(self.values.len());
        has_shape && !self.values.is_empty() && self.values.iter().all(|&value| value.into().abs() < LARGEST)
    }
}

/// The lower triangle L of a positive definite matrix L Lᵀ.
pub struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors the matrix that has `entry(row, column)` on and below its diagonal, plus `ridge` on it.
    pub fn new(size: usize, ridge: f64, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut factor = Self(Vec::with_capacity(size));
        for index in 0..size {
            let mut row = factor.forward((0..index).map(|column| entry(index, column)).collect());
            // Only rounding can take a pivot below the ridge. An infinite one leaves its unknown out, at 0.
            let pivot = entry(index, index) + ridge - dot(&row, &row);
            row.push(if pivot > 0.5 * ridge { pivot.sqrt() } else { f64::INFINITY });
            factor.0.push(row);
        }
        factor
    }

    /// Solves L x = `vector`.
    pub fn forward(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate() {
            vector[index] = (vector[index] - dot(&row[..index], &vector)) / row[index];
        }
        vector
    }

    /// Solves Lᵀ x = `vector`.
    pub fn backward(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate().rev() {
            let solved = vector[index] / row[index];
            vector[index] = solved;
            add_scaled(&mut vector[..index], -solved, row);
        }
        vector
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factor_solves_its_system() {
        let entry = |row: usize, column: usize| 1.0 / (1 + row.abs_diff(column)) as f64;
        let (factor, wanted) = (Cholesky::new(21, 0.5, entry), (0..21).map(f64::from).collect::<Vec<_>>());
        let solution = factor.backward(factor.forward(wanted.clone()));
        for row in 0..21 {
            let product: f64 = (0..21).map(|column| entry(row, column) * solution[column]).sum();
            assert!((product + 0.5 * solution[row] - wanted[row]).abs() < 1e-10);
        }
    }
}
