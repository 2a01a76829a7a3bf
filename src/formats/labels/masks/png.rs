//! A mask's values are numbers, not colours, so they pass by the colour management of `raster`.

use std::io::Cursor;

use png::{BitDepth, ColorType, Compression, Decoder, Encoder};

use crate::plane::Plane;
use crate::raster::MAX_PIXELS;
use crate::{Error, Result};

/// Marks a value that is a colour, `0xRRGGBB`, rather than a number.
pub const COLOUR: u32 = 1 << 24;

pub struct Values {
    pub values: Plane<u32>,
    /// The colour of each value, if the file has a palette.
    pub palette: Vec<[u8; 3]>,
    pub is_deep: bool,
}

/// A grey is its number, and a transparent pixel is 0.
pub fn decode(bytes: &[u8]) -> Result<Values> {
    let damaged = |cause: png::DecodingError| Error::DamagedImage(format!("the mask is damaged: {cause}"));
    let mut reader = Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::TooLarge(format!(
            "the mask is {width} x {height}, past the limit of 128 megapixels"
        )));
    }
    let palette = reader.info().palette.as_deref().unwrap_or_default().as_chunks().0.to_vec();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let (bits, channels) = (frame.bit_depth as usize, frame.color_type.samples());
    let values = Plane::from_fn(frame.width as usize, frame.height as usize, |x, y| {
        let sample = |channel: usize| {
            let bit = (x * channels + channel) * bits;
            let at = y * frame.line_size + bit / 8;
            match bits {
                16 => u16::from_be_bytes([bytes[at], bytes[at + 1]]).into(),
                _ => u32::from(bytes[at]) >> (8 - bits - bit % 8) & ((1 << bits) - 1),
            }
        };
        match channels {
            2 | 4 if sample(channels - 1) == 0 => 0,
            3 | 4 if sample(0) != sample(1) || sample(1) != sample(2) => {
                (0..3).fold(1, |colour, channel| colour << 8 | sample(channel) >> (bits - 8))
            }
            _ => sample(0),
        }
    });
    Ok(Values { values, palette, is_deep: bits == 16 })
}

/// With the palette if it has a colour for each value, and otherwise as 16-bit grey.
pub fn encode(values: &Plane<u16>, palette: &[[u8; 3]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, values.width as u32, values.height as u32);
    encoder.set_compression(Compression::Fast);
    let samples: Vec<u8> = if values.values.iter().all(|&value| usize::from(value) < palette.len()) {
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(palette.as_flattened());
        values.values.iter().map(|&value| value as u8).collect()
    } else {
        encoder.set_depth(BitDepth::Sixteen);
        values.values.iter().flat_map(|value| value.to_be_bytes()).collect()
    };
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&samples))
        .expect("any mask is a valid PNG");
    file
}
