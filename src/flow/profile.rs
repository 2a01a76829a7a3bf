//! An image reduced to five histograms: all that is needed to compare it with many others.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{ChannelFlow, Subject, check_range};
use crate::features::channels::Channel;
use crate::features::histogram::histograms;
use crate::transport::line_distance;
use crate::{Error, Result};

/// How many bins a channel has unless told otherwise.
pub const DEFAULT_BINS: usize = 32;
/// How many it may have.
pub const BINS: RangeInclusive<usize> = 2..=1024;

/// An image's five histograms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Profile {
    /// One for each of [`Channel::ALL`]. Each sums to 1.
    pub histograms: [Vec<f64>; 5],
}

impl Profile {
    /// Counts the subject's pixels into `bins` bins a channel, from 2 to 1024.
    pub fn of(subject: &Subject, bins: usize) -> Result<Self> {
        check_range("bins", bins, BINS)?;
        let everything = 0..subject.channels.alpha.values.len();
        let histograms = histograms(&subject.channels, &[everything], bins).ok_or(Error::NoVisiblePixels)?;
        Ok(Self { histograms })
    }

    /// The mean over the channels of the earth mover's distance as a share of the channel's range: 0 to 1.
    pub fn distance(&self, other: &Self) -> f64 {
        let pairs = self.histograms.iter().zip(&other.histograms);
        pairs.map(|(own, other)| line_distance(own, other) / (own.len() - 1) as f64).sum::<f64>() / 5.0
    }

    /// The DFlow and DField of each channel, from this image to `other`.
    pub fn flows(&self, other: &Self) -> [ChannelFlow; 5] {
        let histogram = |profile: &Self, channel: Channel| profile.histograms[channel as usize].clone();
        Channel::ALL
            .map(|channel| ChannelFlow::new(channel, histogram(self, channel), histogram(other, channel)))
    }
}
