//! `likeness locate`: finds objects like boxed examples.

pub mod evaluate;
mod examples;
mod export;
mod project;
mod training;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use likeness::formats::counts;
use likeness::formats::labels::{Annotation, Dataset, LabelledImage};
use likeness::locate::{Counts, Findings, LocateOptions};
use likeness::{Method, Picture, Skipped};
use serde::Serialize;

use self::export::Exports;
use self::training::{Trained, Training};
use crate::arguments::share;
use crate::batch;
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};
use crate::weights::OutlineWeights;

const USAGE: &str = "\
Examples:
  likeness locate --example cup.jpg --box 40,30,200,180 photos/
  likeness locate --example a.jpg --box 5,5,90,70 --label cup --negative bowl.jpg photos/ --json
  likeness locate --learn-from labelled/ --save-detector cells.detector
  likeness locate --detector cells.detector photos/ --counts counts.csv
  likeness locate --project cups.likeness photos/ --export yolo --split 0.2 --out dataset/
  find . -name '*.jpg' | likeness locate --example logo.png - --jsonl";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    #[command(flatten)]
    training: Training,
    /// The least score to report; 0 also gives the weak candidates
    #[arg(long, value_name = "S", value_parser = share::<f32>)]
    min_score: Option<f32>,
    /// With --method paper: leave out boundary segments
    #[arg(long)]
    no_segments: bool,
    /// With --method paper: leave out keypoints
    #[arg(long)]
    no_keypoints: bool,
    /// With --method paper: leave out the elliptical prior
    #[arg(long)]
    no_prior: bool,
    /// Give each detection its outline too
    #[arg(long)]
    outlines: bool,
    #[command(flatten)]
    outline_weights: OutlineWeights,
    /// Keep what was learned as a file for --detector, and search with that
    #[arg(long, value_name = "FILE")]
    save_detector: Option<PathBuf>,
    /// Write each image's counts, and their totals, as CSV
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,
    /// Print a line of JSON for each image as soon as it is done
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    /// Images or folders to search; - reads their names from standard input
    #[arg(required_unless_present = "save_detector")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    exports: Exports,
}

#[derive(Serialize)]
struct Report {
    method: Method,
    default_min_score: f32,
    images: Vec<Searched>,
    /// Of all the images together.
    counts: Counts,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Searched {
    #[serde(flatten)]
    image: LabelledImage,
    counts: Counts,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    image: &'a Searched,
    method: Method,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let files = batch::expand(&arguments.files)?;
    ensure!(!files.is_empty() || arguments.files.is_empty(), "no images were found");
    let writer = arguments.exports.prepare(&files, arguments.training.inputs())?;
    for out in arguments.save_detector.iter().chain(&arguments.counts) {
        ensure_not_input(out, files.iter().chain(arguments.training.inputs()))?;
        ensure_writable(out)?;
    }
    let segmenter = arguments.outlines.then(|| arguments.outline_weights.require()).transpose()?;
    let Trained { finder, labels, mut skipped } = learn(&arguments)?;
    let (method, default_min_score) = (finder.method(), finder.default_min_score());
    if let Some(path) = arguments.save_detector.as_ref().filter(|_| files.is_empty()) {
        let report =
            Report { method, default_min_score, images: Vec::new(), counts: Counts::default(), skipped };
        return output
            .report(&report, |_| format!("saved {}, which finds: {}", path.display(), labels.join(", ")));
    }
    let record = |path: &Path, picture: &Picture, Findings { detections, counts, .. }| -> Result<Searched> {
        let image = LabelledImage {
            file: path.display().to_string(),
            width: picture.width(),
            height: picture.height(),
            detections: detections.into_iter().map(Annotation::from).collect(),
            ..LabelledImage::default()
        };
        writer.draw(path, picture, &image.detections, &labels)?;
        let searched = Searched { image, counts };
        if arguments.jsonl {
            print_line(output, &Line { image: &searched, method })?;
        }
        Ok(searched)
    };
    // An image that cannot be searched is skipped, but a result that cannot be written ends the command.
    let batch = batch::process(&files, |path, picture| {
        let mut findings = finder.search(&picture)?;
        segmenter.iter().try_for_each(|segmenter| findings.outline(segmenter.clone(), &picture))?;
        Ok(record(path, &picture, findings))
    })?;
    let (paths, images): (Vec<_>, Vec<_>) = batch.done.into_iter().unzip();
    let images: Vec<Searched> = images.into_iter().collect::<Result<_>>()?;
    skipped.extend(batch.skipped);
    let labelled = images.iter().map(|searched| searched.image.clone()).collect();
    writer.export(Dataset { labels, images: labelled, ..Dataset::default() }, &paths)?;
    if let Some(path) = &arguments.counts {
        let rows: Vec<_> = images.iter().map(|it| (it.image.file.clone(), it.counts.clone())).collect();
        write_atomically(path, counts::to_table(&rows).as_bytes())?;
    }
    if arguments.jsonl {
        skipped.iter().try_for_each(|skipped| print_line(output, skipped))?;
        return Ok(ExitCode::SUCCESS);
    }
    let counts = Counts::sum(images.iter().map(|searched| &searched.counts));
    output.report(&Report { method, default_min_score, images, counts, skipped }, describe)
}

/// Learns, and saves the detector if that was asked for.
fn learn(arguments: &Arguments) -> Result<Trained> {
    let options = LocateOptions {
        method: None,
        min_score: arguments.min_score,
        segments: !arguments.no_segments,
        keypoints: !arguments.no_keypoints,
        prior: !arguments.no_prior,
    };
    let trained = arguments.training.learn(options, arguments.save_detector.is_some())?;
    if let Some(path) = &arguments.save_detector {
        write_atomically(path, &trained.finder.detector()?.to_bytes())?;
    }
    Ok(trained)
}

/// One write, so that the lines of several threads or processes do not mix.
fn print_line(output: Output, record: &impl Serialize) -> Result<()> {
    output.bytes((serde_json::to_string(record)? + "\n").as_bytes()).map(drop)
}

fn describe(Report { method, images, counts, .. }: &Report) -> String {
    let (mut text, images): (_, Vec<_>) =
        (String::new(), images.iter().map(|searched| &searched.image).collect());
    for LabelledImage { file, detections, .. } in &images {
        if detections.is_empty() {
            let _ = writeln!(text, "{file}: nothing found");
        }
        for Annotation { bounds, label, score, .. } in detections {
            let [x0, y0, x1, y1]: [f64; 4] = (*bounds).into();
            let score = score.unwrap_or(1.0);
            let _ = writeln!(text, "{file}: {label} {score:.2} at {x0:.0},{y0:.0},{x1:.0},{y1:.0}");
        }
    }
    if counts.0.len() > 1 {
        counts.0.iter().for_each(|(label, count)| text += &format!("{label}: {count}\n"));
    }
    let boxes: usize = images.iter().map(|image| image.detections.len()).sum();
    let hits = images.iter().filter(|image| !image.detections.is_empty()).count();
    let method = format!("{method:?}").to_lowercase();
    text + &format!("{boxes} found, in {hits} of {} images, by the {method} method", images.len())
}
