//! File bytes to a [`Picture`].

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use super::Picture;
use crate::{Error, Result};

const MAX_PIXELS: u64 = 128_000_000;

impl Picture {
    /// Reads a JPEG, PNG, WebP, GIF, BMP or TIFF file, whatever its name, and turns it upright.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let format = image::guess_format(bytes)
            .map_err(|_| Error::UnsupportedFormat("not a JPEG, PNG, WebP, GIF, BMP or TIFF image".into()))?;
        let mut decoder =
            ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Error::TooLarge(format!("{width} x {height} is past the limit of 128 megapixels")));
        }
        let orientation = decoder.orientation().map_err(damaged)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
        image.apply_orientation(orientation);
        Self::from_rgba(image.width() as usize, image.height() as usize, image.into_rgba8().into_raw())
    }
}

fn damaged(cause: ImageError) -> Error {
    Error::DamagedImage(format!("the image is damaged: {cause}"))
}
