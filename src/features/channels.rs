//! The five numbers that describe a pixel in the DFlow paper: three of colour and two of texture.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use super::{lab, texture};
use crate::Picture;
use crate::plane::Plane;

/// One of the five things measured at each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// Lightness.
    #[serde(rename = "L")]
    L,
    /// Green to red.
    A,
    /// Blue to yellow.
    B,
    /// Local entropy of lightness, in bits.
    Entropy,
    /// Local standard deviation of lightness.
    Contrast,
}

impl Channel {
    /// Every channel, in the order of results.
    pub const ALL: [Self; 5] = [Self::L, Self::A, Self::B, Self::Entropy, Self::Contrast];

    /// The channel's name in results.
    pub fn name(self) -> &'static str {
        ["L", "a", "b", "entropy", "contrast"][self as usize]
    }

    /// The centres of the first and last bins. Values beyond them count as those.
    #[inline]
    pub fn limits(self) -> (f32, f32) {
        match self {
            Self::L => (0.0, 100.0),
            Self::A | Self::B => (-110.0, 110.0),
            Self::Entropy => (0.0, 5.0),
            Self::Contrast => (0.0, 32.0),
        }
    }

    /// The distance from the first bin's centre to the last's.
    pub fn range(self) -> f64 {
        let (low, high) = self.limits();
        f64::from(high - low)
    }

    /// The centres of `bins` evenly spaced bins. They do not depend on any image.
    pub fn centres(self, bins: usize) -> Vec<f64> {
        (0..bins)
            .map(|bin| f64::from(self.limits().0) + self.range() * bin as f64 / (bins - 1) as f64)
            .collect()
    }

    /// Where `value` lies between the limits, in 0..1.
    #[inline]
    pub fn position(self, value: f32) -> f32 {
        let (low, high) = self.limits();
        ((value - low) * (1.0 / (high - low))).clamp(0.0, 1.0)
    }
}

/// Every channel of a picture. Index it with a [`Channel`].
#[derive(Clone, Debug)]
pub struct Channels {
    pub(super) planes: [Plane; 5],
    /// How much each pixel counts, 0 to 255.
    pub alpha: Plane<u8>,
}

impl Channels {
    /// Measures every pixel of `picture`, at its own size.
    pub fn of(picture: &Picture) -> Self {
        let alpha = picture.pixels.map(|pixel| pixel[3]);
        let [l, a, b] = lab::planes(picture);
        let (entropy, contrast) = (texture::entropy(&l, &alpha), texture::contrast(&l, &alpha));
        Self { planes: [l, a, b, entropy, contrast], alpha }
    }

    /// The five values of the pixel at `index`, counting row by row.
    #[inline]
    pub fn at(&self, index: usize) -> [f32; 5] {
        std::array::from_fn(|channel| self.planes[channel].values[index])
    }
}

impl Index<Channel> for Channels {
    type Output = Plane;
    fn index(&self, channel: Channel) -> &Plane {
        &self.planes[channel as usize]
    }
}
