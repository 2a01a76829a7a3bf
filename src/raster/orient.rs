//! The eight EXIF orientations.

use image::metadata::Orientation::{self, *};

use crate::plane::Plane;

/// Rows turned together, so that each cache line is read once.
const BAND: usize = 16;

fn swaps_axes(orientation: Orientation) -> bool {
    matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)
}

pub fn upright_size([width, height]: [usize; 2], orientation: Orientation) -> [usize; 2] {
    if swaps_axes(orientation) { [height, width] } else { [width, height] }
}

/// Several times quicker than the `image` crate's rotations, which matters for every portrait photo.
pub fn upright(stored: Plane<[u8; 4]>, orientation: Orientation) -> Plane<[u8; 4]> {
    let mut plane = if swaps_axes(orientation) { transposed(&stored) } else { stored };
    if matches!(orientation, Rotate180 | FlipVertical | Rotate270 | Rotate270FlipH) {
        plane.values.reverse();
    }
    if matches!(orientation, FlipHorizontal | FlipVertical | Rotate90 | Rotate270) {
        plane.values.chunks_exact_mut(plane.width).for_each(<[_]>::reverse);
    }
    plane
}

fn transposed(plane: &Plane<[u8; 4]>) -> Plane<[u8; 4]> {
    let mut turned = Plane::filled(plane.height, plane.width, [0; 4]);
    for (top, band) in (0..).step_by(BAND).zip(plane.values.chunks(BAND * plane.width)) {
        for x in 0..plane.width {
            let column = band[x..].iter().step_by(plane.width);
            turned.row_mut(x)[top..].iter_mut().zip(column).for_each(|(target, &pixel)| *target = pixel);
        }
    }
    turned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_image_crate() {
        let stored = Plane::from_fn(21, 35, |x, y| [x as u8, y as u8, 0, 255]);
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let copy = image::RgbaImage::from_raw(21, 35, stored.values.as_flattened().to_vec()).unwrap();
            let mut expected = image::DynamicImage::from(copy);
            expected.apply_orientation(orientation);
            assert_eq!(upright(stored.clone(), orientation).values.as_flattened(), expected.as_bytes());
            assert_eq!(upright_size([21, 35], orientation)[0], expected.width() as usize);
        }
    }
}
