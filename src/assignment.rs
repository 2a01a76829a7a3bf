//! Minimum-cost assignment of rows to columns, for sparse and rectangular problems.
//!
//! This is the Hungarian method in its shortest-path form. Rows join one at a time. Each finds the
//! cheapest chain of reassignments that ends at a free column, or with some row giving up its column.
//! Prices on the columns keep all steps non-negative, so Dijkstra's search applies, and it never queues
//! a column that is already dearer than the best ending found.
//!
//! ```
//! use likeness::assignment::Costs;
//!
//! let mut costs = Costs::new(3);
//! costs.push_row([(0, -1.0), (1, -5.0), (2, -3.0)]);
//! costs.push_row([(0, -4.0), (1, -2.0), (2, -6.0)]);
//! assert_eq!(costs.assign(), [Some(1), Some(2)]);
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::plane::Plane;

/// What each row would pay for the columns that it may take.
#[derive(Clone, Debug)]
pub struct Costs {
    column_count: usize,
    row_starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Costs {
    /// A problem with no rows yet.
    pub fn new(column_count: usize) -> Self {
        Self { column_count, row_starts: vec![0], entries: Vec::new() }
    }

    /// Adds a row of `(column, cost)`. Columns that are left out, or whose cost is not finite, are forbidden.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (usize, f64)>) {
        self.entries.extend(entries.into_iter().filter(|(_, cost)| cost.is_finite()));
        self.row_starts.push(self.entries.len());
    }

    /// Each row's column in the cheapest of the matchings that match the most rows.
    pub fn assign(&self) -> Vec<Option<usize>> {
        let largest =
            self.entries.iter().fold(f64::MIN_POSITIVE, |largest, (_, cost)| cost.abs().max(largest));
        self.assign_or_pay(2.0 * largest * self.row_starts.len() as f64)
    }

    /// Each row's column in the cheapest matching, where a row without a column pays `penalty`.
    pub fn assign_or_pay(&self, penalty: f64) -> Vec<Option<usize>> {
        let rows = self.row_starts.len() - 1;
        let mut matching = Matching {
            choices: vec![None; rows],
            owners: vec![None; self.column_count],
            prices: vec![0.0; self.column_count],
        };
        let mut search = Search::new(self.column_count);
        for row in 0..rows {
            search.run(self, penalty, &matching, row);
            search.raise_prices(&mut matching.prices);
            search.reassign(&mut matching);
        }
        matching.choices.into_iter().map(|choice| choice.map(|(column, _)| column)).collect()
    }

    /// The problem as a dense matrix, in which forbidden entries cost `forbidden`.
    pub fn to_dense(&self, forbidden: f64) -> Plane<f64> {
        let mut matrix = Plane::filled(self.column_count, self.row_starts.len() - 1, forbidden);
        for row in 0..matrix.height {
            self.row(row).iter().for_each(|&(column, cost)| matrix[(column, row)] = cost);
        }
        matrix
    }

    fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.entries[self.row_starts[row]..self.row_starts[row + 1]]
    }
}

/// The optimum for the rows so far: each holds a column whose cost plus price is its least.
struct Matching {
    /// Each row's column and its cost.
    choices: Vec<Option<(usize, f64)>>,
    owners: Vec<Option<usize>>,
    /// Zero for free columns.
    prices: Vec<f64>,
}

/// A row moving to a column at a cost, or to none.
#[derive(Clone, Copy, Default)]
struct Move {
    row: usize,
    to: Option<(usize, f64)>,
}

/// One row's search for its cheapest chain. The buffers serve row after row.
struct Search {
    /// The cheapest known chain to each column: infinite if unreached, and minus infinity once settled.
    distances: Vec<f64>,
    /// The last move of that chain.
    arrivals: Vec<Move>,
    reached: Vec<usize>,
    settled: Vec<(usize, f64)>,
    queue: BinaryHeap<Reverse<(i64, usize)>>,
    /// The last move of the cheapest complete chain, and that chain's cost.
    ending: Move,
    bound: f64,
}

impl Search {
    fn new(columns: usize) -> Self {
        Self {
            distances: vec![f64::INFINITY; columns],
            arrivals: vec![Move::default(); columns],
            reached: Vec::new(),
            settled: Vec::new(),
            queue: BinaryHeap::new(),
            ending: Move::default(),
            bound: f64::INFINITY,
        }
    }

    fn run(&mut self, costs: &Costs, penalty: f64, matching: &Matching, root: usize) {
        self.reached.drain(..).for_each(|column| self.distances[column] = f64::INFINITY);
        self.queue.clear();
        (self.ending, self.bound) = (Move { row: root, to: None }, penalty);
        self.scan(costs, matching, root, 0.0);
        while let Some(Reverse((_, column))) = self.queue.pop() {
            let distance = self.distances[column];
            if distance >= self.bound {
                break;
            }
            let Some(row) = matching.owners[column].filter(|_| distance > f64::NEG_INFINITY) else {
                continue;
            };
            self.distances[column] = f64::NEG_INFINITY;
            self.settled.push((column, distance));
            let refund = matching.choices[row].map_or(0.0, |(_, cost)| cost) + matching.prices[column];
            if distance - refund + penalty < self.bound {
                (self.ending, self.bound) = (Move { row, to: None }, distance - refund + penalty);
            }
            self.scan(costs, matching, row, distance - refund);
        }
    }

    /// Extends the chain that has displaced `row`, at a cost of `so_far`, by each of the row's columns.
    fn scan(&mut self, costs: &Costs, matching: &Matching, row: usize, so_far: f64) {
        let first_new = self.reached.len();
        for &(column, cost) in costs.row(row) {
            let distance = so_far + cost + matching.prices[column];
            if distance < self.bound && distance < self.distances[column] {
                let arrival = Move { row, to: Some((column, cost)) };
                if matching.owners[column].is_none() {
                    (self.ending, self.bound) = (arrival, distance);
                } else {
                    (self.distances[column], self.arrivals[column]) = (distance, arrival);
                    self.reached.push(column);
                }
            }
        }
        let promising =
            self.reached[first_new..].iter().filter(|&&column| self.distances[column] < self.bound);
        self.queue.extend(promising.map(|&column| Reverse((sort_key(self.distances[column]), column))));
    }

    fn raise_prices(&mut self, prices: &mut [f64]) {
        self.settled.drain(..).for_each(|(column, distance)| prices[column] += self.bound - distance);
    }

    /// Makes the chain's moves, from its end back to the new row.
    fn reassign(&self, matching: &mut Matching) {
        let mut next = Some(self.ending);
        while let Some(Move { row, to }) = next {
            if let Some((column, _)) = to {
                matching.owners[column] = Some(row);
            }
            next =
                std::mem::replace(&mut matching.choices[row], to).map(|(vacated, _)| self.arrivals[vacated]);
        }
    }
}

/// An integer that sorts as the float does.
fn sort_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORBIDDEN: f64 = f64::INFINITY;

    fn dense(matrix: &[Vec<f64>]) -> Costs {
        let mut costs = Costs::new(matrix[0].len());
        matrix.iter().for_each(|row| costs.push_row(row.iter().copied().enumerate()));
        costs
    }

    fn brute_force(matrix: &[Vec<f64>], penalty: f64, taken: u32) -> f64 {
        let Some((row, rest)) = matrix.split_first() else { return 0.0 };
        let free = (0..row.len()).filter(|column| taken & 1 << column == 0);
        free.map(|column| row[column] + brute_force(rest, penalty, taken | 1 << column))
            .fold(penalty + brute_force(rest, penalty, taken), f64::min)
    }

    #[test]
    fn agrees_with_brute_force_on_ties_gaps_and_any_shape() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let (rows, columns, gaps) = (random.usize(1..7), random.usize(0..7), random.f32());
            let mut cost = || if random.f32() < gaps { FORBIDDEN } else { f64::from(random.i8(-9..9)) };
            let matrix: Vec<Vec<f64>> = (0..rows).map(|_| (0..columns).map(|_| cost()).collect()).collect();
            let costs = dense(&matrix);
            for (choices, penalty) in [(costs.assign(), 1e6), (costs.assign_or_pay(0.0), 0.0)] {
                let paid =
                    choices.iter().zip(&matrix).map(|(choice, row)| choice.map_or(penalty, |j| row[j]));
                assert_eq!(paid.sum::<f64>(), brute_force(&matrix, penalty, 0), "{matrix:?}");
                assert!(
                    (0..columns).all(|j| choices.iter().filter(|&&choice| choice == Some(j)).count() <= 1)
                );
            }
        }
    }

    #[test]
    fn the_dearer_of_two_rows_goes_without() {
        assert_eq!(dense(&[vec![1.0, FORBIDDEN], vec![2.0, FORBIDDEN]]).assign(), [Some(0), None]);
        assert_eq!(dense(&[vec![2.0, FORBIDDEN], vec![1.0, f64::NAN]]).assign(), [None, Some(0)]);
    }
}
