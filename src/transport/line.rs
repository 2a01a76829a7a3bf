//! Transport on a line.
//!
//! Under any convex cost, the plan that keeps mass in order is optimal, and one sweep finds it. Under |x - y|
//! other plans cost the same, but the plan itself is the DFlow feature, so this monotone one is always chosen.

use super::Move;

/// What rounding may leave in a bin that was in truth emptied.
const DUST: f64 = 1e-15;

/// The monotone plan between two histograms of equal total, whose bins are in rising order.
///
/// ```
/// use likeness::transport::{Move, monotone_plan};
/// let plan: Vec<Move> = monotone_plan(&[1.0, 0.0], &[0.25, 0.75]).collect();
/// assert_eq!(plan, [(0, 0, 0.25).into(), (0, 1, 0.75).into()]);
/// ```
pub fn monotone_plan<'a, T: Copy + Into<f64>>(
    source: &'a [T],
    target: &'a [T],
) -> impl Iterator<Item = Move> + 'a {
    let filled = |bins: &'a [T]| bins.iter().map(|&mass| mass.into()).enumerate().filter(|bin| bin.1 > DUST);
    let (mut sources, mut targets) = (filled(source), filled(target));
    let ((mut from, mut supply), (mut to, mut demand)) = ((0, 0.0), (0, 0.0));
    std::iter::from_fn(move || {
        if supply <= DUST {
            (from, supply) = sources.next()?;
        }
        if demand <= DUST {
            (to, demand) = targets.next()?;
        }
        let mass = f64::min(supply, demand);
        supply -= mass;
        demand -= mass;
        Some(Move { from, to, mass })
    })
}

/// The earth mover's distance, in bins, between two histograms of equal total on the same evenly spaced bins.
///
/// ```
/// assert_eq!(likeness::transport::line_distance(&[1.0, 0.0], &[0.25, 0.75]), 0.75);
/// ```
pub fn line_distance<T: Copy + Into<f64>>(source: &[T], target: &[T]) -> f64 {
    let (mut carried, mut distance) = (0.0, 0.0);
    for (&supply, &demand) in source.iter().zip(target) {
        distance += f64::abs(carried);
        carried += supply.into() - demand.into();
    }
    distance
}
