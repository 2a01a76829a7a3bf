//! Classify. Descriptions and readings pass between workers as bytes that only this file opens.

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::model::network;
use super::picture::JsPicture;
use super::{from_js, pack, to_js, unpack, unpack_all};
use crate::Result;
use crate::classify::{self, Collection, Model, Protocol, Reading, Recipe, TrainOptions, UNSURE_BELOW};
use crate::formats::predictions::{self, Answer};

fn recipe(options: JsValue) -> Result<Recipe> {
    Ok(from_js::<TrainOptions>(options, "options")?.recipe())
}

/// A class's name and size.
#[derive(Serialize, Deserialize)]
struct Class {
    label: String,
    images: usize,
}

/// Refuses wrong options and classes before any image is read. Returns the options with their defaults.
#[wasm_bindgen(js_name = checkLesson)]
pub fn check_lesson(classes: JsValue, options: JsValue, protocol: JsValue) -> Result<JsValue> {
    let (classes, options): (Vec<Class>, TrainOptions) =
        (from_js(classes, "classes")?, from_js(options, "options")?);
    options.recipe().check()?;
    from_js::<Option<Protocol>>(protocol, "protocol")?.unwrap_or_default().check(options)?;
    Collection::check_sizes(classes.iter().map(|class| (class.label.as_str(), class.images)))?;
    Ok(to_js(&options))
}

#[wasm_bindgen(js_name = describeFile)]
pub fn describe_file(bytes: &[u8], options: JsValue) -> Result<Vec<u8>> {
    Ok(pack(&recipe(options)?.describe_file(bytes, network().as_deref())?))
}

#[wasm_bindgen(js_name = describePicture)]
pub fn describe_picture(picture: &JsPicture, options: JsValue) -> Result<Vec<u8>> {
    Ok(pack(&recipe(options)?.describe(&picture.0, network().as_deref())?))
}

#[wasm_bindgen(js_name = classDifference)]
pub fn class_difference(a: Vec<Uint8Array>, b: Vec<Uint8Array>) -> Result<JsValue> {
    Ok(to_js(&classify::class_difference(&unpack_all(&a)?, &unpack_all(&b)?)?))
}

#[wasm_bindgen(js_name = sortedPaths)]
pub fn sorted_paths(answers: JsValue) -> Result<Vec<String>> {
    Ok(predictions::sorted_paths(&from_js::<Vec<Answer>>(answers, "predictions")?))
}

#[wasm_bindgen(js_name = predictionsCsv)]
pub fn predictions_csv(answers: JsValue, corrections: JsValue) -> Result<String> {
    let corrections: Vec<Option<String>> = from_js(corrections, "corrections")?;
    Ok(predictions::corrected_csv(&from_js::<Vec<Answer>>(answers, "predictions")?, &corrections))
}

#[wasm_bindgen(js_name = placeInClasses)]
pub fn place_in_classes(paths: Vec<String>) -> JsValue {
    to_js(&classify::place_in_classes(&paths))
}

#[wasm_bindgen(js_name = Collection)]
pub struct JsCollection(Collection);

#[wasm_bindgen(js_class = Collection)]
impl JsCollection {
    /// `images` holds the descriptions, class after class. `extra` ones are for testing a model, or adding to it.
    #[wasm_bindgen(constructor)]
    pub fn new(classes: JsValue, images: Vec<Uint8Array>, extra: bool) -> Result<Self> {
        let mut images = unpack_all(&images)?.into_iter();
        let fill = |class: Class| (class.label, images.by_ref().take(class.images).collect());
        let classes = from_js::<Vec<Class>>(classes, "classes")?.into_iter().map(fill).collect();
        if extra { Collection::extra(classes) } else { Collection::new(classes) }.map(Self)
    }

    pub fn sizes(&self) -> JsValue {
        to_js(
            &self.0.sizes().map(|(label, images)| Class { label: label.into(), images }).collect::<Vec<_>>(),
        )
    }

    pub fn conflicts(&self) -> JsValue {
        to_js(&self.0.conflicts())
    }

    #[wasm_bindgen(js_name = evaluateOn)]
    pub fn evaluate_on(&self, held_out: &Self, options: JsValue) -> Result<JsValue> {
        Ok(to_js(&classify::evaluate_on(&self.0, &held_out.0, from_js(options, "options")?)?))
    }

    pub fn train(&self, options: JsValue) -> Result<Vec<u8>> {
        Ok(Model::train(&self.0, from_js(options, "options")?)?.to_bytes())
    }

    pub fn evaluate(&self, options: JsValue, protocol: JsValue) -> Result<JsValue> {
        let protocol: Option<Protocol> = from_js(protocol, "protocol")?;
        Ok(to_js(&classify::evaluate(&self.0, from_js(options, "options")?, protocol.unwrap_or_default())?))
    }
}

#[wasm_bindgen(js_name = Classifier)]
pub struct JsClassifier(Model);

#[wasm_bindgen(js_class = Classifier)]
impl JsClassifier {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Self> {
        Model::from_bytes(file).map(Self)
    }

    pub fn options(&self) -> JsValue {
        to_js(&self.0.options())
    }

    pub fn labels(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    /// `renamed` lists pairs of an old name and a new one or null.
    pub fn corrected(&self, images: &JsCollection, renamed: JsValue) -> Result<Vec<u8>> {
        let renamed: Vec<(String, Option<String>)> = from_js(renamed, "rename")?;
        Ok(self.0.corrected(&images.0, &renamed)?.to_bytes())
    }

    pub fn read(&self, description: &[u8]) -> Result<Vec<u8>> {
        Ok(pack(&self.0.read(&unpack(description)?)?))
    }

    pub fn judge(&self, reading: &[u8], unsure_below: Option<f64>) -> Result<JsValue> {
        Ok(to_js(&self.0.judge(&unpack(reading)?, unsure_below.unwrap_or(UNSURE_BELOW))?))
    }

    #[wasm_bindgen(js_name = judgePair)]
    pub fn judge_pair(&self, first: &[u8], second: &[u8], unsure_below: Option<f64>) -> Result<JsValue> {
        let (first, second): (Reading, Reading) = (unpack(first)?, unpack(second)?);
        Ok(to_js(&self.0.judge_pair(&first, &second, unsure_below.unwrap_or(UNSURE_BELOW))?))
    }

    pub fn spots(&self, description: &[u8]) -> Result<JsValue> {
        Ok(to_js(&self.0.spots(&unpack(description)?)?))
    }

    pub fn words(&self, images: &JsCollection) -> Result<JsValue> {
        Ok(to_js(&self.0.words(&images.0)?))
    }
}
