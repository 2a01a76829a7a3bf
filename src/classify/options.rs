//! What to learn, and how.

use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::Method;
use crate::flow::Descriptor;
use crate::flow::half_discs::DEFAULT_RADIUS;

/// The question that a model answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Which class is this image of?
    #[default]
    Images,
    /// Are these two images of the same class?
    Pairs,
}

/// What decides, in the `paper` method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Learner {
    /// The nearest training sample, as in the paper's experiments.
    #[default]
    Nearest,
    /// A support vector machine, as the paper proposes.
    Svm,
}

/// How to train. All but `kind` and `method` concern only the `paper` method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainOptions {
    pub kind: Kind,
    pub method: Method,
    pub descriptor: Descriptor,
    pub learner: Learner,
    /// For pairs: the bins in each channel, from 2 to 32.
    pub bins: usize,
    /// For images: the radius of a disc in pixels, from 5 to 10.
    pub radius: usize,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            kind: Kind::default(),
            method: Method::Classic,
            descriptor: Descriptor::default(),
            learner: Learner::default(),
            bins: 16,
            radius: DEFAULT_RADIUS,
        }
    }
}

impl TrainOptions {
    /// How images must be described.
    pub fn recipe(&self) -> Recipe {
        match self.method {
            Method::Paper => Recipe::Paper { bins: self.bins, radius: self.radius },
            Method::Classic => Recipe::Classic,
            Method::Learned => Recipe::Learned,
        }
    }
}
