//! Segment Anything 2.1 tiny (Ravi et al., 2024), for still images.
//!
//! 1. `encoder`: a hierarchical transformer turns a crop into an [`Embedding`]. This is the slow part, done once.
//! 2. `transformer`: a prompt's tokens and the embedding's cells attend to each other.
//! 3. `decoder`: the cells are enlarged to a quarter of the crop's resolution, and give four masks.
//!
//! The published network takes 1024 x 1024 pixels. Here a crop may have any multiple of 32 pixels on each side, and a
//! prompt may be decoded on a part of its embedding. Time falls with the area in both cases.

mod decoder;
mod encoder;
mod grid;
mod prompt;
mod transformer;

pub use prompt::{Click, Prompt};

use self::decoder::{Cells, Decoder};
use self::encoder::Encoder;
use self::grid::Grid;
use super::ops::Busy;
use super::weights::{Model, Weights};
use crate::plane::Plane;
use crate::{Picture, Point, Rect, Result};

/// The sides of an encoded crop are multiples of this many pixels.
pub const SIDE_STEP: usize = 32;
/// The side of a cell of an [`Embedding`], in pixels of the encoded crop.
pub const CELL: usize = 16;
/// The length of the tokens that the decoder works on.
const WIDTH: usize = 256;

/// The network with its weights, which take 64 MB.
pub struct Segmenter {
    encoder: Encoder,
    decoder: Decoder,
}

/// An encoded crop, which answers any number of prompts. It takes 26 bytes for each encoded pixel.
pub struct Embedding {
    region: Rect,
    grid: Grid,
    cells: Cells,
}

/// One reading of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The network's estimate of the mask's overlap with the truth, in 0..1.
    pub quality: f32,
    /// Positive inside the object. There are four to the side of a cell.
    pub logits: Plane,
    /// The part of the image that the logits cover.
    pub region: Rect,
}

impl Segmenter {
    /// Reads the packed weights, or the published `model.safetensors` itself.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = Model::Sam2.packed(bytes)?;
        let weights = Weights::open(Model::Sam2, &file)?;
        Ok(Self { encoder: Encoder::read(&weights)?, decoder: Decoder::read(&weights)? })
    }

    /// Encodes a region of the picture, stretched to a width and height that are rounded up to [`SIDE_STEP`].
    /// The region lies inside the picture.
    pub fn encode(&self, picture: &Picture, region: Rect, size: [usize; 2]) -> Embedding {
        let _busy = Busy::now();
        let [width, height] = size.map(|side| side.max(1).next_multiple_of(SIDE_STEP));
        let grid = Grid { columns: width / CELL, rows: height / CELL };
        let features = self.encoder.encode(&picture.resample(region, width, height));
        Embedding { region, grid, cells: self.decoder.prepare(features, grid) }
    }

    /// Four masks for a prompt in the picture's pixels. The first suits a box or several clicks. The others are the
    /// readings of a lone click, which may mean a part of a thing or the whole.
    ///
    /// Only the cells that touch `within` are looked at.
    pub fn decode(&self, embedding: &Embedding, prompt: &Prompt, within: Rect) -> [Prediction; 4] {
        let _busy = Busy::now();
        let Embedding { region, grid, ref cells } = *embedding;
        let (across, down) = (region.width() / grid.columns as f32, region.height() / grid.rows as f32);
        let in_cells = |x: f32, y: f32| Point::new((x - region.x0) / across, (y - region.y0) / down);
        let span = |from: f32, to: f32, count: usize| {
            let first = (from as usize).min(count - 1);
            first..(to.ceil() as usize).clamp(first + 1, count)
        };
        let (from, to) = (in_cells(within.x0, within.y0), in_cells(within.x1, within.y1));
        let (columns, rows) = (span(from.x, to.x, grid.columns), span(from.y, to.y, grid.rows));
        let part = Grid { columns: columns.len(), rows: rows.len() };
        let (left, top) = (region.x0 + columns.start as f32 * across, region.y0 + rows.start as f32 * down);
        let region = Rect::new(left, top, left + part.columns as f32 * across, top + part.rows as f32 * down);

        // The network was trained on the indices of pixels, to which it adds a half.
        let place = |at: Point| {
            let Point { x, y } = in_cells(at.x, at.y) + Point::new(0.5, 0.5) * (1.0 / CELL as f32);
            Point::new(grid.share(0, x), grid.share(1, y))
        };
        let gathered = (part != grid).then(|| cells.gather(&grid.block(columns, rows)));
        let masks = self.decoder.decode(gathered.as_ref().unwrap_or(cells), part, &prompt.marks(place));
        masks.map(|(quality, logits)| Prediction { quality, logits, region })
    }
}

impl Embedding {
    /// The part of the picture that was encoded.
    pub fn region(&self) -> Rect {
        self.region
    }
}
