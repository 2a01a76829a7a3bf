//! Compare, with its pictures and files, recolouring, and distances among many images.

use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, to_js};
use crate::drawing::Drawing;
use crate::flow::maps::{self, HeatMaps};
use crate::flow::{self, Comparison, Lut, Profile, Selection, Standing, Subject, figures};
use crate::formats::comparison::{Export, recoloured};
use crate::formats::distances;
use crate::{Picture, Result};

#[wasm_bindgen(js_name = Subject)]
pub struct JsSubject(Subject);

#[wasm_bindgen(js_class = Subject)]
impl JsSubject {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Subject::decode(bytes).map(Self)
    }

    pub fn of(picture: &JsPicture, bounds: JsValue) -> Result<Self> {
        Subject::new(&picture.0, Selection { bounds: from_js(bounds, "box")?, mask: None }).map(Self)
    }

    pub fn masked(picture: &JsPicture, bounds: JsValue, mask: &JsPicture) -> Result<Self> {
        Subject::new(&picture.0, Selection { bounds: from_js(bounds, "box")?, mask: Some(&mask.0) }).map(Self)
    }

    pub fn profile(&self, bins: JsValue) -> Result<JsValue> {
        let bins = from_js::<Option<usize>>(bins, "bins")?.unwrap_or(flow::DEFAULT_BINS);
        Ok(to_js(&Profile::of(&self.0, bins)?))
    }

    pub fn compare(&self, other: &Self, options: JsValue) -> Result<JsValue> {
        Ok(to_js(&flow::compare(&self.0, &other.0, &from_js(options, "options")?)?))
    }

    pub fn illustrate(&self, other: &Self, options: JsValue) -> Result<JsValue> {
        let comparison = flow::compare(&self.0, &other.0, &from_js(options, "options")?)?;
        Ok(to_js(&Illustration::of([&self.0, &other.0], &comparison)))
    }

    pub fn export(&self, other: &Self, options: JsValue, what: JsValue, format: &str) -> Result<Vec<u8>> {
        from_js::<Export>(what, "what")?.write(&self.0, &other.0, &from_js(options, "options")?, format)
    }

    /// `original` is the picture of this subject. It is scaled down to `longest` first, if that is given.
    pub fn recolour(
        &self,
        other: &Self,
        original: &JsPicture,
        strength: f32,
        format: &str,
        longest: Option<usize>,
    ) -> Result<Vec<u8>> {
        let lut = Lut::between(&self.0, &other.0).weakened(strength)?;
        recoloured(&lut, || Ok(original.0.fit(longest.unwrap_or(usize::MAX))), format)
    }
}

/// A PNG file as a `Uint8Array`.
#[derive(Serialize)]
struct Png(#[serde(with = "serde_wasm_bindgen::preserve")] Uint8Array);

fn png(picture: &Picture) -> Png {
    Png(picture.to_png().as_slice().into())
}

#[derive(Serialize)]
struct Maps {
    images: [Png; 2],
    legend: String,
}

impl From<HeatMaps> for Maps {
    fn from(maps: HeatMaps) -> Self {
        Self { images: maps.pictures.each_ref().map(png), legend: figures::legend(&maps).to_svg() }
    }
}

#[derive(Serialize)]
struct Illustration<'a> {
    comparison: &'a Comparison,
    plots: [[String; 3]; 5],
    plane: Option<String>,
    heat: Option<Maps>,
    tiles: Option<Maps>,
    spotlights: Vec<[Png; 2]>,
    ignored: [Option<Png>; 2],
}

impl<'a> Illustration<'a> {
    fn of(subjects: [&Subject; 2], comparison: &'a Comparison) -> Self {
        let joint = comparison.joint.as_ref();
        let spotlights = joint
            .iter()
            .flat_map(|joint| joint.swatches.iter().map(|swatch| maps::spotlights(joint, swatch)));
        Self {
            comparison,
            plots: comparison
                .channels
                .each_ref()
                .map(|flow| figures::plots(flow).each_ref().map(Drawing::to_svg)),
            plane: joint.map(|joint| figures::colour_plane(joint).to_svg()),
            heat: joint.map(|joint| HeatMaps::of_moves(subjects, joint).into()),
            tiles: comparison.tiles.as_ref().map(|tiles| HeatMaps::of_tiles(subjects, tiles).into()),
            spotlights: spotlights.map(|veils| veils.each_ref().map(png)).collect(),
            ignored: subjects.map(|subject| maps::ignored(subject).as_ref().map(png)),
        }
    }
}

#[wasm_bindgen]
pub fn rank(reference: JsValue, others: JsValue) -> Result<JsValue> {
    Ok(to_js(&flow::rank(&from_js(reference, "reference")?, &from_js::<Vec<_>>(others, "images")?)))
}

#[wasm_bindgen(js_name = checkMatrixSize)]
pub fn check_matrix_size(images: usize) -> Result<()> {
    flow::check_matrix_size(images)
}

/// Row after row.
#[wasm_bindgen(js_name = distanceMatrix)]
pub fn distance_matrix(profiles: JsValue) -> Result<Vec<f64>> {
    Ok(flow::distance_matrix(&from_js::<Vec<_>>(profiles, "images")?).concat())
}

#[wasm_bindgen(js_name = matrixFile)]
pub fn matrix_file(files: Vec<String>, profiles: JsValue) -> Result<Vec<u8>> {
    Ok(distances::matrix_csv(&files, flow::distance_matrix(&from_js::<Vec<_>>(profiles, "images")?)).into())
}

#[wasm_bindgen(js_name = rankingCsv)]
pub fn ranking_csv(files: Vec<String>, standings: JsValue) -> Result<String> {
    Ok(distances::ranking_csv(&files, &from_js::<Vec<Standing>>(standings, "images")?))
}

#[wasm_bindgen(js_name = matrixCsv)]
pub fn matrix_csv(files: Vec<String>, flat: &[f64]) -> String {
    distances::matrix_csv(&files, flat.chunks(files.len().max(1)))
}
