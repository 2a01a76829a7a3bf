//! The statistics of clutter, and the filter that best tells one example from it.

use std::sync::LazyLock;

use super::{CHANNELS, Grid, Orientations};
use crate::kernels::dot::add_scaled;
use crate::learn::conjugate_gradients;

/// Cells further apart than this along either axis count as unrelated.
const REACH: usize = 7;
const SPAN: usize = 2 * REACH + 1;
/// Added to every variance, so that whitening does not magnify noise.
const RIDGE: f32 = 0.025;
/// Stored statistics are whole multiples of this, which is far below [`RIDGE`] and compresses well.
const UNIT: f32 = 1.0 / 65_536.0;

/// The mean and covariance of cells in ordinary photographs, taken to be the same everywhere in them.
pub struct Background {
    pub mean: [f32; CHANNELS],
    /// For each channel, its covariance with every channel of the cells around.
    covariance: [Grid; CHANNELS],
}

impl Background {
    /// The statistics that ship with Likeness, written by `benches/locate_data`.
    pub fn of_photographs() -> &'static Self {
        static STORED: LazyLock<Background> =
            LazyLock::new(|| Background::from_bytes(include_bytes!("background.bin")));
        &STORED
    }

    /// Measures the statistics of some images.
    pub fn measure(images: &[Orientations]) -> Self {
        let mut mean = [0.0; CHANNELS];
        for grid in images.iter().map(|image| image.normalised(&[0.0; CHANNELS], 0)) {
            for (mean, plane) in mean.iter_mut().zip(grid.values.chunks(grid.width * grid.height)) {
                *mean += plane.iter().sum::<f32>() / (plane.len() * images.len()) as f32;
            }
        }
        let mut covariance = std::array::from_fn(|_| Grid::zeros(SPAN, SPAN, CHANNELS));
        for image in images {
            let padded = image.normalised(&mean, REACH);
            let count = (image.0[0].values.len() * images.len()) as f32;
            let planes: Vec<&[f32]> = padded.values.chunks(padded.width * padded.height).collect();
            let first = REACH * padded.width + REACH;
            for (around, plane) in covariance.iter_mut().zip(&planes) {
                let inner = &plane[first..plane.len() - first];
                for (i, value) in around.values[..CHANNELS * SPAN * SPAN].iter_mut().enumerate() {
                    let other = &planes[i / (SPAN * SPAN)][i / SPAN % SPAN * padded.width + i % SPAN..];
                    *value += inner.iter().zip(other).map(|(a, b)| a * b).sum::<f32>() / count;
                }
            }
        }
        Self { mean, covariance }.tapered()
    }

    /// Fades the covariance out towards [`REACH`]. Cutting it off would leave it indefinite.
    fn tapered(mut self) -> Self {
        let bohman = |i: usize| {
            let t = i.abs_diff(REACH) as f32 / (REACH as f32 + 2.0);
            (1.0 - t) * libm::cosf(std::f32::consts::PI * t)
                + libm::sinf(std::f32::consts::PI * t) / std::f32::consts::PI
        };
        for (i, value) in self.covariance.iter_mut().flat_map(|around| around.values.iter_mut().enumerate()) {
            *value *= bohman(i % SPAN) * bohman(i / SPAN % SPAN);
        }
        self
    }

    /// The mean, then each channel's covariances, in [`UNIT`]s, as little-endian `i16`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let covariances = self.covariance.iter().flat_map(|around| &around.values[..CHANNELS * SPAN * SPAN]);
        self.mean
            .iter()
            .chain(covariances)
            .flat_map(|value| ((value / UNIT).round() as i16).to_le_bytes())
            .collect()
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let mut numbers =
            bytes.as_chunks().0.iter().map(|&number| UNIT * f32::from(i16::from_le_bytes(number)));
        let mut fill = |values: &mut [f32]| values.fill_with(|| numbers.next().expect("the table is whole"));
        let mut mean = [0.0; CHANNELS];
        fill(&mut mean);
        let mut covariance = std::array::from_fn(|_| Grid::zeros(SPAN, SPAN, CHANNELS));
        covariance
            .iter_mut()
            .for_each(|around: &mut Grid| fill(&mut around.values[..CHANNELS * SPAN * SPAN]));
        Self { mean, covariance }
    }

    /// The covariance matrix of a window of cells, with `ridge` on its diagonal, times `cells`.
    fn times(&self, cells: &Grid, ridge: f32) -> Grid {
        let padded = cells.bordered(REACH as isize);
        let planes = self
            .covariance
            .as_chunks()
            .0
            .iter()
            .flat_map(|[first, second]| padded.correlate([first, second]));
        let mut product = Grid::zeros(cells.width, cells.height, CHANNELS);
        product
            .values
            .iter_mut()
            .zip(planes.flat_map(|plane| plane.values))
            .for_each(|(value, sum)| *value = sum);
        add_scaled(&mut product.values, ridge, &cells.values);
        product
    }
}

/// The filter Σ⁻¹x for the cells x, by conjugate gradients, scaled to give clutter a variance of 1.
pub fn whiten(cells: &Grid) -> Grid {
    let background = Background::of_photographs();
    let shaped = |values: Vec<f32>| Grid { values, ..*cells };
    let times = |direction: &[f32]| background.times(&shaped(direction.to_vec()), RIDGE).values;
    let mut filter = shaped(conjugate_gradients(&cells.values, 40, 1e-3 * cells.dot(cells), times));
    let variance = filter.dot(&background.times(&filter, 0.0));
    filter.scale(1.0 / variance.max(1e-12).sqrt());
    filter
}
