//! Learned parts: DINOv2 patches of the example, and how an image's patches answer to them.
//!
//! A [`Concept`] is what the example's patches say that its surround's do not. A [`Sighting`] is one
//! [`Look`] at an image, compared with a concept.

mod concept;
pub mod discriminant;
mod looks;
mod sighting;

pub use concept::Concept;
pub use looks::{Direction, Look, PatchMemory};
pub use sighting::{Home, Sighting};
