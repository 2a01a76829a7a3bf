//! Histograms over several channels at once.
//!
//! Only occupied cells of a cubic grid are kept. Each stands at the mean of its pixels rather than at the cell's
//! centre, so that a coarse grid does not move the colours.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::channels::Channels;
use crate::plane::Plane;

/// The label of a pixel that is in no bin.
pub const INVISIBLE: u32 = u32::MAX;
/// What a unit of each channel counts for beside a unit of Lab. The entropy's 5 bits span 40.
const WEIGHTS: [f32; 5] = [1.0, 1.0, 1.0, 8.0, 1.0];
const FINEST_CELL: f32 = 1.0;

/// The channels that a joint histogram spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Space {
    /// L, a and b
    Lab,
    /// L, a, b, 8 x entropy and contrast
    LabTexture,
}

impl Space {
    fn dimension(self) -> usize {
        if self == Self::Lab { 3 } else { 5 }
    }
}

/// The occupied bins of one image.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JointHistogram {
    /// The mean of each bin's pixels.
    pub points: Vec<Vec<f64>>,
    /// Each bin's share of the image.
    pub mass: Vec<f64>,
    /// Each pixel's bin.
    #[serde(skip)]
    pub(crate) labels: Plane<u32>,
}

impl JointHistogram {
    /// The histogram on the finest grid that leaves at most `most_bins` bins, which must be 32 or more.
    pub fn of(channels: &Channels, space: Space, most_bins: usize) -> Self {
        Self::of_planes(&channels.planes[..space.dimension()], &channels.alpha, most_bins)
    }

    /// The same from the first few channels alone.
    pub(crate) fn of_planes(planes: &[Plane], alpha: &Plane<u8>, most_bins: usize) -> Self {
        let cells = std::iter::successors(Some(FINEST_CELL), |cell| Some(cell * 1.125));
        let (labels, bins) = cells
            .filter_map(|cell| label(planes, alpha, cell, most_bins))
            .next()
            .expect("cells grow without end");
        let mut sums = vec![([0.0; 5], 0.0); bins];
        for (index, &bin) in labels.values.iter().enumerate().filter(|(_, bin)| **bin != INVISIBLE) {
            let (alpha, (sum, weight)) = (f64::from(alpha.values[index]), &mut sums[bin as usize]);
            sum.iter_mut()
                .zip(weighted(planes, index))
                .for_each(|(sum, value)| *sum += alpha * f64::from(value));
            *weight += alpha;
        }
        let total: f64 = sums.iter().map(|(_, weight)| weight).sum();
        let mean =
            |(sum, weight): &([f64; 5], f64)| sum[..planes.len()].iter().map(|sum| sum / weight).collect();
        Self {
            points: sums.iter().map(mean).collect(),
            mass: sums.iter().map(|(_, weight)| weight / total).collect(),
            labels,
        }
    }
}

fn weighted(planes: &[Plane], index: usize) -> impl Iterator<Item = f32> {
    planes.iter().zip(WEIGHTS).map(move |(plane, weight)| plane.values[index] * weight)
}

/// Each pixel's bin and the number of bins, unless there are too many.
fn label(planes: &[Plane], alpha: &Plane<u8>, cell: f32, most_bins: usize) -> Option<(Plane<u32>, usize)> {
    /// Visiting pixels this far apart finds most bins early, so a grid that is too fine is given up at once.
    const STRIDE: usize = 13;

    let (mut labels, mut bins) = (Plane::filled(alpha.width, alpha.height, INVISIBLE), HashMap::new());
    let indices = (0..STRIDE).flat_map(|first| (first..alpha.values.len()).step_by(STRIDE));
    for index in indices.filter(|&index| alpha.values[index] > 0) {
        // Grey lies in the middle of a cell, not on an edge.
        let places = weighted(planes, index).map(|value| (value / cell + 128.5) as u8);
        let key = places.fold(0_u64, |key, place| key << 8 | u64::from(place));
        let next = bins.len() as u32;
        labels.values[index] = *bins.entry(key).or_insert(next);
        if bins.len() > most_bins {
            return None;
        }
    }
    Some((labels, bins.len()))
}
