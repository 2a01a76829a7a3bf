//! Segments of the boundaries between things, rather than of the texture within them.
//!
//! The gradient is taken in Lab, where a change of colour counts too (Di Zenzo, 1986), and divided by the gradients
//! around it, so that one edge among many is weak and one that stands alone is strong.

use crate::features::edges::{EdgePoint, chains};
use crate::features::lab;
use crate::features::segments::{Segment, segments};
use crate::kernels::blur::gaussian_blur;
use crate::plane::Plane;
use crate::{Picture, Point};

/// In working pixels: wide enough to smooth fur and leaves, and to leave legs and spokes.
const BLUR: f32 = 2.0;
const SURROUND: f32 = 8.0;
/// Shadows change lightness and leave colour, so a step in colour is likelier a boundary.
const LAB_WEIGHTS: [f32; 3] = [1.0, 2.0, 2.0];
/// The share of the image's mean gradient that is added to each surround, so that noise in the sky stays weak.
const IMAGE_SHARE: f32 = 0.7;
/// In Lab units a pixel. Added too, for an image that is all sky.
const NOISE: f32 = 0.05;
/// A ridge that is weaker than its surround is no boundary.
const MIN_STRENGTH: f32 = 0.75;
/// Places along a segment at which its strength is read.
const SAMPLES: usize = 7;

/// Each boundary segment, and how much it stands out from its surround.
pub fn boundaries(picture: &Picture) -> Vec<(Segment, f32)> {
    let (width, height) = (picture.width(), picture.height());
    if width.min(height) < 3 {
        return Vec::new();
    }
    let [stretch, shear] = structure(picture);
    let slope =
        Plane::from_fn(width, height, |x, y| Point::new(stretch[(x, y)], shear[(x, y)]).length().sqrt());
    let floor = IMAGE_SHARE * slope.values.iter().sum::<f32>() / slope.values.len() as f32 + NOISE;
    let surround = gaussian_blur(&slope, SURROUND);
    let strengths = Plane::from_fn(width, height, |x, y| slope[(x, y)] / (surround[(x, y)] + floor));

    let ridge = |(x, y): (usize, usize)| {
        let strength = Some(strengths[(x, y)]).filter(|&strength| strength > MIN_STRENGTH)?;
        let (sine, cosine) = libm::sincosf(0.5 * libm::atan2f(shear[(x, y)], stretch[(x, y)]));
        let point = EdgePoint { x, y, normal: Point::new(cosine, sine), strength };
        let beside = |side: f32| strengths.interpolated(point.position() + point.normal * side);
        (strength > beside(-1.0) && strength >= beside(1.0)).then_some(point)
    };
    let inner = (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| (x, y)));
    let points: Vec<EdgePoint> = inner.filter_map(ridge).collect();
    let rated = |segment @ Segment { ends: [from, to] }: Segment| {
        let along = (0..SAMPLES).map(|i| from + (to - from) * (i as f32 / (SAMPLES - 1) as f32));
        (segment, along.map(|at| strengths.interpolated(at)).sum::<f32>() / SAMPLES as f32)
    };
    chains(&points).iter().flat_map(|chain| segments(chain)).map(rated).collect()
}

/// The colour gradient, squared and with its angle doubled, so that the channels add up whatever their signs.
fn structure(picture: &Picture) -> [Plane; 2] {
    let (width, height) = (picture.width(), picture.height());
    let [mut stretch, mut shear] = [(); 2].map(|()| Plane::filled(width, height, 0.0));
    for (channel, weight) in lab::planes(picture).iter().zip(LAB_WEIGHTS) {
        let smooth = gaussian_blur(channel, BLUR);
        for (x, y) in (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| (x, y))) {
            let across = 0.5 * weight * (smooth[(x + 1, y)] - smooth[(x - 1, y)]);
            let down = 0.5 * weight * (smooth[(x, y + 1)] - smooth[(x, y - 1)]);
            stretch[(x, y)] += across * across - down * down;
            shear[(x, y)] += 2.0 * across * down;
        }
    }
    [stretch, shear].map(|plane| gaussian_blur(&plane, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_colour_alone_outranks_strong_texture() {
        let mut random = fastrand::Rng::with_seed(3);
        let blocks = Plane::from_fn(30, 30, |_, _| random.u8(60..200));
        let picture = Picture::from_fn(240, 120, |x, y| match x {
            ..60 => [170, 110, 110, 255],
            60..120 => [80, 140, 130, 255],
            _ => [blocks[((x - 120) / 4, y / 4)]; 4],
        });
        let found = boundaries(&picture);
        let (best, _) = found.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(best.ends.iter().all(|end| (end.x - 60.0).abs() < 1.5) && best.length() > 100.0, "{best:?}");
    }
}
