//! Learned descriptors of image patches: the DINOv2-small vision transformer (Oquab et al., 2023).
//!
//! 1. Each square of 14 x 14 pixels becomes a token of 384 numbers, and a class token is added.
//! 2. Twelve times, tokens exchange information by attention, and pass through a small perceptron.
//! 3. The tokens are normalised, and returned as [`Patches`].

use super::input::{bicubic_taps, standardised};
use super::ops::{Busy, Linear, Norm, Perceptron, Precision, Tensor, attend, query_scale};
use super::weights::{Model, Weights};
use crate::kernels::dot::add_scaled;
use crate::{Picture, Result};

/// The side of a patch, in pixels.
pub const PATCH: usize = 14;
/// The length of a descriptor.
pub const DIMENSIONS: usize = 384;
/// How many blocks the network has.
pub const LAYERS: usize = 12;
/// The length of an attention head.
const HEAD: usize = 64;
/// Patches along each side of the square that the positions were learned for.
const GRID: usize = 37;
const PATCH_VALUES: usize = 3 * PATCH * PATCH;
const EPSILON: f32 = 1e-6;

/// What describes one patch, or a whole picture.
pub type Token = [f32; DIMENSIONS];

/// A picture's descriptors, as the network gives them: layer-normalised, but not of unit length.
#[derive(Clone, Debug, PartialEq)]
pub struct Patches {
    /// Patches across.
    pub columns: usize,
    /// Patches down.
    pub rows: usize,
    /// One for each patch, row by row.
    pub tokens: Vec<Token>,
    /// The summary of the whole picture.
    pub class: Token,
}

/// The network with its weights, which take 45 MB, or 63 on a machine that multiplies bytes quickly.
pub struct Network {
    projection: Linear,
    class: Tensor,
    /// The class token's, then the grid's row by row.
    positions: Tensor,
    blocks: Vec<Block>,
    norm: Norm,
}

impl Network {
    /// Reads the packed weights, or the published `model.safetensors` itself.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = Model::Dinov2.packed(bytes)?;
        let weights = Weights::open(Model::Dinov2, &file)?;
        Ok(Self {
            projection: weights
                .layer("embeddings.patch_embeddings.projection", PATCH_VALUES, DIMENSIONS)?
                .linear(),
            class: weights.tensor("embeddings.cls_token", 1, DIMENSIONS)?,
            positions: weights.tensor("embeddings.position_embeddings", 1 + GRID * GRID, DIMENSIONS)?,
            blocks: (0..LAYERS).map(|layer| Block::read(&weights, layer)).collect::<Result<_>>()?,
            norm: weights.norm("layernorm", DIMENSIONS, EPSILON)?,
        })
    }

    /// The last layer's descriptors. A picture whose sides are not multiples of [`PATCH`] is stretched to
    /// the nearest that are. Time grows with the square of the patches, from about 2,000 on.
    pub fn patches(&self, picture: &Picture) -> Patches {
        let [last] = self.run(picture, [LAYERS], Precision::Coarse);
        last
    }

    /// As [`Self::patches`], after each of some rising numbers of blocks, in one pass. Its activations all have
    /// 14 bits, which is slower. Saved classifiers rely on its results never changing.
    pub fn patches_after<const N: usize>(&self, picture: &Picture, depths: [usize; N]) -> [Patches; N] {
        self.run(picture, depths, Precision::Fine)
    }

    fn run<const N: usize>(
        &self,
        picture: &Picture,
        depths: [usize; N],
        precision: Precision,
    ) -> [Patches; N] {
        let _busy = Busy::now();
        let [columns, rows] =
            [picture.width(), picture.height()].map(|side| ((side + PATCH / 2) / PATCH).max(1));
        let mut tokens = self.embed(&picture.resample(picture.bounds(), columns * PATCH, rows * PATCH));
        let mut done = 0;
        depths.map(|depth| {
            self.blocks[done..depth].iter().for_each(|block| block.apply(&mut tokens, precision));
            done = depth;
            let mut tokens = self.norm.apply(tokens.clone()).values.as_chunks().0.to_vec();
            let class = tokens.pop().expect("the class token is last");
            Patches { columns, rows, tokens, class }
        })
    }

    /// A token for each patch, row by row, and then the class token.
    fn embed(&self, picture: &Picture) -> Tensor {
        let (columns, rows) = (picture.width() / PATCH, picture.height() / PATCH);
        let mut patches = Tensor::zeros(columns * rows, PATCH_VALUES);
        for (index, patch) in patches.rows_mut().enumerate() {
            let (left, top) = (index % columns * PATCH, index / columns * PATCH);
            for y in 0..PATCH {
                for (x, &pixel) in picture.pixels.row(top + y)[left..][..PATCH].iter().enumerate() {
                    for (channel, value) in standardised(pixel).into_iter().enumerate() {
                        patch[(channel * PATCH + y) * PATCH + x] = value;
                    }
                }
            }
        }
        let mut tokens = self.projection.apply(&patches);
        for (index, token) in tokens.rows_mut().enumerate() {
            for (y, down) in bicubic_taps(index / columns, rows, GRID) {
                for (x, across) in bicubic_taps(index % columns, columns, GRID) {
                    add_scaled(token, down * across, self.positions.row(1 + y * GRID + x));
                }
            }
        }
        tokens.values.extend((self.positions.gather(&[0]) + &self.class).values);
        tokens
    }
}

/// Attention, then a perceptron, each added to the tokens.
struct Block {
    coarsest: Precision,
    norm: Norm,
    /// To queries, keys and values.
    projections: [Linear; 3],
    merge: Linear,
    perceptron: Perceptron,
}

impl Block {
    /// Constant factors, and the gains of the two branches, are folded into the layers before them.
    fn read(weights: &Weights, layer: usize) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let square = |part| weights.layer(&name(&format!("attention.{part}")), DIMENSIONS, DIMENSIONS);
        let gains = |branch: u8| weights.vector(&name(&format!("layer_scale{branch}.lambda1")), DIMENSIONS);
        // The first block's activations have outliers: rounding them to 8 bits does more harm than all the others'.
        let coarsest = if layer == 0 { Precision::Fine } else { Precision::Coarse };
        Ok(Self {
            coarsest,
            norm: weights.norm(&name("norm1"), DIMENSIONS, EPSILON)?,
            projections: [
                square("attention.query")?.times(&[query_scale(HEAD)]).linear_for(coarsest),
                square("attention.key")?.linear_for(coarsest),
                square("attention.value")?.linear_for(coarsest),
            ],
            merge: square("output.dense")?.times(&gains(1)?).linear_for(coarsest),
            perceptron: Perceptron {
                norm: weights.norm(&name("norm2"), DIMENSIONS, EPSILON)?,
                expand: weights.layer(&name("mlp.fc1"), DIMENSIONS, 4 * DIMENSIONS)?.linear_for(coarsest),
                contract: weights
                    .layer(&name("mlp.fc2"), 4 * DIMENSIONS, DIMENSIONS)?
                    .times(&gains(2)?)
                    .linear_for(coarsest),
            },
        })
    }

    fn apply(&self, tokens: &mut Tensor, wanted: Precision) {
        let precision = if wanted == Precision::Fine { wanted } else { self.coarsest };
        let projected = Linear::apply_each(&self.projections, &self.norm.apply(tokens.clone()), precision);
        let attended = attend([&projected[0], &projected[1], &projected[2]], HEAD, 1);
        *tokens += &self.merge.apply_in(&attended, precision);
        self.perceptron.add_to(tokens, precision);
    }
}
