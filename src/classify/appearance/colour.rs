//! Which colours an image has, and how they change from its middle to its border.

use super::{Lab, split};

const LIGHTNESS_BINS: usize = 4;
const TINT_BINS: usize = 9;
/// The value of a or b that lies half way from grey to the last bin. Most colours are near grey.
const TYPICAL_TINT: f32 = 20.0;
const RINGS: usize = 4;
/// In these units, the rings' statistics vary about as much as those of the other groups.
const UNIT: f32 = 50.0;

/// A joint histogram of L, a and b.
pub fn histogram([l, a, b]: &Lab) -> Vec<f32> {
    let tint =
        |value: f32| split((1.0 + value / (value.abs() + TYPICAL_TINT)) * (TINT_BINS / 2) as f32, TINT_BINS);
    let mut counts = vec![0.0; LIGHTNESS_BINS * TINT_BINS * TINT_BINS];
    for ((&l, &a), &b) in l.values.iter().zip(&a.values).zip(&b.values) {
        let (a, b) = (tint(a), tint(b));
        for (l, l_share) in split(l * (0.01 * (LIGHTNESS_BINS - 1) as f32), LIGHTNESS_BINS) {
            for (a, a_share) in a {
                for (b, b_share) in b {
                    counts[(l * TINT_BINS + a) * TINT_BINS + b] += l_share * a_share * b_share;
                }
            }
        }
    }
    counts
}

/// For each plane and each ring about the middle: the mean less the whole plane's, and the deviation.
pub fn rings(lab: &Lab) -> Vec<f32> {
    let mut statistics = Vec::new();
    for plane in lab {
        let mean = plane.values.iter().sum::<f32>() / plane.values.len() as f32;
        let off_centre = |at: usize, length: usize| (2 * at + 1) as f32 / length as f32 - 1.0;
        let mut sums = [[f32::MIN_POSITIVE, 0.0, 0.0]; RINGS];
        for y in 0..plane.height {
            for (x, value) in plane.row(y).iter().enumerate() {
                let (across, down) = (off_centre(x, plane.width), off_centre(y, plane.height));
                let ring = ((across * across + down * down).sqrt() * (RINGS - 1) as f32) as usize;
                let ([count, sum, squares], offset) = (&mut sums[ring.min(RINGS - 1)], value - mean);
                (*count, *sum, *squares) = (*count + 1.0, *sum + offset, *squares + offset * offset);
            }
        }
        for [count, sum, squares] in sums {
            let offset = sum / count;
            statistics.extend([offset / UNIT, (squares / count - offset * offset).abs().sqrt() / UNIT]);
        }
    }
    statistics
}
