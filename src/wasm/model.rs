//! The networks, which a worker loads once and every tool shares.

use std::cell::RefCell;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

use crate::nn::sam2::Segmenter;
use crate::{Network, Result};

thread_local! {
    static NETWORK: RefCell<Option<Arc<Network>>> = const { RefCell::new(None) };
    static SEGMENTER: RefCell<Option<Arc<Segmenter>>> = const { RefCell::new(None) };
}

/// Reads DINOv2's weights, packed or as published. A bad file leaves the model as it was.
#[wasm_bindgen(js_name = loadModel)]
pub fn load_model(bytes: &[u8]) -> Result<()> {
    NETWORK.set(Some(Arc::new(Network::from_bytes(bytes)?)));
    Ok(())
}

/// The same for SAM's.
#[wasm_bindgen(js_name = loadOutlineModel)]
pub fn load_outline_model(bytes: &[u8]) -> Result<()> {
    SEGMENTER.set(Some(Arc::new(Segmenter::from_bytes(bytes)?)));
    Ok(())
}

/// DINOv2, if it has been loaded.
pub fn network() -> Option<Arc<Network>> {
    NETWORK.with_borrow(Clone::clone)
}

/// SAM, if it has been loaded.
pub fn segmenter() -> Option<Arc<Segmenter>> {
    SEGMENTER.with_borrow(Clone::clone)
}
