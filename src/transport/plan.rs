//! The entries of a sparse plan.

use serde::{Deserialize, Serialize};

/// Mass sent from one source bin to one target bin, written `[from, to, mass]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(usize, usize, f64)", into = "(usize, usize, f64)")]
pub struct Move {
    /// The index of the source bin.
    pub from: usize,
    /// The index of the target bin.
    pub to: usize,
    /// How much goes, as a share of the whole.
    pub mass: f64,
}

impl From<(usize, usize, f64)> for Move {
    fn from((from, to, mass): (usize, usize, f64)) -> Self {
        Self { from, to, mass }
    }
}

impl From<Move> for (usize, usize, f64) {
    fn from(Move { from, to, mass }: Move) -> Self {
        (from, to, mass)
    }
}

/// The dual solution, which proves a plan optimal: `source[i] + target[j]` is at most the cost from `i` to `j`,
/// and equals it wherever the plan moves mass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Potentials {
    /// One for each source bin.
    pub source: Vec<f64>,
    /// One for each target bin.
    pub target: Vec<f64>,
}
