//! JPEG, straight from the codec: the `image` crate hides CMYK, reduced decoding and truncation.

use moxcms::ColorProfile;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::{DecoderOptions, JpegScale};

use super::colour::Layout;
use super::depth::Samples;
use super::limits::{check_size, cut_short, damaged, unsupported};
use super::stored::Shape;
use super::{Stored, exif};
use crate::{Error, Result};

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;
const NUMBER_OF_LINES: u8 = 0xDC;
const APP1: u8 = 0xE1;

/// Reads the smallest reduction that has `least_pixels`.
pub fn read(bytes: &[u8], least_pixels: usize) -> Result<Stored> {
    // An interrupted copy can leave the rest of the file as zeros, which would decode.
    let written = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let stored = decode(open(written)?, least_pixels).or_else(|fault| {
        let mended = mended(written).ok_or_else(|| fault.clone())?;
        decode(open(&mended)?, least_pixels).map_err(|_| fault)
    })?;
    Ok(stored.with_exif(first_exif(written)))
}

pub fn shape(bytes: &[u8]) -> Result<Shape> {
    let size_in =
        |file: &[u8]| open(file).map(|decoder| <[usize; 2]>::from(decoder.dimensions().unwrap_or_default()));
    let size = match size_in(bytes)? {
        [_, 0] => size_in(&mended(bytes).ok_or_else(cut_short)?)?,
        size => size,
    };
    Ok((size, exif::orientation(first_exif(bytes))))
}

/// Editors add a block without removing the old one. Browsers follow the first.
fn first_exif(file: &[u8]) -> Option<&[u8]> {
    let mut headers = segments(file).take_while(|segment| segment.marker != START_OF_SCAN);
    headers.find(|segment| segment.marker == APP1 && segment.body.starts_with(b"Exif\0"))?.body.get(6..)
}

struct Segment<'a> {
    marker: u8,
    body: &'a [u8],
    /// Where the body starts in the file.
    start: usize,
}

/// Where the next marker's code is, passing over coded pixels and the restart markers among them.
fn next_marker(file: &[u8], from: usize) -> Option<usize> {
    let is_marker = |pair: &[u8]| pair[0] == 0xFF && !matches!(pair[1], 0 | 0xD0..=0xD7 | 0xFF);
    file.get(from..)?.windows(2).position(is_marker).map(|at| from + at + 1)
}

fn segments(file: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    let mut end = 2;
    std::iter::from_fn(move || {
        let at = next_marker(file, end).filter(|&at| file[at] != END_OF_IMAGE)?;
        end = at + 1 + usize::from(u16::from_be_bytes(*file[at + 1..].first_chunk()?));
        Some(Segment { marker: file[at], body: file.get(at + 3..end)?, start: at + 3 })
    })
}

/// The file up to its last pixel, with a proper end and its height in the header. Some cameras leave out the end
/// marker or put a trailer in its place, and scanners give the height only after the first scan.
fn mended(file: &[u8]) -> Option<Vec<u8>> {
    let is_frame = |segment: &Segment| matches!(segment.marker, 0xC0..=0xC2 | 0xC9 | 0xCA);
    let frame = segments(file).find(is_frame)?;
    let (progressive, mut missing) = (frame.marker % 4 == 2, 64 * i32::from(*frame.body.get(5)?));
    let last = segments(file).filter(|segment| segment.marker == START_OF_SCAN).find(|scan| {
        let &[components, .., first, last, bits] = scan.body else { return false };
        // Each coefficient is finished by the scan that brings its lowest bit.
        let finished = if progressive { i32::from(last) + 1 - i32::from(first) } else { 64 };
        missing -= i32::from(components) * finished * i32::from(!progressive || bits % 16 == 0);
        missing <= 0
    })?;
    let end = next_marker(file, last.start + last.body.len()).map_or(file.len(), |at| at - 1);
    let mut mended = [&file[..end], &[0xFF, END_OF_IMAGE]].concat();
    if frame.body[1..3] == [0, 0] {
        let lines = segments(file).find(|segment| segment.marker == NUMBER_OF_LINES)?;
        mended.get_mut(frame.start + 1..frame.start + 3)?.copy_from_slice(lines.body.get(..2)?);
        if lines.start < end {
            mended.drain(lines.start - 4..(lines.start + lines.body.len()).min(end));
        }
    }
    Some(mended)
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(explain)?;
    Ok(decoder)
}

fn decode(mut decoder: Decoder, least_pixels: usize) -> Result<Stored> {
    let (full_width, full_height) = decoder.dimensions().expect("the headers are read");
    check_size([full_width, full_height], 4)?;
    if let Some(bits) = decoder.info().map(|info| info.pixel_density).filter(|&bits| bits != 8) {
        return Err(unsupported(format!("a JPEG of {bits} bits")));
    }

    let (space, layout) = match decoder.input_colorspace() {
        Some(ColorSpace::YCbCr) => (ColorSpace::RGBA, Layout::Rgba),
        Some(ColorSpace::Luma) => (ColorSpace::Luma, Layout::Grey),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (ColorSpace::CMYK, Layout::Cmyk),
        _ => (ColorSpace::RGB, Layout::Rgb),
    };
    let suffices =
        |&scale: &JpegScale| decoder.scaled_dimensions(scale).is_some_and(|(w, h)| w * h >= least_pixels);
    let scale = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half].into_iter().find(suffices);
    // Oddities in the headers are harmless, but a lenient decoder would paint missing pixels grey.
    decoder.set_options(
        decoder.options().jpeg_set_out_colorspace(space).jpeg_set_scale(scale).set_strict_mode(true),
    );
    let mut samples = decoder.decode().map_err(explain)?;
    let (width, height) = decoder.output_dimensions().expect("the image is decoded");
    if samples.len() != width * height * layout.channels() {
        return Err(unsupported("this kind of JPEG"));
    }
    if layout == Layout::Cmyk {
        // By Adobe's convention, a JPEG stores the paper that each ink leaves bare.
        samples.iter_mut().for_each(|sample| *sample = !*sample);
    }
    Ok(Stored {
        full_size: [full_width, full_height],
        profile: decoder.icc_profile().and_then(|icc| ColorProfile::new_from_slice(&icc).ok()),
        ..Stored::new([width, height], layout, Samples::Bytes(samples))
    })
}

fn explain(error: DecodeErrors) -> Error {
    match error {
        _ if error.is_recoverable_eof() => cut_short(),
        DecodeErrors::Unsupported(scheme) => unsupported(format!("this kind of JPEG ({scheme:?})")),
        cause => damaged(cause),
    }
}
