//! All that is kept of an image.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::appearance;
use super::edges::Edges;
use crate::flow::half_discs::RADII;
use crate::flow::{Profile, Selection, Subject, Traits, check_range};
use crate::nn::dinov2::{DIMENSIONS, LAYERS, Network, Patches};
use crate::raster::{Reduced, Stored};
use crate::{Error, Picture, Result};

/// Few enough pixels to be the same in near copies, which are told by them.
const THUMBNAIL_SIDE: usize = 8;

/// Every image is scaled to this area, small ones too, so that its resolution does not give its class away.
const WORKING_PIXELS: f32 = 224.0 * 224.0;
/// Only images over 20 times as long as wide are stretched to fit these.
const SIDES: [f32; 2] = [48.0, 1024.0];
const LEAST_DECODED_PIXELS: usize = 4 * WORKING_PIXELS as usize;
/// A DFlow has the square of this many numbers in each channel.
const PAIR_BINS: RangeInclusive<usize> = 2..=32;
/// The middle of the network knows surfaces and brushwork, and its end knows objects.
const DEPTHS: [usize; 2] = [LAYERS / 2, LAYERS];

/// What to measure in each image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recipe {
    /// Five histograms of the whole image, and of the half-discs along its edges.
    Paper { bins: usize, radius: usize },
    /// Statistics of colour, texture and layout.
    Classic,
    /// Those, and statistics of the network's patches.
    Learned,
}

/// An image, as one [`Recipe`] measures it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub(super) recipe: Recipe,
    /// Equal for equal pixels.
    pub(super) fingerprint: [u32; 2],
    pub(super) thumbnail: Vec<u8>,
    pub(super) profile: Profile,
    pub(super) traits: Traits,
    /// For a deep image that was stretched over its own span, the logarithm of its peak.
    pub(super) peak: Option<f32>,
    /// Empty for `Paper`.
    pub(super) statistics: Vec<f32>,
    /// Empty but for `Paper`.
    pub(super) edges: Edges,
}

impl Recipe {
    /// Fails on an option out of range.
    pub fn check(self) -> Result<()> {
        let Self::Paper { bins, radius } = self else { return Ok(()) };
        check_range("bins", bins, PAIR_BINS).and(check_range("radius", radius, RADII))
    }

    /// Measures an image file. A large JPEG is not decoded at full size.
    pub fn describe_file(self, bytes: &[u8], network: Option<&Network>) -> Result<Description> {
        let stored = Stored::read(bytes, LEAST_DECODED_PIXELS)?;
        let peak = stored.span().map(|span| span.peak()).filter(|&peak| peak > 0.0).map(libm::log2f);
        let Reduced { picture, width, height } = stored.develop(None);
        let mut description = Description { peak, ..self.measure(&picture, [width, height], network)? };
        // A brighter copy is another image, although it is stretched to the same pixels.
        description.fingerprint[1] ^= peak.map_or(0, f32::to_bits);
        Ok(description)
    }

    /// Measures a picture. Only `Learned` needs the network.
    pub fn describe(self, picture: &Picture, network: Option<&Network>) -> Result<Description> {
        self.measure(picture, [picture.width(), picture.height()], network)
    }

    fn measure(
        self,
        picture: &Picture,
        full_size: [usize; 2],
        network: Option<&Network>,
    ) -> Result<Description> {
        self.check()?;
        let scale = (WORKING_PIXELS / (full_size[0] * full_size[1]) as f32).sqrt();
        let [width, height] =
            full_size.map(|side| (side as f32 * scale).round().clamp(SIDES[0], SIDES[1]) as usize);
        let working = picture.resample(picture.bounds(), width, height);
        let subject = Subject::new(&working, Selection::default())?;
        let (upper, lower) = working.rgba().split_at(working.rgba().len() / 2);
        let bins = if let Self::Paper { bins, .. } = self { bins } else { appearance::BINS };
        let mut description = Description {
            recipe: self,
            fingerprint: [upper, lower].map(crc32fast::hash),
            profile: Profile::of(&subject, bins)?,
            thumbnail: working.resample(working.bounds(), THUMBNAIL_SIDE, THUMBNAIL_SIDE).rgba().to_vec(),
            traits: Traits::of(&working),
            peak: None,
            statistics: Vec::with_capacity(self.groups().iter().sum()),
            edges: Edges::default(),
        };
        match self {
            Self::Paper { radius, .. } => {
                description.edges = Edges::of(subject.channels(), radius, full_size)
            }
            _ => description
                .statistics
                .extend(appearance::statistics(subject.channels(), &description.profile)),
        }
        if self == Self::Learned {
            let stages = network.ok_or(Error::ModelMissing)?.patches_after(&working, DEPTHS);
            description.statistics.extend(stages.iter().flat_map(pool).flatten());
        }
        Ok(description)
    }

    /// The lengths of the runs of statistics that have an equal say.
    pub(super) fn groups(self) -> Vec<usize> {
        match self {
            Self::Paper { .. } => Vec::new(),
            Self::Classic => appearance::GROUPS.into(),
            Self::Learned => {
                [vec![appearance::GROUPS.iter().sum()], vec![DIMENSIONS; 3 * DEPTHS.len()]].concat()
            }
        }
    }

    /// Refuses a description that was made in another way.
    pub(super) fn accept(self, description: &Description) -> Result<()> {
        let refusal =
            || format!("an image was described as {:?}, but {self:?} is needed", description.recipe);
        if description.recipe == self { Ok(()) } else { Err(Error::InvalidInput(refusal())) }
    }
}

/// The class token, and the mean and deviation of the patches.
fn pool(Patches { tokens, class, .. }: &Patches) -> [[f32; DIMENSIONS]; 3] {
    let mean_of = |term: &dyn Fn(f32, usize) -> f32| {
        std::array::from_fn(|at| {
            tokens.iter().map(|token| term(token[at], at)).sum::<f32>() / tokens.len() as f32
        })
    };
    let mean: [f32; DIMENSIONS] = mean_of(&|value, _| value);
    let variance = mean_of(&|value, at| (value - mean[at]) * (value - mean[at]));
    [*class, mean, variance.map(f32::sqrt)]
}
