//! The comparison of two images.

use serde::{Deserialize, Serialize};

use super::{
    ChannelFlow, DEFAULT_BINS, DEFAULT_JOINT_BINS, JointFlow, Profile, Size, Space, Subject, Tiles, Traits,
    summary,
};
use crate::Result;
use crate::transport::Metric;

/// How to compare.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompareOptions {
    /// The number of bins in each channel, from 2 to 1024.
    pub bins: usize,
    /// Also solve the flow between joint histograms over these channels.
    pub joint: Option<Space>,
    /// What a move between joint histograms costs.
    pub joint_metric: Metric,
    /// The most bins in a joint histogram, from 32 to 20,000.
    pub joint_bins: usize,
    /// Also compare tile by tile, with this many, from 1 to 64, along the longer side.
    pub tiles: Option<usize>,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            bins: DEFAULT_BINS,
            joint: None,
            joint_metric: Metric::SqEuclidean,
            joint_bins: DEFAULT_JOINT_BINS,
            tiles: None,
        }
    }
}

/// How image A differs from image B.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The joint flow, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<JointFlow>,
    /// The distances of the tiles, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiles: Option<Tiles>,
}

/// Finds how the colours and textures of `a` must move to become those of `b`.
///
/// ```
/// use likeness::Picture;
/// use likeness::flow::{CompareOptions, Selection, Subject, compare};
/// let grey = |level| Subject::new(&Picture::from_fn(8, 8, |_, _| [level, level, level, 255]), Selection::default());
/// let comparison = compare(&grey(140)?, &grey(120)?, &CompareOptions::default())?;
/// assert_eq!(comparison.summary, "B is darker than A.");
/// # Ok::<(), likeness::Error>(())
/// ```
pub fn compare(a: &Subject, b: &Subject, options: &CompareOptions) -> Result<Comparison> {
    let (first, second) = (Profile::of(a, options.bins)?, Profile::of(b, options.bins)?);
    let (channels, distance) = (first.flows(&second), first.distance(&second));
    Ok(Comparison {
        a: a.size,
        b: b.size,
        distance,
        summary: summary::describe(Traits::of_pair([&a.picture, &b.picture]).each_ref(), &channels, distance),
        channels,
        tiles: options.tiles.map(|along| Tiles::new(a, b, along, options.bins)).transpose()?,
        joint: options
            .joint
            .map(|space| JointFlow::new(a, b, space, options.joint_metric, options.joint_bins))
            .transpose()?,
    })
}
