//! The exact shapes of objects.
//!
//! An [`Outline`] is polygons, which people edit and most label formats hold. A [`Mask`] is pixels. `trace` turns a
//! mask into polygons, and `fill` turns them back.

mod fill;
mod mask;
mod polygons;
mod prediction;
mod simplify;
mod trace;

pub use mask::{Mask, Run};
pub use polygons::Outline;
