//! The segments and keypoints of one image, with their superfeatures and connections.

use super::boundaries::boundaries;
use super::connectivity::connect;
use super::pairs;
use super::switches::Switches;
use crate::features::segments::Segment;
use crate::features::sift::{Descriptor, Sift, SiftOptions};
use crate::order::sort_by_number;
use crate::{Picture, Point, Rect};

/// A third of the usual, since an object in shadow or against the light has little contrast.
const MIN_CONTRAST: f32 = 0.012;

/// The most features of each kind, which bounds the quadratic work.
#[derive(Clone, Copy)]
pub struct Budget {
    pub segments: usize,
    pub keypoints: usize,
}

/// Features are numbered with the segments first. Positions are in working pixels.
pub struct Parts {
    pub segments: Vec<Segment>,
    /// How much each segment stands out.
    pub strengths: Vec<f32>,
    pub descriptors: Vec<Descriptor>,
    /// The middle of each feature.
    pub centres: Vec<Point>,
    /// A segment's length, or a keypoint's scale.
    pub sizes: Vec<f32>,
    /// The other halves of each feature's superfeatures.
    pub partners: Vec<[Vec<usize>; 2]>,
    /// The features that each is connected to, in order.
    pub neighbours: Vec<Vec<usize>>,
}

impl Parts {
    /// The features of a picture that are centred in `region`.
    pub fn new(picture: &Picture, region: Rect, switches: Switches, budget: Budget) -> Self {
        let mut found = if switches.segments { boundaries(picture) } else { Vec::new() };
        found.retain(|(segment, _)| region.contains(segment.middle()));
        sort_by_number(&mut found, |(segment, strength)| -segment.length() * strength);
        let (segments, strengths): (Vec<Segment>, Vec<f32>) = found.into_iter().take(budget.segments).unzip();

        let options = SiftOptions { budget: budget.keypoints, double: true, min_contrast: MIN_CONTRAST };
        let Sift { keypoints, descriptors } = match switches.keypoints {
            true => Sift::upright(picture, options, |place| region.contains(place)),
            false => Sift::default(),
        };
        let positions: Vec<Point> = keypoints.iter().map(|keypoint| keypoint.position).collect();
        let keypoint_pairs = pairs::first_quadrant_keypoints(&positions);
        let mut pairs = pairs::adjacent_segments(&segments);
        pairs.extend(keypoint_pairs.iter().map(|pair| pair.map(|keypoint| segments.len() + keypoint)));

        let centres: Vec<Point> = segments.iter().map(Segment::middle).chain(positions).collect();
        let sizes = segments
            .iter()
            .map(Segment::length)
            .chain(keypoints.iter().map(|keypoint| keypoint.scale))
            .collect();
        let (partners, neighbours) = (pairs::partners(centres.len(), &pairs), connect(centres.len(), pairs));
        Self { segments, strengths, descriptors, centres, sizes, partners, neighbours }
    }

    pub fn is_segment(&self, feature: usize) -> bool {
        feature < self.segments.len()
    }
}
