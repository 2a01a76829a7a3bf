//! File bytes to a [`Picture`].

use std::io::{Cursor, ErrorKind};

use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, webp::WebPDecoder};
use image::{ImageDecoder, ImageError, ImageFormat, Limits};
use moxcms::ColorProfile;

use super::colour::Layout;
use super::depth::Samples;
use super::limits::{check_file_size, check_size, cut_short, damaged, past_memory_limit, unsupported};
use super::{Picture, Reduced, Stored, exif, jpeg, orient, png, tiff, webp};
use crate::{Error, Result};

impl Picture {
    /// Reads a JPEG, PNG, WebP, GIF, BMP or TIFF file, whatever its name, into upright sRGB.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Ok(Self::decode_reduced(bytes, usize::MAX)?.picture)
    }

    /// As [`Self::decode`], for a caller that will shrink the image to `least_pixels` or fewer.
    /// A JPEG is read at a half, a quarter or an eighth of its size if that leaves enough, which is quicker.
    pub fn decode_reduced(bytes: &[u8], least_pixels: usize) -> Result<Reduced> {
        Ok(Stored::read(bytes, least_pixels)?.develop(None))
    }
}

impl Stored {
    /// The first half of [`Picture::decode_reduced`].
    pub fn read(bytes: &[u8], least_pixels: usize) -> Result<Self> {
        check_file_size(bytes.len() as u64)?;
        match image::guess_format(bytes) {
            Ok(ImageFormat::Jpeg) => jpeg::read(bytes, least_pixels),
            Ok(ImageFormat::Png) => png::read(bytes),
            _ if tiff::is_tiff(bytes) => tiff::read(bytes),
            Ok(ImageFormat::WebP) => {
                webp::check_first_frame(bytes)?;
                Ok(read_other(bytes, ImageFormat::WebP)?.with_exif(webp::exif(bytes)))
            }
            Ok(format @ (ImageFormat::Gif | ImageFormat::Bmp)) => read_other(bytes, format),
            _ => Err(refusal(bytes)),
        }
    }
}

/// The width and height that [`Picture::decode`] would give, without decoding any pixels.
pub fn upright_size(bytes: &[u8]) -> Result<[usize; 2]> {
    let (size, orientation) = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => jpeg::shape(bytes)?,
        Ok(ImageFormat::Png) => png::shape(bytes)?,
        _ if tiff::is_tiff(bytes) => tiff::shape(bytes)?,
        Ok(format @ (ImageFormat::WebP | ImageFormat::Gif | ImageFormat::Bmp)) => {
            let (width, height) = decoder_for(bytes, format).map_err(explain)?.dimensions();
            let exif = webp::exif(bytes).filter(|_| format == ImageFormat::WebP);
            ([width as usize, height as usize], exif::orientation(exif))
        }
        _ => return Err(refusal(bytes)),
    };
    check_size(size, 4)?;
    Ok(orient::upright_size(size, orientation))
}

/// `ImageReader` would do this, but would link a second JPEG decoder.
fn decoder_for(bytes: &[u8], format: ImageFormat) -> image::ImageResult<Box<dyn ImageDecoder + '_>> {
    let file = Cursor::new(bytes);
    let mut decoder: Box<dyn ImageDecoder> = match format {
        ImageFormat::Gif => Box::new(GifDecoder::new(file)?),
        ImageFormat::WebP => Box::new(WebPDecoder::new(file)?),
        _ => Box::new(BmpDecoder::new(file)?),
    };
    decoder.set_limits(Limits::default())?;
    Ok(decoder)
}

fn read_other(bytes: &[u8], format: ImageFormat) -> Result<Stored> {
    let mut decoder = decoder_for(bytes, format).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let (size, kind) = ([width as usize, height as usize], decoder.color_type());
    check_size(size, kind.bytes_per_pixel().into())?;
    // Faulty metadata does not make the pixels unreadable.
    let profile =
        decoder.icc_profile().ok().flatten().and_then(|icc| ColorProfile::new_from_slice(&icc).ok());
    let layout = match (kind.has_color(), kind.has_alpha()) {
        (false, false) => Layout::Grey,
        (false, true) => Layout::GreyAlpha,
        (true, false) => Layout::Rgb,
        (true, true) => Layout::Rgba,
    };
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image_boxed(&mut samples).map_err(explain)?;
    Ok(Stored { profile, ..Stored::new(size, layout, Samples::Bytes(samples)) })
}

/// Says what a file that cannot be read is, and what to do about it.
fn refusal(bytes: &[u8]) -> Error {
    let head = &bytes[..bytes.len().min(64)];
    let branded = |brands: &[&[u8; 4]]| {
        head.get(4..8) == Some(b"ftyp") && head.as_chunks().0.iter().any(|brand| brands.contains(&brand))
    };
    let format = match head {
        [] => return Error::DamagedImage("the file is empty".into()),
        _ if branded(&[b"avif", b"avis"]) => "AVIF",
        _ if branded(&[b"heic", b"heix", b"hevc", b"mif1", b"msf1"]) => "HEIC",
        [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', ..] => "JPEG XL",
        [0, 0, 0, 12, b'j', b'P', ..] => "JPEG 2000",
        [b'%', b'P', b'D', b'F', ..] => "PDF",
        _ => return Error::UnsupportedFormat("not a JPEG, PNG, WebP, GIF, BMP or TIFF image".into()),
    };
    unsupported(format)
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
        ImageError::Limits(_) => past_memory_limit(),
        ImageError::Unsupported(cause) => unsupported(format!("this kind of image ({cause})")),
        cause => damaged(cause),
    }
}
