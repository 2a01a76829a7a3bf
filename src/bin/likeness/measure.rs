//! `likeness measure`: the size, angle and colour of every labelled object in a folder.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::ParallelProgressIterator;
use likeness::Skipped;
use likeness::dataset::{Annotation, LabelledImage};
use likeness::formats::measurements::{MeasuredImage, MeasuredObject, measurements_csv};
use likeness::nn::sam2::Segmenter;
use likeness::outline::{Outliner, Prompt, Scale, measure};
use rayon::prelude::*;
use serde::Serialize;

use crate::labelled::{self, Labelled, Place};
use crate::outline::outline_all;
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};
use crate::weights::OutlineWeights;

const USAGE: &str = "Objects that have only a box are outlined first, which needs the model.

Example:
  likeness measure seeds/ --scale 240px=10mm --out seeds.csv";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// A folder or ZIP archive of images with their labels
    folder: PathBuf,
    /// A line of known length, such as 240px=10mm [default: measure in pixels]
    #[arg(long, value_name = "SCALE")]
    scale: Option<Scale>,
    /// Write the CSV table here, rather than print it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Take the labels from this file, folder or ZIP archive only; may be repeated
    #[arg(long, value_name = "PATH")]
    labels: Vec<PathBuf>,
    #[command(flatten)]
    weights: OutlineWeights,
}

#[derive(Serialize)]
struct Report {
    images: Vec<MeasuredImage>,
    skipped: Vec<Skipped>,
}

pub fn run(Arguments { folder, scale, out, labels, weights }: Arguments, output: Output) -> Result<ExitCode> {
    out.as_deref().map(ensure_writable).transpose()?;
    let labelled = labelled::read_with(&folder, &labels, |_| false)?;
    labelled.ensure_labels(labels.first().unwrap_or(&folder))?;
    let Labelled { dataset, images: places, label_files, skipped, .. } = labelled;
    if let Some(out) = out.as_ref().filter(|out| out.exists()) {
        // An earlier table may lie among the labels, and is no input.
        let is_table = |place: &&Place| {
            place.read().is_ok_and(|bytes| bytes.starts_with(measurements_csv(&[]).as_bytes()))
        };
        let inputs = places.iter().chain(label_files.iter().filter(|place| !is_table(place)));
        ensure_not_input(out, inputs.map(|place| &place.path))?;
    }
    let has_boxes =
        dataset.images.iter().flat_map(|image| &image.detections).any(|object| object.outline.is_none());
    let (segmenter, scale) = (has_boxes.then(|| weights.require()).transpose()?, scale.unwrap_or_default());

    let each = dataset.images.par_iter().zip(&places).with_max_len(1).progress();
    let outcomes: Vec<_> =
        each.map(|(image, place)| measure_image(image, place, &segmenter, &scale)).collect();
    let mut report = Report { images: Vec::new(), skipped };
    for (outcome, place) in outcomes.into_iter().zip(&places) {
        match outcome {
            Ok(image) => report.images.push(image),
            Err(error) => {
                let (code, message) = (
                    error.downcast_ref().map_or("io", likeness::Error::code),
                    error.root_cause().to_string(),
                );
                eprintln!("likeness: skipped {place}: {message}");
                report.skipped.push(Skipped { file: place.to_string(), code, message });
            }
        }
    }
    ensure!(!report.images.is_empty(), "none of the images could be measured");
    let table = measurements_csv(&report.images);
    out.as_ref().map(|out| write_atomically(out, table.as_bytes())).transpose()?;
    output.report(&report, |_| out.map_or(table, |out| format!("wrote {}", out.display())))
}

fn measure_image(
    image: &LabelledImage,
    place: &Place,
    segmenter: &Option<Arc<Segmenter>>,
    scale: &Scale,
) -> Result<MeasuredImage> {
    let picture = place.open()?;
    let is_boxed =
        |object: &Annotation| object.outline.is_none() && object.bounds.clipped_to(picture.bounds()).is_ok();
    let boxed = image.detections.iter().filter(|object| is_boxed(object));
    let prompts: Vec<Prompt> = boxed.map(|object| Prompt::boxed(object.bounds)).collect();
    let found = segmenter.clone().map(|segmenter| outline_all(&Outliner::new(segmenter, &picture), &prompts));
    let mut found = found.transpose()?.into_iter().flatten().map(|outlined| outlined.outline);
    let mut objects = Vec::new();
    for object in &image.detections {
        let outline = if is_boxed(object) { found.next() } else { object.outline.clone() };
        let measurement = measure(&picture, &outline.unwrap_or_default(), scale)?;
        objects.push(MeasuredObject { label: object.label.clone(), measurement });
    }
    Ok(MeasuredImage { file: place.to_string(), objects })
}
