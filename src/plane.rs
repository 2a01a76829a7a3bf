//! A grid of values, row by row.

use std::ops::{Index, IndexMut, Range};

use crate::Point;

/// One value for each pixel or cell. Index it with `(x, y)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plane<T = f32> {
    pub width: usize,
    pub height: usize,
    pub values: Vec<T>,
}

impl<T> Plane<T> {
    pub fn new(width: usize, height: usize, values: Vec<T>) -> Self {
        assert_eq!(values.len(), width * height);
        Self { width, height, values }
    }

    pub fn filled(width: usize, height: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self::new(width, height, vec![value; width * height])
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, height, values }
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Plane<U> {
        Plane::new(self.width, self.height, self.values.iter().map(convert).collect())
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.values[y * self.width..][..self.width]
    }
}

impl<T> Index<(usize, usize)> for Plane<T> {
    type Output = T;
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Plane<T> {
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}

impl Plane {
    /// A 1-2-1 blur along both axes, repeating the border.
    pub fn smoothed(&self) -> Self {
        let mut blurred = self.clone();
        let mut column_sums = vec![0.0; self.width + 2];
        for y in 0..self.height {
            let (above, below) = (self.row(y.saturating_sub(1)), self.row((y + 1).min(self.height - 1)));
            for (((sum, above), middle), below) in
                column_sums[1..].iter_mut().zip(above).zip(self.row(y)).zip(below)
            {
                *sum = above + 2.0 * middle + below;
            }
            (column_sums[0], column_sums[self.width + 1]) = (column_sums[1], column_sums[self.width]);
            for (value, sums) in blurred.row_mut(y).iter_mut().zip(column_sums.windows(3)) {
                *value = (sums[0] + 2.0 * sums[1] + sums[2]) / 16.0;
            }
        }
        blurred
    }

    /// The value at a point, between the centres of the cells around it. The border repeats outwards.
    pub fn interpolated(&self, at: Point) -> f32 {
        let between = |at: f32, length: usize| {
            let at = (at - 0.5).clamp(0.0, (length - 1) as f32);
            (at as usize, (at as usize + 1).min(length - 1), at.fract())
        };
        let ((left, right, across), (top, bottom, down)) =
            (between(at.x, self.width), between(at.y, self.height));
        let along = |y| self[(left, y)] * (1.0 - across) + self[(right, y)] * across;
        along(top) * (1.0 - down) + along(bottom) * down
    }
}

/// An index and its neighbours, along a side of `length`.
pub fn around(at: usize, length: usize) -> Range<usize> {
    at.saturating_sub(1)..(at + 2).min(length)
}
