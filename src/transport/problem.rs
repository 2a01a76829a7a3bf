//! What a transport problem is, and what makes one valid.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most bins on a side, and the most on a line, where the work is only a sort.
const MAX_BINS: usize = 100_000;
const MAX_BINS_ON_A_LINE: usize = 5_000_000;
const MAX_DIMENSION: usize = 4096;
/// Squares of coordinates, and sums of them, must stay finite.
const MAX_COORDINATE: f64 = 1e100;

/// The cost of moving a unit of mass between two points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "lower"))]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// Their distance. The optimum is the earth mover's distance.
    Euclidean,
    /// Their squared distance, which prefers many short moves to one long one.
    SqEuclidean,
}

impl Metric {
    /// The cost between two points of the same dimension.
    #[inline]
    pub fn between(self, from: &[f64], to: &[f64]) -> f64 {
        let squared = match (from, to) {
            (&[x, y, z], &[u, v, w]) => (x - u) * (x - u) + (y - v) * (y - v) + (z - w) * (z - w),
            _ => {
                // Eight sums at a time, since one would wait for each addition.
                let ((from, from_rest), (to, to_rest)) = (from.as_chunks::<8>(), to.as_chunks::<8>());
                let square = |(from, to): (&f64, &f64)| (from - to) * (from - to);
                let add = |sums: [f64; 8], (from, to): (&[f64; 8], &[f64; 8])| {
                    std::array::from_fn(|lane| sums[lane] + square((&from[lane], &to[lane])))
                };
                let sums = from.iter().zip(to).fold([0.0; 8], add);
                sums.iter().sum::<f64>() + from_rest.iter().zip(to_rest).map(square).sum::<f64>()
            }
        };
        if self == Self::Euclidean { squared.sqrt() } else { squared }
    }
}

/// The bins on one side of a problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// Where each bin is. Leave it empty when the problem has a cost matrix.
    pub points: Vec<Vec<f64>>,
    /// How much each bin holds, in any unit: it is scaled to sum to 1.
    pub mass: Vec<f64>,
}

/// What moving mass costs.
#[derive(Clone, Debug, PartialEq)]
pub enum Cost {
    /// A function of the bins' points.
    Metric(Metric),
    /// A row for each source bin and a column for each target bin. Infinity forbids a move.
    Matrix(Vec<Vec<f64>>),
}

impl Cost {
    /// The cost from a metric's name or a matrix, as files and scripts give them. Neither means squared distance.
    pub fn stated(metric: Option<&str>, matrix: Option<Vec<Vec<f64>>>) -> Result<Self> {
        match (metric.map(|name| name.trim().to_lowercase()).as_deref(), matrix) {
            (None, Some(rows)) => Ok(Self::Matrix(rows)),
            (Some("euclidean"), None) => Ok(Self::Metric(Metric::Euclidean)),
            (Some("sqeuclidean") | None, None) => Ok(Self::Metric(Metric::SqEuclidean)),
            (Some(other), None) => {
                invalid(format!("metric is \"euclidean\" or \"sqeuclidean\", not {other:?}"))
            }
            (Some(_), Some(_)) => invalid("give metric or cost, not both".into()),
        }
    }
}

/// Mass to move from `source` to `target` as cheaply as possible.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Where the mass is.
    pub source: Distribution,
    /// Where it must go.
    pub target: Distribution,
    /// What each move costs.
    pub cost: Cost,
}

impl Problem {
    /// The cost of moving a unit of mass between two bins.
    #[inline]
    pub fn cost(&self, from: usize, to: usize) -> f64 {
        match &self.cost {
            Cost::Metric(metric) => metric.between(&self.source.points[from], &self.target.points[to]),
            Cost::Matrix(rows) => rows[from][to],
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let sides = [("source", &self.source), ("target", &self.target)];
        let dimension = self.source.points.first().map_or(0, Vec::len);
        let on_a_line = matches!(self.cost, Cost::Metric(_)) && dimension == 1;
        for (name, side) in sides {
            check_mass(name, &side.mass, if on_a_line { MAX_BINS_ON_A_LINE } else { MAX_BINS })?;
        }
        match &self.cost {
            Cost::Metric(_) => sides.iter().try_for_each(|(name, side)| check_points(name, side, dimension)),
            Cost::Matrix(rows) => check_matrix(rows, self.source.mass.len(), self.target.mass.len()),
        }
    }
}

fn invalid<T>(message: String) -> Result<T> {
    Err(Error::InvalidInput(message))
}

fn check_mass(side: &str, mass: &[f64], limit: usize) -> Result<()> {
    if mass.len() > limit {
        return Err(Error::TooLarge(format!("{side} has {} bins, past the limit of {limit}", mass.len())));
    }
    if let Some(bin) = mass.iter().position(|mass| !(mass.is_finite() && *mass >= 0.0)) {
        return invalid(format!("{side}.mass[{bin}] is {}; a mass is a finite number, 0 or more", mass[bin]));
    }
    if mass.iter().all(|&mass| mass == 0.0) {
        return invalid(format!("{side}.mass sums to 0, so there is nothing to move"));
    }
    Ok(())
}

fn check_points(side: &str, Distribution { points, mass }: &Distribution, dimension: usize) -> Result<()> {
    if points.len() != mass.len() {
        return invalid(format!(
            "{side}.points has {} entries, but {side}.mass has {}",
            points.len(),
            mass.len()
        ));
    }
    if dimension == 0 {
        return invalid("source.points[0] has no coordinates".into());
    }
    if dimension > MAX_DIMENSION {
        return Err(Error::TooLarge(format!(
            "source.points have {dimension} coordinates, past the limit of {MAX_DIMENSION}"
        )));
    }
    for (bin, point) in points.iter().enumerate() {
        if point.len() != dimension {
            return invalid(format!(
                "{side}.points[{bin}] has {} coordinates, but source.points[0] has {dimension}",
                point.len()
            ));
        }
        if let Some(value) = point.iter().find(|value| value.is_nan() || value.abs() > MAX_COORDINATE) {
            return invalid(format!(
                "{side}.points[{bin}] holds {value:e}; a coordinate is a number within ±{MAX_COORDINATE:e}"
            ));
        }
    }
    Ok(())
}

fn check_matrix(rows: &[Vec<f64>], sources: usize, targets: usize) -> Result<()> {
    if rows.len() != sources {
        return invalid(format!("cost has {} rows, but source.mass has {sources} entries", rows.len()));
    }
    for (from, row) in rows.iter().enumerate() {
        if row.len() != targets {
            return invalid(format!("cost[{from}] has {} entries, but target.mass has {targets}", row.len()));
        }
        if let Some(to) = row.iter().position(|&cost| cost.is_nan() || cost < -MAX_COORDINATE) {
            return invalid(format!(
                "cost[{from}][{to}] is {:e}; a cost is a number from -{MAX_COORDINATE:e} up",
                row[to]
            ));
        }
    }
    Ok(())
}
