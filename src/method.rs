//! The three presets that Locate and Classify share.

use serde::{Deserialize, Serialize};

/// Which evidence a tool uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The method as published.
    Paper,
    /// The most accurate method that needs no weights.
    Classic,
    /// Adds DINOv2 patches; needs the model.
    Learned,
}

impl Method {
    /// The method to use when the caller names none.
    pub fn best(model_at_hand: bool) -> Self {
        if model_at_hand { Self::Learned } else { Self::Classic }
    }
}
