//! Locate.

use std::cell::RefCell;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, to_js};
use crate::Result;
use crate::locate::{Finder, PatchMemory};

/// Enough for over 200 photos, and leaves the worker under 300 MB while it searches one of 12 megapixels.
const MEMORY_BYTES: usize = 72 << 20;

thread_local! {
    static MEMORY: RefCell<Option<Arc<PatchMemory>>> = const { RefCell::new(None) };
}

/// The one memory that all of this worker's finders share, once the model is loaded.
fn memory() -> Option<Arc<PatchMemory>> {
    let network = super::model::network()?;
    let create = || Arc::new(PatchMemory::new(network, MEMORY_BYTES));
    Some(MEMORY.with_borrow_mut(|memory| memory.get_or_insert_with(create).clone()))
}

#[wasm_bindgen(js_name = Finder)]
pub struct JsFinder(Finder);

#[wasm_bindgen(js_class = Finder)]
impl JsFinder {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Result<Self> {
        Finder::new(from_js(options, "options")?, memory()).map(Self)
    }

    #[wasm_bindgen(getter)]
    pub fn method(&self) -> JsValue {
        to_js(&self.0.method())
    }

    #[wasm_bindgen(getter, js_name = defaultMinScore)]
    pub fn default_min_score(&self) -> JsValue {
        // By way of its digits, so that 0.3 does not become 0.30000001192092896.
        js_sys::Number::parse_float(&self.0.default_min_score().to_string()).into()
    }

    #[wasm_bindgen(js_name = addExample)]
    pub fn add_example(&mut self, picture: &JsPicture, example: JsValue) -> Result<()> {
        self.0.add_example(&picture.0, from_js(example, "example")?)
    }

    pub fn find(&self, picture: &JsPicture) -> Result<JsValue> {
        Ok(to_js(&self.0.find(&picture.0)?))
    }

    pub fn explain(&self, picture: &JsPicture) -> Result<JsValue> {
        Ok(to_js(&self.0.explain(&picture.0)?))
    }
}
