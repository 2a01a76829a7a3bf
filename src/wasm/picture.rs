//! Decoded images, which stay in wasm memory.

use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::raster::{MAX_PIXELS, Reduced, check_file_size};
use crate::{Error, Picture, Rect, Result};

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

    /// A box of the image, or all of it, no longer than `longest` on a side.
    pub fn preview(&self, bounds: JsValue, longest: usize) -> Result<Vec<u8>> {
        let whole = self.0.bounds();
        shown(&self.0, from_js::<Option<Rect>>(bounds, "box")?.unwrap_or(whole).clipped_to(whole)?, longest)
    }
}

#[derive(Serialize)]
struct Preview {
    width: usize,
    height: usize,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    bytes: Uint8Array,
}

/// The preview of a whole file, which for a large JPEG need not be decoded at full size.
#[wasm_bindgen(js_name = previewFile)]
pub fn preview_file(bytes: &[u8], longest: usize) -> Result<JsValue> {
    let Reduced { picture, width, height } = Picture::decode_reduced(bytes, longest.saturating_mul(longest))?;
    let bytes = shown(&picture, picture.bounds(), longest)?.as_slice().into();
    Ok(to_js(&Preview { width, height, bytes }))
}

/// The upright width and height, from the header.
#[wasm_bindgen(js_name = sizeOfFile)]
pub fn size_of_file(bytes: &[u8]) -> Result<Vec<usize>> {
    crate::raster::upright_size(bytes).map(Vec::from)
}

/// Refuses a file before it is read, or pixels before they are copied.
#[wasm_bindgen(js_name = checkSizes)]
pub fn check_sizes(file_bytes: f64, pixels: f64) -> Result<()> {
    if pixels > MAX_PIXELS as f64 {
        let limit = MAX_PIXELS / 1_000_000;
        return Err(Error::TooLarge(format!("the image is past the limit of {limit} megapixels")));
    }
    check_file_size(file_bytes as u64)
}

/// A PNG or JPEG file of a region.
fn shown(picture: &Picture, region: Rect, longest: usize) -> Result<Vec<u8>> {
    let scale = (longest as f32 / region.width().max(region.height())).min(1.0);
    let shown = picture.resample_by(region, scale);
    let lossless = !shown.is_opaque() || scale == 1.0 && shown.width() * shown.height() < LOSSLESS_PIXELS;
    if lossless { Ok(shown.to_png()) } else { shown.to_jpeg(90) }
}
