//! Pixels to features at three resolutions: the Hiera transformer, and a feature pyramid over it.

use std::sync::Mutex;

use super::WIDTH;
use super::grid::Grid;
use crate::kernels::dot::{add_scaled, dot};
use crate::nn::input::{bicubic_taps, standardised};
use crate::nn::ops::{Linear, Norm, Perceptron, Precision, Tensor, attend, query_scale, spread};
use crate::nn::weights::Weights;
use crate::{Picture, Result};

/// A token starts as a square of this many pixels a side...
const KERNEL: usize = 7;
/// ...and tokens are this many pixels apart.
const STRIDE: usize = 4;
/// A patch's channels, padded to an even count.
const PATCH_VALUES: usize = 3 * KERNEL * KERNEL + 1;
/// The length of an attention head, and of the first stage's tokens.
const HEAD: usize = 96;
/// The sides of the two learned tables of positions: one is stretched over the picture, and one repeats.
const STRETCHED: usize = 7;
const REPEATED: usize = 8;
/// The side of each block's windows, stage by stage, where `None` sees the whole picture. A stage's first block
/// halves the grid and doubles the tokens' length, except in the first stage.
const STAGES: [&[Option<usize>]; 4] = [
    &[Some(8)],
    &[Some(8), Some(4)],
    &[Some(4), Some(14), None, Some(14), None, Some(14), None],
    &[Some(14), Some(7)],
];
/// Small windows go through a block together, up to about this many tokens.
const BATCH: usize = 192;
const EPSILON: f32 = 1e-6;

/// What the decoder reads. Each has a row for each cell.
pub struct Features {
    pub coarse: Tensor,
    /// The cell's four quarters, each of 64 channels.
    pub middle: Tensor,
    /// For each quarter, 32 channels, each of that quarter's four quarters.
    pub fine: Tensor,
}

pub struct Encoder {
    projection: Linear,
    stretched_positions: Tensor,
    repeated_positions: Tensor,
    /// Each stage's blocks, and the layer that takes its output into the pyramid.
    stages: Vec<(Vec<Block>, Linear)>,
}

impl Encoder {
    pub fn read(weights: &Weights) -> Result<Self> {
        let name = |part: &str| format!("vision_encoder.backbone.{part}");
        let positions = |part, side: usize| -> Result<Tensor> {
            Ok(weights.tensor(&name(part), side * side, HEAD)?.transposed(HEAD, side * side))
        };
        let kernels = weights.tensor(&name("patch_embed.projection.weight"), HEAD, PATCH_VALUES - 1)?;
        let by_pixel = kernels.transposed(3, KERNEL * KERNEL);
        let padded = by_pixel.rows().flat_map(|row| row.iter().copied().chain([0.0])).collect();
        let biases = weights.vector(&name("patch_embed.projection.bias"), HEAD)?;
        let (mut stages, mut index) = (Vec::new(), 0);
        for (stage, windows) in STAGES.into_iter().enumerate() {
            let mut blocks = Vec::new();
            for &window in windows {
                let pools = stage > 0 && blocks.is_empty();
                blocks.push(Block::read(
                    weights,
                    &name(&format!("blocks.{index}")),
                    HEAD << stage,
                    pools,
                    window,
                )?);
                index += 1;
            }
            stages.push((blocks, read_lateral(weights, stage)?));
        }
        Ok(Self {
            projection: Linear::from_floats(&Tensor::new(PATCH_VALUES, padded), biases),
            stretched_positions: positions("pos_embed", STRETCHED)?,
            repeated_positions: positions("pos_embed_window", REPEATED)?,
            stages,
        })
    }

    pub fn encode(&self, picture: &Picture) -> Features {
        let mut grid = Grid { columns: picture.width() / STRIDE, rows: picture.height() / STRIDE };
        let mut tokens = self.embed(picture, grid);
        let [fine, middle, coarse, top] = std::array::from_fn(|stage| {
            let (blocks, lateral) = &self.stages[stage];
            for block in blocks {
                (tokens, grid) = block.apply(&tokens, grid);
            }
            lateral.apply(&tokens)
        });
        let cells = grid.doubled();
        let parent = |cell: usize| cell / cells.columns / 2 * grid.columns + cell % cells.columns / 2;
        let quarters = cells.quarters(&cells.all());
        Features {
            coarse: coarse + &top.gather(&(0..cells.count()).map(parent).collect::<Vec<_>>()),
            middle: middle.gather(&quarters).reshaped(WIDTH),
            fine: fine
                .gather(&cells.doubled().quarters(&quarters))
                .transposed(4, fine.width)
                .reshaped(2 * WIDTH),
        }
    }

    fn embed(&self, picture: &Picture, grid: Grid) -> Tensor {
        let margin = KERNEL / 2;
        let line = picture.width() + margin;
        let mut padded = vec![[0.0; 3]; line * (picture.height() + margin)];
        for (y, row) in padded.chunks_exact_mut(line).skip(margin).enumerate() {
            row[margin..]
                .iter_mut()
                .zip(picture.pixels.row(y))
                .for_each(|(to, &from)| *to = standardised(from));
        }
        let mut tokens = Vec::with_capacity(grid.count() * HEAD);
        let mut patches = Tensor::zeros(grid.columns, PATCH_VALUES);
        for row in 0..grid.rows {
            for (column, patch) in patches.rows_mut().enumerate() {
                for (y, values) in patch.chunks_exact_mut(3 * KERNEL).enumerate() {
                    let start = (row * STRIDE + y) * line + column * STRIDE;
                    values.copy_from_slice(padded[start..][..KERNEL].as_flattened());
                }
            }
            tokens.extend((self.projection.apply(&patches) + &self.positions(grid, row)).values);
        }
        Tensor::new(HEAD, tokens)
    }

    /// The encoded positions of one row of tokens.
    fn positions(&self, grid: Grid, row: usize) -> Tensor {
        let frame = 4 * grid.halved().halved().frame();
        let taps = |index, count| bicubic_taps(index + (frame - count) / 2, frame, STRETCHED);
        let mut learned = Tensor::zeros(STRETCHED, HEAD);
        for (y, down) in taps(row, grid.rows) {
            add_scaled(&mut learned.values, down, &self.stretched_positions.values[y * STRETCHED * HEAD..]);
        }
        let repeats: Vec<usize> =
            (0..grid.columns).map(|x| row % REPEATED * REPEATED + x % REPEATED).collect();
        let mut positions = self.repeated_positions.gather(&repeats);
        for (column, position) in positions.rows_mut().enumerate() {
            for (x, across) in taps(column, grid.columns) {
                add_scaled(position, across, learned.row(x));
            }
        }
        positions
    }
}

/// The pyramid's layer for a stage. The decoder narrows the two finest at once, so each pair is folded into one layer.
fn read_lateral(weights: &Weights, stage: usize) -> Result<Linear> {
    let name = format!("vision_encoder.neck.convs.{}", 3 - stage);
    if stage > 1 {
        return Ok(weights.layer(&name, HEAD << stage, WIDTH)?.linear());
    }
    let read = |name: String, inputs, outputs| -> Result<_> {
        let biases = weights.vector(&format!("{name}.bias"), outputs)?;
        Ok((weights.tensor(&format!("{name}.weight"), outputs, inputs)?, biases))
    };
    let (matrix, biases) = read(name, HEAD << stage, WIDTH)?;
    let (narrowing, mut narrow_biases) = read(format!("mask_decoder.conv_s{stage}"), WIDTH, 32 << stage)?;
    let mut folded = Tensor::zeros(narrowing.height(), matrix.width);
    for ((folded, bias), factors) in folded.rows_mut().zip(&mut narrow_biases).zip(narrowing.rows()) {
        factors.iter().zip(matrix.rows()).for_each(|(&factor, row)| add_scaled(folded, factor, row));
        *bias += dot(factors, &biases);
    }
    Ok(Linear::from_floats(&folded, narrow_biases))
}

/// Attention within windows, then a perceptron, each added to the tokens.
struct Block {
    width: usize,
    window: Option<usize>,
    /// Whether each square of four tokens becomes one.
    pools: bool,
    norm: Norm,
    /// To queries, keys and values and, in a block that pools, to the longer tokens.
    projections: Vec<Linear>,
    merge: Linear,
    perceptron: Perceptron,
}

impl Block {
    fn read(weights: &Weights, name: &str, width: usize, pools: bool, window: Option<usize>) -> Result<Self> {
        let inputs = if pools { width / 2 } else { width };
        let layer = |part, inputs, outputs| weights.layer(&format!("{name}.{part}"), inputs, outputs);
        let joint = layer("attn.qkv", inputs, 3 * width)?;
        let third = |index: usize| joint.outputs(&(index * width..(index + 1) * width).collect::<Vec<_>>());
        let mut projections =
            vec![third(0).times(&[query_scale(HEAD)]).linear(), third(1).linear(), third(2).linear()];
        if pools {
            projections.push(layer("proj", inputs, width)?.linear());
        }
        Ok(Self {
            width,
            window,
            pools,
            norm: weights.norm(&format!("{name}.layer_norm1"), inputs, EPSILON)?,
            projections,
            merge: layer("attn.proj", width, width)?.linear(),
            perceptron: Perceptron {
                norm: weights.norm(&format!("{name}.layer_norm2"), width, EPSILON)?,
                expand: layer("mlp.proj_in", width, 4 * width)?.linear(),
                contract: layer("mlp.proj_out", 4 * width, width)?.linear(),
            },
        })
    }

    fn apply(&self, tokens: &Tensor, grid: Grid) -> (Tensor, Grid) {
        let keys = self.window.map_or(grid.count(), |side| side * side);
        let grid = if self.pools { grid.halved() } else { grid };
        let windows = match self.window {
            Some(side) => grid.windows(if self.pools { side / 2 } else { side }),
            None => vec![grid.all()],
        };
        let output = Mutex::new(Tensor::zeros(grid.count(), self.width));
        let alike = windows.chunk_by(|a, b| a.len() == b.len());
        let batches = alike.flat_map(|alike| alike.chunks((BATCH / keys).max(1))).collect();
        spread(batches, 4 * tokens.values.len() as u64 * self.width as u64, |batch: &[Vec<usize>]| {
            let targets = batch.concat();
            let sources = if self.pools { &grid.quarters(&targets) } else { &targets };
            let attended = self.attend(tokens.gather(sources), batch.len(), keys);
            output.lock().expect("copying cannot panic").scatter(&targets, &attended);
        });
        let mut output = output.into_inner().expect("copying cannot panic");
        self.perceptron.add_to(&mut output, Precision::Fine);
        (output, grid)
    }

    /// The tokens of some equal windows, with attention added. A whole window has `keys` tokens.
    fn attend(&self, mut tokens: Tensor, windows: usize, keys: usize) -> Tensor {
        let count = tokens.height() / windows;
        let mut normal = self.norm.apply(tokens.clone());
        // Windows that are cut short are filled up with zeros, whose keys and values need be computed only once.
        if count < keys {
            normal.values.resize(normal.values.len() + normal.width, 0.0);
        }
        let mut projected = Linear::apply_each(&self.projections, &normal, Precision::Fine);
        if count < keys {
            let source =
                |i: usize| if i % keys < count { i / keys * count + i % keys } else { windows * count };
            let sources: Vec<usize> = (0..windows * keys).map(source).collect();
            for (index, tensor) in projected.iter_mut().enumerate() {
                match index {
                    1 | 2 => *tensor = tensor.gather(&sources),
                    _ => tensor.values.truncate(windows * count * self.width),
                }
            }
        }
        if self.pools {
            (projected[0], tokens) = (projected[0].max_pooled(), projected[3].max_pooled());
        }
        tokens + &self.merge.apply(&attend([&projected[0], &projected[1], &projected[2]], HEAD, windows))
    }
}
