//! Guesses at any rotation, from SIFT keypoints that agree on where the object is.
//!
//! A matched keypoint has a place, a size and a direction, so it implies a whole pose. Matches that imply
//! nearly the same pose support each other, and the best-supported poses are fitted to their matches.

use crate::features::sift::{Keypoint, Sift, SiftOptions, nearest_two};
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::order::sort_by_number;
use crate::{Picture, Point, Rect};

/// The sizes, in pixels, to which an example and a searched image are brought.
const EXAMPLE_SIZE: f32 = 200.0;
const IMAGE_SIZE: f32 = 1200.0;
const MOST_POSES: usize = 8;

/// Keypoints in full-size pixels.
pub fn detect(pyramid: &Pyramid) -> Sift {
    let size = pyramid.full.bounds().area().sqrt();
    let (picture, span) = pyramid.level(Pyramid::level_for((size / IMAGE_SIZE).max((size / 400.0).min(1.0))));
    let mut sift = Sift::new(&picture, SiftOptions { budget: 1500, double: false, min_contrast: 0.03 });
    for keypoint in &mut sift.keypoints {
        keypoint.position = Point::new(keypoint.position.x * span.x, keypoint.position.y * span.y);
        keypoint.scale *= span.x;
    }
    sift
}

/// An example's keypoints as it is and mirrored, placed relative to its centre.
pub struct Constellation {
    pose: Pose,
    facings: [Sift; 2],
}

/// A pose, and the matches that imply it.
pub struct Agreement {
    pub pose: Pose,
    /// Each keypoint in the object's own coordinates, and its match in the image.
    pub matches: Vec<(Point, Point)>,
}

impl Constellation {
    pub fn new(picture: &Picture, bounds: Rect) -> Self {
        let region = bounds.grown(1.3).intersection(picture.bounds());
        let crop = picture.resample_by(region, (EXAMPLE_SIZE / bounds.area().sqrt()).min(3.0));
        let flipped =
            Picture::from_fn(crop.width(), crop.height(), |x, y| crop.pixel(crop.width() - 1 - x, y));
        let span = Point::new(region.width() / crop.width() as f32, region.height() / crop.height() as f32);
        let centre = bounds.centre();
        let facings =
            [(&crop, region.x0 - centre.x), (&flipped, centre.x - region.x1)].map(|(crop, left)| {
                let all = Sift::new(crop, SiftOptions { budget: 400, double: false, min_contrast: 0.02 });
                let placed = all.keypoints.iter().map(|keypoint| Keypoint {
                    position: Point::new(
                        left + keypoint.position.x * span.x,
                        region.y0 - centre.y + keypoint.position.y * span.y,
                    ),
                    scale: keypoint.scale * span.x,
                    ..*keypoint
                });
                let inside = Rect::about(Point::default(), bounds.width(), bounds.height());
                let (keypoints, descriptors) = placed
                    .zip(all.descriptors)
                    .filter(|(keypoint, _)| inside.contains(keypoint.position))
                    .unzip();
                Sift { keypoints, descriptors }
            });
        Self { pose: Pose::upright(bounds), facings }
    }

    /// The best-supported poses in an image, strongest first.
    pub fn agreements(&self, image: &Sift) -> Vec<Agreement> {
        let mut found = Vec::new();
        for (example, mirrored) in self.facings.iter().zip([false, true]) {
            // From the image to the example, so that several copies do not compete in the ratio test.
            let neighbours = nearest_two(&image.descriptors, &example.descriptors);
            let distinct = image
                .keypoints
                .iter()
                .zip(neighbours)
                .filter(|(_, near)| near.is_distinct(0.8) && near.distance < 300.0);
            let mut pairs: Vec<Pair> =
                distinct.map(|(&to, near)| Pair::new(example.keypoints[near.index], to)).collect();
            for _ in 0..MOST_POSES {
                let support =
                    |pair: &&Pair| pairs.iter().filter(|other| pair.agrees(other, self.pose.size())).count();
                let Some(&seed) = pairs.iter().max_by_key(support) else { break };
                let group: Vec<Pair> =
                    pairs.extract_if(.., |other| seed.agrees(other, self.pose.size())).collect();
                if group.len() < 2 {
                    break;
                }
                found.push(self.fit(&group, mirrored));
            }
        }
        sort_by_number(&mut found, |agreement| -(agreement.matches.len() as f64));
        found.truncate(MOST_POSES);
        found
    }

    /// The least-squares similarity, leaning on the keypoints' own turns where their places say little.
    fn fit(&self, pairs: &[Pair], mirrored: bool) -> Agreement {
        let mean = |of: fn(&Pair) -> Point| {
            pairs.iter().fold(Point::default(), |sum, pair| sum + of(pair)) * (1.0 / pairs.len() as f32)
        };
        let (from, to) = (mean(|pair| pair.from), mean(|pair| pair.to));
        let mut weight = (0.1 * self.pose.size()).powi(2);
        let mut turn = mean(|pair| pair.turn) * weight;
        for pair in pairs {
            let spoke = pair.from - from;
            turn = turn + turned(pair.to - to, Point::new(spoke.x, -spoke.y));
            weight += spoke.length().powi(2);
        }
        let turn = turn * (1.0 / weight);
        let (width, height) = (self.pose.width * turn.length(), self.pose.height * turn.length());
        let pose = Pose {
            centre: to - turned(from, turn),
            width,
            height,
            angle: libm::atan2f(turn.y, turn.x),
            mirrored,
        };
        let own = Pose { centre: Point::default(), mirrored, ..self.pose }.to_own();
        Agreement { pose, matches: pairs.iter().map(|pair| (own(pair.from), pair.to)).collect() }
    }
}

/// A matched keypoint.
#[derive(Clone, Copy)]
struct Pair {
    from: Point,
    to: Point,
    /// Its change of size and direction, as a complex number.
    turn: Point,
}

impl Pair {
    fn new(from: Keypoint, to: Keypoint) -> Self {
        let (sine, cosine) = libm::sincosf(to.angle - from.angle);
        Self {
            from: from.position,
            to: to.position,
            turn: Point::new(cosine, sine) * (to.scale / from.scale),
        }
    }

    fn agrees(&self, other: &Self, object_size: f32) -> bool {
        let scale = self.turn.length();
        let expected = self.to + turned(other.from - self.from, self.turn);
        (other.turn - self.turn).length() < 0.4 * scale
            && (other.to - expected).length() < 0.15 * object_size * scale
    }
}

/// The complex product.
fn turned(point: Point, by: Point) -> Point {
    Point::new(point.x * by.x - point.y * by.y, point.x * by.y + point.y * by.x)
}
