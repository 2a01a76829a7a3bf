//! Between floating-point problems and the integers that the simplex needs.
//!
//! Masses become shares of 2^60. Costs become multiples of a step of about 2^-50 of the dearest arc, and the plan's
//! cost is within a few steps of the optimum. That is too coarse when a few arcs cost 1e32 and the rest 10. Then the
//! first plan shows which costs matter, and the problem is solved again with the dear arcs capped just high enough
//! that no chain of ordinary moves is worth one of them.

use super::Move;
use super::costs::{Ground, step_for};
use super::simplex::TOLERANCE;
use super::start::optimal_tree;
use crate::order::sort_by_number;

/// The units of mass on each side.
pub const WHOLE: i64 = 1 << 60;
/// How far off the sum of some masses may be, in units, from `f64` rounding alone.
const ROUNDING: i64 = WHOLE >> 50;
/// An error under this share of the cost is fine enough.
const FINE_ENOUGH: f64 = 1e-12;
/// Costs this many times apart are of different orders.
const GAP: f64 = 1e6;

/// Masses as whole units that sum to exactly [`WHOLE`].
pub fn to_units(mass: &[f64]) -> Vec<i64> {
    let shares: Vec<u128> =
        shares(mass).iter().map(|share| u128::from((share * (4 * WHOLE) as f64) as u64)).collect();
    let total: u128 = shares.iter().sum();
    let (mut running, mut given) = (0, 0);
    let units = shares.iter().map(|share| {
        running += share;
        let due = (running * WHOLE as u128 / total) as i64;
        due - std::mem::replace(&mut given, due)
    });
    units.collect()
}

/// Masses scaled to sum to 1, even if their own sum would overflow.
pub fn shares(mass: &[f64]) -> Vec<f64> {
    let exponent = libm::frexp(mass.iter().copied().fold(0.0, f64::max)).1;
    let scaled = mass.iter().map(|&mass| libm::scalbn(mass, -exponent));
    let total: f64 = scaled.clone().sum();
    scaled.map(|mass| mass / total).collect()
}

/// An optimal plan, and the potentials of its rows and columns.
#[derive(Default)]
pub struct Optimum {
    pub plan: Vec<Move>,
    pub rows: Vec<f64>,
    pub columns: Vec<f64>,
}

impl Optimum {
    pub fn transposed(self) -> Self {
        let plan = self.plan.iter().map(|entry| Move { from: entry.to, to: entry.from, ..*entry }).collect();
        Self { plan, rows: self.columns, columns: self.rows }
    }

    /// The cost and mass of each move, dearest first.
    fn moves(&self, ground: Ground) -> Vec<(f64, f64)> {
        let mut moves: Vec<_> =
            self.plan.iter().map(|entry| (ground.cost(entry.from, entry.to), entry.mass)).collect();
        sort_by_number(&mut moves, |&(cost, _)| -cost);
        moves
    }
}

/// Solves with costs capped at `ceiling`, which must not change the optimum, and again with lower caps while they help.
pub fn optimum(ground: Ground, supply: &[i64], demand: &[i64], mut ceiling: f64) -> Optimum {
    let mut best = solve_capped(ground, supply, demand, ceiling);
    while let Some(lower) = lower_ceiling(&best.moves(ground), ceiling, ground.shape()) {
        let finer = solve_capped(ground, supply, demand, lower);
        // Where dear moves cannot be avoided, capping may have blurred the choice among them.
        if total(&finer.moves(ground)) > total(&best.moves(ground)) * (1.0 + FINE_ENOUGH) {
            break;
        }
        let avoids_capped = finer.moves(ground).iter().all(|&(cost, _)| cost < lower);
        best = if avoids_capped { finer } else { Optimum { plan: finer.plan, ..best } };
        ceiling = lower;
    }
    best
}

fn total(moves: &[(f64, f64)]) -> f64 {
    moves.iter().map(|(cost, mass)| cost * mass).sum()
}

/// A much lower cap, if the plan's moves, or all below a gap in their costs, were too cheap to tell apart.
fn lower_ceiling(moves: &[(f64, f64)], ceiling: f64, shape: (usize, usize)) -> Option<f64> {
    let cap = |index: usize| moves[index].0 * (shape.0.min(shape.1) + 1) as f64;
    let heads_an_order = |index: usize| index == 0 || moves[index - 1].0 > GAP * moves[index].0;
    let head = (0..moves.len()).find(|&index| heads_an_order(index) && cap(index) < ceiling / 16.0)?;
    (cap(head) > 0.0 && TOLERANCE as f64 * step_for(ceiling, shape) > FINE_ENOUGH * total(&moves[head..]))
        .then(|| cap(head))
}

fn solve_capped(ground: Ground, supply: &[i64], demand: &[i64], ceiling: f64) -> Optimum {
    let tree = optimal_tree(ground, supply, demand, ceiling);
    // Sums that are equal on paper differ by rounding. That dust must not be charged to a forbidden move.
    let dust = ROUNDING + (supply.len() + demand.len()) as i64;
    let shipments = tree.plan().into_iter().filter(|shipment| shipment.units > dust);
    let plan =
        shipments.map(|it| Move { from: it.from, to: it.to, mass: it.units as f64 / WHOLE as f64 }).collect();
    let step = step_for(ceiling, ground.shape());
    let (rows, columns) = tree.potential.split_at(supply.len());
    Optimum {
        plan,
        rows: rows.iter().map(|potential| potential.wrapping_sub(rows[0]) as f64 * step).collect(),
        columns: columns.iter().map(|potential| rows[0].wrapping_sub(*potential) as f64 * step).collect(),
    }
}
