//! The two neural networks, each written once over the few operations in `ops`.
//!
//! Weights are rounded to 8 bits with a scale for each output (`weights`), and activations to 14 or 8 bits with a scale
//! for each token. Products are then exact integers, so every target gives the same bits.

pub mod dinov2;
mod input;
mod ops;
pub mod sam2;
mod weights;

pub use ops::set_threads;
pub use weights::Model;

/// Rounds a published `model.safetensors` to a file of a quarter the size, and checks that it loads.
pub fn pack(published: &[u8]) -> crate::Result<(Model, Vec<u8>)> {
    let model = Model::of(published)?;
    let packed = model.pack(published)?;
    match model {
        Model::Dinov2 => drop(dinov2::Network::from_bytes(&packed)?),
        Model::Sam2 => drop(sam2::Segmenter::from_bytes(&packed)?),
    }
    Ok((model, packed))
}
