//! The exact shapes of objects.
//!
//! An [`Outline`] is polygons, which people edit and most label formats hold. A [`Mask`] is pixels. `trace` turns a
//! mask into polygons, and `fill` turns them back. An [`Outliner`] finds an object's outline from a box or clicks,
//! and [`measure`] gives its size.

mod choice;
mod crop;
mod fill;
mod mask;
mod measure;
mod oriented;
mod outliner;
mod polygons;
mod prediction;
mod simplify;
mod trace;

pub use mask::{Mask, Run};
pub use measure::{Measurement, Scale, measure};
pub use outliner::{OutlineOptions, Outlined, Outliner};
pub use polygons::Outline;

pub use crate::nn::sam2::{Click, Prompt};
