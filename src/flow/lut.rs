//! A colour look-up table: for each node of a lattice over the sRGB cube, how far its colour moves.

use std::fmt::Write;
use std::hint::select_unpredictable;

use super::check_range;
use crate::kernels::lanes::{larger, nearest, smaller};
use crate::{Picture, Result};

/// Nodes along each edge of the cube: the usual size of a `.cube` file.
pub const SIDE: usize = 33;
pub const NODES: usize = SIDE * SIDE * SIDE;
/// From a node to the next one in red, green and blue.
pub const STRIDES: [usize; 3] = [1, SIDE, SIDE * SIDE];

/// A smooth change of colours, which can be applied to any image.
#[derive(Clone, Debug, PartialEq)]
pub struct Lut {
    /// In sRGB from 0 to 1. The fourth number pads a node to the width of a vector.
    pub(super) shifts: Vec<[f32; 4]>,
}

/// The colour at a node.
pub fn node_colour(node: usize) -> [f32; 3] {
    STRIDES.map(|stride| (node / stride % SIDE) as f32 / (SIDE - 1) as f32)
}

/// The four nodes of the tetrahedron around a colour, and their weights. Greys use only grey nodes.
#[inline]
pub fn corners(colour: [f32; 3]) -> [(usize, f32); 4] {
    let place = colour.map(|value| (value * (SIDE - 1) as f32).clamp(0.0, SIDE as f32 - 1.0001));
    let cell = place.map(|place| place as u8);
    let [red, green, blue]: [f32; 3] = std::array::from_fn(|axis| place[axis] - f32::from(cell[axis]));
    let first: usize = (0..3).map(|axis| usize::from(cell[axis]) * STRIDES[axis]).sum();
    let last = first + STRIDES.iter().sum::<usize>();
    let (most, least) = (larger(red, larger(green, blue)), smaller(red, smaller(green, blue)));
    let middle = red + green + blue - most - least;
    let stride_of = |part: f32| {
        select_unpredictable(
            red == part,
            STRIDES[0],
            select_unpredictable(green == part, STRIDES[1], STRIDES[2]),
        )
    };
    [
        (first, 1.0 - most),
        (first + stride_of(most), most - middle),
        (last - stride_of(least), middle - least),
        (last, least),
    ]
}

impl Lut {
    pub(super) fn identity() -> Self {
        Self { shifts: vec![[0.0; 4]; NODES] }
    }

    /// Goes only `strength` of the way, from 0 to 1.
    pub fn weakened(mut self, strength: f32) -> Result<Self> {
        check_range("strength", strength, 0.0..=1.0)?;
        self.shifts.as_flattened_mut().iter_mut().for_each(|shift| *shift *= strength);
        Ok(self)
    }

    /// What becomes of an sRGB colour with components in 0..1.
    #[inline]
    pub fn map(&self, colour: [f32; 3]) -> [f32; 3] {
        let mut sum = [colour[0], colour[1], colour[2], 0.0];
        for (node, weight) in corners(colour) {
            sum.iter_mut().zip(self.shifts[node]).for_each(|(sum, shift)| *sum += weight * shift);
        }
        [sum[0], sum[1], sum[2]]
    }

    /// Recolours every pixel and keeps its alpha.
    ///
    /// An 8-bit value stands for anything within half a level, so it is first moved about in that range. Where the
    /// table stretches a gradient, that fills the gaps that would show as bands; where it changes nothing, it rounds away.
    pub fn apply(&self, mut picture: Picture) -> Picture {
        for y in 0..picture.height() {
            for (x, pixel) in picture.pixels.row_mut(y).iter_mut().enumerate() {
                let offset = dither(x as u32, y as u32);
                let mapped =
                    self.map([0, 1, 2].map(|axis| (f32::from(pixel[axis]) + offset) * (1.0 / 255.0)));
                (0..3).for_each(|axis| pixel[axis] = nearest(mapped[axis] * 255.0).clamp(0, 255) as u8);
            }
        }
        picture
    }

    /// The table as a `.cube` file, which photo and video editors read.
    pub fn to_cube(&self) -> String {
        let mut text = format!("TITLE \"Likeness recolouring, sRGB\"\nLUT_3D_SIZE {SIDE}\n");
        for (node, shift) in self.shifts.iter().enumerate() {
            let [red, green, blue] =
                [0, 1, 2].map(|axis| (node_colour(node)[axis] + shift[axis]).clamp(0.0, 1.0));
            writeln!(text, "{red:.5} {green:.5} {blue:.5}").expect("strings grow");
        }
        text
    }
}

/// Just within ±½, and evenly spread over any small patch: Roberts's R2 sequence, in fixed point.
fn dither(x: u32, y: u32) -> f32 {
    let phase = x.wrapping_mul(3_242_174_889).wrapping_add(y.wrapping_mul(2_447_445_414));
    phase as i32 as f32 * (0.49 / i32::MAX as f32)
}
