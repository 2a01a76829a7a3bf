//! An image's edges, as a sample of half-discs.

use serde::{Deserialize, Serialize};

use crate::features::channels::Channels;
use crate::flow::half_discs::{HalfDiscs, disc_centres, half_discs};
use crate::{Point, Rect};

/// Neighbouring discs overlap almost wholly, so an even sample of this many stands for all of an image's.
const MOST_DISCS: usize = 512;

/// The half-discs of one image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edges {
    pub(super) discs: Vec<HalfDiscs>,
    /// How many edge points each disc stands for.
    pub(super) stride: usize,
    radius: usize,
    /// Pixels of the full-size image to one of the working image, across and down.
    scale: [f32; 2],
}

impl Edges {
    pub fn of(channels: &Channels, radius: usize, [width, height]: [usize; 2]) -> Self {
        let centres = disc_centres(channels, radius);
        let stride = centres.len().div_ceil(MOST_DISCS).max(1);
        let sampled: Vec<_> = centres.into_iter().step_by(stride).collect();
        let scale =
            [width as f32 / channels.alpha.width as f32, height as f32 / channels.alpha.height as f32];
        Self { discs: half_discs(channels, &sampled, radius), stride, radius, scale }
    }

    pub(super) fn bounds(&self, disc: &HalfDiscs) -> Rect {
        let [x, y] = [0, 1].map(|axis| (f32::from(disc.centre[axis]) + 0.5) * self.scale[axis]);
        let [width, height] = self.scale.map(|scale| (2 * self.radius + 1) as f32 * scale);
        Rect::about(Point::new(x, y), width, height)
    }
}
