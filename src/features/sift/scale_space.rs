//! The Gaussian scale space, one octave at a time.

use crate::kernels::blur::gaussian_blur;
use crate::plane::Plane;

/// Levels to each doubling of the blur.
pub const LEVELS: usize = 3;
/// The blur of an octave's first level, in its own pixels.
const BASE_SIGMA: f32 = 1.6;
/// The blur that a photo is taken to have already.
const CAMERA_SIGMA: f32 = 0.5;
const SMALLEST_SIDE: usize = 12;

/// Ever blurrier copies of the image at one size.
pub struct Octave {
    /// Three more than [`LEVELS`], so that every searched difference has one on each side.
    pub levels: Vec<Plane>,
    /// The side of a pixel, in the image's pixels. The centres of the two top-left pixels coincide.
    pub pixel: f32,
}

/// The blur at a level, in the pixels of its octave.
pub fn sigma_at(level: f32) -> f32 {
    BASE_SIGMA * libm::exp2f(level / LEVELS as f32)
}

/// The octaves from the largest down.
pub fn octaves(image: &Plane, double: bool) -> impl Iterator<Item = Octave> + use<> {
    let (mut base, mut pixel) = if double {
        (add_blur(&doubled(image), 2.0 * CAMERA_SIGMA, BASE_SIGMA), 0.5)
    } else {
        (add_blur(image, CAMERA_SIGMA, BASE_SIGMA), 1.0)
    };
    std::iter::from_fn(move || {
        if base.width.min(base.height) < SMALLEST_SIDE {
            return None;
        }
        let mut levels = vec![std::mem::take(&mut base)];
        for level in 0..LEVELS + 2 {
            levels.push(add_blur(&levels[level], sigma_at(level as f32), sigma_at(level as f32 + 1.0)));
        }
        base = halved(&levels[LEVELS]);
        pixel *= 2.0;
        Some(Octave { levels, pixel: pixel / 2.0 })
    })
}

fn add_blur(plane: &Plane, present: f32, wanted: f32) -> Plane {
    gaussian_blur(plane, (wanted * wanted - present * present).sqrt())
}

fn halved(plane: &Plane) -> Plane {
    let mut values = Vec::with_capacity(plane.values.len() / 4);
    for y in 0..plane.height / 2 {
        values.extend(plane.row(2 * y).as_chunks().0.iter().map(|&[even, _]| even));
    }
    Plane::new(plane.width / 2, plane.height / 2, values)
}

/// The pixels at even places, with their means between them.
fn doubled(plane: &Plane) -> Plane {
    let mut pairs = Vec::with_capacity(2 * plane.values.len());
    for y in 0..2 * plane.height {
        let (above, below) = (plane.row(y / 2), plane.row(y.div_ceil(2).min(plane.height - 1)));
        let sums = |from: usize| above[from..].iter().zip(&below[from..]).map(|(a, b)| a + b);
        pairs.extend(sums(0).zip(sums(1)).map(|(left, right)| [0.5 * left, 0.25 * (left + right)]));
        pairs.extend(sums(plane.width - 1).map(|last| [0.5 * last; 2]));
    }
    Plane::new(2 * plane.width, 2 * plane.height, pairs.into_flattened())
}
