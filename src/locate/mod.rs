//! Finds objects like a boxed example.

pub mod exemplar;
mod explanation;
mod finder;
pub mod pose;
pub mod pyramid;
pub mod search;
pub mod superfeatures;
pub mod templates;
pub mod view;

pub use explanation::{Ellipse, Explanation, Heat, Line, Match, Step};
pub use finder::{Detection, Example, Finder, LocateOptions};
