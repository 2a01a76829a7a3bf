//! A microscope's channels, which OME-TIFF and ImageJ keep on pages of their own.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// The colours that ImageJ gives to channels, in order. Any further channels are left out.
const TINTS: [[u8; 3]; 7] =
    [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 255, 255], [255, 0, 255], [255, 255, 0]];

/// What a TIFF's description says of its first image.
#[derive(Default)]
pub struct Channels {
    /// Each channel's page and colour, at the first depth and time. Empty unless there are several.
    pub pages: Vec<(usize, [u8; 3])>,
    /// How many bits of each sample the sensor uses.
    pub bits: Option<u16>,
}

impl Channels {
    pub fn described_by(description: &str) -> Self {
        if !description.starts_with("ImageJ=") {
            return Self::of_ome(description).unwrap_or_default();
        }
        let count = description.lines().find_map(|line| line.strip_prefix("channels=")?.parse().ok());
        Self { pages: pages(count.unwrap_or(1), 1, &[]), bits: None }
    }

    fn of_ome(xml: &str) -> Option<Self> {
        let (mut reader, mut pixels, mut tints) = (Reader::from_str(xml), None, Vec::new());
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) | Event::Empty(tag) if is(&tag, "Pixels") && pixels.is_none() => {
                    pixels = Some(tag)
                }
                Event::Start(tag) | Event::Empty(tag) if is(&tag, "Channel") => tints.push(tint(&tag)),
                Event::Start(tag) | Event::Empty(tag) if is(&tag, "Image") && pixels.is_some() => break,
                Event::Eof => break,
                _ => {}
            }
        }
        let pixels = pixels?;
        let number = |name: &str| attribute(&pixels, name)?.parse::<usize>().ok();
        let order = attribute(&pixels, "DimensionOrder")?;
        let faster = order.chars().skip(2).take_while(|&axis| axis != 'C');
        let stride =
            faster.map(|axis| number(&format!("Size{axis}")).unwrap_or(1)).fold(1, usize::saturating_mul);
        Some(Self {
            pages: pages(number("SizeC")?, stride, &tints),
            bits: number("SignificantBits").map(|bits| bits as u16),
        })
    }
}

fn pages(count: usize, stride: usize, tints: &[Option<[u8; 3]>]) -> Vec<(usize, [u8; 3])> {
    // Writers that know no colours call every channel white.
    let named = tints.iter().flatten().any(|&tint| tint != [255; 3]);
    let page = |(channel, usual): (usize, [u8; 3])| {
        (
            channel.saturating_mul(stride),
            tints.get(channel).filter(|_| named).copied().flatten().unwrap_or(usual),
        )
    };
    TINTS.into_iter().enumerate().take(if count > 1 { count } else { 0 }).map(page).collect()
}

/// OME writes a colour as RGBA in one signed integer.
fn tint(channel: &BytesStart) -> Option<[u8; 3]> {
    let [.., red, green, blue, _] = attribute(channel, "Color")?.parse::<i64>().ok()?.to_be_bytes();
    Some([red, green, blue])
}

fn is(tag: &BytesStart, name: &str) -> bool {
    tag.local_name().as_ref() == name
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// Lays a channel over RGB samples. The brighter wins, so that the samples keep their range.
pub fn overlay(rgb: &mut [f32], channel: &[f32], tint: [u8; 3]) {
    for (pixel, &value) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(channel) {
        for (sample, share) in pixel.iter_mut().zip(tint).filter(|(_, share)| *share > 0) {
            *sample = sample.max(value * (f32::from(share) / 255.0));
        }
    }
}
