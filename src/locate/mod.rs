//! Finds objects like a boxed example.
//!
//! `classic` and `learned` are one pipeline, which keeps the frame of the superfeatures paper:
//!
//! 1. **Parts** of each kind guess at poses (`guesses`): whitened gradients, SIFT keypoints and, for
//!    `learned`, DINOv2 patches.
//! 2. Each pose is a **prior** on where the parts are. It scales, turns and mirrors with the guess, and
//!    dozens are alive at once (`search`).
//! 3. Within a pose, **relaxation** lets neighbouring parts agree on how they have moved, and their
//!    consensus corrects the pose (`evidence::parts`).
//! 4. The parts' support, with colour and outline, gives each pose its log odds (`evidence`), and
//!    overlapping poses pool their odds into boxes (`vote`).
//!
//! `paper` is the method as published, with one prior of fixed size ([`crate::superfeatures`]).

mod backdrop;
mod evidence;
mod exemplar;
mod finder;
mod guesses;
mod learned;
mod mask;
mod options;
mod peaks;
mod pose;
mod pyramid;
mod scene;
mod search;
mod steps;
mod sweep;
mod view;
mod vote;

pub use crate::explanation::{Ellipse, Explanation, Heat, Line, Match, Step};
pub use finder::Finder;
pub use learned::PatchMemory;
pub use options::{Detection, Example, LocateOptions};
