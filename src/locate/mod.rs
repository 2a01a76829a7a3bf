//! Finds and counts objects like boxed examples.
//!
//! `classic` and `learned` are one detector, over weight-free descriptors or over DINOv2's:
//!
//! 1. `training`: the user's boxes, rejected boxes and wholly labelled images, in an order of their own.
//! 2. `proposals`: where objects might be, from a dense pass for all labels and from a search for a few exemplars.
//! 3. `scoring`: one head gives each proposal a label, a probability and its final box, by its cues and `embedding`.
//! 4. `suppression`: one box for each object, across labels.
//!
//! What is learned is a [`Detector`], which can be saved. `paper` is the method as published
//! ([`crate::superfeatures`]), behind the same [`Finder`].

mod backdrop;
mod detector;
mod embedding;
mod finder;
#[doc(hidden)]
pub mod fitting;
mod options;
mod pose;
mod proposals;
mod pyramid;
mod scoring;
mod steps;
mod suppression;
mod training;

pub use detector::Detector;
pub use finder::Finder;
pub use options::{Counts, Detection, Example, Findings, LocateOptions};

pub use crate::explanation::{Ellipse, Explanation, Heat, Line, Match, Step};
pub use crate::features::map::PatchMemory;
