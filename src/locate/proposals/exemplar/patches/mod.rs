//! DINOv2 patches of the example, and how an image's patches answer to them.
//!
//! A [`Prototype`] is what the example's patches say that its surround's do not. A [`SimilarityMap`] is one
//! [`FeatureMap`] of an image, compared with a prototype.

pub mod discriminant;
mod prototype;
mod similarity;

pub use prototype::Prototype;
pub use similarity::{Home, SimilarityMap};

pub use crate::features::map::{Direction, FeatureMap, PatchMemory};
