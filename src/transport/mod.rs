//! Exact optimal transport: the cheapest way to move one distribution of mass onto another.
//!
//! [`solve`] takes weighted points or a cost matrix. Points on a line are sorted and swept. Anything else goes through
//! these stages:
//!
//! 1. `solve` sets aside the bins that have nothing to move, and sorts points into nested cells.
//! 2. `precision` turns masses and costs into integers, so that the rest is exact and the same on every machine.
//! 3. `start` solves ever finer versions of the problem, each from the plan of the last.
//! 4. `simplex` pivots on a `tree` among a few candidate arcs, and sweeps all `costs` for more until none helps.
//!
//! For points, memory grows with n + m. In the worst case time is exponential, as for any simplex, but it always ends.

mod cloud;
mod costs;
mod line;
mod plan;
mod precision;
mod problem;
mod simplex;
mod solve;
mod start;
mod tree;

pub use line::{line_distance, monotone_plan};
pub use plan::{Move, Potentials};
pub use problem::{Cost, Distribution, Metric, Problem};
pub use solve::{Solution, solve};
