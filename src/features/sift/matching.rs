//! Exact distances between all descriptors of two sets, as |a|² + |b|² - 2 a·b.

use super::Descriptor;
use crate::kernels::matmul::{Columns, Rows};

/// Queries multiplied at a time, so that their distances stay in cache.
const BATCH: usize = 24;

/// The two candidates nearest to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbours {
    /// The nearest candidate; the first, if several tie.
    pub index: usize,
    /// The Euclidean distance to it.
    pub distance: f32,
    /// The distance to the runner-up, or infinity if there is none.
    pub second_distance: f32,
}

impl Neighbours {
    /// Lowe's ratio test, for which 0.8 is usual.
    pub fn is_distinct(&self, ratio: f32) -> bool {
        self.distance < ratio * self.second_distance
    }
}

/// Each query's nearest candidates. Empty if there are no candidates.
pub fn nearest_two(queries: &[Descriptor], candidates: &[Descriptor]) -> Vec<Neighbours> {
    let mut all = Vec::with_capacity(queries.len());
    squared_distances(queries, candidates, |squares| {
        let (mut index, mut best, mut second) = (0, f32::INFINITY, f32::INFINITY);
        for (start, run) in (0..).step_by(32).zip(squares.chunks(32)) {
            // Most runs hold nothing nearer, which a few vector comparisons show.
            if run.iter().fold(false, |nearer, &square| nearer | (square < second)) {
                for (candidate, &square) in (start..).zip(run) {
                    if square < best {
                        (index, best, second) = (candidate, square, best);
                    } else if square < second {
                        second = square;
                    }
                }
            }
        }
        all.push(Neighbours { index, distance: best.sqrt(), second_distance: second.sqrt() });
    });
    all
}

/// Calls `visit` with each query's squared distances to all the candidates, if there are any.
pub fn squared_distances(queries: &[Descriptor], candidates: &[Descriptor], mut visit: impl FnMut(&[f32])) {
    if candidates.is_empty() {
        return;
    }
    let square =
        |descriptor: &Descriptor| descriptor.iter().map(|&v| u32::from(v).pow(2)).sum::<u32>() as f32;
    let squares = candidates.iter().map(square).collect();
    let columns = Columns::new(candidates.as_flattened(), vec![-2.0; candidates.len()], squares);
    let mut product = Vec::new();
    for batch in queries.chunks(BATCH) {
        let values = batch.as_flattened().iter().map(|&value| i16::from(value)).collect();
        columns.multiply(&Rows { values, scales: vec![1.0; batch.len()] }, &mut product);
        for (own, row) in batch.iter().map(square).zip(product.chunks_exact_mut(columns.width())) {
            row.iter_mut().for_each(|partial| *partial += own);
            visit(&row[..candidates.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_sorting_all_distances() {
        let mut random = fastrand::Rng::with_seed(5);
        let [queries, candidates] = [30, 101].map(|count| {
            (0..count).map(|_| std::array::from_fn(|_| random.u8(..))).collect::<Vec<Descriptor>>()
        });
        let found = nearest_two(&queries, &candidates);
        assert_eq!(found.len(), 30);
        for (query, found) in queries.iter().zip(found) {
            let square = |other: &Descriptor| {
                query.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
            };
            let mut ranked: Vec<(u32, usize)> = candidates.iter().map(square).zip(0..).collect();
            ranked.sort_unstable();
            let [distance, second_distance] = [0, 1].map(|rank| (ranked[rank].0 as f32).sqrt());
            assert_eq!(found, Neighbours { index: ranked[0].1, distance, second_distance });
        }
        assert!(nearest_two(&queries, &[]).is_empty());
    }
}
