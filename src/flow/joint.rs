//! DFlow and DField between joint histograms, where a move has a direction in colour space.
//!
//! By default moves are charged their squared distance, under which bins that are near each other move alike. That
//! explains a change of light well, but passes a local edit along a chain: orange becomes grey, and grey blue. Under
//! plain distance the colours that both images have stay put, and orange becomes blue.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::swatches::{Swatch, swatches};
use super::{Subject, check_range};
use crate::Result;
use crate::features::joint::{JointHistogram, Space};
use crate::transport::{Cost, Distribution, Metric, Move, Problem, Solution, solve};

/// The most bins in a joint histogram unless told otherwise.
pub const DEFAULT_JOINT_BINS: usize = 1000;
/// What that limit may be.
pub const JOINT_BINS: RangeInclusive<usize> = 32..=20_000;

/// How the joint histogram of image A turns into that of image B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JointFlow {
    /// The channels that the histograms span.
    pub space: Space,
    /// What a move was charged.
    pub metric: Metric,
    /// In units of Lab: the root of the mean squared move, or under plain distance the mean move.
    pub distance: f64,
    /// A's occupied bins.
    pub a: JointHistogram,
    /// B's occupied bins.
    pub b: JointHistogram,
    /// The DFlow.
    pub flow: Vec<Move>,
    /// The DField: the displacement of each of A's bins, weighted by its mass.
    pub field: Vec<Vec<f64>>,
    /// The largest changes, most work first.
    pub swatches: Vec<Swatch>,
}

impl JointFlow {
    /// Solves the flow between histograms of at most `bins` bins each, from 32 to 20,000.
    pub fn new(a: &Subject, b: &Subject, space: Space, metric: Metric, bins: usize) -> Result<Self> {
        check_range("joint bins", bins, JOINT_BINS)?;
        let [a, b] = [a, b].map(|subject| JointHistogram::of(&subject.channels, space, bins));
        let Solution { cost, plan, field, .. } = transport(&a, &b, metric);
        let distance = if metric == Metric::SqEuclidean { cost.sqrt() } else { cost };
        let swatches = swatches(&a, &b, &plan);
        Ok(Self { space, metric, distance, a, b, flow: plan, field: field.unwrap_or_default(), swatches })
    }

    /// The mean of `value` over the mass of each bin of A, and of B.
    pub(crate) fn bin_means(&self, value: impl Fn(usize, &Move) -> f64) -> [Vec<f64>; 2] {
        let (mut leaving, mut arriving) = (vec![0.0; self.a.mass.len()], vec![0.0; self.b.mass.len()]);
        for (index, entry) in self.flow.iter().enumerate() {
            let weighted = entry.mass * value(index, entry);
            leaving[entry.from] += weighted / self.a.mass[entry.from];
            arriving[entry.to] += weighted / self.b.mass[entry.to];
        }
        [leaving, arriving]
    }
}

/// The cheapest way to move one histogram onto another.
pub(super) fn transport(from: &JointHistogram, onto: &JointHistogram, metric: Metric) -> Solution {
    let [source, target] =
        [from, onto].map(|bins| Distribution { points: bins.points.clone(), mass: bins.mass.clone() });
    solve(&Problem { source, target, cost: Cost::Metric(metric) }).expect("histograms are valid")
}
