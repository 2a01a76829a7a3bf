//! A box as a few vectors of length 1, each of which sees one side of what is in it.

use crate::features::gradients::{Background, CHANNELS, Orientations};
use crate::features::local::{add_colour, opponent};
use crate::features::map::FeatureMap;
use crate::kernels::dot::{add_scaled, dot};
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::nn::dinov2::DIMENSIONS;
use crate::{Point, Rect};

/// Cells along a box with its rim, and pixels along a cell.
const CELLS: usize = 10;
const CELL: usize = 4;
const RIM: f32 = 1.25;

/// The length of each part: the mean patch, how patches change down and across, HOG, colours, and lights and darks.
pub const PARTS: [usize; 5] = [DIMENSIONS, 2 * DIMENSIONS, CELLS * CELLS * CHANNELS, 76, CELLS * CELLS];

#[derive(Clone)]
pub struct Embedding {
    /// In 8 bits: a part's values times its scale have a length of 1.
    pub parts: [(Vec<i8>, f32); PARTS.len()],
    /// The logs of the box's width and height in the user's pixels.
    pub sides: [f32; 2],
}

impl Embedding {
    /// A box of a picture whose pixels are each `scale` of the user's.
    pub fn new(pyramid: &Pyramid, map: &FeatureMap, bounds: Rect, scale: f32) -> Self {
        let (inner, middle) = (bounds.grown(0.8), bounds.centre());
        let change = |first: Rect, second: Rect| {
            let mut change = map.pooled(first);
            add_scaled(&mut change, -1.0, &map.pooled(second));
            change
        };
        let layout = [
            change(Rect { y1: middle.y, ..inner }, Rect { y0: middle.y, ..inner }),
            change(Rect { x1: middle.x, ..inner }, Rect { x0: middle.x, ..inner }),
        ];
        let pixels = pyramid.render(&Pose::upright(bounds.grown(RIM)), CELLS * CELL, CELLS * CELL);
        let hog = Orientations::of(&pixels, CELL).normalised(&Background::of_photographs().mean, 0);
        let (mut colours, mut lights) = ([0.0; 75], [0.0; CELLS * CELLS]);
        let centrality =
            |x: f32, y: f32| 1.0 - (Point::new(x, y) * (2.0 / CELLS as f32) - Point::new(1.0, 1.0)).length();
        for (index, &[red, green, blue, _]) in pixels.values.iter().enumerate() {
            let (x, y, colour) =
                (index % pixels.width, index / pixels.width, opponent([red, green, blue].map(f32::from)));
            lights[y / CELL * CELLS + x / CELL] += colour[0];
            if (x + y) % 2 == 0
                && centrality((x as f32 + 0.5) / CELL as f32, (y as f32 + 0.5) / CELL as f32) > 0.4
            {
                add_colour(&mut colours, colour);
            }
        }
        let mean = lights.iter().sum::<f32>() / lights.len() as f32;
        let weight = |cell: usize| {
            (0.25 + 2.0 * centrality((cell % CELLS) as f32 + 0.5, (cell / CELLS % CELLS) as f32 + 0.5))
                .clamp(0.2, 1.0)
        };
        let weighted = |values: &[f32], mean: f32| -> Vec<f32> {
            values.iter().enumerate().map(|(cell, value)| (value - mean) * weight(cell)).collect()
        };
        Self {
            parts: [
                &map.pooled(inner)[..],
                layout.as_flattened(),
                &weighted(&hog.values[..PARTS[2]], 0.0),
                &[&colours.map(f32::sqrt)[..], &[0.0]].concat(),
                &weighted(&lights, mean),
            ]
            .map(rounded),
            sides: [bounds.width(), bounds.height()].map(|side| libm::logf(side.max(0.5) * scale)),
        }
    }

    /// A part at a length of 1.
    pub fn unit(&self, part: usize) -> Vec<f32> {
        let (values, scale) = &self.parts[part];
        values.iter().map(|&value| f32::from(value) * scale).collect()
    }
}

fn rounded(vector: &[f32]) -> (Vec<i8>, f32) {
    let (values, scale) = crate::learn::rounded(vector);
    (values, scale / dot(vector, vector).sqrt().max(1e-9))
}
