//! Transport on a line.
//!
//! Under any convex cost, the plan that keeps mass in order is optimal, and one sweep finds it. Under |x - y|
//! other plans cost the same, but the plan itself is the DFlow feature, so this monotone one is always chosen.

use super::cloud::widest_axis;
use super::precision::shares;
use super::{Cost, Distribution, Move, Potentials, Problem};
use crate::order::sort_by_number;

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

/// The monotone plan and its potentials, if the problem's points lie on one straight line.
pub(super) fn solve(problem: &Problem) -> Option<(Vec<Move>, Potentials)> {
    let Cost::Metric(_) = problem.cost else { return None };
    let axis = axis_of_line(problem.source.points.iter().chain(&problem.target.points).map(Vec::as_slice))?;
    let [(sources, supply), (targets, demand)] =
        [&problem.source, &problem.target].map(|side| in_order(side, axis));
    let steps: Vec<Move> = monotone_plan(&supply, &demand).collect();

    // Any staircase of tight arcs from the first corner to the last gives feasible potentials.
    let (mut source, mut target) = (vec![0.0; sources.len()], vec![0.0; targets.len()]);
    let (mut row, mut column) = (0, 0);
    target[targets[0]] = problem.cost(sources[0], targets[0]);
    for corner in
        steps.iter().map(|step| (step.from, step.to)).chain([(sources.len() - 1, targets.len() - 1)])
    {
        for &from in &sources[row + 1..=corner.0] {
            source[from] = problem.cost(from, targets[column]) - target[targets[column]];
        }
        for &to in &targets[column + 1..=corner.1] {
            target[to] = problem.cost(sources[corner.0], to) - source[sources[corner.0]];
        }
        (row, column) = corner;
    }
    let plan = steps.iter().map(|step| Move { from: sources[step.from], to: targets[step.to], ..*step });
    Some((plan.collect(), Potentials { source, target }))
}

/// A side's bins sorted along an axis, and their shares of its mass.
fn in_order(side: &Distribution, axis: usize) -> (Vec<usize>, Vec<f64>) {
    let mut bins: Vec<usize> = (0..side.mass.len()).collect();
    sort_by_number(&mut bins, |&bin| side.points[bin][axis]);
    let mass: Vec<f64> = bins.iter().map(|&bin| side.mass[bin]).collect();
    (bins, shares(&mass))
}

/// An axis that orders the points along their line, if they lie on one to within the rounding of each coordinate.
fn axis_of_line<'a>(mut points: impl Iterator<Item = &'a [f64]> + Clone) -> Option<usize> {
    let dimension = points.clone().next()?.len();
    let axis = widest_axis(points.clone(), dimension);
    let origin = points.clone().next()?;
    let reach = |point: &[f64]| point[axis] - origin[axis];
    let end = points.clone().max_by(|first, second| reach(first).abs().total_cmp(&reach(second).abs()))?;
    let on_line = |point: &[f64]| {
        (0..dimension).all(|other| {
            let expected = origin[other] + (end[other] - origin[other]) * (reach(point) / reach(end));
            (point[other] - expected).abs() <= 8.0 * f64::EPSILON * (point[other].abs() + origin[other].abs())
        })
    };
    (dimension == 1 || reach(end) == 0.0 || points.all(on_line)).then_some(axis)
}
