//! The image type that every tool takes.

use super::limits::check_size;
use crate::plane::Plane;
use crate::{Error, Rect, Result};

/// An upright image of 8-bit sRGB pixels with straight alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub(crate) pixels: Plane<[u8; 4]>,
}

impl Picture {
    /// Wraps RGBA bytes, row by row, as a canvas holds them.
    pub fn from_rgba(width: usize, height: usize, rgba: Vec<u8>) -> Result<Self> {
        if rgba.is_empty()
            || width.checked_mul(height).and_then(|count| count.checked_mul(4)) != Some(rgba.len())
        {
            let bytes = rgba.len();
            return Err(Error::InvalidInput(format!(
                "{bytes} bytes are not a {width} x {height} RGBA image"
            )));
        }
        check_size([width, height], 4)?;
        Ok(Self { pixels: Plane::new(width, height, into_pixels(rgba)) })
    }

    /// Paints each pixel with `colour(x, y)`.
    pub fn from_fn(width: usize, height: usize, colour: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        Self { pixels: Plane::from_fn(width, height, colour) }
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.pixels.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.pixels.height
    }

    /// The whole image as a box.
    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width() as f32, self.height() as f32)
    }

    /// The RGBA bytes, row by row.
    pub fn rgba(&self) -> &[u8] {
        self.pixels.values.as_flattened()
    }

    /// The red, green, blue and alpha of one pixel.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[(x, y)]
    }

    /// Whether no pixel is transparent at all.
    pub fn is_opaque(&self) -> bool {
        self.pixels.values.iter().fold(u8::MAX, |alpha, pixel| alpha & pixel[3]) == u8::MAX
    }

    /// Brightness in 0..1, with transparent pixels fading to mid grey.
    pub(crate) fn luma(&self) -> Plane {
        self.pixels.map(|&pixel| {
            let [red, green, blue, alpha] = pixel.map(|value| f32::from(value) * (1.0 / 255.0));
            (0.299 * red + 0.587 * green + 0.114 * blue) * alpha + 0.5 * (1.0 - alpha)
        })
    }
}

/// Regroups bytes in fours, without a copy where the allocation allows.
pub fn into_pixels(bytes: Vec<u8>) -> Vec<[u8; 4]> {
    bytemuck::allocation::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec())
}
