//! Finds objects like a boxed example.

mod explanation;

pub use explanation::{Ellipse, Explanation, Heat, Line, Match, Step};
