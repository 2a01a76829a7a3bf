//! Chains of edge points, cut into straight segments.
//!
//! A chain is split at the point farthest from the line between its ends, and so on, until every piece is
//! straight (Ramer, 1972; Douglas and Peucker, 1973).

use crate::Point;

/// How far a chain may stray from its segment, in pixels.
const TOLERANCE: f32 = 2.0;
/// Shorter segments have no reliable orientation.
const MIN_LENGTH: f32 = 8.0;

/// A straight piece of an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub ends: [Point; 2],
}

impl Segment {
    pub fn middle(&self) -> Point {
        (self.ends[0] + self.ends[1]) * 0.5
    }

    pub fn length(&self) -> f32 {
        (self.ends[1] - self.ends[0]).length()
    }

    /// Radians from the x axis, from 0 to π, whichever end comes first.
    pub fn orientation(&self) -> f32 {
        let along = self.ends[1] - self.ends[0];
        libm::atan2f(along.y, along.x).rem_euclid(std::f32::consts::PI)
    }

    /// The distance to the nearest point of the segment.
    fn distance_to(&self, point: Point) -> f32 {
        let (along, offset) = (self.ends[1] - self.ends[0], point - self.ends[0]);
        let share =
            (offset.x * along.x + offset.y * along.y) / (along.x * along.x + along.y * along.y).max(1e-9);
        (offset - along * share.clamp(0.0, 1.0)).length()
    }
}

/// The segments of one chain, in order along it.
pub fn segments(chain: &[Point]) -> Vec<Segment> {
    let mut straight = Vec::new();
    let mut pieces = vec![chain];
    while let Some(piece @ &[first, .., last]) = pieces.pop() {
        let segment = Segment { ends: [first, last] };
        let distances = piece.iter().map(|&point| segment.distance_to(point)).enumerate();
        match distances.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((corner, distance)) if distance > TOLERANCE => {
                pieces.extend([&piece[corner..], &piece[..=corner]])
            }
            _ => straight.extend((segment.length() >= MIN_LENGTH).then_some(segment)),
        }
    }
    straight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_triangle_is_cut_at_its_corners() {
        let corners = [[0.0, 0.0], [40.0, 0.0], [40.0, 30.0], [0.0, 0.0]].map(Point::from);
        let side = |ends: &[Point]| {
            (0..=20).map(|i| ends[0] + (ends[1] - ends[0]) * (i as f32 / 20.0)).collect::<Vec<_>>()
        };
        let found = segments(&corners.windows(2).flat_map(side).collect::<Vec<_>>());
        assert_eq!(found.iter().map(Segment::length).collect::<Vec<_>>(), [40.0, 30.0, 50.0]);
        assert!((found[2].orientation() - 0.75f32.atan()).abs() < 1e-5);
        assert!(segments(&corners[..1]).is_empty());
    }
}
