//! Outlines, and measurements of them.

use std::hash::{DefaultHasher, Hasher};

use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, to_js};
use crate::formats::measurements::{MeasuredImage, measurements_csv};
use crate::outline::{Outline, OutlineOptions, Outliner, Prompt, Scale, measure};
use crate::{Error, Picture, Result};

#[wasm_bindgen(js_name = Outliner)]
pub struct JsOutliner(Outliner<Picture>);

#[wasm_bindgen(js_class = Outliner)]
impl JsOutliner {
    /// Takes the picture over.
    #[wasm_bindgen(constructor)]
    pub fn new(picture: JsPicture) -> Result<Self> {
        Ok(Self(Outliner::new(super::model::segmenter().ok_or(Error::SegmenterMissing)?, picture.0)))
    }

    #[wasm_bindgen(getter)]
    pub fn pixels(&self) -> usize {
        self.0.picture().width() * self.0.picture().height()
    }

    pub fn prepare(&self, options: JsValue) -> Result<()> {
        self.0.prepare(&from_js(options, "options")?)
    }

    pub fn batches(&self, prompts: JsValue, options: JsValue) -> Result<JsValue> {
        let (prompts, options) = read(prompts, options)?;
        Ok(to_js(&self.0.batches(&prompts, &options)?))
    }

    pub fn outline(&self, prompts: JsValue, options: JsValue) -> Result<JsValue> {
        let (prompts, options) = read(prompts, options)?;
        Ok(to_js(&self.0.outline_all(&prompts, &options)?))
    }
}

fn read(prompts: JsValue, options: JsValue) -> Result<(Vec<Prompt>, OutlineOptions)> {
    Ok((from_js(prompts, "prompts")?, from_js(options, "options")?))
}

/// Tells whether bytes that could have changed are the ones that were sent before.
#[wasm_bindgen]
pub fn fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

#[wasm_bindgen(js_name = measure)]
pub fn measure_all(picture: &JsPicture, outlines: JsValue, scale: JsValue) -> Result<JsValue> {
    let outlines: Vec<Option<Outline>> = from_js(outlines, "outlines")?;
    let scale = from_js::<Option<Scale>>(scale, "scale")?.unwrap_or_default();
    let measured =
        outlines.into_iter().map(|outline| measure(&picture.0, &outline.unwrap_or_default(), &scale));
    Ok(to_js(&measured.collect::<Result<Vec<_>>>()?))
}

#[wasm_bindgen(js_name = measurementsCsv)]
pub fn table(images: JsValue) -> Result<String> {
    Ok(measurements_csv(&from_js::<Vec<MeasuredImage>>(images, "images")?))
}
