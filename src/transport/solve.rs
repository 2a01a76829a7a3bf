//! From a problem as users state it to its solution.

use std::ops::Neg;

use serde::Serialize;

use super::cloud::{Cloud, sort_into_cells};
use super::costs::{Ground, bounding_box};
use super::precision::{Optimum, WHOLE, optimum, to_units};
use super::{Cost, Metric, Move, Potentials, Problem, line};
use crate::order::{sort_by, sort_by_number};
use crate::{Error, Result};

/// An optimal plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Solution {
    /// The sum over the plan of mass times cost.
    pub cost: f64,
    /// The moves, sorted by source and then target. Their masses sum to 1.
    pub plan: Vec<Move>,
    /// The proof of optimality.
    pub potentials: Potentials,
    /// For points, the DField: each source bin's displacement, weighted by its mass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Vec<Vec<f64>>>,
}

/// Solves a transport problem exactly.
///
/// ```
/// use likeness::transport::{Cost, Distribution, Metric, Problem, solve};
/// let source = Distribution { points: vec![vec![0.0, 0.0]], mass: vec![1.0] };
/// let target = Distribution { points: vec![vec![3.0, 4.0], vec![0.0, 1.0]], mass: vec![1.0, 1.0] };
/// let solution = solve(&Problem { source, target, cost: Cost::Metric(Metric::Euclidean) })?;
/// assert_eq!(solution.cost, 3.0);
/// assert_eq!(solution.plan, [(0, 0, 0.5).into(), (0, 1, 0.5).into()]);
/// # Ok::<(), likeness::Error>(())
/// ```
pub fn solve(problem: &Problem) -> Result<Solution> {
    problem.check()?;
    let (mut plan, potentials) = line::solve(problem).unwrap_or_else(|| solve_in_general(problem));
    let targets = problem.target.mass.len() as f64;
    sort_by_number(&mut plan, |entry| entry.from as f64 * targets + entry.to as f64);
    let cost: f64 = plan.iter().map(|entry| entry.mass * problem.cost(entry.from, entry.to)).sum();
    if cost.is_infinite() {
        return Err(Error::InvalidInput("cost forbids so many moves that no plan is possible".into()));
    }
    let field = matches!(problem.cost, Cost::Metric(_)).then(|| field(problem, &plan));
    Ok(Solution { cost, plan, potentials, field })
}

fn field(problem: &Problem, plan: &[Move]) -> Vec<Vec<f64>> {
    let (sources, targets) = (&problem.source.points, &problem.target.points);
    let mut field = vec![vec![0.0; sources[0].len()]; sources.len()];
    for &Move { from, to, mass } in plan {
        for (sum, (start, end)) in field[from].iter_mut().zip(sources[from].iter().zip(&targets[to])) {
            *sum += mass * (end - start);
        }
    }
    field
}

/// One side of the problem as the simplex sees it: only the bins with mass to move, in its preferred order.
struct Side<'a> {
    points: &'a [Vec<f64>],
    bins: Vec<usize>,
    units: Vec<i64>,
}

impl<'a> Side<'a> {
    fn new(points: &'a [Vec<f64>], units: &[i64], cost: &Cost) -> Self {
        let mut bins: Vec<usize> = (0..units.len()).filter(|&bin| units[bin] > 0).collect();
        if let Cost::Metric(_) = cost {
            sort_into_cells(points, &mut bins);
        }
        Self { points, units: bins.iter().map(|&bin| units[bin]).collect(), bins }
    }

    /// The potentials of its bins, among gaps for the others.
    fn scatter(&self, potentials: &[f64], count: usize) -> Vec<Option<f64>> {
        let mut all = vec![None; count];
        self.bins.iter().zip(potentials).for_each(|(&bin, &potential)| all[bin] = Some(potential));
        all
    }
}

fn solve_in_general(problem: &Problem) -> (Vec<Move>, Potentials) {
    let (mut supply, mut demand) = (to_units(&problem.source.mass), to_units(&problem.target.mass));
    let mut plan = match problem.cost {
        Cost::Metric(Metric::Euclidean) => leave_in_place(problem, &mut supply, &mut demand),
        _ => Vec::new(),
    };
    let sources = Side::new(&problem.source.points, &supply, &problem.cost);
    let targets = Side::new(&problem.target.points, &demand, &problem.cost);
    // Each row nominates a few arcs in a sweep, so the longer side makes the better rows.
    let found = if sources.bins.is_empty() {
        Optimum::default()
    } else if sources.bins.len() >= targets.bins.len() {
        solve_sides(&problem.cost, &sources, &targets, |rows, from, to| rows[from][to])
    } else {
        solve_sides(&problem.cost, &targets, &sources, |rows, to, from| rows[from][to]).transposed()
    };
    let known = [sources.scatter(&found.rows, supply.len()), targets.scatter(&found.columns, demand.len())];
    let potentials = complete(problem, known, &plan);
    plan.extend(found.plan.iter().map(|entry| Move {
        from: sources.bins[entry.from],
        to: targets.bins[entry.to],
        ..*entry
    }));
    (plan, potentials)
}

fn solve_sides(
    cost: &Cost,
    rows: &Side,
    columns: &Side,
    entry: impl Fn(&[Vec<f64>], usize, usize) -> f64,
) -> Optimum {
    match cost {
        &Cost::Metric(metric) => {
            let [sources, targets] = &[rows, columns].map(|side| Cloud::gather(side.points, &side.bins));
            let ceiling = metric.between(&[0.0], &[bounding_box(sources, targets).1]);
            optimum(Ground::Points { sources, targets, metric }, &rows.units, &columns.units, ceiling)
        }
        Cost::Matrix(matrix) => {
            let allowed = matrix.iter().flatten().filter(|cost| cost.is_finite());
            let (least, most) =
                allowed.fold((f64::MAX, f64::MIN), |(least, most), &cost| (least.min(cost), most.max(cost)));
            let entry =
                &|row: usize, column: usize| entry(matrix, rows.bins[row], columns.bins[column]) - least;
            let ground = Ground::Matrix { sources: rows.bins.len(), targets: columns.bins.len(), entry };
            // A forbidden move must cost more than any chain of allowed ones.
            let forbids = matrix.iter().flatten().any(|cost| cost.is_infinite());
            let spread = if most > least { most - least } else { 1.0 };
            let ceiling = spread * if forbids { (columns.bins.len() + 1) as f64 } else { 1.0 };
            let mut found = optimum(ground, &rows.units, &columns.units, ceiling.min(f64::MAX));
            found.rows.iter_mut().for_each(|potential| *potential += least);
            found
        }
    }
}

/// Under a true distance, mass that both sides have at one point may as well stay there. Histograms on one grid
/// share many points, so this often halves the problem.
fn leave_in_place(problem: &Problem, supply: &mut [i64], demand: &mut [i64]) -> Vec<Move> {
    let (sources, targets) = (&problem.source.points, &problem.target.points);
    let order = |first: &Vec<f64>, second: &Vec<f64>| first.partial_cmp(second).expect("points were checked");
    let mut sorted: Vec<usize> = (0..targets.len()).collect();
    sort_by(&mut sorted, |&first, &second| order(&targets[first], &targets[second]));
    let mut plan = Vec::new();
    for (from, point) in sources.iter().enumerate() {
        let place = sorted.partition_point(|&to| order(&targets[to], point).is_lt());
        let Some(&to) = sorted.get(place).filter(|&&to| targets[to] == *point) else { continue };
        let units = supply[from].min(demand[to]);
        (supply[from], demand[to]) = (supply[from] - units, demand[to] - units);
        if units > 0 {
            plan.push(Move { from, to, mass: units as f64 / WHOLE as f64 });
        }
    }
    plan
}

/// Gives each bin that the simplex did not see the highest potential that breaks no constraint.
fn complete(
    problem: &Problem,
    [mut sources, mut targets]: [Vec<Option<f64>>; 2],
    staying: &[Move],
) -> Potentials {
    for &Move { from, to, .. } in staying {
        sources[from] = sources[from].or(targets[to].map(Neg::neg));
        targets[to] = targets[to].or(sources[from].map(Neg::neg));
    }
    let known = || targets.iter().enumerate().filter_map(|(to, potential)| Some((to, (*potential)?)));
    let for_source = |from| least(known().map(|(to, other)| problem.cost(from, to) - other));
    let source: Vec<f64> =
        (0..sources.len()).map(|from| sources[from].unwrap_or_else(|| for_source(from))).collect();
    let for_target =
        |to| least(source.iter().enumerate().map(|(from, other)| problem.cost(from, to) - other));
    let target = (0..targets.len()).map(|to| targets[to].unwrap_or_else(|| for_target(to))).collect();
    Potentials { source, target }
}

/// The tightest of some bounds, or 0 if none binds.
fn least(bounds: impl Iterator<Item = f64>) -> f64 {
    Some(bounds.fold(f64::INFINITY, f64::min)).filter(|least| least.is_finite()).unwrap_or(0.0)
}
