//! From many overlapping candidates to one box for each object.
//!
//! Candidates are rival accounts of the same object, so their odds add. The place with the most odds around
//! it wins, its box is the mean of its neighbours by their odds, and whatever crowds that box is spent.

use super::search::{Candidate, suppresses};
use crate::Rect;

/// Candidates that overlap less than this do not back each other.
const LEAST_OVERLAP: f32 = 0.3;
/// How many boxes to give beyond those that are likelier than not.
const WEAK_BOXES: usize = 8;

/// A box, with what backs it.
pub struct Find {
    pub bounds: Rect,
    /// In 0..1.
    pub score: f32,
    /// The index of the search that added most.
    pub search: usize,
    pub leader: Candidate,
}

/// One object.
pub struct Winner {
    pub bounds: Rect,
    /// In log odds.
    pub score: f32,
    /// The index of the candidate that added most.
    pub leader: usize,
}

/// The winners, in no particular order.
pub fn vote(candidates: &[&Candidate]) -> Vec<Winner> {
    let odds: Vec<f64> = candidates.iter().map(|candidate| libm::exp(f64::from(candidate.score))).collect();
    let backers_of = |candidate: &&Candidate| -> Vec<(usize, f64)> {
        let closeness = |other: &&Candidate| {
            (candidate.bounds.overlap(other.bounds) - LEAST_OVERLAP) / (1.0 - LEAST_OVERLAP)
        };
        let near = candidates.iter().map(closeness).enumerate().filter(|&(_, closeness)| closeness > 0.0);
        near.map(|(index, closeness)| (index, f64::from(closeness.sqrt()) * odds[index])).collect()
    };
    let mut backers: Vec<Vec<(usize, f64)>> = candidates.iter().map(backers_of).collect();
    let total = |backers: &[(usize, f64)]| backers.iter().map(|(_, odds)| odds).sum::<f64>();

    let mut winners: Vec<Winner> = Vec::new();
    while winners.iter().filter(|winner| winner.score < 0.0).count() < WEAK_BOXES {
        let totals =
            backers.iter().map(|backers| total(backers)).enumerate().filter(|&(_, total)| total > 0.0);
        let Some((seat, sum)) = totals.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let mut edges = [0.0; 4];
        for &(index, odds) in &backers[seat] {
            let Rect { x0, y0, x1, y1 } = candidates[index].bounds;
            edges
                .iter_mut()
                .zip([x0, y0, x1, y1])
                .for_each(|(edge, own)| *edge += f64::from(own) * odds / sum);
        }
        let bounds = Rect::from(edges.map(|edge| edge as f32));
        let leader =
            backers[seat].iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(seat, |&(index, _)| index);
        winners.push(Winner { bounds, score: libm::log(sum) as f32, leader });

        let spent: Vec<bool> = candidates
            .iter()
            .enumerate()
            .map(|(index, other)| index == seat || suppresses(bounds, other.bounds))
            .collect();
        for (backers, &is_spent) in backers.iter_mut().zip(&spent) {
            backers.retain(|&(index, _)| !is_spent && !spent[index]);
        }
    }
    discount_fragments(winners)
}

/// A weak box that shares much with a strong one owes its odds to the same object.
fn discount_fragments(mut winners: Vec<Winner>) -> Vec<Winner> {
    let borrowed = |weak: &Winner, strong: &Winner| {
        let shared =
            weak.bounds.intersection(strong.bounds).area() / weak.bounds.area().min(strong.bounds.area());
        shared * (strong.score - weak.score)
    };
    let debts: Vec<f32> = winners
        .iter()
        .map(|weak| winners.iter().map(|strong| borrowed(weak, strong)).fold(0.0, f32::max))
        .collect();
    winners.iter_mut().zip(debts).for_each(|(winner, debt)| winner.score -= debt);
    winners
}
