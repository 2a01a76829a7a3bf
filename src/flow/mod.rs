//! How one image's colours and textures must move to become another's: DFlow, DField and their uses.

mod channel_flow;
mod compare;
mod profile;
mod subject;
mod summary;

pub use channel_flow::ChannelFlow;
pub use compare::{CompareOptions, Comparison, Size, compare};
pub use profile::{DEFAULT_BINS, Profile};
pub use subject::{Selection, Subject};
