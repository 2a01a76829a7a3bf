//! The network simplex on a short list of candidate arcs.
//!
//! Of the n x m arcs, an optimal plan uses fewer than n + m. So the simplex pivots among a few candidates for each
//! bin, then sweeps all arcs for ones that would lower the cost, and repeats until a sweep finds none. A sweep
//! works out costs as it goes, in `f32` vectors, and only nominates: each arc that it finds, and in the last sweep
//! each arc too close to call, is judged in integers. Where outliers make most arcs that close, it works in `f64`.

use std::hint::select_unpredictable;

use super::costs::{Costs, FineSearch};
use super::tree::{Shipment, Tree};
use crate::kernels::pricing;

/// A pivot must save more than this many steps. Less is the rounding of costs that are equal on paper, and chasing
/// it takes hundreds of sweeps on a grid.
pub const TOLERANCE: i64 = 64;
/// About how many candidates for each bin outlive a sweep.
const KEPT_PER_BIN: usize = 2;
/// A sweep is made in `f64`, at three times the cost, if a sample of rows has more arcs each that `f32` cannot call.
/// Each dimension allows one more, since it makes that sweep dearer.
const SAMPLED_ROWS: usize = 16;
const MOST_CLOSE_CALLS: usize = 5;

/// A candidate, between two nodes of the tree.
#[derive(Clone, Copy)]
struct Arc {
    source: u32,
    target: u32,
    cost: i64,
}

impl Arc {
    /// What sending one unit along this arc, and back through the tree, adds to the cost.
    #[inline]
    fn reduced_cost(&self, potential: &[i64]) -> i64 {
        self.cost.wrapping_sub(potential[self.source as usize]).wrapping_add(potential[self.target as usize])
    }
}

pub struct Simplex<'a> {
    costs: &'a Costs<'a>,
    sources: usize,
    tree: Tree,
    candidates: Vec<Arc>,
}

impl<'a> Simplex<'a> {
    /// Starts from a feasible plan without cycles.
    pub fn new(costs: &'a Costs, start: &[Shipment]) -> Self {
        let (sources, targets) = costs.shape();
        let tree = Tree::new(sources, targets, start, |from, to| costs.exact(from, to));
        Self { costs, sources, tree, candidates: Vec::new() }
    }

    /// Adds a candidate.
    pub fn suggest(&mut self, from: usize, to: usize) {
        self.candidates.push(self.arc(from, to));
    }

    /// Improves the plan until it is optimal, or until `sweeps` have been made.
    pub fn solve(mut self, sweeps: usize) -> Tree {
        self.pivot_on_candidates();
        for _ in 0..sweeps {
            self.drop_unpromising();
            if !self.sweep() {
                break;
            }
            self.pivot_on_candidates();
        }
        self.tree
    }

    fn arc(&self, from: usize, to: usize) -> Arc {
        Arc { source: from as u32, target: (self.sources + to) as u32, cost: self.costs.exact(from, to) }
    }

    /// Pivots on the best arc of each block in turn, until none helps or the list has grown stale.
    fn pivot_on_candidates(&mut self) {
        let block = (self.candidates.len().isqrt() / 2).max(8);
        let blocks = self.candidates.len().div_ceil(block);
        // Neighbours in the list compete for the same pivot, so they are dealt into different blocks.
        let mut dealt = Vec::with_capacity(self.candidates.len());
        (0..blocks).for_each(|first| dealt.extend(self.candidates[first..].iter().step_by(blocks).copied()));
        self.candidates = dealt;
        let (mut idle_blocks, mut pivots_left) = (0, self.tree.potential.len() * 2 / 3 + 16);
        for arcs in self.candidates.chunks(block).cycle() {
            let (least, best) = steepest(arcs, &self.tree.potential);
            if least < -TOLERANCE {
                self.tree.pivot(arcs[best].source, arcs[best].target, least);
                (idle_blocks, pivots_left) = (0, pivots_left - 1);
            } else {
                idle_blocks += 1;
            }
            if idle_blocks == blocks || pivots_left == 0 {
                break;
            }
        }
    }

    /// Keeps the candidates that are nearest to helping, judging the cut from a sample.
    fn drop_unpromising(&mut self) {
        const STRIDE: usize = 17;
        let potential = &self.tree.potential;
        let mut sample: Vec<i64> =
            self.candidates.iter().step_by(STRIDE).map(|arc| arc.reduced_cost(potential)).collect();
        let rank = KEPT_PER_BIN * potential.len() / STRIDE;
        if rank < sample.len() {
            let cut = *sample.select_nth_unstable(rank).1;
            self.candidates.retain(|arc| arc.reduced_cost(potential) < cut);
        }
    }

    /// Adds up to sixteen helpful arcs from each source. Returning false proves that there is none at all.
    fn sweep(&mut self) -> bool {
        let (costs, potential) = (self.costs, &self.tree.potential);
        let relative = |node: usize| potential[node].wrapping_sub(potential[0]);
        let rough = |node: usize| (relative(node) as f64 * costs.rough_step) as f32;
        let prices = costs.prices(|to| rough(self.sources + to));
        // The limits under which an arc surely helps, and may.
        let limits = |from: usize| {
            [-1.0, 1.0].map(|side| rough(from) + side * costs.rough_error * (1.0 + rough(from).abs()))
        };
        let under = |from: usize, limit: f32| {
            let mut columns = Vec::new();
            pricing::all_under(costs.row(from), &prices, limit, &mut columns);
            columns.len()
        };
        let sampled = (0..self.sources).step_by(self.sources.div_ceil(SAMPLED_ROWS));
        let close_calls: usize =
            sampled.clone().map(|from| under(from, limits(from)[1]) - under(from, limits(from)[0])).sum();

        let mut found;
        if close_calls > sampled.count() * (MOST_CLOSE_CALLS + costs.dimension) {
            let mut fine = FineSearch::new(costs, |to| relative(self.sources + to));
            found = self.helpful(|from, columns| {
                fine.best_under(from, relative(from).saturating_sub(TOLERANCE / 2), columns)
            });
        } else {
            found = self.helpful(|from, columns| {
                pricing::best_under(costs.row(from), &prices, limits(from)[0], columns)
            });
            if found.is_empty() {
                found = self.helpful(|from, columns| {
                    pricing::all_under(costs.row(from), &prices, limits(from)[1], columns)
                });
            }
        }
        self.candidates.extend_from_slice(&found);
        !found.is_empty()
    }

    /// Of the arcs that are nominated from each source, those that do help.
    fn helpful(&self, mut nominate: impl FnMut(usize, &mut Vec<usize>)) -> Vec<Arc> {
        let (mut found, mut nominees) = (Vec::new(), Vec::new());
        for from in 0..self.sources {
            nominate(from, &mut nominees);
            let arcs = nominees.drain(..).map(|to| self.arc(from, to));
            found.extend(
                arcs.filter(|arc| arc.reduced_cost(&self.tree.potential) < -TOLERANCE).take(pricing::LANES),
            );
        }
        found
    }
}

/// The least reduced cost among `arcs`, if it is negative, and the first arc that has it.
fn steepest(arcs: &[Arc], potential: &[i64]) -> (i64, usize) {
    arcs.iter().enumerate().fold((0, 0), |best, (index, arc)| {
        let reduced = arc.reduced_cost(potential);
        select_unpredictable(reduced < best.0, (reduced, index), best)
    })
}
