//! What speaks for and against a pose.
//!
//! Each [`Cue`] is one number, measured the same way for every object. A pose's score is their weighted sum,
//! which reads as the log odds that the object is there. `classic` and `learned` differ in the weights, and
//! in whether the patches' cues are measured.

mod cues;
pub mod figure;
pub mod parts;
pub mod patches;
pub mod zones;

pub use cues::{Cue, Evidence, Weights};
