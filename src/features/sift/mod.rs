//! SIFT keypoints and descriptors (Lowe, 2004).
//!
//! 1. `scale_space`: the image is blurred ever more, three levels to each doubling of the blur (an octave).
//! 2. `blobs`: extrema of the differences between levels are placed to a fraction of a pixel and of a level.
//!    Faint ones and those on edges are dropped.
//! 3. `describe`: each blob gets its dominant gradient directions, and a descriptor for each.
//!
//! Thresholds are those of OpenCV. One departure buys most of the speed: gradients are taken on a 16 x 16
//! grid that is scaled and turned with the keypoint, not at every pixel of its window. The level is
//! already blurred by more than the grid's step, so little is lost. Descriptors are therefore not
//! interchangeable with other libraries'.

mod blobs;
mod describe;
mod matching;
mod scale_space;
mod upright;

pub use matching::{Neighbours, nearest_two, squared_distances};

use crate::order::sort_by_number;
use crate::{Picture, Point};

/// 4 x 4 cells of 8 directions, scaled to a length of about [`DESCRIPTOR_NORM`].
pub type Descriptor = [u8; 128];

/// The Euclidean length of a descriptor.
pub const DESCRIPTOR_NORM: f32 = 512.0;

/// How many keypoints to look for, and how hard.
#[derive(Clone, Copy, Debug)]
pub struct SiftOptions {
    /// The most keypoints to keep; those of highest contrast win.
    pub budget: usize,
    /// Whether to start at twice the size, which finds smaller keypoints and takes four times as long.
    pub double: bool,
    /// The least contrast of a keypoint, as OpenCV's `contrastThreshold`.
    pub min_contrast: f32,
}

impl Default for SiftOptions {
    fn default() -> Self {
        Self { budget: usize::MAX, double: true, min_contrast: 0.04 }
    }
}

/// A blob with a size and a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keypoint {
    /// In the picture's pixels, from the top-left corner of the top-left one.
    pub position: Point,
    /// The blur at which the blob stands out most, in pixels.
    pub scale: f32,
    /// Radians from the x axis to the dominant gradient, clockwise on screen.
    pub angle: f32,
}

/// A picture's keypoints, highest contrast first, each with the descriptor at the same index.
#[derive(Clone, Debug, Default)]
pub struct Sift {
    pub keypoints: Vec<Keypoint>,
    pub descriptors: Vec<Descriptor>,
}

impl Sift {
    /// Detects and describes at the picture's own size, in about 30 bytes a pixel, or 120 when doubling.
    pub fn new(picture: &Picture, options: SiftOptions) -> Self {
        let mut octaves = Vec::new();
        let mut blobs = Vec::new();
        for mut octave in scale_space::octaves(&picture.luma(), options.double) {
            blobs.extend(
                blobs::find(&octave, options.min_contrast).into_iter().map(|blob| (octaves.len(), blob)),
            );
            octave.levels.truncate(scale_space::LEVELS + 1);
            octaves.push(octave);
        }
        sort_by_number(&mut blobs, |(_, blob)| -blob.contrast);

        let describer = describe::Describer::new();
        let mut sift = Self::default();
        for (octave, blob) in blobs {
            if sift.keypoints.len() == options.budget {
                break;
            }
            let (level, pixel) = (&octaves[octave].levels[blob.level], octaves[octave].pixel);
            for angle in describer.angles(level, &blob).take(options.budget - sift.keypoints.len()) {
                let position = blob.centre * pixel + Point::new(0.5, 0.5);
                sift.keypoints.push(Keypoint { position, scale: blob.sigma * pixel, angle });
                sift.descriptors.push(describer.descriptor(level, &blob, angle));
            }
        }
        sift
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::blur::gaussian_blur;
    use crate::plane::Plane;

    fn grey(value: f32) -> [u8; 4] {
        let level = (value * 255.0) as u8;
        [level, level, level, 255]
    }

    fn clouds(side: usize) -> Picture {
        let mut random = fastrand::Rng::with_seed(4);
        let smooth = gaussian_blur(&Plane::from_fn(side, side, |_, _| random.f32() - 0.5), 3.0);
        Picture::from_fn(side, side, |x, y| grey(0.5 + 7.0 * smooth[(x, y)]))
    }

    #[test]
    fn a_gaussian_blob_is_found_at_its_centre_and_size() {
        let centre = Point::new(40.3, 31.8);
        let blob = Picture::from_fn(80, 64, |x, y| {
            let distance = (Point::new(x as f32 + 0.5, y as f32 + 0.5) - centre).length();
            grey((-distance * distance / 50.0).exp())
        });
        for double in [false, true] {
            let best = Sift::new(&blob, SiftOptions { double, ..SiftOptions::default() }).keypoints[0];
            assert!((best.position - centre).length() < 0.15, "{best:?}");
            // A difference of two levels peaks when their geometric mean is the blob's 5 pixels.
            assert!((best.scale * 2f32.powf(1.0 / 6.0) - 5.0).abs() < 0.2, "{best:?}");
        }
    }

    #[test]
    fn matches_survive_turning_and_shrinking() {
        let original = clouds(200);
        let turned = Picture::from_fn(200, 200, |x, y| original.pixel(y, 199 - x)).fit(140);
        let [from, to] = [&turned, &original].map(|picture| Sift::new(picture, SiftOptions::default()));
        let neighbours = nearest_two(&from.descriptors, &to.descriptors);
        let pairs = from.keypoints.iter().zip(neighbours).filter(|(_, near)| near.is_distinct(0.8));
        let (right, wrong): (Vec<_>, Vec<_>) = pairs.partition(|(keypoint, near)| {
            let (Point { x, y }, found) = (keypoint.position * (200.0 / 140.0), to.keypoints[near.index]);
            (found.position - Point::new(y, 200.0 - x)).length() < 1.5
                && (keypoint.angle - found.angle).sin() > 0.9
        });
        assert!(right.len() > from.keypoints.len() / 2 && wrong.len() * 20 < right.len(), "{}", right.len());
    }

    #[test]
    fn a_budget_keeps_the_strongest() {
        let all = Sift::new(&clouds(100), SiftOptions::default());
        let few = Sift::new(&clouds(100), SiftOptions { budget: 20, ..SiftOptions::default() });
        assert_eq!(few.keypoints, all.keypoints[..20]);
    }

    #[test]
    fn flat_and_tiny_pictures_have_no_keypoints() {
        for (width, height) in [(1, 1), (1, 500), (500, 2), (64, 64)] {
            let flat = Picture::from_fn(width, height, |_, _| grey(0.4));
            assert!(Sift::new(&flat, SiftOptions::default()).keypoints.is_empty());
        }
    }
}
