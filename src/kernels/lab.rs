//! sRGB pixels to CIE Lab (D65): a table undoes the gamma, and the cube roots run in vectors.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

/// Linear sRGB to XYZ, each row divided by the white point so that greys have no colour.
pub const XYZ_FROM_RGB: [[f32; 3]; 3] =
    [[0.433_95, 0.376_21, 0.189_84], [0.212_67, 0.715_16, 0.072_17], [0.017_76, 0.109_47, 0.872_77]];

/// Below this share of white, Lab replaces the cube root by its tangent.
pub const LINEAR_BELOW: f32 = 216.0 / 24389.0;
pub const LINEAR_SLOPE: f32 = 841.0 / 108.0;
pub const LINEAR_OFFSET: f32 = 4.0 / 29.0;

const BLOCK: usize = 64;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| linear(level as f32 / 255.0)));

/// The light that an sRGB value in 0..1 stands for.
fn linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// One sRGB colour, with components in 0..1, as `[L, a, b]`.
pub fn lab_of(colour: [f32; 3]) -> [f32; 3] {
    lab_from_linear(colour.map(linear))
}

/// One colour of linear sRGB as `[L, a, b]`.
#[inline(always)]
fn lab_from_linear([red, green, blue]: [f32; 3]) -> [f32; 3] {
    // Each row sums to 1. Measuring from green makes that exact, so a grey's a and b are exactly 0.
    let row = |weights: [f32; 3]| compress(green + weights[0] * (red - green) + weights[2] * (blue - green));
    let (x, y, z) = (row(XYZ_FROM_RGB[0]), row(XYZ_FROM_RGB[1]), row(XYZ_FROM_RGB[2]));
    [116.0 * (y - LINEAR_OFFSET), 500.0 * (x - y), 200.0 * (y - z)]
}

#[inline(always)]
fn compress(share: f32) -> f32 {
    let root = cube_root(share);
    if share > LINEAR_BELOW { root } else { share * LINEAR_SLOPE + LINEAR_OFFSET }
}

/// A guess from the exponent bits, then Newton's steps on x^(-1/3), which need no division.
#[inline(always)]
fn cube_root(value: f32) -> f32 {
    let third = (value.to_bits() >> 16) * 21845;
    let mut inverse = f32::from_bits(0x54a2_1d2a_u32.wrapping_sub(third));
    for _ in 0..3 {
        inverse *= 4.0 / 3.0 - (value * (1.0 / 3.0) * inverse) * (inverse * inverse);
    }
    value * inverse * inverse
}

/// Fills the three planes from as many pixels. Alpha is ignored.
pub fn lab_planes(pixels: &[[u8; 4]], planes: [&mut [f32]; 3]) {
    dispatch!(Level::new(), simd => convert(simd, pixels, planes));
}

#[simd]
fn convert<S: Simd>(_: S, pixels: &[[u8; 4]], planes: [&mut [f32]; 3]) {
    let [l, a, b] = planes;
    let table = &*LINEAR;
    let blocks = l.chunks_mut(BLOCK).zip(a.chunks_mut(BLOCK)).zip(b.chunks_mut(BLOCK));
    for (pixels, ((l, a), b)) in pixels.chunks(BLOCK).zip(blocks) {
        // Look-ups and arithmetic are separate loops, so that the second one vectorises.
        for (pixel, ((l, a), b)) in pixels.iter().zip(l.iter_mut().zip(a.iter_mut()).zip(b.iter_mut())) {
            [*l, *a, *b] = [table[pixel[0] as usize], table[pixel[1] as usize], table[pixel[2] as usize]];
        }
        for ((l, a), b) in l.iter_mut().zip(a).zip(b) {
            [*l, *a, *b] = lab_from_linear([*l, *a, *b]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cube_root_agrees_with_libm() {
        for step in 8..=1000 {
            let value = step as f32 / 1000.0;
            assert!((cube_root(value) - libm::cbrtf(value)).abs() < 1e-6, "{value}");
        }
    }
}
