//! `likeness evaluate locate`: scores a search against a folder's own labels.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::ParallelProgressIterator;
use likeness::evaluation::{Evaluation, Figures, Labelled, Trial, evaluate};
use likeness::locate::{Detection, LocateOptions};
use likeness::{Method, Skipped};
use rayon::prelude::*;
use serde::Serialize;

use super::training::{Trained, Training, skip};
use crate::labelled;
use crate::output::Output;

const USAGE: &str = "\
Examples:
  likeness evaluate locate valid/ --learn-from train/
  likeness evaluate locate valid/ --example a.jpg --box 5,5,90,70 --label cup --json";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// Images with labels, which the search is scored against. It should not have learned from them
    folder: PathBuf,
    #[command(flatten)]
    training: Training,
    /// The score from which a box counts as found [default: the method's]
    #[arg(long, value_name = "S", value_parser = crate::arguments::share::<f64>)]
    min_score: Option<f64>,
}

#[derive(Serialize)]
struct Report {
    method: Method,
    min_score: f64,
    images: usize,
    #[serde(flatten)]
    evaluation: Evaluation,
    skipped: Vec<Skipped>,
}

pub fn run(Arguments { folder, training, min_score }: Arguments, output: Output) -> Result<ExitCode> {
    let labelled::Labelled { dataset, images, skipped: unread, .. } = labelled::read(&folder)?;
    let options = LocateOptions { min_score: Some(0.0), ..LocateOptions::default() };
    let Trained { finder, mut skipped, .. } = training.learn(options, false)?;
    let search = |place: &labelled::Place| -> Result<Vec<Detection>> { Ok(finder.find(&place.open()?)?) };
    let searched: Vec<_> = images.par_iter().with_max_len(1).progress().map(search).collect();
    skipped.extend(unread);
    let mut trials = Vec::new();
    for ((image, place), found) in dataset.images.iter().zip(&images).zip(&searched) {
        match found {
            Ok(found) => trials.push(Trial {
                truth: image
                    .detections
                    .iter()
                    .map(|it| Labelled { bounds: it.bounds, label: &it.label })
                    .collect(),
                found: found
                    .iter()
                    .map(|it| (Labelled { bounds: it.bounds, label: &it.label }, it.score))
                    .collect(),
            }),
            Err(error) => skipped.push(skip(place, error)),
        }
    }
    ensure!(!trials.is_empty(), "none of the labelled images in {} could be read", folder.display());
    let min_score = min_score.unwrap_or(f64::from(finder.default_min_score()));
    let evaluation = evaluate(&trials, min_score);
    output.report(
        &Report { method: finder.method(), min_score, images: trials.len(), evaluation, skipped },
        describe,
    )
}

fn describe(Report { evaluation: Evaluation { all, labels, .. }, images, min_score, .. }: &Report) -> String {
    let width = labels.iter().map(|own| own.label.chars().count()).fold(3, usize::max);
    let mut text =
        format!("{:width$}  objects  found   AP50     AP  precision  recall     F1  count error\n", "");
    for (label, figures) in labels.iter().map(|own| (&*own.label, &own.figures)).chain([("all", all)]) {
        let Figures { objects, found, ap50, ap, precision, recall, f1, count_error, .. } = *figures;
        let [ap50, ap, precision, recall, f1, error] =
            [ap50, ap, precision, recall, f1, count_error].map(|it| 100.0 * it);
        let _ = writeln!(
            text,
            "{label:width$} {objects:8} {found:6} {ap50:6.1} {ap:6.1} {precision:10.1} {recall:7.1} {f1:6.1} {error:12.1}"
        );
    }
    text + &format!("In percent, over {images} images. A box counts as found from a score of {min_score}.")
}
