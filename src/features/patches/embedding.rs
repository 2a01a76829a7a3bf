//! Pixels to tokens.

use super::weights::Weights;
use super::{DIMENSIONS, PATCH, Token};
use crate::kernels::activations::quantise;
use crate::kernels::dot::add_scaled;
use crate::kernels::matmul::{Columns, Rows};
use crate::{Picture, Result};

/// Patches along each side of the square that the positions were learned for.
const GRID: usize = 37;
const PATCH_VALUES: usize = 3 * PATCH * PATCH;
/// The mean and standard deviation of each channel in the training images, in 0..1.
const CHANNELS: [(f32, f32); 3] = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];

pub struct Embedding {
    projection: Columns,
    class: Token,
    /// The class token's, then the grid's row by row.
    positions: Vec<Token>,
}

impl Embedding {
    pub fn read(weights: &Weights) -> Result<Self> {
        let tokens = |name, count| Ok(weights.vector(name, count * DIMENSIONS)?.as_chunks().0.to_vec());
        Ok(Self {
            projection: weights
                .linear("embeddings.patch_embeddings.projection", PATCH_VALUES, DIMENSIONS)?
                .columns(),
            class: tokens("embeddings.cls_token", 1)?[0],
            positions: tokens("embeddings.position_embeddings", 1 + GRID * GRID)?,
        })
    }

    /// A token for each patch, row by row, and then the class token.
    pub fn tokens(&self, picture: &Picture) -> Vec<Token> {
        let (columns, rows) = (picture.width() / PATCH, picture.height() / PATCH);
        let mut tokens = Vec::with_capacity(columns * rows + 1);
        let (mut integers, mut product) = (Rows::default(), Vec::new());
        for row in 0..rows {
            let patches: Vec<_> = (0..columns).map(|column| standardised(picture, column, row)).collect();
            quantise(
                patches.iter().map(|patch| patch.as_flattened()),
                super::block::ACTIVATION_LIMIT,
                &mut integers,
            );
            self.projection.multiply(&integers, &mut product);
            for (column, &(mut token)) in product.as_chunks().0.iter().enumerate() {
                for (y, down) in bicubic_taps(row, rows) {
                    for (x, across) in bicubic_taps(column, columns) {
                        add_scaled(&mut token, down * across, &self.positions[1 + y * GRID + x]);
                    }
                }
                tokens.push(token);
            }
        }
        tokens.push(std::array::from_fn(|i| self.class[i] + self.positions[0][i]));
        tokens
    }
}

/// One patch, channel by channel. Transparent pixels fade to the mean colour.
fn standardised(picture: &Picture, column: usize, row: usize) -> [[f32; PATCH * PATCH]; 3] {
    let mut channels = [[0.0; PATCH * PATCH]; 3];
    for y in 0..PATCH {
        for (x, pixel) in picture.pixels.row(row * PATCH + y)[column * PATCH..][..PATCH].iter().enumerate() {
            for ((values, (mean, deviation)), &level) in channels.iter_mut().zip(CHANNELS).zip(pixel) {
                let gain = f32::from(pixel[3]) * (1.0 / (255.0 * 255.0 * deviation));
                values[y * PATCH + x] = (f32::from(level) - 255.0 * mean) * gain;
            }
        }
    }
    channels
}

/// The four learned positions that stand for place `index` of `count`, weighted as PyTorch's bicubic resize does.
fn bicubic_taps(index: usize, count: usize) -> [(usize, f32); 4] {
    const SHARPNESS: f32 = -0.75;
    let source = (index as f32 + 0.5) * GRID as f32 / count as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|step| {
        let place = source.floor() + step;
        let d = (place - source).abs();
        let weight = if d <= 1.0 {
            ((SHARPNESS + 2.0) * d - (SHARPNESS + 3.0)) * d * d + 1.0
        } else {
            SHARPNESS * (((d - 5.0) * d + 8.0) * d - 4.0)
        };
        ((place as usize).min(GRID - 1), weight)
    })
}
