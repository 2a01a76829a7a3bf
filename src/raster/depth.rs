//! Samples of any depth to 8 bits.

use super::colour::Layout;
use super::span::{Number, Span, Window};

/// What tools write where there is no value, often without saying so. Anything beyond the last is another.
const NO_DATA: [f32; 2] = [-9999.0, -32_768.0];
const LARGEST_MEASUREMENT: f32 = 1e9;

/// Every sample of an image, pixel by pixel. Deep ones are colours only.
#[derive(Clone)]
pub enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>, Scale),
    Reals(Vec<f32>, Scale),
}

#[derive(Clone, Copy)]
pub enum Scale {
    Declared(Window),
    Measured(Span),
}

impl Scale {
    /// The declared window, or else the span of the samples that are visible.
    pub fn of<T: Copy + Into<f32>>(
        declared: Option<Window>,
        number: Number,
        samples: &[T],
        size: [usize; 2],
        alpha: Option<&[u8]>,
    ) -> Self {
        let channels = samples.len() / (size[0] * size[1]);
        let sample = |pixel: usize, channel: usize| {
            let value: f32 = samples[pixel * channels + channel].into();
            let absent = number != Number::Word && NO_DATA.contains(&value)
                || number == Number::Float && value.abs() > LARGEST_MEASUREMENT
                || alpha.is_some_and(|alpha| alpha[pixel] == 0);
            if absent { f32::NAN } else { value }
        };
        declared.map_or_else(|| Self::Measured(Span::measure(number, size, channels, sample)), Self::Declared)
    }

    fn window(self, layout: Layout) -> Window {
        match self {
            Self::Declared(window) => window,
            Self::Measured(span) => span.own_window(layout != Layout::Grey),
        }
    }
}

impl Samples {
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Words(_, Scale::Measured(span)) | Self::Reals(_, Scale::Measured(span)) => Some(*span),
            _ => None,
        }
    }

    /// `curve` gives the byte for each of 65,536 steps from black to white, if they are not evenly spaced.
    pub fn into_bytes(self, window: Option<Window>, curve: Option<&[u8]>, layout: Layout) -> Vec<u8> {
        match self {
            Self::Bytes(mut bytes) => {
                let Some(curve) = curve else { return bytes };
                let colours = layout.channels() - usize::from(layout.has_alpha());
                let levels =
                    bytes.chunks_exact_mut(layout.channels()).flat_map(|pixel| &mut pixel[..colours]);
                levels.for_each(|level| *level = curve[257 * usize::from(*level)]);
                bytes
            }
            Self::Words(words, scale) => narrow(&words, window.unwrap_or(scale.window(layout)), curve),
            Self::Reals(reals, scale) => narrow(&reals, window.unwrap_or(scale.window(layout)), curve),
        }
    }
}

/// What is not a number is black.
pub fn narrow<T: Copy + Into<f32>>(samples: &[T], window: Window, curve: Option<&[u8]>) -> Vec<u8> {
    let steps = |count: f32| {
        let gain = count / (window.white - window.black);
        samples.iter().map(move |&sample| (sample.into() - window.black) * gain + 0.5)
    };
    match curve {
        None => steps(255.0).map(|step| step as u8).collect(),
        Some(curve) => steps(65_535.0).map(|step| curve[usize::from(step as u16)]).collect(),
    }
}
