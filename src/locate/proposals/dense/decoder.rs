//! A small convolutional network that turns maps of evidence into boxes, in the manner of FCOS (Tian et al., 2019).
//!
//! It works at half patches, with a deeper path at whole patches that sees about ten across. Its weights are fixed:
//! `benches/locate_data/decoder.py` is the same network in PyTorch, and trains it. Products are exact integers, so
//! every target gives the same bits.

use std::sync::LazyLock;

use super::{colours, patches};
use crate::features::map::FeatureMap;
use crate::kernels::lanes::{larger, nearest, smaller};
use crate::kernels::matmul::{Columns, Rows};
use crate::nn::dinov2::DIMENSIONS;
use crate::plane::Plane;
use crate::{Point, Rect};

/// What 1 becomes when an activation is rounded. Activations stop at [`CEILING`], so no sum passes 32 bits.
const GAIN: f32 = 256.0;
const CEILING: f32 = 60.0;
/// The maps were rounded to this range for training.
const INPUT_CEILING: f32 = 4.0;
/// Values drawn straight from each descriptor, which say where things end whatever they are.
const PROJECTED: usize = 6;
const CONTEXT: usize = 5;
/// The log odds under which a cell proposes nothing.
const FLOOR: f32 = -3.2;

/// The decoder's input for one window.
pub struct Evidence {
    /// Four cells to a patch.
    pub colours: Plane<[f32; colours::CHANNELS]>,
    /// Two cells to a patch.
    pub templates: Plane<[f32; 4]>,
    pub patches: Plane<[f32; patches::CHANNELS]>,
    /// What holds for the whole window. The first says whether the method is `learned`.
    pub context: [f32; CONTEXT],
}

/// Rounded activations: row by row, cell by cell, channel by channel.
struct Tensor {
    width: usize,
    channels: usize,
    values: Vec<i16>,
}

impl Tensor {
    fn of_inputs(width: usize, channels: usize, inputs: &[f32]) -> Self {
        let round =
            |&value: &f32| nearest(smaller(larger(value, -INPUT_CEILING), INPUT_CEILING) * GAIN) as i16;
        Self { width, channels, values: inputs.iter().map(round).collect() }
    }

    fn height(&self) -> usize {
        self.values.len() / (self.width * self.channels)
    }

    fn cell(&self, x: usize, y: usize) -> &[i16] {
        &self.values[(y * self.width + x) * self.channels..][..self.channels]
    }

    /// This one's channels and then the other's.
    fn beside(&self, other: &Self) -> Self {
        let mut values = Vec::with_capacity(self.values.len() + other.values.len());
        for (ours, theirs) in self.values.chunks(self.channels).zip(other.values.chunks(other.channels)) {
            values.extend_from_slice(ours);
            values.extend_from_slice(theirs);
        }
        Self { width: self.width, channels: self.channels + other.channels, values }
    }

    /// Adds a tensor of the same size, or of half the size.
    fn plus(mut self, other: &Self) -> Self {
        let step = self.width / other.width;
        for (index, cell) in self.values.chunks_exact_mut(self.channels).enumerate() {
            let theirs = other.cell(index % self.width / step, index / self.width / step);
            cell.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += theirs);
        }
        self
    }

    fn relu(mut self) -> Self {
        self.values.iter_mut().for_each(|value| *value = (*value).clamp(0, (CEILING * GAIN) as i16));
        self
    }
}

/// A convolution with zero padding.
struct Layer {
    weights: Columns,
    outputs: usize,
    side: usize,
    stride: usize,
    dilation: usize,
}

impl Layer {
    /// Takes a scale and a bias for each output, and then the weights, from the start of `bytes`.
    fn read(bytes: &mut &[u8], [inputs, outputs, side, stride, dilation]: [usize; 5]) -> Self {
        let mut take = |count: usize| bytes.split_off(..count).expect("the table is whole");
        let [scales, biases] = [(); 2]
            .map(|()| take(4 * outputs).as_chunks().0.iter().copied().map(f32::from_le_bytes).collect());
        let weights: &[i8] = bytemuck::cast_slice(take(outputs * side * side * inputs));
        Self { weights: Columns::new(weights, scales, biases), outputs, side, stride, dilation }
    }

    fn apply(&self, input: &Tensor) -> Tensor {
        let (width, height, rows_in) =
            (input.width / self.stride, input.height() / self.stride, input.height());
        let padding = (self.dilation * (self.side - 1) + 1 - self.stride) / 2;
        let source = |at: usize, tap: usize| (at * self.stride + tap * self.dilation).wrapping_sub(padding);
        let (mut rows, mut product) =
            (Rows { values: Vec::new(), scales: vec![1.0 / GAIN; width] }, Vec::new());
        let mut values = Vec::with_capacity(width * height * self.outputs);
        for y in 0..height {
            rows.values.clear();
            for x in 0..width {
                for y in (0..self.side).map(|tap| source(y, tap)) {
                    for x in (0..self.side).map(|tap| source(x, tap)) {
                        if x < input.width && y < rows_in {
                            rows.values.extend_from_slice(input.cell(x, y));
                        } else {
                            rows.values.resize(rows.values.len() + input.channels, 0);
                        }
                    }
                }
            }
            self.weights.multiply(&rows, &mut product);
            let round = |&value: &f32| nearest(smaller(larger(value, -CEILING), CEILING) * GAIN) as i16;
            for cell in product.chunks_exact(self.weights.width()) {
                values.extend(cell[..self.outputs].iter().map(round));
            }
        }
        Tensor { width, channels: self.outputs, values }
    }
}

/// Each layer's inputs, outputs, side, stride and dilation. The first two project each method's descriptors.
const SHAPES: [[usize; 5]; 12] = [
    [DIMENSIONS, PROJECTED, 1, 1, 1],
    [DIMENSIONS, PROJECTED, 1, 1, 1],
    [colours::CHANNELS, 28, 4, 2, 1],
    [32, 32, 3, 1, 1],
    [32, 44, 2, 2, 1],
    [44 + patches::CHANNELS + PROJECTED + CONTEXT, 64, 3, 1, 1],
    [64, 64, 3, 1, 2],
    [64, 64, 3, 1, 1],
    [64, 32, 1, 1, 1],
    [32, 32, 3, 1, 1],
    [32, 32, 3, 1, 1],
    [32, 5, 1, 1, 1],
];

static LAYERS: LazyLock<[Layer; SHAPES.len()]> = LazyLock::new(|| {
    let mut bytes = &include_bytes!("decoder.bin")[..];
    SHAPES.map(|shape| Layer::read(&mut bytes, shape))
});

impl Evidence {
    /// The box that each promising cell stands for, in the map's pixels, with its probability.
    pub fn decode(&self, map: &FeatureMap) -> Vec<(Rect, f32)> {
        let [classic, learned, first, mix, down, join, wide, deep, up, merge, refine, last] = &*LAYERS;
        let (projection, mut projected) = (if self.context[0] > 0.0 { learned } else { classic }, Vec::new());
        projection.weights.multiply(&map.as_rows(), &mut projected);
        let mut coarse = Vec::new();
        for (maps, projected) in self.patches.values.iter().zip(projected.chunks(projection.weights.width()))
        {
            [maps, &projected[..PROJECTED], &self.context]
                .iter()
                .for_each(|part| coarse.extend_from_slice(part));
        }
        let coarse = Tensor::of_inputs(map.columns, patches::CHANNELS + PROJECTED + CONTEXT, &coarse);
        let colours =
            Tensor::of_inputs(self.colours.width, colours::CHANNELS, self.colours.values.as_flattened());
        let templates = Tensor::of_inputs(self.templates.width, 4, self.templates.values.as_flattened());

        let residual = |layer: &Layer, input: Tensor| layer.apply(&input).plus(&input).relu();
        let fine = mix.apply(&first.apply(&colours).relu().beside(&templates)).relu();
        let joined = join.apply(&down.apply(&fine).relu().beside(&coarse)).relu();
        let context = up.apply(&residual(deep, residual(wide, joined)));
        let output = last.apply(&residual(refine, merge.apply(&fine.plus(&context).relu()).relu()));

        let proposal = |(index, cell): (usize, &[i16; 5])| {
            let [log_odds, sides @ ..] = cell.map(|value| f32::from(value) / GAIN);
            (log_odds > FLOOR).then(|| {
                let [left, up, right, down] = sides.map(|log| libm::expf(log.min(3.0)) - 0.25);
                let at = Point::new((index % output.width) as f32 + 0.5, (index / output.width) as f32 + 0.5)
                    * 0.5;
                let (from, to) =
                    (map.to_image(at - Point::new(left, up)), map.to_image(at + Point::new(right, down)));
                (Rect::new(from.x, from.y, to.x, to.y), crate::learn::logistic(log_odds))
            })
        };
        output.values.as_chunks().0.iter().enumerate().filter_map(proposal).collect()
    }
}
