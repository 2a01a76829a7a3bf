//! Exact optimal transport.

mod line;
mod plan;

pub use line::{line_distance, monotone_plan};
pub use plan::Move;
