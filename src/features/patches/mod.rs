//! Learned descriptors of image patches: the DINOv2-small vision transformer (Oquab et al., 2023).
//!
//! 1. `embedding`: each square of 14 x 14 pixels becomes a token of 384 numbers, and a class token is added.
//! 2. `block`: twelve times, tokens exchange information (`attention`) and pass through a small perceptron.
//! 3. The tokens are normalised, and returned as [`Patches`].
//!
//! Weights are rounded to 8 bits with a scale for each output (`weights`), and activations to 14 bits with
//! a scale for each token. Products are then exact integers, so every target gives the same bits.

mod attention;
mod block;
mod embedding;
mod weights;

pub use weights::pack;

use self::block::{Block, Norm, Scratch};
use self::embedding::Embedding;
use self::weights::Weights;
use crate::{Picture, Result};

/// The side of a patch, in pixels.
pub const PATCH: usize = 14;
/// The length of a descriptor.
pub const DIMENSIONS: usize = 384;
/// How many blocks the network has.
pub const LAYERS: usize = 12;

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

/// The network with its weights, which take 45 MB.
pub struct Network {
    embedding: Embedding,
    blocks: Vec<Block>,
    norm: Norm,
}

impl Network {
    /// Reads the output of [`pack`], or the published `model.safetensors` itself.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if weights::is_published(bytes) {
            return Self::from_bytes(&pack(bytes)?);
        }
        let weights = Weights::open(bytes)?;
        Ok(Self {
            embedding: Embedding::read(&weights)?,
            blocks: (0..LAYERS).map(|layer| Block::read(&weights, layer)).collect::<Result<_>>()?,
            norm: Norm::read(&weights, "layernorm")?,
        })
    }

    /// The last layer's descriptors. A picture whose sides are not multiples of [`PATCH`] is stretched to
    /// the nearest that are. Time grows with the square of the patches, from about 2,000 on.
    pub fn patches(&self, picture: &Picture) -> Patches {
        let [last] = self.patches_after(picture, [LAYERS]);
        last
    }

    /// As [`Self::patches`], after each of some rising numbers of blocks, in one pass.
    pub fn patches_after<const N: usize>(&self, picture: &Picture, depths: [usize; N]) -> [Patches; N] {
        let [columns, rows] =
            [picture.width(), picture.height()].map(|side| ((side + PATCH / 2) / PATCH).max(1));
        let mut tokens =
            self.embedding.tokens(&picture.resample(picture.bounds(), columns * PATCH, rows * PATCH));
        let (mut scratch, mut done) = (Scratch::default(), 0);
        depths.map(|depth| {
            self.blocks[done..depth].iter().for_each(|block| block.apply(&mut tokens, &mut scratch));
            done = depth;
            let mut tokens = tokens.clone();
            self.norm.apply(&mut tokens);
            let class = tokens.pop().expect("the class token is last");
            Patches { columns, rows, tokens, class }
        })
    }
}
