//! The first page of a TIFF, straight from the codec: the `image` crate lacks palettes, grey with alpha,
//! signed and floating-point samples, and CMYK profiles.

use std::io::{Cursor, ErrorKind};

use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError};

use super::colour::Layout;
use super::decode::{MAX_FILE_BYTES, Stored, check_size, cut_short, damaged, unsupported};
use super::depth;
use crate::{Error, Result};

type Page<'a> = Decoder<Cursor<&'a [u8]>>;

/// The ExtraSamples value for colours that are multiplied by their alpha.
const PREMULTIPLIED: u16 = 1;
/// The bit of NewSubfileType that marks a thumbnail, as the first page of a camera's raw file is.
const THUMBNAIL: u16 = 1;

/// Plain or BigTIFF, in either byte order.
pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub fn read(bytes: &[u8]) -> Result<Stored> {
    let mut page = open(bytes)?;
    if first_number(&mut page, Tag::NewSubfileType).is_some_and(|kind| kind & THUMBNAIL != 0) {
        return Err(unsupported("a camera's raw file"));
    }
    if first_number(&mut page, Tag::PhotometricInterpretation)
        != Some(PhotometricInterpretation::RGBPalette.to_u16())
    {
        return read_page(page, None);
    }
    let palette = page.get_tag_u16_vec(Tag::ColorMap).map_err(explain)?;
    let directory = page.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    read_page(open(&relabelled_as_grey(bytes, directory))?, Some(&palette))
}

fn open(bytes: &[u8]) -> Result<Page<'_>> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
        (MAX_FILE_BYTES as usize, MAX_FILE_BYTES as usize);
    Ok(Decoder::new(Cursor::new(bytes)).map_err(explain)?.with_limits(limits))
}

/// The codec refuses palettes, but reads their indices if the photometric entry says that they are grey.
fn relabelled_as_grey(bytes: &[u8], directory: usize) -> Vec<u8> {
    let (little_endian, big_tiff) = (bytes[0] == b'I', bytes[2..4].contains(&43));
    let short = |value: u16| if little_endian { value.to_le_bytes() } else { value.to_be_bytes() };
    let (count_size, entry_size, value_at) = if big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let mut file = bytes.to_vec();
    let mut entries = file.get_mut(directory + count_size..).unwrap_or_default().chunks_exact_mut(entry_size);
    if let Some(entry) = entries.find(|entry| entry[..2] == short(Tag::PhotometricInterpretation.to_u16())) {
        entry[value_at..][..2].copy_from_slice(&short(PhotometricInterpretation::BlackIsZero.to_u16()));
    }
    file
}

fn read_page(mut page: Page, palette: Option<&[u16]>) -> Result<Stored> {
    let (width, height) = page.dimensions().map_err(explain)?;
    let (width, height, kind) = (width as usize, height as usize, page.colortype().map_err(explain)?);
    let mut layout = match kind {
        ColorType::Gray(_) => Layout::Grey,
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => Layout::GreyAlpha,
        ColorType::RGB(_) | ColorType::YCbCr(8) => Layout::Rgb,
        ColorType::RGBA(_) => Layout::Rgba,
        ColorType::CMYK(_) => Layout::Cmyk,
        _ => return Err(unsupported(format!("this kind of TIFF ({kind:?})"))),
    };
    check_size(width, height, layout.channels() * usize::from(kind.bit_depth()).div_ceil(8))?;
    let profile = page.get_tag_u8_vec(Tag::IccProfile).ok();
    let mut samples =
        read_samples(&mut page, kind.bit_depth(), layout, profile.is_some(), palette.is_some())?;
    if samples.len() != width * height * layout.channels() {
        return Err(unsupported(format!("this kind of TIFF ({kind:?})")));
    }
    if let Some(palette) = palette.filter(|_| layout == Layout::Grey) {
        (samples, layout) = (look_up(&samples, palette), Layout::Rgb);
    } else if kind == ColorType::YCbCr(8) {
        samples.as_chunks_mut().0.iter_mut().for_each(ycbcr_to_rgb);
    } else if layout.has_alpha() && first_number(&mut page, Tag::ExtraSamples) == Some(PREMULTIPLIED) {
        samples.chunks_exact_mut(layout.channels()).for_each(super::resize::divide_by_alpha);
    }
    let orientation =
        first_number(&mut page, Tag::Orientation).and_then(|code| Orientation::from_exif(code as u8));
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    Ok(Stored { width, height, full_size: [width, height], layout, samples, profile, orientation })
}

/// The page's samples at 8 bits, pixel by pixel.
fn read_samples(page: &mut Page, bits: u8, layout: Layout, profiled: bool, indices: bool) -> Result<Vec<u8>> {
    let width = page.dimensions().map_err(explain)?.0 as usize;
    let mut buffer = DecodingResult::U8(Vec::new());
    let planes = page.read_image_to_buffer(&mut buffer).map_err(explain)?.planes;
    Ok(match (buffer, bits) {
        (DecodingResult::U8(packed), 1 | 2 | 4) if layout == Layout::Grey => {
            depth::unpack(&packed, width, bits, if indices { 1 } else { 255 / ((1 << bits) - 1) })
        }
        (DecodingResult::U8(samples), 8) => interleaved(samples, planes),
        (DecodingResult::U16(samples), 16) if !indices => {
            depth::from_16_bits(&interleaved(samples, planes), layout, profiled)
        }
        (DecodingResult::I16(samples), 16) => depth::from_measurements(&interleaved(samples, planes), layout),
        (DecodingResult::U32(samples), 32) => depth::from_measurements(&interleaved(samples, planes), layout),
        (DecodingResult::I32(samples), 32) => depth::from_measurements(&interleaved(samples, planes), layout),
        (DecodingResult::F32(samples), 32) => depth::from_measurements(&interleaved(samples, planes), layout),
        (DecodingResult::F64(samples), 64) => depth::from_measurements(&interleaved(samples, planes), layout),
        _ => return Err(unsupported(format!("this kind of TIFF ({bits} bits a sample)"))),
    })
}

fn interleaved<T: Copy>(samples: Vec<T>, planes: usize) -> Vec<T> {
    if planes <= 1 {
        return samples;
    }
    let (count, samples) = (samples.len() / planes, &samples);
    (0..count).flat_map(|pixel| (0..planes).map(move |plane| samples[plane * count + pixel])).collect()
}

/// A palette lists all its reds, then its greens, then its blues.
fn look_up(indices: &[u8], palette: &[u16]) -> Vec<u8> {
    let level = |index: usize| palette.get(index).map_or(0, |level| (level >> 8) as u8);
    indices
        .iter()
        .flat_map(|&index| [0, 1, 2].map(|c| level(c * palette.len() / 3 + usize::from(index))))
        .collect()
}

fn ycbcr_to_rgb(pixel: &mut [u8; 3]) {
    let (luma, blue, red) =
        (f32::from(pixel[0]) + 0.5, f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0);
    *pixel =
        [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|chroma| (luma + chroma) as u8);
}

fn first_number(page: &mut Page, tag: Tag) -> Option<u16> {
    page.find_tag_unsigned_vec(tag).ok()??.first().copied()
}

fn explain(error: TiffError) -> Error {
    match error {
        TiffError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
        TiffError::UnsupportedError(cause) => unsupported(format!("this kind of TIFF ({cause})")),
        TiffError::LimitsExceeded => Error::TooLarge("a part of the TIFF is past the memory limit".into()),
        cause => damaged(cause),
    }
}
