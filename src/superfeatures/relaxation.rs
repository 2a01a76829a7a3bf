//! Relaxation labelling: match, then let connected matches support each other (equations 2 and 3).

use crate::assignment::Costs;

/// The paper's Q, without its zeros: for each feature of the example, image features and their probabilities.
pub struct Probabilities {
    rows: Vec<Vec<(usize, f64)>>,
    image_features: usize,
}

/// The image feature that one of the example's is matched to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub feature: usize,
    pub probability: f64,
}

impl Probabilities {
    pub fn new(mut rows: Vec<Vec<(usize, f64)>>, image_features: usize) -> Self {
        normalise(&mut rows);
        Self { rows, image_features }
    }

    /// The one-to-one matching with the greatest sum of probabilities. `observe` is shown the problem.
    pub fn best_matching(&self, mut observe: impl FnMut(&Costs)) -> Vec<Option<Label>> {
        let mut costs = Costs::new(self.image_features);
        self.rows.iter().for_each(|row| costs.push_row(row.iter().map(|&(feature, q)| (feature, -q))));
        observe(&costs);
        let label = |(choice, row): (Option<usize>, &Vec<(usize, f64)>)| {
            let (feature, probability) = row[row.binary_search_by_key(&choice?, |entry| entry.0).ok()?];
            Some(Label { feature, probability })
        };
        costs.assign_or_pay(0.0).into_iter().zip(&self.rows).map(label).collect()
    }

    /// Multiplies each entry by its support and by its image feature's prior, and normalises (equation 2).
    /// `neighbours` are the example's connections, then the image's. Returns the share of Q that moved.
    pub fn update(
        &mut self,
        matching: &[Option<Label>],
        neighbours: [&[Vec<usize>]; 2],
        prior: &[f64],
    ) -> f64 {
        let mut updated = self.rows.clone();
        for (row, connected) in updated.iter_mut().zip(neighbours[0]) {
            let support = support(connected.iter().filter_map(|&beta| matching[beta]), neighbours[1]);
            row.iter_mut().for_each(|(feature, q)| *q *= support[*feature] * prior[*feature]);
        }
        normalise(&mut updated);
        let entries = self.rows.iter().flatten().zip(updated.iter().flatten());
        let (moved, total) = entries.fold((0.0, 0.0), |(moved, total), (old, new)| {
            (moved + (old.1 - new.1).abs(), total + old.1 + new.1)
        });
        updated.iter_mut().for_each(|row| row.retain(|&(_, q)| q > 0.0));
        self.rows = updated;
        moved / total
    }
}

/// Equation 3 for one feature of the example and every feature of the image, given its neighbours' matches.
fn support(matched_neighbours: impl Iterator<Item = Label>, image_neighbours: &[Vec<usize>]) -> Vec<f64> {
    let mut support = vec![0.0; image_neighbours.len()];
    for Label { feature, probability } in matched_neighbours {
        for &hypothesis in &image_neighbours[feature] {
            // 1 - (1 - s)(1 - q), in a form that keeps tiny values.
            support[hypothesis] += probability * (1.0 - support[hypothesis]);
        }
    }
    support
}

/// Row by row. Over the whole matrix, as published, all but one cluster of values would vanish.
fn normalise(rows: &mut [Vec<(usize, f64)>]) {
    for row in rows {
        let total = row.iter().map(|entry| entry.1).sum::<f64>().max(f64::MIN_POSITIVE);
        row.iter_mut().for_each(|entry| entry.1 /= total);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn support_is_a_noisy_or_of_connected_matches() {
        let labels = [(0, 0.5), (1, 0.25)].map(|(feature, probability)| Label { feature, probability });
        let neighbours = [vec![2, 3], vec![2], vec![0, 1], vec![0]];
        assert_eq!(support(labels.into_iter(), &neighbours), [0.0, 0.0, 1.0 - 0.5 * 0.75, 0.5]);
    }

    #[test]
    fn neighbours_overturn_a_likelier_match_that_stands_alone() {
        let triangle = [vec![1, 2], vec![0, 2], vec![0, 1], vec![]];
        let mut q = Probabilities::new(vec![vec![(0, 1.0)], vec![(1, 1.0)], vec![(2, 0.1), (3, 0.9)]], 4);
        let first = q.best_matching(|_| ());
        assert_eq!(first[2].unwrap().feature, 3);
        assert!(q.update(&first, [&triangle[..3], &triangle], &[1.0; 4]) > 0.1);
        assert!(q.best_matching(|_| ()).iter().map(|label| label.unwrap().feature).eq(0..3));
    }
}
