//! Compare, with its pictures and files, recolouring, and distances among many images.

use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::picture::JsPicture;
use super::{from_js, pack, to_js, unpack, unpack_all};
use crate::drawing::Drawing;
use crate::flow::maps::{self, HeatMaps};
use crate::flow::{self, Comparison, Digest, Selection, Standing, Subject, figures};
use crate::formats::comparison::{Export, recoloured};
use crate::formats::distances;
use crate::raster::Stored;
use crate::{Picture, Rect, Result};

/// An image and which of its pixels count, before it is put on a scale with another.
#[wasm_bindgen]
pub struct Side {
    image: Stored,
    bounds: Option<Rect>,
    mask: Option<Picture>,
}

#[wasm_bindgen]
impl Side {
    /// A file that is wanted `whole` can have no box or mask.
    pub fn read(bytes: &[u8], whole: bool) -> Result<Self> {
        let image = if whole { Selection::default().read(bytes) } else { Stored::read(bytes, usize::MAX) };
        Ok(Self { image: image?, bounds: None, mask: None })
    }

    pub fn of(picture: &JsPicture) -> Self {
        Self { image: picture.0.clone().into(), bounds: None, mask: None }
    }

    pub fn crop(&mut self, bounds: JsValue) -> Result<()> {
        from_js(bounds, "box").map(|bounds| self.bounds = bounds)
    }

    /// Masks add up.
    pub fn ignore(&mut self, mask: &JsPicture) -> Result<()> {
        let masks: Vec<&Picture> = self.mask.iter().chain([&mask.0]).collect();
        self.mask = Some(flow::union_of_masks(&masks, self.image.size())?);
        Ok(())
    }

    pub fn span(&self) -> Vec<u8> {
        pack(&self.image.span())
    }

    /// Uses the side up. `other` is the other side's span.
    pub fn beside(self, other: &[u8]) -> Result<JsSubject> {
        let selection = Selection { bounds: self.bounds, mask: self.mask.as_ref() };
        Subject::of(self.image, unpack(other)?, selection).map(JsSubject)
    }

    /// Uses the side up.
    pub fn digest(self, bins: JsValue) -> Result<Vec<u8>> {
        let bins = from_js::<Option<usize>>(bins, "bins")?.unwrap_or(flow::DEFAULT_BINS);
        Ok(pack(&Digest::of(self.image, Selection { bounds: self.bounds, mask: self.mask.as_ref() }, bins)?))
    }
}

#[wasm_bindgen(js_name = Subject)]
pub struct JsSubject(Subject);

#[wasm_bindgen(js_class = Subject)]
impl JsSubject {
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

    /// `original` is all of this subject's image. It is scaled down to `longest` first, if that is given.
    pub fn recolour(
        &self,
        other: &Self,
        original: Side,
        strength: f32,
        format: &str,
        longest: Option<usize>,
    ) -> Result<Vec<u8>> {
        recoloured([&self.0, &other.0], original.image, strength, format, longest.unwrap_or(usize::MAX))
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
    scaled: [Option<Png>; 2],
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
            scaled: subjects.map(|subject| subject.span.map(|_| png(&subject.picture))),
            ignored: subjects.map(|subject| maps::ignored(subject).as_ref().map(png)),
        }
    }
}

#[wasm_bindgen]
pub fn rank(reference: &[u8], others: Vec<Uint8Array>) -> Result<JsValue> {
    Ok(to_js(&flow::rank(&unpack(reference)?, &unpack_all(&others)?)))
}

#[wasm_bindgen(js_name = checkMatrixSize)]
pub fn check_matrix_size(images: usize) -> Result<()> {
    flow::check_matrix_size(images)
}

/// Row after row.
#[wasm_bindgen(js_name = distanceMatrix)]
pub fn distance_matrix(images: Vec<Uint8Array>) -> Result<Vec<f64>> {
    Ok(flow::distance_matrix(&unpack_all(&images)?).concat())
}

#[wasm_bindgen(js_name = matrixFile)]
pub fn matrix_file(files: Vec<String>, images: Vec<Uint8Array>) -> Result<Vec<u8>> {
    Ok(distances::matrix_csv(&files, flow::distance_matrix(&unpack_all(&images)?)).into())
}

#[wasm_bindgen(js_name = rankingCsv)]
pub fn ranking_csv(files: Vec<String>, standings: JsValue) -> Result<String> {
    Ok(distances::ranking_csv(&files, &from_js::<Vec<Standing>>(standings, "images")?))
}

#[wasm_bindgen(js_name = matrixCsv)]
pub fn matrix_csv(files: Vec<String>, flat: &[f64]) -> String {
    distances::matrix_csv(&files, flat.chunks(files.len().max(1)))
}
