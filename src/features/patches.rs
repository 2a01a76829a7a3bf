//! Learned descriptors of image patches.

pub use crate::nn::dinov2::*;
