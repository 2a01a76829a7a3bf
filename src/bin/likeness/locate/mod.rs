//! `likeness locate`: finds objects like boxed examples.

mod examples;
mod export;
mod project;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use likeness::formats::labels::{Annotation, Dataset, LabelledImage};
use likeness::locate::{Detection, Finder, LocateOptions, PatchMemory};
use likeness::{Method, Picture, Skipped};
use serde::Serialize;

use self::examples::Examples;
use self::export::Exports;
use self::project::Archive;
use crate::arguments::share;
use crate::batch;
use crate::output::Output;
use crate::weights::Weights;

const USAGE: &str = "\
Examples:
  likeness locate --example cup.jpg --box 40,30,200,180 photos/
  likeness locate --example a.jpg --box 5,5,90,70 --label cup --negative bowl.jpg photos/ --json
  likeness locate --project cups.likeness photos/ --export yolo --split 0.2 --out dataset/
  find . -name '*.jpg' | likeness locate --example logo.png - --jsonl";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    #[command(flatten)]
    examples: Examples,
    /// Take the examples, labels, method and threshold from a project saved by the page
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// Which evidence to use [default: learned where the model is at hand, else classic]
    #[arg(long)]
    method: Option<Method>,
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
    /// Print a line of JSON for each image as soon as it is done
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    /// Images or folders to search; - reads their names from standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    exports: Exports,
    #[command(flatten)]
    weights: Weights,
}

#[derive(Serialize)]
struct Report {
    method: Method,
    default_min_score: f32,
    images: Vec<LabelledImage>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    image: &'a LabelledImage,
    method: Method,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let files = batch::expand(&arguments.files)?;
    let examples = arguments.examples.0.iter().map(|(path, _)| path);
    let writer = arguments.exports.prepare(&files, examples.chain(&arguments.project))?;
    let (finder, labels) = learn(&arguments)?;
    let method = finder.method();
    let record = |path: &Path, picture: &Picture, found: Vec<Detection>| -> Result<LabelledImage> {
        let image = LabelledImage {
            file: path.display().to_string(),
            width: picture.width(),
            height: picture.height(),
            detections: found.into_iter().map(Annotation::from).collect(),
            ..Default::default()
        };
        writer.draw(path, picture, &image.detections, &labels)?;
        if arguments.jsonl {
            print_line(output, &Line { image: &image, method })?;
        }
        Ok(image)
    };
    // An image that cannot be searched is skipped, but a result that cannot be written ends the command.
    let batch = batch::process(&files, |path, picture| Ok(record(path, &picture, finder.find(&picture)?)))?;
    let (paths, images): (Vec<_>, Vec<_>) = batch.done.into_iter().unzip();
    let images: Vec<LabelledImage> = images.into_iter().collect::<Result<_>>()?;
    writer.export(Dataset { labels, images: images.clone(), ..Default::default() }, &paths)?;
    if arguments.jsonl {
        batch.skipped.iter().try_for_each(|skipped| print_line(output, skipped))?;
        return Ok(ExitCode::SUCCESS);
    }
    let report =
        Report { method, default_min_score: finder.default_min_score(), images, skipped: batch.skipped };
    output.report(&report, describe)
}

/// A finder that knows every example, and the labels in the order of their ids.
fn learn(arguments: &Arguments) -> Result<(Finder, Vec<String>)> {
    let mut archive = arguments.project.as_deref().map(Archive::open).transpose()?;
    let project = archive.as_ref().map(|archive| &archive.project);
    let mut labels = project.map(|project| project.labels.clone()).unwrap_or_default();
    let method = arguments.method.or(project.map(|project| project.method));
    // Each image is searched once, so there is nothing to remember.
    let memory = arguments.weights.load(method)?.map(|network| Arc::new(PatchMemory::new(network, 0)));
    let options = LocateOptions {
        method,
        min_score: arguments.min_score.or(project.map(|project| project.threshold as f32)),
        segments: !arguments.no_segments,
        keypoints: !arguments.no_keypoints,
        prior: !arguments.no_prior,
    };
    let mut finder = Finder::new(options, memory)?;
    if let Some(archive) = &mut archive {
        archive.teach(&mut finder)?;
    }
    for (path, examples) in &arguments.examples.0 {
        let picture = batch::open(path)?;
        for example in examples {
            finder.add_example(&picture, example.clone()).with_context(|| path.display().to_string())?;
            if !example.negative && !labels.contains(&example.label) {
                labels.push(example.label.clone());
            }
        }
    }
    Ok((finder, labels))
}

/// One write, so that the lines of several threads or processes do not mix.
fn print_line(output: Output, record: &impl Serialize) -> Result<()> {
    output.bytes((serde_json::to_string(record)? + "\n").as_bytes()).map(drop)
}

fn describe(Report { method, images, .. }: &Report) -> String {
    let mut text = String::new();
    for LabelledImage { file, detections, .. } in images {
        if detections.is_empty() {
            let _ = writeln!(text, "{file}: nothing found");
        }
        for Annotation { bounds, label, score, .. } in detections {
            let [x0, y0, x1, y1]: [f64; 4] = (*bounds).into();
            let score = score.unwrap_or(1.0);
            let _ = writeln!(text, "{file}: {label} {score:.2} at {x0:.0},{y0:.0},{x1:.0},{y1:.0}");
        }
    }
    let boxes: usize = images.iter().map(|image| image.detections.len()).sum();
    let hits = images.iter().filter(|image| !image.detections.is_empty()).count();
    let method = format!("{method:?}").to_lowercase();
    text + &format!("{boxes} found, in {hits} of {} images, by the {method} method", images.len())
}
