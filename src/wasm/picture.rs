//! Decoded images, which stay in wasm memory.

use wasm_bindgen::prelude::*;

use super::from_js;
use crate::{Picture, Rect, Result};

/// Up to this size a lossless preview is cheap.
const LOSSLESS_PIXELS: usize = 1_000_000;

#[wasm_bindgen(js_name = Picture)]
pub struct JsPicture(pub(super) Picture);

#[wasm_bindgen(js_class = Picture)]
impl JsPicture {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Picture::decode(bytes).map(Self)
    }

    #[wasm_bindgen(js_name = fromRgba)]
    pub fn from_rgba(width: usize, height: usize, rgba: Vec<u8>) -> Result<Self> {
        Picture::from_rgba(width, height, rgba).map(Self)
    }

    #[wasm_bindgen(getter)]
    pub fn width(&self) -> usize {
        self.0.width()
    }

    #[wasm_bindgen(getter)]
    pub fn height(&self) -> usize {
        self.0.height()
    }

    /// A box of the image, or all of it, as a PNG or JPEG file no longer than `longest` on a side.
    pub fn preview(&self, bounds: JsValue, longest: usize) -> Result<Vec<u8>> {
        let whole = self.0.bounds();
        let region = from_js::<Option<Rect>>(bounds, "box")?.unwrap_or(whole).clipped_to(whole)?;
        let scale = (longest as f32 / region.width().max(region.height())).min(1.0);
        let shown = self.0.resample_by(region, scale);
        let lossless = !shown.is_opaque() || scale == 1.0 && shown.width() * shown.height() < LOSSLESS_PIXELS;
        if lossless { Ok(shown.to_png()) } else { shown.to_jpeg(90) }
    }
}
