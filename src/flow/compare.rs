//! The comparison of two images.

use serde::{Deserialize, Serialize};

use super::{ChannelFlow, DEFAULT_BINS, Profile, Subject, summary};
use crate::{Rect, Result};

/// How to compare.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompareOptions {
    /// The number of bins in each channel, from 2 to 1024.
    pub bins: usize,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { bins: DEFAULT_BINS }
    }
}

/// An image's full size, and the part of it that was compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// The width in pixels.
    pub width: usize,
    /// The height in pixels.
    pub height: usize,
    /// The box that was compared.
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// How image A differs from image B.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The first image.
    pub a: Size,
    /// The second image.
    pub b: Size,
    /// The mean of the channels' distances, each as a share of its range: 0 to 1.
    pub distance: f64,
    /// The main differences in one sentence.
    pub summary: String,
    /// L, a, b, entropy and contrast.
    pub channels: [ChannelFlow; 5],
}

/// Finds how the colours and textures of `a` must move to become those of `b`.
pub fn compare(a: &Subject, b: &Subject, options: &CompareOptions) -> Result<Comparison> {
    let (first, second) = (Profile::of(a, options.bins)?, Profile::of(b, options.bins)?);
    let (channels, distance) = (first.flows(&second), first.distance(&second));
    Ok(Comparison {
        a: a.size,
        b: b.size,
        distance,
        summary: summary::describe(&channels, distance),
        channels,
    })
}
