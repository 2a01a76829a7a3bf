//! How one image's colours and textures must move to become another's: DFlow, DField and their uses.

mod channel_flow;
mod colour_names;
mod compare;
mod deband;
mod descriptor;
mod digest;
pub mod figures;
pub mod half_discs;
mod joint;
mod lut;
mod many;
pub mod maps;
mod profile;
mod recolour;
mod subject;
mod summary;
mod swatches;
mod tiles;
mod tone;
mod traits;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use channel_flow::ChannelFlow;
pub use compare::{CompareOptions, Comparison, compare};
pub use descriptor::Descriptor;
pub use digest::Digest;
pub use joint::{DEFAULT_JOINT_BINS, JOINT_BINS, JointFlow};
pub use lut::Lut;
pub use many::{Standing, check_matrix_size, distance_matrix, rank};
pub use profile::{BINS, DEFAULT_BINS, Profile};
pub use subject::{Selection, Size, Subject, union_of_masks};
pub(crate) use summary::describe;
pub use swatches::Swatch;
pub use tiles::{DEFAULT_TILES, TILES, Tiles};
pub(crate) use traits::Traits;

pub use crate::features::channels::Channel;
pub use crate::features::joint::{JointHistogram, Space};
use crate::{Error, Result};

pub(crate) fn check_range<T: PartialOrd + Display>(
    option: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let refusal = || format!("{option} must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(()) } else { Err(Error::InvalidInput(refusal())) }
}
