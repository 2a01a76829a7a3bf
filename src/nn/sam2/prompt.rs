//! What the user says about an object, and the tokens that stand for it.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::WIDTH;
use super::grid::Grid;
use crate::nn::ops::Tensor;
use crate::nn::weights::Weights;
use crate::{Point, Rect, Result};

/// A box round an object, points on and off it, or both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prompt {
    /// A tight box.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
    /// In any order.
    pub points: Vec<Click>,
}

/// A point that belongs to the object, or does not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Click {
    /// Where it is.
    pub at: Point,
    /// Whether it is on the object.
    pub inside: bool,
}

/// What a point of a prompt means, in the order of the learned tokens.
#[derive(Clone, Copy)]
pub enum Mark {
    Outside,
    Inside,
    TopLeft,
    BottomRight,
}

impl Prompt {
    /// The object in a box.
    pub fn boxed(bounds: Rect) -> Self {
        Self { bounds: Some(bounds), points: Vec::new() }
    }

    /// The object at a point.
    pub fn click(at: Point) -> Self {
        Self { bounds: None, points: vec![Click { at, inside: true }] }
    }

    /// The clicks and corners, each moved by `place`.
    pub(super) fn marks(&self, place: impl Fn(Point) -> Point) -> Vec<(Mark, Point)> {
        let click = |click: &Click| (if click.inside { Mark::Inside } else { Mark::Outside }, click.at);
        let corners = |Rect { x0, y0, x1, y1 }| {
            [(Mark::TopLeft, Point::new(x0, y0)), (Mark::BottomRight, Point::new(x1, y1))]
        };
        let marks = self.points.iter().map(click).chain(self.bounds.into_iter().flat_map(corners));
        marks.map(|(mark, at)| (mark, place(at))).collect()
    }
}

pub struct PromptEncoder {
    /// Random frequencies, across and then down.
    frequencies: Tensor,
    /// One for each kind of [`Mark`].
    marks: Tensor,
    /// The token that ends every prompt.
    end: Vec<f32>,
}

impl PromptEncoder {
    pub fn read(weights: &Weights) -> Result<Self> {
        Ok(Self {
            frequencies: weights.tensor(
                "prompt_encoder.shared_embedding.positional_embedding",
                2,
                WIDTH / 2,
            )?,
            marks: weights.tensor("prompt_encoder.point_embed.weight", 4, WIDTH)?,
            end: weights.vector("prompt_encoder.not_a_point_embed.weight", WIDTH)?,
        })
    }

    /// A token for each mark, whose place is in shares of the frame, and one more.
    pub fn tokens(&self, marks: &[(Mark, Point)]) -> Vec<f32> {
        let mut tokens = Vec::new();
        for &(mark, at) in marks {
            let position = position(&self.waves(0, at.x), &self.waves(1, at.y));
            tokens.extend(position.iter().zip(self.marks.row(mark as usize)).map(|(a, b)| a + b));
        }
        tokens.extend(&self.end);
        tokens
    }

    /// The encoded position of each cell's centre.
    pub fn positions(&self, grid: Grid) -> Tensor {
        let waves = |axis, count| -> Vec<_> {
            (0..count).map(|index| self.waves(axis, grid.share(axis, index as f32 + 0.5))).collect()
        };
        let (columns, rows) = (waves(0, grid.columns), waves(1, grid.rows));
        let mut positions = Vec::with_capacity(grid.count() * WIDTH);
        for down in &rows {
            columns.iter().for_each(|across| positions.extend(position(across, down)));
        }
        Tensor::new(WIDTH, positions)
    }

    /// The sine and cosine of each frequency's phase, at a share of one axis.
    fn waves(&self, axis: usize, share: f32) -> Vec<(f32, f32)> {
        let wave = |frequency: &f32| libm::sincosf(TAU * (2.0 * share - 1.0) * frequency);
        self.frequencies.row(axis).iter().map(wave).collect()
    }
}

/// The sines, then the cosines, of the sums of the two axes' phases.
fn position(across: &[(f32, f32)], down: &[(f32, f32)]) -> [f32; WIDTH] {
    let mut position = [0.0; WIDTH];
    for (i, (a, b)) in across.iter().zip(down).enumerate() {
        (position[i], position[WIDTH / 2 + i]) = (a.0 * b.1 + a.1 * b.0, a.1 * b.1 - a.0 * b.0);
    }
    position
}
