//! A grid of values, row by row.

use std::ops::{Index, IndexMut};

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
