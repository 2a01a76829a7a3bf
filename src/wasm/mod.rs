//! The only user of wasm-bindgen. Bulk numbers cross as typed arrays, small records through serde.

mod classify;
mod compare;
mod formats;
mod locate;
mod model;
mod outline;
mod picture;
mod relaxed;
mod review;
mod transport;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::{Error, Result};

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    relaxed::offer();
}

/// Lets a binding return [`Result`]: JavaScript gets a real `Error` with a `code`.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        js_sys::Reflect::set(&thrown, &"code".into(), &error.code().into()).expect("errors take properties");
        thrown.into()
    }
}

/// Reads a caller's record. `what` names it in the error.
fn from_js<T: DeserializeOwned>(value: JsValue, what: &str) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| {
        let cause = js_sys::Error::from(JsValue::from(cause)).message();
        Error::InvalidInput(format!("{what}: {cause}"))
    })
}

/// Packs what passes between workers, and only wasm opens.
fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("it is plain data")
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::InvalidInput(format!("not a measured image: {cause}")))
}

fn unpack_all<T: DeserializeOwned>(packed: &[js_sys::Uint8Array]) -> Result<Vec<T>> {
    packed.iter().map(|bytes| unpack(&bytes.to_vec())).collect()
}

/// Writes a record as `JSON.parse` would give it: plain objects, arrays and `null`.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("results are plain data")
}
