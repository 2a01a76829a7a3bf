//! The operations that the networks are made of. Each takes and gives a [`Tensor`], with a row for each token.

mod attention;
mod layers;
mod tensor;
mod threads;

pub use attention::{attend, attend_in_lanes, query_scale};
pub use layers::{Linear, Norm, Perceptron, Precision};
pub use tensor::Tensor;
pub use threads::{Busy, set_threads, spread};
