//! The segments and keypoints of one image, with their superfeatures and connections.

use super::Switches;
use super::connectivity::connect;
use super::pairs::{self, Pair};
use crate::features::edges::{chains, edge_points};
use crate::features::segments::{Segment, segments};
use crate::features::sift::{Descriptor, Sift, SiftOptions};
use crate::order::sort_by_number;
use crate::plane::Plane;
use crate::{Picture, Point, Rect};

const EDGE_SIGMA: f32 = 1.5;
/// The most features of each kind, which bounds the quadratic work: the longest, and those of highest contrast.
const BUDGET: usize = 600;

/// Features are numbered with the segments first. Positions are in working pixels.
pub struct Parts {
    pub segments: Vec<Segment>,
    descriptors: Vec<Descriptor>,
    segment_pairs: Vec<Pair>,
    keypoint_pairs: Vec<Pair>,
    /// The middle of each feature.
    pub centres: Vec<Point>,
    /// The features that each is connected to, in order.
    pub neighbours: Vec<Vec<usize>>,
}

impl Parts {
    /// The features of a picture that are centred in `region`.
    pub fn new(picture: &Picture, region: Rect, switches: Switches) -> Self {
        let segments = if switches.segments { longest_segments(picture, region) } else { Vec::new() };
        let options = SiftOptions { double: false, ..SiftOptions::default() };
        let sift = if switches.keypoints { Sift::new(picture, options) } else { Sift::default() };
        let (positions, descriptors): (Vec<Point>, Vec<Descriptor>) =
            (sift.keypoints.iter().map(|k| k.position))
                .zip(sift.descriptors)
                .filter(|&(position, _)| region.contains(position))
                .take(BUDGET)
                .unzip();
        let segment_pairs = pairs::adjacent_segments(&segments);
        let keypoint_pairs = pairs::first_quadrant_keypoints(&positions);
        let centres: Vec<Point> = segments.iter().map(Segment::middle).chain(positions).collect();
        let renumbered = keypoint_pairs.iter().map(|pair| pair.map(|keypoint| segments.len() + keypoint));
        let neighbours = connect(centres.len(), segment_pairs.iter().copied().chain(renumbered));
        Self { segments, descriptors, segment_pairs, keypoint_pairs, centres, neighbours }
    }

    /// A segment's ends, or a keypoint's position twice.
    pub fn extent(&self, feature: usize) -> [Point; 2] {
        self.segments.get(feature).map_or([self.centres[feature]; 2], |segment| segment.ends)
    }

    /// The first Q: for each of this example's features, the image's features of its kind with their similarity.
    pub fn similarities(&self, image: &Self) -> Vec<Vec<(usize, f64)>> {
        let segments = pairs::segment_distances(
            [&self.segments, &image.segments],
            [&self.segment_pairs, &image.segment_pairs],
        );
        let keypoints = pairs::keypoint_distances(
            [&self.descriptors, &image.descriptors],
            [&self.keypoint_pairs, &image.keypoint_pairs],
        );
        similarity_rows(&segments, 0).chain(similarity_rows(&keypoints, image.segments.len())).collect()
    }
}

fn longest_segments(picture: &Picture, region: Rect) -> Vec<Segment> {
    let chains = chains(&edge_points(&picture.luma(), EDGE_SIGMA));
    let mut found: Vec<Segment> = chains.iter().flat_map(|chain| segments(chain)).collect();
    found.retain(|segment| region.contains(segment.middle()));
    sort_by_number(&mut found, |segment| -segment.length());
    found.truncate(BUDGET);
    found
}

/// exp(-z), where z is a distance's standard score among its kind. That puts both kinds on one scale.
fn similarity_rows(distances: &Plane, first_feature: usize) -> impl Iterator<Item = Vec<(usize, f64)>> {
    let finite = distances.values.iter().filter(|d| d.is_finite()).map(|&d| f64::from(d));
    let count = finite.clone().count() as f64;
    let mean = finite.clone().sum::<f64>() / count;
    let deviation = (finite.map(|d| (d - mean) * (d - mean)).sum::<f64>() / count).sqrt().max(1e-6);
    (0..distances.height).map(move |row| {
        let candidates = (first_feature..).zip(distances.row(row)).filter(|(_, d)| d.is_finite());
        candidates.map(|(feature, &d)| (feature, libm::exp((mean - f64::from(d)) / deviation))).collect()
    })
}
