//! A prompt and a picture's features to four masks.

use super::WIDTH;
use super::encoder::Features;
use super::grid::Grid;
use super::prompt::{Mark, PromptEncoder};
use super::transformer::{Projected, Transformer};
use crate::nn::ops::{Linear, Norm, Tensor};
use crate::nn::weights::Weights;
use crate::plane::Plane;
use crate::{Point, Result};

const MASKS: usize = 4;
/// The channels after the first doubling of the resolution, and after the second.
const MIDDLE: usize = 64;
const FINE: usize = 32;
/// Where the learned tokens stand. The first says whether there is an object at all, which matters only in video.
const QUALITY_TOKEN: usize = 1;
const FIRST_MASK_TOKEN: usize = 2;

/// All that the decoder can know of a picture's cells before it has a prompt.
pub struct Cells {
    features: Features,
    positions: Tensor,
    projected: Projected,
}

impl Cells {
    pub fn gather(&self, cells: &[usize]) -> Self {
        let Features { coarse, middle, fine } = &self.features;
        let [coarse, middle, fine, positions] =
            [coarse, middle, fine, &self.positions].map(|all| all.gather(cells));
        Self {
            features: Features { coarse, middle, fine },
            positions,
            projected: self.projected.gather(cells),
        }
    }
}

pub struct Decoder {
    prompts: PromptEncoder,
    /// What every cell is told: that there is no earlier frame, and no earlier mask.
    no_history: Tensor,
    /// The tokens that go before a prompt's, and come out as the answers.
    learned: Vec<f32>,
    transformer: Transformer,
    doublings: [Linear; 2],
    norm: Norm,
    /// Each turns a mask's token into the weights of the fine channels.
    mask_heads: Vec<Head>,
    quality_head: Head,
}

impl Decoder {
    pub fn read(weights: &Weights) -> Result<Self> {
        let name = |part: &str| format!("mask_decoder.{part}");
        let tokens = |part, count| weights.vector(&name(part), count * WIDTH);
        // A transposed convolution of 2 x 2 is a layer that gives each channel for each of four quarters.
        let doubling = |index: u8, inputs, channels| -> Result<[Tensor; 2]> {
            let matrix =
                weights.tensor(&name(&format!("upscale_conv{index}.weight")), 4 * channels, inputs)?;
            let biases = weights.vector(&name(&format!("upscale_conv{index}.bias")), channels)?;
            Ok([
                matrix.transposed(inputs, 4 * channels),
                Tensor::new(1, biases.repeat(4)).transposed(4, channels),
            ])
        };
        let by_quarter: Vec<usize> = (0..4 * MIDDLE).map(|i| i % MIDDLE * 4 + i / MIDDLE).collect();
        let first = doubling(1, WIDTH, MIDDLE)?.map(|tensor| tensor.gather(&by_quarter));
        let mask_head = |mask| Head::read(weights, &name(&format!("output_hypernetworks_mlps.{mask}")), FINE);
        Ok(Self {
            prompts: PromptEncoder::read(weights)?,
            no_history: weights.tensor("no_memory_embedding", 1, WIDTH)?
                + &weights.tensor("prompt_encoder.no_mask_embed.weight", 1, WIDTH)?,
            learned: [
                tokens("obj_score_token.weight", 1)?,
                tokens("iou_token.weight", 1)?,
                tokens("mask_tokens.weight", MASKS)?,
            ]
            .concat(),
            transformer: Transformer::read(weights)?,
            doublings: [first, doubling(2, MIDDLE, FINE)?]
                .map(|[matrix, biases]| Linear::from_floats(&matrix, biases.values)),
            norm: weights.norm(&name("upscale_layer_norm"), MIDDLE, 1e-6)?,
            mask_heads: (0..MASKS).map(mask_head).collect::<Result<_>>()?,
            quality_head: Head::read(weights, &name("iou_prediction_head"), MASKS)?,
        })
    }

    pub fn prepare(&self, mut features: Features, grid: Grid) -> Cells {
        features.coarse += &self.no_history;
        let positions = self.prompts.positions(grid);
        Cells { projected: self.transformer.prepare(&features.coarse, &positions), features, positions }
    }

    /// Each mask's predicted quality, and its logits.
    pub fn decode(&self, cells: &Cells, grid: Grid, marks: &[(Mark, Point)]) -> [(f32, Plane); MASKS] {
        let Cells { features, positions, projected } = cells;
        let prompt = Tensor::new(WIDTH, [&self.learned[..], &self.prompts.tokens(marks)].concat());
        let [tokens, coarse] = self.transformer.apply(&prompt, &features.coarse, positions, projected);

        let middle =
            self.norm.apply((self.doublings[0].apply(&coarse) + &features.middle).reshaped(MIDDLE)).gelu();
        let fine = (self.doublings[1].apply(&middle) + &features.fine).gelu();
        let factors: [Vec<f32>; MASKS] =
            std::array::from_fn(|mask| self.mask_heads[mask].apply(&tokens, FIRST_MASK_TOKEN + mask));
        let mut qualities = self.quality_head.apply(&tokens, QUALITY_TOKEN).into_iter();
        logits(&fine, grid, &factors).map(|logits| (sigmoid(qualities.next().unwrap_or_default()), logits))
    }
}

/// For each mask, the sum of the fine channels times its factors. A row of `fine` is a quarter of a cell.
fn logits(fine: &Tensor, grid: Grid, factors: &[Vec<f32>; MASKS]) -> [Plane; MASKS] {
    let factors: [[[f32; 4]; MASKS]; FINE] =
        std::array::from_fn(|channel| factors.each_ref().map(|factors| [factors[channel]; 4]));
    let mut planes = [(); MASKS].map(|()| Plane::filled(4 * grid.columns, 4 * grid.rows, 0.0));
    let places = grid.doubled().quarters(&grid.quarters(&grid.all()));
    for (row, places) in fine.rows().zip(places.as_chunks::<4>().0) {
        let mut sums = [[0.0; 4]; MASKS];
        for (values, factors) in row.as_chunks::<4>().0.iter().zip(&factors) {
            for mask in 0..MASKS {
                sums[mask] = std::array::from_fn(|i| sums[mask][i] + factors[mask][i] * values[i]);
            }
        }
        for (plane, sums) in planes.iter_mut().zip(sums) {
            plane.values[places[0]..][..2].copy_from_slice(&sums[..2]);
            plane.values[places[2]..][..2].copy_from_slice(&sums[2..]);
        }
    }
    planes
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// Three layers that read an answer from one token.
struct Head([Linear; 3]);

impl Head {
    fn read(weights: &Weights, name: &str, outputs: usize) -> Result<Self> {
        let layer =
            |part, outputs| weights.layer(&format!("{name}.{part}"), WIDTH, outputs).map(|l| l.linear());
        Ok(Self([layer("proj_in", WIDTH)?, layer("layers.0", WIDTH)?, layer("proj_out", outputs)?]))
    }

    fn apply(&self, tokens: &Tensor, index: usize) -> Vec<f32> {
        let [first, second, last] = &self.0;
        last.apply(&second.apply(&first.apply(&tokens.gather(&[index])).relu()).relu()).values
    }
}
