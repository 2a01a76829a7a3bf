//! JPEG, straight from the codec: the `image` crate hides CMYK, reduced decoding and truncation.

use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::{DecoderOptions, JpegScale};

use super::colour::Layout;
use super::decode::{Stored, check_size, cut_short, damaged, unsupported};
use crate::{Error, Result};

/// It owns its bytes as the `tiff` crate's does, so that the two share one copy of the code.
type Decoder = JpegDecoder<ZCursor<Vec<u8>>>;

const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

/// Reads the smallest reduction that has `least_pixels`.
pub fn read(bytes: &[u8], least_pixels: usize) -> Result<Stored> {
    // An interrupted copy can leave the rest of the file as zeros, which would decode.
    let written = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let decoder = open(written.to_vec())?;
    // Some cameras leave out the last marker. With a single scan, the pixels show whether more is missing.
    if decoder.buffers_all_coefficients() == Some(false) && !written.ends_with(&END_OF_IMAGE) {
        return decode(open([written, &END_OF_IMAGE].concat())?, least_pixels);
    }
    decode(decoder, least_pixels)
}

fn open(bytes: Vec<u8>) -> Result<Decoder> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(explain)?;
    Ok(decoder)
}

fn decode(mut decoder: Decoder, least_pixels: usize) -> Result<Stored> {
    let (full_width, full_height) = decoder.dimensions().expect("the headers are read");
    check_size(full_width, full_height, 4)?;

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
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(Stored {
        width,
        height,
        full_size: [full_width, full_height],
        layout,
        samples,
        profile: decoder.icc_profile(),
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
    })
}

fn explain(error: DecodeErrors) -> Error {
    match error {
        _ if error.is_recoverable_eof() => cut_short(),
        DecodeErrors::Unsupported(scheme) => unsupported(format!("this kind of JPEG ({scheme:?})")),
        cause => damaged(cause),
    }
}
