//! Where tokens lie in a picture. Tokens are kept row by row, and named by their indices.

use std::ops::Range;

use crate::Point;

#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    pub fn count(self) -> usize {
        self.columns * self.rows
    }

    pub fn halved(self) -> Self {
        Self { columns: self.columns / 2, rows: self.rows / 2 }
    }

    pub fn doubled(self) -> Self {
        Self { columns: self.columns * 2, rows: self.rows * 2 }
    }

    /// A position, as shares of the grid's width and height.
    pub fn share(self, at: Point) -> Point {
        Point::new(at.x / self.columns as f32, at.y / self.rows as f32)
    }

    pub fn all(self) -> Vec<usize> {
        (0..self.count()).collect()
    }

    /// The tokens in these columns and rows, as far as the grid goes.
    pub fn block(self, columns: Range<usize>, rows: Range<usize>) -> Vec<usize> {
        let row = |y| (columns.start..columns.end.min(self.columns)).map(move |x| y * self.columns + x);
        (rows.start..rows.end.min(self.rows)).flat_map(row).collect()
    }

    /// The squares of this side that cover the grid. Those at the right and the bottom may be cut short.
    pub fn windows(self, side: usize) -> Vec<Vec<usize>> {
        let row = |y| (0..self.columns).step_by(side).map(move |x| self.block(x..x + side, y..y + side));
        (0..self.rows).step_by(side).flat_map(row).collect()
    }

    /// For each token, the four that it covers in the doubled grid.
    pub fn quarters(self, tokens: &[usize]) -> Vec<usize> {
        let line = 2 * self.columns;
        let corner = |token: &usize| 2 * (token / self.columns * line + token % self.columns);
        tokens
            .iter()
            .map(corner)
            .flat_map(|first| [first, first + 1, first + line, first + line + 1])
            .collect()
    }
}
