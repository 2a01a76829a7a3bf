//! The paper's three ways to write down a pair of histograms as a vector.

use serde::{Deserialize, Serialize};

use crate::transport::{Move, monotone_plan};

/// How the relation between two histograms is described.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Descriptor {
    /// The mass that each bin sends to each other.
    #[default]
    Dflow,
    /// Each bin's displacement, weighted by its mass.
    Dfield,
    /// The two histograms, end to end.
    Concat,
}

impl Descriptor {
    /// How many numbers describe one channel of `bins` bins.
    pub fn length(self, bins: usize) -> usize {
        match self {
            Self::Dflow => bins * bins,
            Self::Dfield => bins,
            Self::Concat => 2 * bins,
        }
    }

    /// Appends the descriptor of one channel, whose histograms each sum to `total`.
    /// Masses are shares of the total, and displacements are in bins.
    pub fn append<T: Copy + Into<f64>>(self, from: &[T], to: &[T], total: f64, vector: &mut Vec<f32>) {
        let (bins, start, share) = (from.len(), vector.len(), 1.0 / total);
        if self == Self::Concat {
            return vector.extend(from.iter().chain(to).map(|&mass| (mass.into() * share) as f32));
        }
        vector.resize(start + self.length(bins), 0.0);
        for Move { from, to, mass } in monotone_plan(from, to) {
            match self {
                Self::Dflow => vector[start + from * bins + to] = (mass * share) as f32,
                _ => vector[start + from] += (mass * share) as f32 * (to as f32 - from as f32),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_descriptor_of_a_shift_by_one_bin() {
        let describe = |descriptor: Descriptor| {
            let mut vector = Vec::new();
            descriptor.append(&[2_u8, 2, 0], &[0, 2, 2], 4.0, &mut vector);
            vector
        };
        assert_eq!(describe(Descriptor::Dflow), [0.0, 0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
        assert_eq!(describe(Descriptor::Dfield), [0.5, 0.5, 0.0]);
        assert_eq!(describe(Descriptor::Concat), [0.5, 0.5, 0.0, 0.0, 0.5, 0.5]);
    }
}
