//! The first Q: for each of the example's features, the image's features that it may be.

use super::pairs::{SegmentPair, best_pair_distance};
use super::parts::Parts;
use super::placement::{Pose, SMALLEST_SIDE};
use crate::Rect;
use crate::features::sift::squared_distances;
use crate::order::sort_by_number;
use crate::plane::Plane;

/// How many hypotheses a feature keeps. Segments look more alike than keypoints do.
const FOR_A_KEYPOINT: usize = 12;
const FOR_A_SEGMENT: usize = 25;
/// A match's scale is rough, so the object that it gives may be this much larger than the image.
const MOST_OVERHANG: f32 = 1.15;

/// A keypoint's likelihood grows by e to this power for each standard deviation by which it is nearer than the mean.
const KEYPOINT_SHARPNESS: f32 = 2.0;
/// One that is not this many deviations nearer is not worth a look.
const LEAST_NEARNESS: f32 = 0.5;
/// The best partners' distance counts this much beside a keypoint's own: among a hundred pairs, one is close by chance.
const PARTNERS_SAY: f32 = 0.5;

/// The usual sine of the angle between matching segments, and how many times that is too far.
const TURN: f32 = 0.25;
const MOST_TURNS: f32 = 2.5;
/// Strong boundaries are far likelier an object's. A segment's likelihood goes by this power of its strength.
const STRENGTH_POWER: f32 = 3.0;
/// As for keypoints, for each unit of distance between pairs of segments. Past the most, they are simply unlike.
const PAIR_SHARPNESS: f32 = 2.0;
const MOST_PAIR_DISTANCE: f32 = 2.0;

/// That a feature of the example is this one of the image.
#[derive(Clone, Copy, Debug)]
pub struct Hypothesis {
    pub feature: usize,
    pub probability: f32,
    /// Where that would put the object.
    pub pose: Pose,
}

/// The example's features within its box `shape`, and the image's within its `bounds`.
pub struct Pairing<'a> {
    pub example: &'a Parts,
    pub shape: Rect,
    pub image: &'a Parts,
    pub bounds: Rect,
}

impl Pairing<'_> {
    /// A row for each of the example's features, with like matched to like.
    pub fn hypotheses(&self) -> Vec<Vec<Hypothesis>> {
        let segments = (0..self.example.segments.len()).map(|alpha| self.of_segment(alpha));
        let distances = self.keypoint_distances();
        segments
            .chain((0..self.example.descriptors.len()).map(|row| self.of_keypoint(row, &distances)))
            .collect()
    }

    /// Whether the object would fit in the image if `alpha` were `a`.
    fn fits(&self, alpha: usize, a: usize) -> bool {
        let factor = self.image.sizes[a] / self.example.sizes[alpha];
        let (width, height) = (factor * self.shape.width(), factor * self.shape.height());
        width < MOST_OVERHANG * self.bounds.width()
            && height < MOST_OVERHANG * self.bounds.height()
            && width * height > SMALLEST_SIDE * SMALLEST_SIDE
    }

    /// The best few of these features, each with the logarithm of its likelihood.
    fn row(&self, alpha: usize, mut rated: Vec<(usize, f32)>, most: usize) -> Vec<Hypothesis> {
        sort_by_number(&mut rated, |&(_, rating)| -rating);
        rated.truncate(most);
        let hypothesis = |&(a, rating): &(usize, f32)| {
            let factor = self.image.sizes[a] / self.example.sizes[alpha];
            let centre = self.image.centres[a] + (self.shape.centre() - self.example.centres[alpha]) * factor;
            Hypothesis {
                feature: a,
                probability: libm::expf(rating - rated[0].1),
                pose: Pose { centre, scale: libm::logf(factor) },
            }
        };
        rated.iter().map(hypothesis).collect()
    }

    fn of_segment(&self, alpha: usize) -> Vec<Hypothesis> {
        let (example, image) = (self.example, self.image);
        let own = example.segments[alpha];
        let direction = (own.ends[1] - own.ends[0]) * (1.0 / own.length());
        let rated = (0..image.segments.len()).filter(|&a| self.fits(alpha, a)).filter_map(|a| {
            let other = image.segments[a];
            let along = other.ends[1] - other.ends[0];
            let turn = (direction.x * along.y - direction.y * along.x) / image.sizes[a] / TURN;
            if turn.abs() > MOST_TURNS {
                return None;
            }
            let distance = best_pair_distance([&example.partners[alpha], &image.partners[a]], |beta, b| {
                SegmentPair::new([own, example.segments[beta]])
                    .distance(&SegmentPair::new([other, image.segments[b]]))
            });
            let salience = STRENGTH_POWER * libm::logf(image.strengths[a]) + libm::logf(image.sizes[a]);
            Some((
                a,
                salience
                    - 0.5 * turn * turn
                    - PAIR_SHARPNESS * distance.unwrap_or(f32::MAX).min(MOST_PAIR_DISTANCE),
            ))
        });
        self.row(alpha, rated.collect(), FOR_A_SEGMENT)
    }

    /// Between descriptors, as standard scores within each of the example's rows.
    fn keypoint_distances(&self) -> Plane {
        let mut values = Vec::new();
        squared_distances(&self.example.descriptors, &self.image.descriptors, |squares| {
            let mean = squares.iter().sum::<f32>() / squares.len() as f32;
            let variance = squares.iter().map(|square| (square - mean) * (square - mean)).sum::<f32>()
                / squares.len() as f32;
            let deviation = variance.sqrt().max(1.0);
            values.extend(squares.iter().map(|square| (square - mean) / deviation));
        });
        Plane::new(self.image.descriptors.len(), self.example.descriptors.len(), values)
    }

    fn of_keypoint(&self, row: usize, distances: &Plane) -> Vec<Hypothesis> {
        let (first_alpha, first_a) = (self.example.segments.len(), self.image.segments.len());
        let (alpha, most) = (first_alpha + row, FOR_A_KEYPOINT);
        let near = (first_a..)
            .zip(distances.row(row))
            .filter(|&(a, &distance)| distance < -LEAST_NEARNESS && self.fits(alpha, a));
        let mut near: Vec<(usize, f32)> = near.map(|(a, &distance)| (a, distance)).collect();
        if near.len() > 2 * most {
            near.select_nth_unstable_by(2 * most, |a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            near.truncate(2 * most);
        }
        let rate = |(a, own): (usize, f32)| {
            let partners = [&self.example.partners[alpha], &self.image.partners[a]];
            let other = best_pair_distance(partners, |beta, b| distances[(b - first_a, beta - first_alpha)]);
            (a, -KEYPOINT_SHARPNESS * (own + PARTNERS_SAY * other.unwrap_or(0.0)))
        };
        self.row(alpha, near.into_iter().map(rate).collect(), most)
    }
}
