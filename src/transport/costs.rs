//! The cost of each arc as an exact integer for the simplex, and in `f32` or `f64` rows for finding arcs worth a look.

use std::array::from_fn;

use super::Metric;
use super::cloud::{Cloud, span};
use crate::kernels::pricing::{self, Block, FineBlock, LANES, Row, TILE};

/// Distances in more dimensions than this are stored rather than worked out again, if they are few enough.
const MOST_DIMENSIONS_ON_THE_FLY: usize = 5;
const MOST_STORED_DISTANCES: usize = 1 << 25;

/// Where costs come from. None is negative.
#[derive(Clone, Copy)]
pub enum Ground<'a> {
    Points { sources: &'a Cloud, targets: &'a Cloud, metric: Metric },
    Matrix { sources: usize, targets: usize, entry: &'a dyn Fn(usize, usize) -> f64 },
}

impl Ground<'_> {
    pub fn shape(&self) -> (usize, usize) {
        match *self {
            Self::Points { sources, targets, .. } => (sources.len(), targets.len()),
            Self::Matrix { sources, targets, .. } => (sources, targets),
        }
    }

    #[inline]
    pub fn cost(&self, from: usize, to: usize) -> f64 {
        match self {
            Self::Points { sources, targets, metric } => {
                metric.between(sources.point(from), targets.point(to))
            }
            Self::Matrix { entry, .. } => entry(from, to),
        }
    }
}

/// The lowest corner of the box around two clouds, and its diagonal.
pub fn bounding_box(sources: &Cloud, targets: &Cloud) -> (Vec<f64>, f64) {
    let spans = (0..sources.dimension).map(|axis| span(sources.points().chain(targets.points()), axis));
    let (low, high): (Vec<f64>, Vec<f64>) = spans.unzip();
    let diagonal = Metric::Euclidean.between(&low, &high);
    (low, diagonal)
}

/// The size of the integer step for costs up to `ceiling`. It is a power of two, so that whole costs and their
/// ties stay exact, and leaves room for the sum along the longest possible path.
pub fn step_for(ceiling: f64, (sources, targets): (usize, usize)) -> f64 {
    let path_bits = (2 * sources.min(targets) + 2).next_power_of_two().ilog2() as i32;
    libm::scalbn(1.0, (libm::frexp(ceiling).1 + path_bits - 63).max(f64::MIN_EXP))
}

pub struct Costs<'a> {
    ground: Ground<'a>,
    /// Dearer arcs count as costing this.
    ceiling: f64,
    steps_per_cost: f64,
    /// What one integer step is in the rough rows, whose entries are at most 1.
    pub rough_step: f64,
    /// A bound on the error of a rough entry.
    pub rough_error: f32,
    /// Of the points, or 0 for a matrix.
    pub dimension: usize,
    rough: Rough,
}

enum Rough {
    Stored { blocks: Vec<Block>, width: usize },
    Points { sources: Vec<f32>, targets: Vec<Block>, dimension: usize, squared: bool },
}

impl<'a> Costs<'a> {
    pub fn new(ground: Ground<'a>, ceiling: f64) -> Self {
        let step = step_for(ceiling, ground.shape());
        let (rough, unit, dimension) = match ground {
            Ground::Points { sources, targets, metric } => {
                let (corner, diagonal) = bounding_box(sources, targets);
                let diagonal = if diagonal > 1e-150 { diagonal } else { 1.0 };
                let rough = Rough::of_points(sources, targets, metric, |axis, value| {
                    (value - corner[axis]) / diagonal
                });
                (rough, metric.between(&[0.0], &[diagonal]), sources.dimension)
            }
            Ground::Matrix { sources, targets, entry } => {
                let unit = ceiling.max(f64::MIN_POSITIVE);
                (Rough::of_matrix(sources, targets, |from, to| (entry(from, to) / unit).min(1.0)), unit, 0)
            }
        };
        let rough_error = (dimension + 4) as f32 * f32::EPSILON;
        Self {
            ground,
            ceiling,
            steps_per_cost: 1.0 / step,
            rough_step: step / unit,
            rough_error,
            dimension,
            rough,
        }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.ground.shape()
    }

    #[inline]
    pub fn exact(&self, from: usize, to: usize) -> i64 {
        (self.ground.cost(from, to).min(self.ceiling) * self.steps_per_cost) as i64
    }

    pub fn row(&self, from: usize) -> Row<'_> {
        self.rough.row(from)
    }

    /// One price for each target. The lanes past the last target are priced out.
    pub fn prices(&self, price: impl Fn(usize) -> f32) -> Vec<Block> {
        blocks(self.shape().1, f32::INFINITY, price).collect()
    }
}

/// A search of rows in `f64`, at given potentials.
pub struct FineSearch<'a> {
    costs: &'a Costs<'a>,
    targets: Vec<FineBlock>,
    prices: Vec<FineBlock>,
    row: Vec<FineBlock>,
}

impl<'a> FineSearch<'a> {
    /// `price` gives each target's, in steps.
    pub fn new(costs: &'a Costs, price: impl Fn(usize) -> i64) -> Self {
        let targets = match costs.ground {
            Ground::Points { targets, .. } => by_axis(targets, targets.dimension, |point, axis| point[axis]),
            Ground::Matrix { .. } => Vec::new(),
        };
        let prices: Vec<_> =
            blocks(costs.shape().1, f64::INFINITY, |to| price(to) as f64 / costs.steps_per_cost).collect();
        Self { costs, targets, row: vec![[0.0; LANES]; prices.len()], prices }
    }

    /// Appends each lane's target with the least cost plus price, where that is under `limit` steps.
    pub fn best_under(&mut self, from: usize, limit: i64, columns: &mut Vec<usize>) {
        let Costs { ground, ceiling, steps_per_cost, .. } = *self.costs;
        match ground {
            Ground::Points { sources, metric, .. } => {
                pricing::store_fine(
                    sources.point(from),
                    &self.targets,
                    metric == Metric::SqEuclidean,
                    &mut self.row,
                );
            }
            Ground::Matrix { targets, entry, .. } => {
                (0..targets).zip(self.row.as_flattened_mut()).for_each(|(to, cost)| *cost = entry(from, to));
            }
        }
        pricing::best_fine_under(&self.row, ceiling, &self.prices, limit as f64 / steps_per_cost, columns);
    }
}

impl Rough {
    fn of_matrix(sources: usize, targets: usize, entry: impl Fn(usize, usize) -> f64 + Copy) -> Self {
        let width = targets.div_ceil(LANES);
        let mut stored = Vec::with_capacity(sources * width);
        (0..sources).for_each(|from| stored.extend(blocks(targets, 0.0, |to| entry(from, to) as f32)));
        Self::Stored { blocks: stored, width }
    }

    fn of_points(
        sources: &Cloud,
        targets: &Cloud,
        metric: Metric,
        scaled: impl Fn(usize, f64) -> f64,
    ) -> Self {
        let (dimension, width) = (sources.dimension.max(3), targets.len().div_ceil(LANES));
        let coordinate =
            |point: &[f64], axis: usize| point.get(axis).map_or(0.0, |&value| scaled(axis, value) as f32);
        let columns = by_axis(targets, dimension, coordinate);
        let rows: Vec<f32> =
            sources.points().flat_map(|point| (0..dimension).map(|axis| coordinate(point, axis))).collect();
        let squared = metric == Metric::SqEuclidean;
        if dimension <= MOST_DIMENSIONS_ON_THE_FLY
            || sources.len().saturating_mul(targets.len()) > MOST_STORED_DISTANCES
        {
            return Self::Points { sources: rows, targets: columns, dimension, squared };
        }
        let mut blocks = vec![[0.0; LANES]; sources.len().next_multiple_of(TILE) * width];
        for (tile, stored) in rows.chunks(TILE * dimension).zip(blocks.chunks_mut(TILE * width)) {
            let (mut points, mut stored) = (tile.chunks(dimension).cycle(), stored.chunks_mut(width));
            let points = from_fn(|_| points.next().expect("a short tile repeats its points"));
            pricing::store(
                points,
                &columns,
                squared,
                from_fn(|_| stored.next().expect("the rows are padded")),
            );
        }
        Self::Stored { blocks, width }
    }

    fn row(&self, from: usize) -> Row<'_> {
        match *self {
            Self::Stored { ref blocks, width } => Row::Stored(&blocks[from * width..][..width]),
            Self::Points { ref sources, ref targets, dimension, squared } => {
                Row::Distances { point: &sources[from * dimension..][..dimension], targets, squared }
            }
        }
    }
}

/// Each block of points as one entry for each of its coordinates.
fn by_axis<T: Copy + Default>(
    cloud: &Cloud,
    dimension: usize,
    coordinate: impl Fn(&[f64], usize) -> T,
) -> Vec<[T; LANES]> {
    let mut columns = vec![[T::default(); LANES]; cloud.len().div_ceil(LANES) * dimension];
    for (to, point) in cloud.points().enumerate() {
        (0..dimension)
            .for_each(|axis| columns[to / LANES * dimension + axis][to % LANES] = coordinate(point, axis));
    }
    columns
}

fn blocks<T: Copy>(count: usize, padding: T, value: impl Fn(usize) -> T) -> impl Iterator<Item = [T; LANES]> {
    let lane = move |index| if index < count { value(index) } else { padding };
    (0..count.div_ceil(LANES)).map(move |block| from_fn(|offset| lane(block * LANES + offset)))
}
