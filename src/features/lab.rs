//! CIE Lab under D65, the space in which colours are compared. L runs from 0 (black) to 100 (white), a from
//! green to red, and b from blue to yellow. A step of about 2 is just noticeable.

use crate::Picture;
use crate::kernels::lab::{LINEAR_OFFSET, LINEAR_SLOPE, lab_planes};
use crate::plane::Plane;

/// The inverse of [`crate::kernels::lab::XYZ_FROM_RGB`].
const RGB_FROM_XYZ: [[f32; 3]; 3] =
    [[3.079_95, -1.537_14, -0.542_81], [-0.921_24, 1.875_99, 0.045_25], [0.052_89, -0.204_04, 1.151_15]];

/// The L, a and b planes of a picture. Alpha is ignored.
pub fn planes(picture: &Picture) -> [Plane; 3] {
    let mut planes = [(); 3].map(|()| Plane::filled(picture.width(), picture.height(), 0.0));
    lab_planes(&picture.pixels.values, planes.each_mut().map(|plane| &mut plane.values[..]));
    planes
}

/// `[L, a, b]` as sRGB in 0..1, clipped to the gamut.
pub fn to_srgb(colour: [f32; 3]) -> [f32; 3] {
    to_light(colour).map(|light| {
        let light = light.clamp(0.0, 1.0);
        if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
    })
}

/// `[L, a, b]` as linear sRGB, which is in 0..1 within the gamut.
pub fn to_light([l, a, b]: [f32; 3]) -> [f32; 3] {
    let middle = l / 116.0 + LINEAR_OFFSET;
    let expand = |root: f32| {
        if root > 6.0 / 29.0 { root * root * root } else { (root - LINEAR_OFFSET) / LINEAR_SLOPE }
    };
    let [x, y, z] = [middle + a / 500.0, middle, middle - b / 200.0].map(expand);
    RGB_FROM_XYZ.map(|row| row[0] * x + row[1] * y + row[2] * z)
}

/// `[L, a, b]` as 8-bit sRGB, clipped to the gamut.
pub fn to_bytes(colour: [f32; 3]) -> [u8; 3] {
    to_srgb(colour).map(|value| (value * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primaries_have_their_published_values() {
        let known = [
            ([255, 0, 0, 255], [53.24, 80.09, 67.20]),
            ([0, 255, 0, 255], [87.74, -86.18, 83.18]),
            ([0, 0, 255, 255], [32.30, 79.19, -107.86]),
            ([255, 255, 255, 255], [100.0, 0.0, 0.0]),
            ([0, 0, 0, 255], [0.0, 0.0, 0.0]),
        ];
        let planes = planes(&Picture::from_fn(70, 5, |_, y| known[y].0));
        for (y, (_, expected)) in known.iter().enumerate() {
            for (plane, expected) in planes.iter().zip(expected) {
                assert!(plane.row(y).iter().all(|value| (value - expected).abs() < 0.02), "row {y}");
            }
        }
    }

    #[test]
    fn colours_survive_a_round_trip() {
        for code in 0..4096 {
            let colour @ [red, green, blue] =
                [code >> 8, code >> 4 & 15, code & 15].map(|level| 17 * level as u8);
            let lab =
                planes(&Picture::from_fn(1, 1, |_, _| [red, green, blue, 255])).map(|plane| plane.values[0]);
            assert_eq!(to_bytes(lab), colour);
        }
    }
}
