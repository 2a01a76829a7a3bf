//! Exemplar-LDA filters on HOG, for boxes at several turns and sizes, all slid over a window in one matrix product.

use std::f32::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};

use crate::Rect;
use crate::features::gradients::{CHANNELS, Grid, whiten};
use crate::features::local::{HALF, PIXELS, hog};
use crate::kernels::lanes::nearest;
use crate::kernels::matmul::Rows;
use crate::learn::Bank;
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::plane::Plane;

/// Cells along a filter. It is odd, so that its middle is a cell's.
const SIDE: usize = 9;
const LENGTH: usize = SIDE * SIDE * CHANNELS;
/// What 1 becomes when a cell is rounded.
const GAIN: f32 = 2048.0;
/// Eighths of a turn, relative size, and whether it is mirrored. The more boxes there are, the fewer each gets.
const VARIANTS: [(f32, f32, bool); 12] = [
    (0.0, 1.0, false),
    (2.0, 1.0, false),
    (0.0, 0.75, true),
    (1.0, 1.0, false),
    (3.0, 1.0, false),
    (0.0, 1.3, true),
    (4.0, 1.0, false),
    (6.0, 0.8, false),
    (5.0, 0.8, false),
    (7.0, 0.8, false),
    (0.0, 1.0, true),
    (0.0, 0.55, false),
];

/// What a filter's response says of the box.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Shape {
    is_upright: bool,
    /// The logs of width over height, and of the size in patches.
    aspect: f32,
    size: f32,
}

/// One filter, which gives 1 on its own box.
pub struct Template {
    filter: Vec<f32>,
    shape: Shape,
}

impl Template {
    pub const VARIANTS: usize = VARIANTS.len();
    /// As many as one panel of a matrix product holds.
    pub const MOST: usize = 64;

    /// A variant of a box, for a level whose patches are `patch` pixels across.
    pub fn new(pyramid: &Pyramid, bounds: Rect, patch: f32, variant: usize) -> Self {
        let (eighths, scale, mirrored) = VARIANTS[variant];
        let (cells, object) = (SIDE + 2, Pose::upright(bounds));
        let side = cells as f32 * patch / (HALF as f32 * scale);
        let frame = Pose { width: side, height: side, angle: eighths * FRAC_PI_4, mirrored, ..object };
        let pixels = cells * PIXELS / HALF;
        let mut grid = hog(&pyramid.render(&frame, pixels, pixels)).bordered(-1);
        // Cells further than one from the box hold only its surround.
        let (to_own, cell) = (object.to_own(), side / cells as f32);
        for (index, value) in grid.values[..LENGTH].iter_mut().enumerate() {
            let own = |at: usize| (at as f32 - (SIDE / 2) as f32) / cells as f32;
            let at = to_own(frame.place([own(index % SIDE), own(index / SIDE % SIDE)].into()));
            let outside = ((at.x.abs() - 0.5) * object.width).max((at.y.abs() - 0.5) * object.height) / cell;
            *value *= (1.25 - outside).clamp(0.0, 1.0);
        }
        let filter = whiten(&grid);
        let gain = 1.0 / filter.dot(&grid).max(1e-3);
        let turned = Pose { angle: frame.angle, ..object }.bounds();
        Self {
            filter: (0..LENGTH)
                .map(|k| gain * filter.values[k % CHANNELS * SIDE * SIDE + k / CHANNELS])
                .collect(),
            shape: Shape {
                is_upright: eighths == 0.0,
                aspect: libm::logf(turned.width() / turned.height()),
                size: libm::logf(turned.area().sqrt() * scale / patch),
            },
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Templates {
    filters: Bank,
    shapes: Vec<Shape>,
}

impl Templates {
    pub fn new(templates: &[&Template]) -> Self {
        let mut filters = Bank::default();
        templates.iter().for_each(|template| filters.push(&template.filter));
        Self { filters, shapes: templates.iter().map(|template| template.shape).collect() }
    }

    pub fn is_sound(&self) -> bool {
        let is_tame = |shape: &Shape| shape.aspect.abs() + shape.size.abs() < 100.0;
        self.filters.is_sound(LENGTH)
            && self.filters.len() == self.shapes.len()
            && self.shapes.iter().all(is_tame)
    }

    /// For each cell: the best upright response, the best at any turn, and the aspect and size that the best stands for.
    pub fn respond(&self, hog: &Grid) -> Plane<[f32; 4]> {
        let padded = hog.bordered((SIDE / 2) as isize);
        let cells = Plane::from_fn(padded.width, padded.height, |x, y| -> [i16; CHANNELS] {
            std::array::from_fn(|channel| nearest(padded.row(channel, y)[x] * GAIN) as i16)
        });
        let (filters, mut product) = (self.filters.columns(), Vec::new());
        let mut rows = Rows { values: Vec::new(), scales: vec![1.0 / GAIN; hog.width] };
        let mut responses = Vec::with_capacity(hog.width * hog.height);
        for y in 0..hog.height {
            rows.values.clear();
            for x in 0..hog.width {
                (y..y + SIDE).for_each(|y| rows.values.extend(cells.row(y)[x..x + SIDE].as_flattened()));
            }
            filters.multiply(&rows, &mut product);
            responses.extend(product.chunks_exact(filters.width()).map(|responses| {
                let (mut upright, mut best, mut winner) = (-1.0, -1.0, self.shapes[0]);
                for (&response, &shape) in responses.iter().zip(&self.shapes) {
                    upright = if shape.is_upright && response > upright { response } else { upright };
                    (best, winner) = if response > best { (response, shape) } else { (best, winner) };
                }
                let trust = (2.0 * best).clamp(0.0, 1.0);
                [3.0 * upright, 3.0 * best, trust * winner.aspect, 2.0 * trust * (winner.size - 1.0)]
            }));
        }
        Plane::new(hog.width, hog.height, responses)
    }
}
