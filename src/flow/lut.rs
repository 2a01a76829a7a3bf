//! A colour look-up table: for each node of a lattice over the sRGB cube, how far its colour moves.

use std::fmt::Write;
use std::hint::select_unpredictable;

use super::check_range;
use super::deband::{Deband, dither};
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

    /// Recolours every pixel, without the bands that a plain look-up would leave in gradients. Alpha is kept.
    pub fn apply(&self, picture: &Picture) -> Picture {
        let deband = Deband::new(&picture.pixels);
        Picture::from_fn(picture.width(), picture.height(), |x, y| {
            let (mut pixel, offset) = (picture.pixel(x, y), dither(x, y));
            let smooth = deband.at(x, y).map(|level| (level + offset) * (1.0 / 255.0));
            for (level, (old, new)) in pixel.iter_mut().zip(smooth.into_iter().zip(self.map(smooth))) {
                *level = nearest(f32::from(*level) + offset + 255.0 * (new - old)).clamp(0, 255) as u8;
            }
            pixel
        })
    }

    /// The table as a `.cube` file, which photo and video editors read.
    pub fn to_cube(&self) -> String {
        let mut text = format!("TITLE \"Likeness recolouring\"\nLUT_3D_SIZE {SIDE}\n");
        for (node, shift) in self.shifts.iter().enumerate() {
            let [red, green, blue] =
                [0, 1, 2].map(|axis| (node_colour(node)[axis] + shift[axis]).clamp(0.0, 1.0));
            writeln!(text, "{red:.5} {green:.5} {blue:.5}").expect("strings grow");
        }
        text
    }
}
