//! PNG, straight from the codec: the `image` crate hides most colour chunks, and all that follows the pixels.

use std::io::{Cursor, ErrorKind};

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, MatrixCoefficients,
    ToneReprCurve,
};
use png::{BitDepth, ColorType, Decoder, DecodingError, Info, Limits, Reader, ScaledFloat, Transformations};

use super::bands::Bands;
use super::colour::{self, Layout};
use super::depth::{Samples, Scale};
use super::limits::{check_size, cut_short, damaged, past_memory_limit};
use super::span::Number;
use super::stored::Shape;
use super::{Stored, Window, exif};
use crate::{Error, Result};

type File<'a> = Reader<Cursor<&'a [u8]>>;

/// For a row and the metadata.
const MOST_BYTES: usize = 1 << 28;
/// Many tools write 1/2.2 to mean sRGB. Gammas within this share of it are taken so, as libpng takes them.
const NEARLY_SRGB: f32 = 0.05;

fn open(bytes: &[u8]) -> Result<(File<'_>, [usize; 2])> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: MOST_BYTES });
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(explain)?;
    let size = [header.width, header.height].map(|side| side as usize);
    check_size(size, header.bytes_per_pixel())?;
    Ok((decoder.read_info().map_err(explain)?, size))
}

pub fn shape(bytes: &[u8]) -> Result<Shape> {
    let (mut reader, size) = open(bytes)?;
    Ok((size, exif::orientation(read_exif(&mut reader).as_deref())))
}

pub fn read(bytes: &[u8]) -> Result<Stored> {
    let (mut reader, size) = open(bytes)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or_else(past_memory_limit)?];
    reader.next_frame(&mut samples).map_err(explain)?;
    let exif = read_exif(&mut reader);

    let (kind, depth) = reader.output_color_type();
    let (layout, colours) = match kind {
        ColorType::Grayscale => (Layout::Grey, Layout::Grey),
        ColorType::GrayscaleAlpha => (Layout::GreyAlpha, Layout::Grey),
        ColorType::Rgba => (Layout::Rgba, Layout::Rgb),
        _ => (Layout::Rgb, Layout::Rgb),
    };
    let (info, profile) = (reader.info(), profile(reader.info(), colours));
    let narrow_range =
        info.coding_independent_code_points.is_some_and(|cicp| !cicp.is_video_full_range_image);
    let stored = if depth == BitDepth::Sixteen || narrow_range {
        let words: Vec<u16> = match depth {
            BitDepth::Sixteen => samples.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect(),
            _ => samples.iter().map(|&level| u16::from(level) << 8).collect(),
        };
        drop(samples);
        let (count, alpha) = (layout.channels(), layout.has_alpha().then_some(colours.channels()));
        let full = if depth == BitDepth::Sixteen { 65_535.0 } else { 255.0 * 256.0 };
        let (words, alpha) =
            Bands { count, colours: colours.channels(), alpha, full, no_data: None }.split(words);
        let declared = match &profile {
            _ if narrow_range => Some(Window { black: 16.0 * 256.0, white: 235.0 * 256.0 }),
            Some(_) => Some(Window::of_bits(16)),
            None => significant_bits(info, &words).map(Window::of_bits),
        };
        let scale = Scale::of(declared, Number::Word, &words, size, alpha.as_deref());
        Stored { alpha, ..Stored::new(size, colours, Samples::Words(words, scale)) }
    } else {
        Stored::new(size, layout, Samples::Bytes(samples))
    };
    Ok(Stored { profile, ..stored }.with_exif(exif.as_deref()))
}

/// The first that the file has of `cICP`, `iCCP`, `sRGB`, and `gAMA` with `cHRM`: the standard's order.
fn profile(info: &Info, colours: Layout) -> Option<ColorProfile> {
    let coded = info.coding_independent_code_points.and_then(|cicp| {
        colour::profile_of_cicp(CicpProfile {
            color_primaries: cicp.color_primaries.try_into().ok()?,
            transfer_characteristics: cicp.transfer_function.try_into().ok()?,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        })
    });
    let embedded = || ColorProfile::new_from_slice(info.icc_profile.as_deref()?).ok();
    let named = || info.srgb.map(|_| ColorProfile::new_srgb());
    let mut profile = coded.or_else(embedded).or_else(named).or_else(|| profile_of_gamma(info))?;
    if colours == Layout::Grey && profile.color_space == DataColorSpace::Rgb && info.icc_profile.is_none() {
        let curve = profile.green_trc;
        profile = ColorProfile::new_gray_with_gamma(1.0);
        profile.gray_trc = curve;
    }
    Some(profile)
}

fn profile_of_gamma(info: &Info) -> Option<ColorProfile> {
    let gamma = info.gama_chunk.map(ScaledFloat::into_value).filter(|gamma| (0.1..=10.0).contains(gamma))?;
    let mut profile = ColorProfile::new_srgb();
    if (2.2 * gamma - 1.0).abs() > NEARLY_SRGB {
        colour::set_curve(&mut profile, ToneReprCurve::Parametric(vec![1.0 / gamma]));
    }
    if let Some(chunk) = info.chrm_chunk {
        let points = [chunk.white, chunk.red, chunk.green, chunk.blue];
        let [white, red, green, blue] =
            points.map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
        if red.x > green.x.max(blue.x) && green.y > red.y.max(blue.y) && white.y.min(blue.y) > 0.0 {
            profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
        }
    }
    Some(profile)
}

/// The standard scales samples up from the depth in `sBIT`. Some cameras do not, and then the low bits are in use.
fn significant_bits(info: &Info, samples: &[u16]) -> Option<u16> {
    let bits = u16::from(*info.sbit.as_deref()?.first()?).clamp(1, 16);
    let used = u32::from(samples.iter().fold(0, |used, sample| used | sample));
    Some(if used >> bits == 0 && used % (1 << (16 - bits)) != 0 { bits } else { 16 })
}

/// EXIF may follow the pixels, which a fault after them does not spoil.
fn read_exif(reader: &mut File) -> Option<Vec<u8>> {
    reader.finish().ok();
    reader.info().exif_metadata.as_deref().map(<[u8]>::to_vec).or_else(|| exif_in_text(reader.info()))
}

/// Before `eXIf`, ImageMagick and exiv2 kept EXIF as text: a name, a length, and lines of hexadecimal.
fn exif_in_text(info: &Info) -> Option<Vec<u8>> {
    let is_exif = |key: &str| matches!(key, "Raw profile type exif" | "Raw profile type APP1");
    let plain = info.uncompressed_latin1_text.iter().find(|chunk| is_exif(&chunk.keyword));
    let text = plain.map(|chunk| chunk.text.clone()).or_else(|| {
        let mut chunk = info.compressed_latin1_text.iter().find(|chunk| is_exif(&chunk.keyword))?.clone();
        chunk.decompress_text().and_then(|()| chunk.get_text()).ok()
    })?;
    let digits: Vec<u32> =
        text.split_whitespace().skip(2).flat_map(str::chars).map_while(|c| c.to_digit(16)).collect();
    Some(digits.as_chunks().0.iter().map(|[high, low]| (16 * high + low) as u8).collect())
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
        DecodingError::LimitsExceeded => past_memory_limit(),
        cause => damaged(cause),
    }
}
