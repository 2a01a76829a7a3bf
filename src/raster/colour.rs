//! Stored samples to sRGB, through the file's profile if it has a usable one.

use std::sync::Arc;

use moxcms::{
    CicpProfile, ColorProfile, DataColorSpace, ToneCurveEvaluator, ToneReprCurve, TransferCharacteristics,
    Transform8BitExecutor, TransformOptions,
};

use super::picture::{Picture, into_pixels};

/// Pixels converted at a time, so that no second image is needed.
const RUN: usize = 4096;
/// The light, in 0..1, between which a middle sample must lie for 8 bits to show no bands. In sRGB it is 0.21.
const MIDDLE_LIGHT: std::ops::Range<f32> = 0.12..0.4;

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

/// An RGB space other than sRGB, such as Display P3.
pub struct ColourSpace {
    from_srgb: Arc<Transform8BitExecutor>,
    pub(super) icc: Vec<u8>,
}

impl ColourSpace {
    pub(super) fn of(profile: &ColorProfile) -> Option<Self> {
        /// The time of writing, in a profile's header.
        const DATE: std::ops::Range<usize> = 24..36;
        let (layout, options) = (moxcms::Layout::Rgba, TransformOptions::default());
        let from_srgb =
            ColorProfile::new_srgb().create_transform_8bit(layout, profile, layout, options).ok()?;
        let mut icc = profile.encode().ok().filter(|_| profile.color_space == DataColorSpace::Rgb)?;
        icc[DATE].copy_from_slice(&[7, 208, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]);
        (!is_identity(&*from_srgb)).then_some(Self { from_srgb, icc })
    }

    /// The samples that the colours of `picture` have in this space.
    pub fn samples_of(&self, picture: &Picture) -> Picture {
        let mut samples = picture.clone();
        convert(&*self.from_srgb, &mut samples.pixels.values);
        samples
    }
}

/// The colour space that H.273 code points name. In HDR, what is brighter than paper becomes white.
pub fn profile_of_cicp(cicp: CicpProfile) -> Option<ColorProfile> {
    let mut profile = ColorProfile::new_from_cicp(cicp);
    // The signals of reference white, from ITU-R BT.2408.
    let white = match profile.cicp.take()?.transfer_characteristics {
        TransferCharacteristics::Smpte2084 => 0.58,
        TransferCharacteristics::Hlg => 0.75,
        _ => return Some(profile),
    };
    let light = profile.green_trc.as_ref()?.make_linear_evaluator().ok()?;
    let share = |step: u16| light.evaluate_value(f32::from(step) / 1023.0) / light.evaluate_value(white);
    set_curve(
        &mut profile,
        ToneReprCurve::Lut((0..1024).map(|step| (65_535.0 * share(step)) as u16).collect()),
    );
    Some(profile)
}

pub fn set_curve(profile: &mut ColorProfile, curve: ToneReprCurve) {
    profile.cicp = None;
    for own in [&mut profile.red_trc, &mut profile.green_trc, &mut profile.blue_trc, &mut profile.gray_trc] {
        *own = own.as_ref().map(|_| curve.clone());
    }
}

fn light_of(profile: &ColorProfile) -> Option<Box<dyn ToneCurveEvaluator + Send + Sync>> {
    profile.green_trc.as_ref().or(profile.gray_trc.as_ref())?.make_linear_evaluator().ok()
}

pub fn is_steep(profile: &ColorProfile) -> bool {
    profile.lut_a_to_b_perceptual.is_none()
        && light_of(profile).is_some_and(|light| {
            !MIDDLE_LIGHT.contains(&light.evaluate_value(0.5)) || light.evaluate_value(0.8) >= 1.0
        })
}

/// Linear and HDR samples need more than 8 bits until they are on sRGB's curve. This gives the table from 16 bits
/// to that curve, and leaves in the profile what remains to be done.
pub fn take_steep_curve(profile: &mut ColorProfile) -> Option<Vec<u8>> {
    let light = light_of(profile).filter(|_| is_steep(profile))?;
    let srgb = ColorProfile::new_srgb().green_trc?;
    let level = srgb.make_gamma_evaluator().ok()?;
    set_curve(profile, srgb);
    let byte =
        |step: u16| 255.0 * level.evaluate_value(light.evaluate_value(f32::from(step) / 65_535.0)) + 0.5;
    Some((0..=u16::MAX).map(|step| byte(step) as u8).collect())
}

/// A profile that is made for another layout is ignored, as browsers ignore it.
pub fn to_srgb(samples: Vec<u8>, layout: Layout, profile: Option<&ColorProfile>) -> Vec<[u8; 4]> {
    let transform = |space, source| {
        let profile = profile.filter(|profile| profile.color_space == space)?;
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

fn from_grey(samples: &[u8], layout: Layout, transform: Option<Arc<Transform8BitExecutor>>) -> Vec<[u8; 4]> {
    let levels: [u8; 256] = std::array::from_fn(|level| level as u8);
    let mut greys = levels.map(|level| [level, level, level, 255]);
    if let Some(transform) = transform {
        let mut converted = greys;
        transform.transform(&levels, converted.as_flattened_mut()).expect("there is a pixel for each level");
        if converted.iter().zip(levels).any(|(pixel, level)| pixel[1].abs_diff(level) > 1) {
            greys = converted;
        }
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
