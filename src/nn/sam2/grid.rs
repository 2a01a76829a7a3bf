//! Where tokens lie in a picture. Tokens are kept row by row, and named by their indices.

use std::ops::Range;

/// A crop is taken for the middle of a square frame of at least this many cells. Positions then change from cell to
/// cell more nearly as they did in training, which makes small crops' outlines two points better.
const LEAST_FRAME: usize = 32;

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

    /// The side of the frame that a grid of cells lies in.
    pub fn frame(self) -> usize {
        self.columns.max(self.rows).max(LEAST_FRAME)
    }

    /// A place along a grid of cells, across (axis 0) or down (1), as a share of its frame.
    pub fn share(self, axis: usize, place: f32) -> f32 {
        0.5 + (place - [self.columns, self.rows][axis] as f32 / 2.0) / self.frame() as f32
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
