//! The colours and the opacity among a pixel's samples.

use super::Window;
use super::depth::narrow;

/// What the samples of each pixel are. Those that are neither colour nor opacity, such as infrared, are dropped.
pub struct Bands {
    pub count: usize,
    /// How many of them, from the first, are colours.
    pub colours: usize,
    /// The one that is opacity.
    pub alpha: Option<usize>,
    /// The greatest value that the type of the samples holds.
    pub full: f32,
    /// A pixel with this value in every colour is not there. Nor is one that is not a number.
    pub no_data: Option<f32>,
}

impl Bands {
    /// The colours of each pixel, and its opacity if any may be transparent.
    pub fn split<T: Copy + Into<f32>>(&self, mut samples: Vec<T>) -> (Vec<T>, Option<Vec<u8>>) {
        let pixels = samples.len() / self.count;
        let mut alpha = self.alpha.map(|band| {
            let alphas: Vec<T> = samples.iter().skip(band).step_by(self.count).copied().collect();
            let greatest = alphas.iter().fold(0.0, |greatest: f32, &alpha| greatest.max(alpha.into()));
            narrow(&alphas, Window::up_to(self.opaque(greatest)), None)
        });
        if let Some(no_data) = self.no_data {
            for (at, pixel) in samples.chunks_exact(self.count).enumerate() {
                let mut colours = pixel[..self.colours].iter().map(|&sample| sample.into());
                if colours.all(|value: f32| value == no_data || !value.is_finite()) {
                    alpha.get_or_insert_with(|| vec![255; pixels])[at] = 0;
                }
            }
        }
        if self.colours < self.count {
            for at in 0..pixels {
                for colour in 0..self.colours {
                    samples[at * self.colours + colour] = samples[at * self.count + colour];
                }
            }
            samples.truncate(pixels * self.colours);
        }
        (samples, alpha)
    }

    /// Like its colours, an image's opacity may have fewer bits than it is stored in.
    fn opaque(&self, greatest: f32) -> f32 {
        if (8..=16).any(|bits| Window::of_bits(bits).white == greatest) { greatest } else { self.full }
    }
}
