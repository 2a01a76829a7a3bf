//! Where the simplex starts: from the plan of a coarser problem, or else from a greedy one.
//!
//! Points come sorted into cells, so merging each run of four gives the same problem at a lower resolution. Its
//! plan, handed down to the members of each cell, is feasible, and its arcs say where to look first.

use std::ops::Range;

use super::costs::{Costs, Ground};
use super::simplex::Simplex;
use super::tree::{Shipment, Tree};
use crate::kernels::pricing;
use crate::order::sort_by_number;

const GROUP: usize = 4;
/// A side with no more bins than this is not merged.
const FEW_BINS: usize = 24;
/// In more dimensions, the points of a cell are hardly nearer to each other than to the rest.
const MOST_DIMENSIONS: usize = 8;
/// A coarse plan need only be good.
const COARSE_SWEEPS: usize = 4;

/// The optimal tree for positive masses of equal total, with costs capped at `ceiling`.
pub fn optimal_tree(ground: Ground, supply: &[i64], demand: &[i64], ceiling: f64) -> Tree {
    improve(ground, [supply, demand], ceiling, usize::MAX)
}

fn improve(ground: Ground, [supply, demand]: [&[i64]; 2], ceiling: f64, sweeps: usize) -> Tree {
    let costs = Costs::new(ground, ceiling);
    let groups = [supply, demand].map(|side| if side.len() > FEW_BINS { GROUP } else { 1 });
    let Some(coarse) = coarse_plan(ground, [supply, demand], groups, ceiling) else {
        return Simplex::new(&costs, &greedy(&costs, supply, demand)).solve(usize::MAX);
    };
    let mut simplex = Simplex::new(&costs, &refine(&coarse, groups, supply, demand));
    for shipment in &coarse {
        for from in members(shipment.from, groups[0], supply.len()) {
            members(shipment.to, groups[1], demand.len()).for_each(|to| simplex.suggest(from, to));
        }
    }
    simplex.solve(sweeps)
}

fn coarse_plan(
    ground: Ground,
    units: [&[i64]; 2],
    groups: [usize; 2],
    ceiling: f64,
) -> Option<Vec<Shipment>> {
    let Ground::Points { sources, targets, metric } = ground else { return None };
    if groups == [1, 1] || sources.dimension > MOST_DIMENSIONS {
        return None;
    }
    let ((sources, supply), (targets, demand)) =
        (sources.merged(units[0], groups[0]), targets.merged(units[1], groups[1]));
    let ground = Ground::Points { sources: &sources, targets: &targets, metric };
    let mut plan = improve(ground, [&supply, &demand], ceiling, COARSE_SWEEPS).plan();
    sort_by_number(&mut plan, |shipment| shipment.from as f64 * demand.len() as f64 + shipment.to as f64);
    Some(plan)
}

fn members(cell: usize, group: usize, count: usize) -> Range<usize> {
    cell * group..count.min((cell + 1) * group)
}

/// Hands each coarse shipment to the members of its two cells, using them up in order. That leaves no cycle.
fn refine(coarse: &[Shipment], groups: [usize; 2], supply: &[i64], demand: &[i64]) -> Vec<Shipment> {
    let (mut supply, mut demand) = (supply.to_vec(), demand.to_vec());
    let mut plan = Vec::with_capacity(supply.len() + demand.len());
    for shipment in coarse {
        let (mut from, mut to, mut left) =
            (shipment.from * groups[0], shipment.to * groups[1], shipment.units);
        while left > 0 {
            let units = left.min(supply[from]).min(demand[to]);
            if units > 0 {
                plan.push(Shipment { from, to, units });
            }
            (left, supply[from], demand[to]) = (left - units, supply[from] - units, demand[to] - units);
            from += usize::from(supply[from] == 0);
            to += usize::from(demand[to] == 0);
        }
    }
    plan
}

/// Each source in turn fills the cheapest targets that still have room.
fn greedy(costs: &Costs, supply: &[i64], demand: &[i64]) -> Vec<Shipment> {
    let (mut demand, mut prices) = (demand.to_vec(), costs.prices(|_| 0.0));
    let mut plan = Vec::with_capacity(supply.len() + demand.len());
    for (from, mut left) in supply.iter().copied().enumerate() {
        while left > 0 {
            let to = pricing::cheapest(costs.row(from), &prices);
            let units = left.min(demand[to]);
            plan.push(Shipment { from, to, units });
            (left, demand[to]) = (left - units, demand[to] - units);
            if demand[to] == 0 {
                prices.as_flattened_mut()[to] = f32::INFINITY;
            }
        }
    }
    plan
}
