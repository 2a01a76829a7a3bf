//! The first image of a TIFF. The codec unpacks the samples, and this says what they mean.

use std::io::{Cursor, ErrorKind};

use image::metadata::Orientation;
use moxcms::ColorProfile;
use oxiarc_tiff::{
    Decoder, ExtraSamples, FormatError, ImageInfo, Limits, PhotometricInterpretation as Photometric,
    SampleFormat, Samples as Unpacked, Tag, TiffError, UnsupportedError, f16_bits_to_f32,
};

use super::bands::Bands;
use super::channels::{Channels, overlay};
use super::colour::Layout;
use super::depth::{Samples, Scale, narrow};
use super::limits::{MAX_FILE_BYTES, check_size, cut_short, damaged, past_memory_limit, unsupported};
use super::span::Number;
use super::stored::Shape;
use super::{Stored, Window};
use crate::{Error, Result};

type File<'a> = Decoder<Cursor<&'a [u8]>>;

/// The bit of NewSubfileType that marks a thumbnail.
const THUMBNAIL: u64 = 1;

/// Plain or BigTIFF, in either byte order.
pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub fn read(bytes: &[u8]) -> Result<Stored> {
    let mut file = open(bytes)?;
    let info = file.info().map_err(explain)?.clone();
    let size = [info.width, info.height].map(|side| side as usize);
    let sample_bytes = info.sample_type().map_err(explain)?.byte_width();
    // Signed samples of any width become 32-bit floats.
    let sample_bytes = if number(&info) == Number::Word { sample_bytes } else { sample_bytes.max(4) };
    check_size(size, usize::from(info.samples_per_pixel) * sample_bytes)?;
    let profile = file.icc_profile().ok().flatten().and_then(|icc| ColorProfile::new_from_slice(&icc).ok());
    let stored = match info.photometric {
        Photometric::BlackIsZero | Photometric::WhiteIsZero | Photometric::Rgb | Photometric::Separated => {
            read_bands(&mut file, &info, size, profile.is_some())?
        }
        Photometric::Palette => read_palette(&mut file, &info, size)?,
        Photometric::YCbCr | Photometric::CieLab if bits(&info) == 8 => {
            Stored::new(size, Layout::Rgba, Samples::Bytes(file.read_image_rgba8().map_err(explain)?))
        }
        Photometric::ColorFilterArray | Photometric::LinearRaw => return Err(raw_file()),
        other => return Err(unsupported(format!("this kind of TIFF ({other:?}, {} bits)", bits(&info)))),
    };
    Ok(Stored { orientation: orientation(&info), ..Stored { profile, ..stored }.with_exif(Some(bytes)) })
}

pub fn shape(bytes: &[u8]) -> Result<Shape> {
    let mut file = open(bytes)?;
    let info = file.info().map_err(explain)?;
    Ok(([info.width as usize, info.height as usize], orientation(info)))
}

fn orientation(info: &ImageInfo) -> Orientation {
    Orientation::from_exif(info.orientation.to_u16() as u8).unwrap_or(Orientation::NoTransforms)
}

/// Goes to the first page that is no thumbnail. A camera's raw file has none.
fn open(bytes: &[u8]) -> Result<File<'_>> {
    let most = MAX_FILE_BYTES as usize;
    let limits = Limits::default()
        .with_max_image_bytes(most)
        .with_decoding_buffer_size(most)
        .with_intermediate_buffer_size(most)
        .with_ifd_value_size(bytes.len().max(8))
        .with_max_dimension(u32::MAX);
    let mut file = Decoder::new(Cursor::new(bytes)).map_err(explain)?.with_limits(limits);
    while file.get_tag_u64(Tag::NewSubfileType).map_err(explain)?.is_some_and(|kind| kind & THUMBNAIL != 0) {
        if !file.next_image().map_err(explain)? {
            return Err(raw_file());
        }
    }
    Ok(file)
}

fn raw_file() -> Error {
    unsupported("a camera's raw file")
}

fn bits(info: &ImageInfo) -> u16 {
    info.bits_per_sample.first().copied().unwrap_or(1)
}

fn number(info: &ImageInfo) -> Number {
    match info.sample_format.first() {
        Some(SampleFormat::IeeeFp) => Number::Float,
        Some(SampleFormat::Int) => Number::Integer,
        _ if bits(info) > 16 => Number::Integer,
        _ => Number::Word,
    }
}

/// The first `colours` samples, and the one after them that is marked as opacity.
fn bands(file: &mut File, info: &ImageInfo, colours: usize) -> Bands {
    let count = usize::from(info.samples_per_pixel);
    let first_extra = count.saturating_sub(info.extra_samples.len());
    let marked = info
        .extra_samples
        .iter()
        .position(|extra| matches!(extra, ExtraSamples::AssociatedAlpha | ExtraSamples::UnassociatedAlpha));
    let unexplained = (info.extra_samples.is_empty() && count == colours + 1).then_some(colours);
    let no_data =
        file.get_tag_ascii(Tag::GdalNoData).ok().flatten().and_then(|text| text.trim().parse().ok());
    let float = number(info) == Number::Float;
    Bands {
        count,
        colours,
        alpha: marked
            .map(|extra| first_extra + extra)
            .or(unexplained)
            .filter(|at| (colours..count).contains(at)),
        full: if float { 1.0 } else { Window::of_bits(bits(info)).white },
        no_data: no_data.or(float.then_some(f32::NAN)),
    }
}

fn read_bands(file: &mut File, info: &ImageInfo, size: [usize; 2], profiled: bool) -> Result<Stored> {
    let count = usize::from(info.samples_per_pixel);
    let mut layout = match info.photometric {
        Photometric::Separated => Layout::Cmyk,
        Photometric::Rgb => Layout::Rgb,
        // GDAL and tifffile call the bands of a colour image grey unless they are bytes.
        _ if count >= 3 && bands(file, info, 1).alpha.is_none_or(|alpha| alpha >= 3) => Layout::Rgb,
        _ => Layout::Grey,
    };
    if count < layout.channels() {
        return Err(unsupported(format!("this kind of TIFF ({:?} with {count} samples)", info.photometric)));
    }
    let description = file.get_tag_ascii(Tag::ImageDescription).map_err(explain)?.unwrap_or_default();
    let channels = Channels::described_by(&description);
    let declared = declared_window(file, info, profiled || layout == Layout::Cmyk, channels.bits);
    let mut bands = bands(file, info, layout.channels());
    let mut unpacked = file.read_image().map_err(explain)?;
    if let Some(rgb) = merged(file, info, &channels)? {
        (unpacked, layout, bands.count, bands.colours) = (Unpacked::F32(rgb), Layout::Rgb, 3, 3);
    }
    let (samples, alpha) = match unpacked {
        Unpacked::U8(bytes) => {
            let (bytes, alpha) = bands.split(bytes);
            let bytes =
                if bits(info) < 8 { narrow(&bytes, Window::of_bits(bits(info)), None) } else { bytes };
            (Samples::Bytes(bytes), alpha)
        }
        Unpacked::U16(words) => {
            let (words, alpha) = bands.split(words);
            let scale = Scale::of(declared, Number::Word, &words, size, alpha.as_deref());
            (Samples::Words(words, scale), alpha)
        }
        other => {
            let (reals, alpha) = bands.split(reals(other)?);
            let scale = Scale::of(declared, number(info), &reals, size, alpha.as_deref());
            (Samples::Reals(reals, scale), alpha)
        }
    };
    Ok(Stored {
        alpha,
        premultiplied: info.extra_samples.contains(&ExtraSamples::AssociatedAlpha),
        inverted: info.photometric == Photometric::WhiteIsZero,
        ..Stored::new(size, layout, samples)
    })
}

/// Black and white, if the file says which they are. Inks and profiles use the whole range of their samples.
fn declared_window(
    file: &mut File,
    info: &ImageInfo,
    whole: bool,
    sensor_bits: Option<u16>,
) -> Option<Window> {
    let (number, bits) = (number(info), bits(info));
    let unsigned = !matches!(info.sample_format.first(), Some(SampleFormat::IeeeFp | SampleFormat::Int));
    if !unsigned {
        return (whole && number == Number::Float).then_some(Window::up_to(1.0));
    }
    // Some writers give the image's own brightest sample here, which says nothing of the scale.
    let greatest = file.get_tag_u64(Tag::MaxSampleValue).ok().flatten().map(|value| value.saturating_add(1));
    let by_greatest = greatest.filter(|count| count.is_power_of_two()).map(|count| count.ilog2() as u16);
    let stated = [sensor_bits.filter(|&used| used < bits), by_greatest]
        .into_iter()
        .flatten()
        .find(|used| (8..=bits).contains(used));
    stated.or((whole || bits < 16).then_some(bits)).map(Window::of_bits)
}

/// The channels in their colours, if the file holds several, each on a page like the first.
fn merged(file: &mut File, first: &ImageInfo, channels: &Channels) -> Result<Option<Vec<f32>>> {
    let (start, size) = (file.current_image(), [first.width, first.height].map(|side| side as usize));
    let shape = |info: &ImageInfo| (info.width, info.height, info.samples_per_pixel, bits(info));
    if first.samples_per_pixel > 1 || channels.pages.is_empty() {
        return Ok(None);
    }
    for &(page, _) in &channels.pages {
        match file.seek_to_image(start.saturating_add(page)).and_then(|()| file.info().map(shape)) {
            Ok(own) if own == shape(first) => {}
            // OME may keep each channel in a file of its own.
            Ok(_) | Err(TiffError::Usage(_)) => return Ok(None),
            Err(fault) => return Err(explain(fault)),
        }
    }
    check_size(size, 4 * size_of::<f32>())?;
    let mut rgb = vec![0.0; 3 * size[0] * size[1]];
    for &(page, tint) in &channels.pages {
        file.seek_to_image(start + page).map_err(explain)?;
        overlay(&mut rgb, &reals(file.read_image().map_err(explain)?)?, tint);
    }
    Ok(Some(rgb))
}

fn reals(samples: Unpacked) -> Result<Vec<f32>> {
    Ok(match samples {
        Unpacked::F32(values) => values,
        Unpacked::F16(values) => values.into_iter().map(f16_bits_to_f32).collect(),
        Unpacked::F64(values) => values.into_iter().map(|value| value as f32).collect(),
        Unpacked::U8(values) => values.into_iter().map(f32::from).collect(),
        Unpacked::U16(values) => values.into_iter().map(f32::from).collect(),
        Unpacked::U32(values) => values.into_iter().map(|value| value as f32).collect(),
        Unpacked::U64(values) => values.into_iter().map(|value| value as f32).collect(),
        Unpacked::I8(values) => values.into_iter().map(f32::from).collect(),
        Unpacked::I16(values) => values.into_iter().map(f32::from).collect(),
        Unpacked::I32(values) => values.into_iter().map(|value| value as f32).collect(),
        Unpacked::I64(values) => values.into_iter().map(|value| value as f32).collect(),
        _ => return Err(unsupported("a TIFF with this kind of sample")),
    })
}

/// A palette lists all its reds, then its greens, then its blues. They should have 16 bits, but often have 8.
fn read_palette(file: &mut File, info: &ImageInfo, size: [usize; 2]) -> Result<Stored> {
    let palette = info.color_map.as_deref().ok_or_else(|| damaged("its palette is missing"))?;
    let shift = if palette.iter().all(|&level| level < 256) { 0 } else { 8 };
    let colour = |index: usize| {
        [0, 1, 2].map(|part| {
            palette.get(part * palette.len() / 3 + index).map_or(0, |level| (level >> shift) as u8)
        })
    };
    let bands = bands(file, info, 1);
    let (colours, alpha): (Vec<[u8; 3]>, _) = match file.read_image().map_err(explain)? {
        Unpacked::U8(indices) => {
            let (indices, alpha) = bands.split(indices);
            (indices.into_iter().map(|index| colour(index.into())).collect(), alpha)
        }
        other => {
            let (indices, alpha) = bands.split(reals(other)?);
            (indices.into_iter().map(|index| colour(usize::from(index as u16))).collect(), alpha)
        }
    };
    Ok(Stored { alpha, ..Stored::new(size, Layout::Rgb, Samples::Bytes(colours.into_flattened())) })
}

fn explain(error: TiffError) -> Error {
    match error {
        TiffError::Io(cause) if cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
        TiffError::Format(
            FormatError::ChunkOffsetOutOfBounds { .. }
            | FormatError::ValueOffsetOutOfBounds { .. }
            | FormatError::IfdTruncated { .. },
        ) => cut_short(),
        TiffError::Unsupported(UnsupportedError::FeatureNotCompiled { feature }) => {
            unsupported(format!("a TIFF with {feature} compression"))
        }
        TiffError::Unsupported(cause) => unsupported(format!("this kind of TIFF ({cause})")),
        TiffError::Limits(_) => past_memory_limit(),
        cause => damaged(cause),
    }
}
