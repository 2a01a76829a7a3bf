//! File bytes to a [`Picture`].

use std::fmt::Display;
use std::io::{Cursor, ErrorKind};

use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, Limits};

use super::colour::{self, Layout};
use super::{Picture, depth, jpeg, orient, tiff, webp};
use crate::plane::Plane;
use crate::{Error, Result};

/// The most pixels that an image may have.
pub const MAX_PIXELS: u64 = 128_000_000;
/// The most bytes that an image file may have, and that its samples may take once unpacked.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// An image as its file holds it, at 8 bits.
pub(super) struct Stored {
    pub width: usize,
    pub height: usize,
    /// The size in the file, which is larger if the codec has reduced the image.
    pub full_size: [usize; 2],
    pub layout: Layout,
    pub samples: Vec<u8>,
    pub profile: Option<Vec<u8>>,
    pub orientation: Orientation,
}

/// An image that may have been made smaller while it was decoded.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub picture: Picture,
    /// The width of the full-size, upright image.
    pub width: usize,
    /// Its height.
    pub height: usize,
}

impl Picture {
    /// Reads a JPEG, PNG, WebP, GIF, BMP or TIFF file, whatever its name, into upright sRGB.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Ok(Self::decode_reduced(bytes, usize::MAX)?.picture)
    }

    /// As [`Self::decode`], for a caller that will shrink the image to `least_pixels` or fewer.
    /// A JPEG is read at a half, a quarter or an eighth of its size if that leaves enough, which is quicker.
    pub fn decode_reduced(bytes: &[u8], least_pixels: usize) -> Result<Reduced> {
        check_file_size(bytes.len() as u64)?;
        let stored = match image::guess_format(bytes) {
            Ok(ImageFormat::Jpeg) => jpeg::read(bytes, least_pixels)?,
            _ if tiff::is_tiff(bytes) => tiff::read(bytes)?,
            Ok(ImageFormat::WebP) => {
                webp::check_first_frame(bytes).and_then(|()| read_other(bytes, ImageFormat::WebP))?
            }
            Ok(format) if format.reading_enabled() => read_other(bytes, format)?,
            _ => return Err(refusal(bytes)),
        };
        let pixels = colour::to_srgb(stored.samples, stored.layout, stored.profile.as_deref());
        let pixels = orient::upright(Plane::new(stored.width, stored.height, pixels), stored.orientation);
        let [width, height] = orient::upright_size(stored.full_size, stored.orientation);
        Ok(Reduced { picture: Self { pixels }, width, height })
    }
}

/// Refuses a file that is too large to be an image, before it is read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(Error::TooLarge(format!(
            "the file has {} MiB, past the limit of 1 GiB",
            bytes.div_ceil(1 << 20)
        )));
    }
    Ok(())
}

/// Refuses an image from its header, before memory is taken for it.
pub(super) fn check_size(width: usize, height: usize, bytes_per_pixel: usize) -> Result<()> {
    let pixels = width as u64 * height as u64;
    let past =
        |limit| Err(Error::TooLarge(format!("the image is {width} x {height}, past the limit of {limit}")));
    match pixels {
        0 => Err(damaged("it has no pixels")),
        _ if pixels > MAX_PIXELS => past("128 megapixels"),
        _ if pixels * bytes_per_pixel as u64 > MAX_FILE_BYTES => past("1 GiB of samples"),
        _ => Ok(()),
    }
}

/// `ImageReader` would do this, but would link a second JPEG decoder.
fn decoder_for(bytes: &[u8], format: ImageFormat) -> image::ImageResult<Box<dyn ImageDecoder + '_>> {
    let file = Cursor::new(bytes);
    let mut decoder: Box<dyn ImageDecoder> = match format {
        ImageFormat::Png => Box::new(PngDecoder::with_limits(file, Limits::default())?),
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
    let (width, height, kind) = (width as usize, height as usize, decoder.color_type());
    check_size(width, height, kind.bytes_per_pixel().into())?;
    // Faulty metadata does not make the pixels unreadable.
    let profile = decoder.icc_profile().ok().flatten();
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let layout = match (kind.has_color(), kind.has_alpha()) {
        (false, false) => Layout::Grey,
        (false, true) => Layout::GreyAlpha,
        (true, false) => Layout::Rgb,
        (true, true) => Layout::Rgba,
    };
    let image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    let samples = match image.as_flat_samples_u16() {
        Some(deep) => depth::from_16_bits(deep.samples, layout, profile.is_some()),
        None => image.into_bytes(),
    };
    Ok(Stored { width, height, full_size: [width, height], layout, samples, profile, orientation })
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
        ImageError::Limits(_) => {
            Error::TooLarge("the image's header or metadata is past the memory limit".into())
        }
        ImageError::Unsupported(cause) => unsupported(format!("this kind of image ({cause})")),
        cause => damaged(cause),
    }
}

pub(super) fn unsupported(what: impl Display) -> Error {
    Error::UnsupportedFormat(format!("{what} cannot be read here; save the image as JPEG or PNG"))
}

pub(super) fn cut_short() -> Error {
    Error::DamagedImage("the file is cut short; copy or download it again".into())
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::DamagedImage(format!("the image is damaged: {}", cause.to_string().trim()))
}
