//! Which way an image's edges run, by their strength and by their place.

use super::{neighbours, split};
use crate::plane::Plane;

/// From level to upright. An edge and its mirror image count alike.
const DIRECTIONS: usize = 7;
const STRENGTHS: usize = 5;
/// The change in lightness over two pixels that lies in the middle bin.
const TYPICAL_SLOPE: f32 = 8.0;
/// Places are this many bands from top to bottom, each with a middle and its two sides.
const BANDS: usize = 4;

/// Two histograms of direction: by strength, and by place with each pixel weighted by its strength.
pub fn histograms(plane: &Plane) -> [Vec<f32>; 2] {
    let width = plane.width - 2;
    let (mut by_strength, mut by_place) =
        (vec![0.0; STRENGTHS * DIRECTIONS], vec![0.0; 2 * BANDS * DIRECTIONS]);
    let mut slopes = vec![[0.0; 2]; width];
    for y in 1..plane.height - 1 {
        let [e, se, s, sw, w, nw, n, ne, _] = neighbours(plane, y);
        for (x, slope) in slopes.iter_mut().enumerate() {
            let (falling, rising) = (0.25 * (se[x] - nw[x]), 0.25 * (ne[x] - sw[x]));
            let across = (0.5 * (e[x] - w[x]) + falling + rising).abs();
            let down = (0.5 * (s[x] - n[x]) + falling - rising).abs();
            let length = (across * across + down * down).sqrt();
            // This ratio is within 5 degrees of the angle, as a share of a right angle.
            *slope = [(across + 0.01) / (across + down + 0.02), length / (length + TYPICAL_SLOPE)];
        }
        let band = (y - 1) * BANDS / (plane.height - 2);
        for (x, &[direction, strength]) in slopes.iter().enumerate() {
            let place = 2 * band + usize::from((width..3 * width).contains(&(4 * x + 2)));
            let grades = split(strength * (STRENGTHS - 1) as f32, STRENGTHS);
            for (direction, share) in split(direction * (DIRECTIONS - 1) as f32, DIRECTIONS) {
                by_place[place * DIRECTIONS + direction] += share * strength;
                for (grade, grade_share) in grades {
                    by_strength[grade * DIRECTIONS + direction] += share * grade_share;
                }
            }
        }
    }
    [by_strength, by_place]
}
