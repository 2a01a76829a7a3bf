//! Labels and projects.

use js_sys::{JsString, Uint8Array};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, to_js};
use crate::Result;
use crate::formats::labels::{self, Dataset, Format, LabelFile, LabelledImage};
use crate::formats::project::Project;

#[wasm_bindgen(js_name = exportLabels)]
pub fn export_labels(dataset: JsValue, options: JsValue) -> Result<JsValue> {
    let entries = from_js::<Dataset>(dataset, "images")?.export(from_js(options, "options")?)?;
    let serializer = serde_wasm_bindgen::Serializer::json_compatible().serialize_bytes_as_arrays(false);
    Ok(entries.serialize(&serializer).expect("entries are plain data"))
}

#[wasm_bindgen(js_name = importLabels)]
pub fn import_labels(paths: Vec<String>, contents: Vec<Uint8Array>, images: JsValue) -> Result<JsValue> {
    let contents: Vec<Vec<u8>> = contents.iter().map(Uint8Array::to_vec).collect();
    let files: Vec<_> = paths.iter().zip(&contents).map(|(path, bytes)| LabelFile { path, bytes }).collect();
    let images: Vec<LabelledImage> = from_js(images, "images")?;
    Ok(to_js(&labels::import_with(&files, &images, |text| JsString::from(text).normalize("NFC").into())))
}

#[wasm_bindgen(js_name = labelFormats)]
pub fn label_formats() -> JsValue {
    to_js(&Format::ALL.map(|(format, title)| {
        json!({"format": format, "title": title, "oneFile": format.is_one_file(), "takesSplit": format.takes_split()})
    }))
}

#[wasm_bindgen(js_name = findLabels)]
pub fn find_labels(paths: Vec<String>) -> JsValue {
    to_js(&labels::find_labels(&paths.iter().map(String::as_str).collect::<Vec<_>>()))
}

#[wasm_bindgen(js_name = formatOf)]
pub fn format_of(kept: JsValue) -> Result<JsValue> {
    Ok(to_js(&Format::of(&from_js(kept, "kept")?)))
}

#[wasm_bindgen]
pub fn crop(picture: &JsPicture, bounds: JsValue, outline: JsValue) -> Result<Vec<u8>> {
    labels::crop(&picture.0, from_js(bounds, "box")?, from_js::<Option<_>>(outline, "outline")?.as_ref())
}

#[wasm_bindgen(js_name = readProject)]
pub fn read_project(bytes: &[u8]) -> Result<JsValue> {
    Ok(to_js(&Project::from_json(bytes)?))
}

#[wasm_bindgen(js_name = writeProject)]
pub fn write_project(project: JsValue) -> Result<String> {
    Ok(from_js::<Project>(project, "project")?.to_json())
}
