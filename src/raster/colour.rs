//! Stored samples to sRGB, through the file's ICC profile if it has a usable one.

use std::sync::Arc;

use moxcms::{ColorProfile, DataColorSpace, Transform8BitExecutor, TransformOptions};

/// Pixels converted at a time, so that no second image is needed.
const RUN: usize = 4096;

/// What the samples of a pixel are.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Grey,
    GreyAlpha,
    Rgb,
    Rgba,
    /// Amounts of ink.
    Cmyk,
}

impl Layout {
    pub fn channels(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb => 3,
            Self::Rgba | Self::Cmyk => 4,
        }
    }

    pub fn has_alpha(self) -> bool {
        matches!(self, Self::GreyAlpha | Self::Rgba)
    }
}

/// A profile that is broken, or made for another layout, is ignored, as browsers ignore it.
pub fn to_srgb(samples: Vec<u8>, layout: Layout, profile: Option<&[u8]>) -> Vec<[u8; 4]> {
    let profile = profile.and_then(|bytes| ColorProfile::new_from_slice(bytes).ok());
    let transform = |space, source| {
        let profile = profile.as_ref().filter(|profile| profile.color_space == space)?;
        let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
        profile.create_transform_8bit(source, &srgb, moxcms::Layout::Rgba, options).ok()
    };
    let mut pixels = match layout {
        Layout::Grey | Layout::GreyAlpha => {
            from_grey(&samples, layout, transform(DataColorSpace::Gray, moxcms::Layout::Gray))
        }
        Layout::Rgb => {
            samples.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect()
        }
        Layout::Rgba | Layout::Cmyk => into_pixels(samples),
    };
    if layout == Layout::Cmyk {
        match transform(DataColorSpace::Cmyk, moxcms::Layout::Rgba) {
            Some(transform) => convert(&*transform, &mut pixels),
            None => pixels.iter_mut().for_each(|pixel| *pixel = from_ideal_inks(*pixel)),
        }
    } else if let Some(transform) =
        transform(DataColorSpace::Rgb, moxcms::Layout::Rgba).filter(|t| !is_identity(&**t))
    {
        convert(&*transform, &mut pixels);
    }
    pixels
}

/// Regroups bytes in fours, without a copy where the allocation allows.
pub fn into_pixels(bytes: Vec<u8>) -> Vec<[u8; 4]> {
    bytemuck::allocation::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec())
}

fn from_grey(samples: &[u8], layout: Layout, transform: Option<Arc<Transform8BitExecutor>>) -> Vec<[u8; 4]> {
    let levels: [u8; 256] = std::array::from_fn(|level| level as u8);
    let mut greys = levels.map(|level| [level, level, level, 255]);
    if let Some(transform) = transform {
        transform.transform(&levels, greys.as_flattened_mut()).expect("there is a pixel for each level");
    }
    let with_alpha = |&[level, alpha]: &[u8; 2]| {
        let [red, green, blue, _] = greys[usize::from(level)];
        [red, green, blue, alpha]
    };
    if layout.has_alpha() {
        samples.as_chunks().0.iter().map(with_alpha).collect()
    } else {
        samples.iter().map(|&level| greys[usize::from(level)]).collect()
    }
}

fn from_ideal_inks([cyan, magenta, yellow, black]: [u8; 4]) -> [u8; 4] {
    let light = |ink: u8| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8;
    [light(cyan), light(magenta), light(yellow), 255]
}

fn convert(transform: &Transform8BitExecutor, pixels: &mut [[u8; 4]]) {
    let mut source = Vec::new();
    for run in pixels.chunks_mut(RUN).map(<[_]>::as_flattened_mut) {
        (*run).clone_into(&mut source);
        transform.transform(&source, run).expect("both sides have the same pixels");
    }
}

/// Most profiles are sRGB under some name. Passing them by saves time, and keeps the pixels exact.
fn is_identity(transform: &Transform8BitExecutor) -> bool {
    const LEVELS: [u8; 4] = [16, 72, 150, 235];
    let probes: [[u8; 4]; 64] =
        std::array::from_fn(|i| [LEVELS[i % 4], LEVELS[i / 4 % 4], LEVELS[i / 16], 255]);
    let mut converted = probes;
    convert(transform, &mut converted);
    probes
        .as_flattened()
        .iter()
        .zip(converted.as_flattened())
        .all(|(before, after)| before.abs_diff(*after) <= 2)
}
