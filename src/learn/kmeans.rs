//! Seeded k-means: Lloyd's rounds from a k-means++ start (Arthur and Vassilvitskii, 2007).

use serde::{Deserialize, Serialize};

use super::{Matrix, argmax};
use crate::kernels::dot::{add_scaled, dot, squared_distance};

const MOST_ROUNDS: usize = 25;

/// The centres of some clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Codebook {
    /// One row for each coordinate, so that a point's zeros cost nothing, and then minus half the squared lengths.
    table: Matrix,
}

impl Codebook {
    /// Clusters at least one point. If fewer than `count` differ, the later centres repeat and are never nearest.
    pub fn learn(points: &Matrix, count: usize) -> Self {
        let mut centres = spread_out(points, count);
        let mut clusters = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let codebook = Self::of(&centres);
            let next: Vec<usize> = points.rows().map(|point| codebook.nearest(point).0).collect();
            if next == clusters {
                break;
            }
            clusters = next;
            let mut sizes = vec![0.0; count];
            clusters.iter().for_each(|&cluster| sizes[cluster] += 1.0);
            centres
                .iter_mut()
                .zip(&sizes)
                .filter(|(_, size)| **size > 0.0)
                .for_each(|(centre, _)| centre.fill(0.0));
            for (point, &cluster) in points.rows().zip(&clusters) {
                add_scaled(&mut centres[cluster], 1.0 / sizes[cluster], point);
            }
        }
        Self::of(&centres)
    }

    fn of(centres: &[Vec<f32>]) -> Self {
        let rows = centres.iter().map(|centre| [centre, &[-0.5 * dot(centre, centre)][..]].concat());
        Self { table: Matrix::from_rows(centres[0].len() + 1, rows).transposed() }
    }

    /// The nearest centre, and the squared distance to it.
    pub fn nearest(&self, point: &[f32]) -> (usize, f32) {
        let mut nearness = self.table.row(point.len()).to_vec();
        for (&value, row) in point.iter().zip(self.table.rows()).filter(|(value, _)| **value != 0.0) {
            add_scaled(&mut nearness, value, row);
        }
        let best = argmax(&nearness);
        (best, dot(point, point) - 2.0 * nearness[best])
    }

    pub fn is_sound(&self, count: usize, dimensions: usize) -> bool {
        self.table.is_sound(dimensions + 1, count)
    }
}

/// Draws each centre with odds in proportion to its squared distance from those drawn before.
fn spread_out(points: &Matrix, count: usize) -> Vec<Vec<f32>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut odds = vec![f32::MAX; points.height()];
    let draw = |_| {
        let mut left = random.f64() * odds.iter().map(|&odds| f64::from(odds)).sum::<f64>();
        let passes = |&odds: &f32| {
            left -= f64::from(odds);
            left < 0.0
        };
        let centre = points.row(odds.iter().position(passes).unwrap_or(0));
        odds.iter_mut()
            .zip(points.rows())
            .for_each(|(odds, point)| *odds = odds.min(squared_distance(point, centre)));
        centre.to_vec()
    };
    (0..count).map(draw).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centres_settle_on_the_means_of_separate_clusters() {
        let points =
            Matrix::from_rows(2, (0..60).map(|index| [(index % 3 * 100) as f32, (index / 3 % 2 * 2) as f32]));
        let codebook = Codebook::learn(&points, 3);
        let mut found = [0.0, 100.0, 200.0].map(|x| codebook.nearest(&[x, 1.0]));
        found.sort_by_key(|(centre, _)| *centre);
        assert!(
            found
                .iter()
                .enumerate()
                .all(|(index, &(centre, distance))| centre == index && distance.abs() < 0.1)
        );
    }
}
