//! Superfeatures, which are pairs of nearby features, and the distances that they give (equation 1).

use std::f32::consts::PI;

use crate::Point;
use crate::features::segments::Segment;
use crate::features::sift::{Descriptor, squared_distances};
use crate::order::{sort_by, sort_by_number};
use crate::plane::Plane;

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

/// Equation 1 for segments, with a row for each of the example's and a column for each of the image's.
pub fn segment_distances(segments: [&[Segment]; 2], pairs: [&[Pair]; 2]) -> Plane {
    let [example, image] = [0, 1].map(|side| {
        pairs[side].iter().map(|pair| SegmentPair::new(pair.map(|i| segments[side][i]))).collect::<Vec<_>>()
    });
    best_pair_distances(segments.map(<[_]>::len), pairs, |i, j| example[i].distance(&image[j]))
}

/// Equation 1 for keypoints, laid out likewise.
pub fn keypoint_distances(descriptors: [&[Descriptor]; 2], pairs: [&[Pair]; 2]) -> Plane {
    let mut values = Vec::new();
    squared_distances(descriptors[0], descriptors[1], |squares| {
        values.extend(squares.iter().map(|d| d.sqrt()))
    });
    let single = Plane::new(descriptors[1].len(), descriptors[0].len(), values);
    best_pair_distances(descriptors.map(<[_]>::len), pairs, |i, j| {
        let ([alpha, beta], [a, b]) = (pairs[0][i], pairs[1][j]);
        (single[(a, alpha)] + single[(b, beta)]) / 2.0
    })
}

/// Two features are as close as the closest two superfeatures that hold them in the same place.
/// The distance is infinite if there are no such superfeatures.
fn best_pair_distances(
    counts: [usize; 2],
    pairs: [&[Pair]; 2],
    distance: impl Fn(usize, usize) -> f32,
) -> Plane {
    let mut best = Plane::filled(counts[1], counts[0], f32::INFINITY);
    for (i, &[alpha, beta]) in pairs[0].iter().enumerate() {
        for (j, &[a, b]) in pairs[1].iter().enumerate() {
            let distance = distance(i, j);
            for cell in [(a, alpha), (b, beta)] {
                if distance < best[cell] {
                    best[cell] = distance;
                }
            }
        }
    }
    best
}

/// The descriptor of two adjacent segments. Lengths are relative to the distance between their middles.
struct SegmentPair {
    offset: Point,
    orientations: [f32; 2],
    lengths: [f32; 2],
}

impl SegmentPair {
    fn new(segments: [Segment; 2]) -> Self {
        let offset = segments[1].middle() - segments[0].middle();
        let scale = 1.0 / offset.length().max(1.0);
        Self {
            offset: offset * scale,
            orientations: segments.map(|segment| segment.orientation()),
            lengths: segments.map(|segment| segment.length() * scale),
        }
    }

    /// Euclidean, with orientations compared the short way round.
    fn distance(&self, other: &Self) -> f32 {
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
    fn segments_match_their_moved_and_enlarged_copies() {
        let path = [[0.0, 0.0], [10.0, 2.0], [14.0, 30.0], [40.0, 11.0]].map(Point::from);
        let example: Vec<Segment> =
            path.windows(2).map(|ends| Segment { ends: [ends[0], ends[1]] }).collect();
        let enlarged = |point: Point| point * 3.0 + Point::new(7.0, 9.0);
        let image: Vec<Segment> = example
            .iter()
            .rev()
            .map(|segment| Segment { ends: [1, 0].map(|i| enlarged(segment.ends[i])) })
            .collect();
        assert_eq!(adjacent_segments(&example), [[0, 1], [0, 2], [1, 2]]);
        let distances =
            segment_distances([&example, &image], [&adjacent_segments(&example), &adjacent_segments(&image)]);
        for (a, alpha) in (0..3).flat_map(|a| (0..3).map(move |alpha| (a, alpha))) {
            assert_eq!(distances[(a, alpha)] < 1e-5, a + alpha == 2);
        }
    }

    #[test]
    fn a_keypoint_is_as_close_as_its_best_pair() {
        let descriptor = |first: u8| std::array::from_fn(|i| if i == 0 { first } else { 0 });
        let (example, image) = ([10, 50].map(descriptor), [12, 90, 56].map(descriptor));
        let distances = keypoint_distances([&example, &image], [&[[0, 1]], &[[0, 1], [0, 2]]]);
        let never = f32::INFINITY;
        assert_eq!(distances.values, [4.0, never, never, never, 21.0, 4.0]);
    }
}
