//! Locate.

use std::cell::RefCell;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, to_js};
use crate::Result;
use crate::locate::{Counts, Detector, Example, Finder, PatchMemory};

/// Enough for 100 to 400 photos, by the size of their objects.
const MEMORY_BYTES: usize = 144 << 20;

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

    #[wasm_bindgen(js_name = fromDetector)]
    pub fn from_detector(file: &[u8], options: JsValue) -> Result<Self> {
        Finder::from_detector(Detector::from_bytes(file)?, from_js(options, "options")?, memory()).map(Self)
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

    #[wasm_bindgen(js_name = addLabelled)]
    pub fn add_labelled(&mut self, picture: &JsPicture, boxes: JsValue) -> Result<()> {
        self.0.add_labelled(&picture.0, &from_js::<Vec<Example>>(boxes, "boxes")?)
    }

    pub fn detector(&self) -> Result<Vec<u8>> {
        Ok(self.0.detector()?.to_bytes())
    }

    pub fn search(&self, picture: &JsPicture, outlines: bool) -> Result<JsValue> {
        let mut findings = self.0.search(&picture.0)?;
        if let Some(segmenter) = super::model::segmenter().filter(|_| outlines) {
            findings.outline(segmenter, &picture.0)?;
        }
        Ok(to_js(&findings))
    }

    pub fn explain(&self, picture: &JsPicture) -> Result<JsValue> {
        Ok(to_js(&self.0.explain(&picture.0)?))
    }
}

#[wasm_bindgen(js_name = countsTable)]
pub fn counts_table(images: JsValue) -> Result<String> {
    Ok(crate::formats::counts::to_table(&from_js::<Vec<(String, Counts)>>(images, "images")?))
}
