//! A [`Picture`] to file bytes.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::{ColourSpace, Picture};
use crate::{Error, Result};

impl Picture {
    /// The image as a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        self.to_png_in(None)
    }

    /// The image over white, as a JPEG file of `quality` 1..100.
    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        self.to_jpeg_in(None, quality)
    }

    /// A PNG file that declares its samples to be in `space`.
    pub(crate) fn to_png_in(&self, space: Option<&ColourSpace>) -> Vec<u8> {
        let mut file = Vec::new();
        tagged(PngEncoder::new(&mut file), space)
            .write_image(self.rgba(), self.width() as u32, self.height() as u32, ExtendedColorType::Rgba8)
            .expect("any picture is a valid PNG");
        file
    }

    pub(crate) fn to_jpeg_in(&self, space: Option<&ColourSpace>, quality: u8) -> Result<Vec<u8>> {
        let over_white = |&[red, green, blue, alpha]: &[u8; 4]| {
            [red, green, blue].map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8)
        };
        let rgb = self.pixels.map(over_white).values;
        let mut file = Vec::new();
        tagged(JpegEncoder::new_with_quality(&mut file, quality), space)
            .write_image(
                rgb.as_flattened(),
                self.width() as u32,
                self.height() as u32,
                ExtendedColorType::Rgb8,
            )
            .map_err(|_| Error::TooLarge("a JPEG's sides are at most 65,535 pixels; save as PNG".into()))?;
        Ok(file)
    }
}

fn tagged<Encoder: ImageEncoder>(mut encoder: Encoder, space: Option<&ColourSpace>) -> Encoder {
    if let Some(space) = space {
        encoder.set_icc_profile(space.icc.clone()).expect("both formats hold a profile");
    }
    encoder
}
