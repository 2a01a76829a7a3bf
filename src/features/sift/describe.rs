//! A blob's dominant directions and descriptors.

use std::array::from_fn;
use std::f32::consts::TAU;

use super::blobs::Blob;
use super::{DESCRIPTOR_NORM, Descriptor};
use crate::Point;
use crate::kernels::gradient_grid::{CELLS, GradientGrid, SIDE};
use crate::kernels::lanes::{nearest, smaller};
use crate::plane::Plane;

const ANGLE_BINS: usize = 36;
/// A direction this strong, relative to the strongest, makes a keypoint too.
const RIVAL_PEAK: f32 = 0.8;
/// The grid's step and the Gaussian window for directions, in multiples of the blob's scale.
const ANGLE_STEP: f32 = 0.55;
const ANGLE_WINDOW: f32 = 1.5;
/// The same for descriptors, and the side of their cells.
const DESCRIPTOR_STEP: f32 = 0.875;
const DESCRIPTOR_WINDOW: f32 = 6.0;
const CELL: f32 = 3.0;
/// No entry of a unit descriptor counts for more than this, which tempers strong edges.
const CLIP: f32 = 0.2;

/// The weights of the grid's rows and columns, which are the same for every blob.
pub struct Describer {
    angle_window: [f32; SIDE],
    cell_shares: [[f32; SIDE]; CELLS],
}

impl Describer {
    pub fn new() -> Self {
        let from_middle = |i: usize, count: usize| i as f32 - (count - 1) as f32 / 2.0;
        let bell = |z: f32| libm::expf(-0.5 * z * z);
        let share = |cell, i| {
            let place = from_middle(i, SIDE) * DESCRIPTOR_STEP;
            (1.0 - (place / CELL - from_middle(cell, CELLS)).abs()).max(0.0) * bell(place / DESCRIPTOR_WINDOW)
        };
        Self {
            angle_window: from_fn(|i| bell(from_middle(i, SIDE) * ANGLE_STEP / ANGLE_WINDOW)),
            cell_shares: from_fn(|cell| from_fn(|i| share(cell, i))),
        }
    }

    /// The peaks in the histogram of gradient directions, in radians.
    pub fn angles(&self, level: &Plane, blob: &Blob) -> impl Iterator<Item = f32> + use<> {
        let grid = GradientGrid::sample(level, blob.centre, Point::new(blob.sigma * ANGLE_STEP, 0.0));
        let mut votes = [0.0; ANGLE_BINS + 1];
        // Column by column within a row, neighbours would queue to add to the same bin.
        for (x, y) in (0..SIDE * SIDE).map(|i| (i * 7 % SIDE, (i * 5 + i / SIDE) % SIDE)) {
            let weight = self.angle_window[x] * self.angle_window[y];
            votes[nearest(grid.direction[y][x] * ANGLE_BINS as f32) as usize] += grid.strength[y][x] * weight;
        }
        votes[0] += votes[ANGLE_BINS];
        let wrapped: [f32; ANGLE_BINS + 6] = from_fn(|i| votes[(i + ANGLE_BINS - 3) % ANGLE_BINS]);
        let smooth: [f32; ANGLE_BINS + 2] = from_fn(|i| {
            wrapped[i] + wrapped[i + 4] + 4.0 * (wrapped[i + 1] + wrapped[i + 3]) + 6.0 * wrapped[i + 2]
        });
        let least = RIVAL_PEAK * smooth.into_iter().fold(0.0, f32::max);
        (0..ANGLE_BINS).filter_map(move |bin| {
            let [before, peak, after] = [smooth[bin], smooth[bin + 1], smooth[bin + 2]];
            (peak >= least && peak > before && peak >= after).then(|| {
                (bin as f32 + 0.5 * (before - after) / (before + after - 2.0 * peak))
                    * (TAU / ANGLE_BINS as f32)
            })
        })
    }

    /// The descriptor with its first axis along `angle`.
    pub fn descriptor(&self, level: &Plane, blob: &Blob, angle: f32) -> Descriptor {
        let (sine, cosine) = libm::sincosf(angle);
        let step = Point::new(cosine, sine) * (blob.sigma * DESCRIPTOR_STEP);
        let mut cells = GradientGrid::sample(level, blob.centre, step).pool(&self.cell_shares);
        let votes = cells.as_flattened_mut().as_flattened_mut();
        let ceiling = CLIP * length(votes);
        votes.iter_mut().for_each(|vote| *vote = smaller(*vote, ceiling));
        let scale = DESCRIPTOR_NORM / length(votes).max(1e-20);
        from_fn(|i| nearest(smaller(votes[i] * scale, 255.0)) as u8)
    }
}

fn length(votes: &[f32]) -> f32 {
    let squares = |sums: [f32; 8], cell: &[f32; 8]| from_fn(|i| sums[i] + cell[i] * cell[i]);
    votes.as_chunks().0.iter().fold([0.0; 8], squares).iter().sum::<f32>().sqrt()
}
