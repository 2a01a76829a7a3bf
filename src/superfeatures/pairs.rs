//! Superfeatures, which are pairs of nearby features, and the distances that they give (equation 1).

use std::f32::consts::PI;

use crate::Point;
use crate::features::segments::Segment;
use crate::order::{sort_by, sort_by_number};

/// The paper's N.
const PARTNERS: usize = 10;

/// The indices of two features of one kind, in an order that geometry fixes.
pub type Pair = [usize; 2];

/// Each segment with its closest neighbour at each of its ends, the left one first.
pub fn adjacent_segments(segments: &[Segment]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (own, end) in segments.iter().enumerate().flat_map(|(i, segment)| segment.ends.map(|end| (i, end))) {
        let others = segments.iter().enumerate().filter(|&(other, _)| other != own);
        let gaps =
            others.flat_map(|(other, segment)| segment.ends.map(|point| ((point - end).length(), other)));
        if let Some((_, closest)) = gaps.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let place = |i: usize| <[f32; 2]>::from(segments[i].middle());
            pairs.push(if place(own) < place(closest) { [own, closest] } else { [closest, own] });
        }
    }
    sort_by(&mut pairs, Ord::cmp);
    pairs.dedup();
    pairs
}

/// Each keypoint with the closest of those above and to the right of it.
pub fn first_quadrant_keypoints(positions: &[Point]) -> Vec<Pair> {
    let pairs_of = |(own, &centre): (usize, &Point)| {
        let offsets = positions.iter().map(|&position| position - centre).zip(0..);
        let mut partners: Vec<(f32, usize)> = offsets
            .filter(|(offset, _)| offset.x > 0.0 && offset.y <= 0.0)
            .map(|(offset, other)| (offset.length(), other))
            .collect();
        sort_by_number(&mut partners, |&(distance, _)| distance);
        partners.into_iter().take(PARTNERS).map(move |(_, other)| [own, other])
    };
    positions.iter().enumerate().flat_map(pairs_of).collect()
}

/// For each feature, its partners in the superfeatures where it comes first, and in those where it comes second.
pub fn partners(features: usize, pairs: &[Pair]) -> Vec<[Vec<usize>; 2]> {
    let mut partners = vec![[Vec::new(), Vec::new()]; features];
    for &[first, second] in pairs {
        partners[first][0].push(second);
        partners[second][1].push(first);
    }
    partners
}

/// Equation 1: two features are as close as the closest two superfeatures that hold them in the same place, if any do.
/// `distance` is given the partners of the example's feature and of the image's.
pub fn best_pair_distance(
    partners: [&[Vec<usize>; 2]; 2],
    distance: impl Fn(usize, usize) -> f32,
) -> Option<f32> {
    let mut best = f32::INFINITY;
    for (of_example, of_image) in partners[0].iter().zip(partners[1]) {
        for &beta in of_example {
            best = of_image.iter().map(|&b| distance(beta, b)).fold(best, f32::min);
        }
    }
    best.is_finite().then_some(best)
}

/// The descriptor of two adjacent segments. Lengths are relative to the distance between their middles.
pub struct SegmentPair {
    offset: Point,
    orientations: [f32; 2],
    lengths: [f32; 2],
}

impl SegmentPair {
    pub fn new(segments: [Segment; 2]) -> Self {
        let offset = segments[1].middle() - segments[0].middle();
        let scale = 1.0 / offset.length().max(1.0);
        Self {
            offset: offset * scale,
            orientations: segments.map(|segment| segment.orientation()),
            lengths: segments.map(|segment| segment.length() * scale),
        }
    }

    /// Euclidean, with orientations compared the short way round.
    pub fn distance(&self, other: &Self) -> f32 {
        let turn =
            |i: usize| PI / 2.0 - ((self.orientations[i] - other.orientations[i]).abs() - PI / 2.0).abs();
        let stretch = |i: usize| self.lengths[i] - other.lengths[i];
        let shift = self.offset - other.offset;
        [shift.x, shift.y, turn(0), turn(1), stretch(0), stretch(1)].iter().map(|d| d * d).sum::<f32>().sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keypoint_pairs_with_its_ten_nearest_above_and_to_the_right() {
        let mut positions: Vec<Point> = (0..13).map(|i| Point::new(i as f32, -2.0 * i as f32)).collect();
        positions.extend([[0.5, 0.5], [-0.5, -0.5], [-0.5, 0.5]].map(Point::from));
        let partners = first_quadrant_keypoints(&positions).into_iter().filter(|pair| pair[0] == 0);
        assert!(partners.map(|pair| pair[1]).eq(1..=10));
    }

    #[test]
    fn a_pair_of_segments_is_the_same_when_moved_and_enlarged() {
        let path = [[0.0, 0.0], [10.0, 2.0], [14.0, 30.0], [40.0, 11.0]].map(Point::from);
        let segments: Vec<Segment> =
            path.windows(2).map(|ends| Segment { ends: [ends[0], ends[1]] }).collect();
        let pairs = adjacent_segments(&segments);
        assert_eq!(pairs, [[0, 1], [0, 2], [1, 2]]);
        let enlarged =
            |i: usize| Segment { ends: [1, 0].map(|end| segments[i].ends[end] * 3.0 + Point::new(7.0, 9.0)) };
        for (own, other) in pairs.iter().flat_map(|own| pairs.iter().map(move |other| (own, other))) {
            let distance =
                SegmentPair::new(own.map(|i| segments[i])).distance(&SegmentPair::new(other.map(enlarged)));
            assert_eq!(distance < 1e-5, own == other);
        }
    }

    #[test]
    fn two_features_are_as_close_as_their_best_pairs_that_hold_them_in_the_same_place() {
        let (example, image) = (partners(2, &[[0, 1]]), partners(3, &[[0, 1], [0, 2]]));
        let distance = |alpha: usize, a: usize| {
            best_pair_distance([&example[alpha], &image[a]], |_, b| [1.0, 40.0, 6.0][b])
        };
        assert_eq!([distance(0, 0), distance(0, 1), distance(1, 2)], [Some(6.0), None, Some(1.0)]);
    }
}
