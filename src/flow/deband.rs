//! The colour that a pixel would have without 8-bit rounding and JPEG's blocks.
//!
//! A table that stretches a gradient magnifies each of its steps into a band. So the table is read not at a pixel's
//! own colour but at the mean of a few pixels around it that are nearly the same. Edges and textures have no such
//! neighbours, and stay as they are.

use crate::plane::Plane;

const TAPS: usize = 8;
/// The taps' spiral is turned from pixel to pixel, so that it leaves no pattern.
const TURNS: usize = 16;
/// A neighbour counts if no channel differs by more than this many levels.
const NEARLY_SAME: u8 = 5;
/// The taps reach this share of the longer side, so that a preview looks like the full size.
const REACH: f32 = 1.0 / 40.0;

pub struct Deband<'a> {
    pixels: &'a Plane<[u8; 4]>,
    spirals: [[[isize; 2]; TAPS]; TURNS],
}

impl<'a> Deband<'a> {
    pub fn new(pixels: &'a Plane<[u8; 4]>) -> Self {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let reach = REACH * pixels.width.max(pixels.height) as f32;
        let tap = |turn: usize, tap: usize| {
            let (sine, cosine) = libm::sincosf(GOLDEN_ANGLE * (turn * TAPS + tap) as f32);
            let radius = reach * (tap as f32 + 0.5 + turn as f32 / TURNS as f32) / TAPS as f32;
            [cosine, sine].map(|part| (part * radius).round() as isize)
        };
        Self { pixels, spirals: std::array::from_fn(|turn| std::array::from_fn(|index| tap(turn, index))) }
    }

    /// The smoothed red, green and blue, from 0 to 255.
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> [f32; 3] {
        let Plane { width, height, .. } = *self.pixels;
        let own = self.pixels[(x, y)];
        let (mut sum, mut count) = (own.map(u16::from), 1);
        for [across, down] in self.spirals[(phase(x, y) >> 24) as usize % TURNS] {
            let other = self.pixels[(
                x.saturating_add_signed(across).min(width - 1),
                y.saturating_add_signed(down).min(height - 1),
            )];
            let alike = u16::from(
                (0..4).fold(0, |most, part| own[part].abs_diff(other[part]).max(most)) <= NEARLY_SAME,
            );
            (0..4).for_each(|part| sum[part] += alike * u16::from(other[part]));
            count += alike;
        }
        [0, 1, 2].map(|part| f32::from(sum[part]) / f32::from(count))
    }
}

/// Just within ±½, and evenly spread over any small patch.
pub fn dither(x: usize, y: usize) -> f32 {
    phase(x, y) as i32 as f32 * (0.49 / i32::MAX as f32)
}

/// Roberts's R2 sequence, in fixed point.
fn phase(x: usize, y: usize) -> u32 {
    (x as u32).wrapping_mul(3_242_174_889).wrapping_add((y as u32).wrapping_mul(2_447_445_414))
}
