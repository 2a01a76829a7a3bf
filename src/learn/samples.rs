//! Labelled vectors to learn from.

use super::Matrix;
use crate::order::sort_by_number;

/// A feature's variance counts as at least this share of the mean in its group, so that one which hardly
/// varies is not blown up.
const VARIANCE_FLOOR: f64 = 0.1;
/// Likewise for a whole group, such as colour among grey images.
const LEAST_VARIANCE: f64 = 1e-9;

/// A training set.
#[derive(Clone, Debug)]
pub struct Samples {
    pub features: Matrix,
    /// The lengths of the runs of features that have an equal say in a kernel.
    pub groups: Vec<usize>,
    pub labels: Vec<usize>,
    pub classes: usize,
    /// The folds of the two things that each sample is made from, or of the one thing twice.
    pub folds: Vec<[usize; 2]>,
}

/// The samples that lie wholly outside a fold, and wholly inside it.
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Samples {
    /// Weights of mean 1, under which all classes weigh the same.
    pub fn weights(&self) -> Vec<f64> {
        let (sizes, total) = (self.sizes(), self.labels.len() as f64);
        self.labels.iter().map(|&label| total / (self.classes * sizes[label]) as f64).collect()
    }

    /// How many samples each class has.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes];
        self.labels.iter().for_each(|&label| sizes[label] += 1);
        sizes
    }

    pub fn splits(&self) -> Vec<Split> {
        let count = self.folds.as_flattened().iter().max().map_or(0, |last| last + 1);
        let with = |fold: usize, parts: usize| {
            let parts_in = |sample: &usize| self.folds[*sample].iter().filter(|&&own| own == fold).count();
            (0..self.labels.len()).filter(|sample| parts_in(sample) == parts).collect()
        };
        (0..count).map(|fold| Split { train: with(fold, 0), test: with(fold, 2) }).collect()
    }

    /// At most `most` samples, taken from the classes in turn.
    pub fn balanced(&self, most: usize) -> Self {
        let chosen: Vec<usize> = interleave(&self.labels).into_iter().take(most).collect();
        Self {
            features: self.features.select(&chosen),
            groups: self.groups.clone(),
            labels: chosen.iter().map(|&sample| self.labels[sample]).collect(),
            classes: self.classes,
            folds: chosen.iter().map(|&sample| self.folds[sample]).collect(),
        }
    }

    /// Multiplies each feature by a factor, so that the mean squared distance between samples is 1 and every
    /// group gives the same share of it. Returns the factors.
    pub fn standardise(&mut self) -> Vec<f32> {
        let mut variances = self.variances().into_iter();
        let mut factors = Vec::new();
        for &length in &self.groups {
            let group: Vec<f64> = variances.by_ref().take(length).collect();
            let floor = VARIANCE_FLOOR * group.iter().sum::<f64>() / length as f64 + LEAST_VARIANCE;
            let spread = group.iter().map(|variance| variance / (variance + floor)).sum::<f64>().max(1.0);
            let share = 0.5 / (spread * self.groups.len() as f64);
            factors.extend(group.iter().map(|variance| (share / (variance + floor)).sqrt() as f32));
        }
        for row in self.features.rows_mut() {
            row.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
        }
        factors
    }

    fn variances(&self) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.features.width()];
        for row in self.features.rows() {
            for ([sum, squares], &value) in sums.iter_mut().zip(row) {
                *sum += f64::from(value);
                *squares += f64::from(value) * f64::from(value);
            }
        }
        let count = self.labels.len() as f64;
        sums.iter().map(|[sum, squares]| (squares / count - (sum / count) * (sum / count)).max(0.0)).collect()
    }
}

/// The places of the first of each label, then of the second of each, and so on.
pub fn interleave(labels: &[usize]) -> Vec<usize> {
    let mut seen = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    let mut turns = Vec::new();
    for (place, &label) in labels.iter().enumerate() {
        turns.push((seen[label], place));
        seen[label] += 1;
    }
    sort_by_number(&mut turns, |&(turn, _)| f64::from(turn));
    turns.into_iter().map(|(_, place)| place).collect()
}

/// The library's own shuffle draws differently where `usize` has 32 bits, as in wasm.
pub fn shuffle<T>(items: &mut [T], random: &mut fastrand::Rng) {
    for last in 1..items.len() {
        items.swap(last, random.u32(..=last as u32) as usize);
    }
}
