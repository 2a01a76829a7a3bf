//! What `benches/locate_data` measures to fit the detector's fixed tables. It is no part of the API.

use serde::Serialize;

use super::proposals::Proposal;
use super::proposals::dense::{Dense, Features, Views};
use super::proposals::exemplar::Exemplars;
use super::pyramid::Pyramid;
use super::scoring::samples::cues_of;
use super::training::{TrainingImage, TrainingSet};
use super::{Detector, Example, PatchMemory};
use crate::{Picture, Rect, Result};

/// The decoder's input for one window.
pub struct DecoderInput {
    pub region: Rect,
    pub columns: usize,
    pub rows: usize,
    pub context: Vec<f32>,
    /// The maps of colours, templates and patches, end to end.
    pub maps: Vec<f32>,
    pub descriptors: Vec<i8>,
}

/// Learns from images, each with its boxes and whether those are all, and gives the inputs for other images.
pub fn decoder_inputs<'a>(
    images: &[(Picture, Vec<Example>, bool)],
    memory: Option<&'a PatchMemory>,
    most_patches: usize,
) -> Result<impl Fn(&Picture) -> Vec<DecoderInput> + use<'a>> {
    let set = training_set(images)?;
    let dense = Dense::fit(&set, &Views::new(&set, memory), memory.is_some(), &|_| true);
    Ok(move |picture: &Picture| {
        let (Some(dense), pyramid) = (&dense, Pyramid::new(picture)) else { return Vec::new() };
        let input = |window| {
            let features = Features::new(&pyramid, window, memory);
            let evidence = dense.evidence(&features, 1.0);
            DecoderInput {
                region: features.map.region,
                columns: features.map.columns,
                rows: features.map.rows,
                context: evidence.context.to_vec(),
                maps: [
                    evidence.colours.values.as_flattened(),
                    evidence.templates.values.as_flattened(),
                    evidence.patches.values.as_flattened(),
                ]
                .concat(),
                descriptors: features.map.patches.iter().flat_map(|patch| patch.values).collect(),
            }
        };
        dense
            .windows(picture.bounds())
            .into_iter()
            .filter(|window| window.columns * window.rows <= most_patches)
            .map(input)
            .collect()
    })
}

fn training_set(images: &[(Picture, Vec<Example>, bool)]) -> Result<TrainingSet> {
    let mut set = TrainingSet::default();
    for (picture, examples, whole) in images {
        set.add(TrainingImage::new(picture, examples, *whole, 0)?);
    }
    Ok(set)
}

/// A proposal, as the prior sees it.
#[derive(Serialize)]
pub struct PriorInput {
    pub bounds: Rect,
    pub of_exemplar: Option<Rect>,
    pub cues: Vec<f32>,
}

/// As [`decoder_inputs`], for the prior.
pub fn prior_inputs<'a>(
    images: &[(Picture, Vec<Example>, bool)],
    memory: Option<&'a PatchMemory>,
) -> Result<impl Fn(&Picture) -> Vec<PriorInput> + use<'a>> {
    let set = training_set(images)?;
    let (detector, exemplars) = (Detector::fit(&set, memory)?, Exemplars::new(&set, memory));
    Ok(move |picture: &Picture| {
        let pyramid = Pyramid::new(picture);
        let opinions =
            exemplars.search(&pyramid, memory).map(|searches| searches.opinions()).unwrap_or_default();
        let proposals = detector.propose(&pyramid, memory, &opinions);
        let cues = cues_of(&proposals, picture.bounds(), &detector.dense, &detector.head.positives);
        let input = |(proposal, cues): (&Proposal, _)| PriorInput {
            bounds: proposal.bounds,
            of_exemplar: proposal.exemplar.map(|own| own.bounds),
            cues: Vec::from(cues),
        };
        proposals.iter().zip(cues).map(input).collect()
    })
}
