//! The learned model, which a worker loads once and every tool shares.

use std::cell::RefCell;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::features::patches::Network;

thread_local! {
    static NETWORK: RefCell<Option<Arc<Network>>> = const { RefCell::new(None) };
}

/// Reads the packed weights, or the published `model.safetensors`. A bad file leaves the model as it was.
#[wasm_bindgen(js_name = loadModel)]
pub fn load_model(bytes: &[u8]) -> Result<()> {
    NETWORK.set(Some(Arc::new(Network::from_bytes(bytes)?)));
    Ok(())
}

/// The model, if it has been loaded.
pub fn network() -> Option<Arc<Network>> {
    NETWORK.with_borrow(Clone::clone)
}
