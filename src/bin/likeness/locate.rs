//! `likeness locate`: finds objects like a boxed example.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use likeness::locate::{Detection, Example, Finder, LocateOptions};
use likeness::{Method, Rect, Skipped};
use serde::Serialize;

use crate::batch;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image that shows the object
    #[arg(long, value_name = "IMAGE")]
    example: PathBuf,
    /// Where the object is in the example [default: all that is visible]
    #[arg(long = "box", value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    bounds: Option<Rect>,
    /// Which evidence to use [default: learned where the model is at hand, else classic]
    #[arg(long)]
    method: Option<Method>,
    /// The least score to report; 0 also gives the weak candidates
    #[arg(long, value_name = "S")]
    min_score: Option<f32>,
    /// Images or folders to search
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    method: Method,
    default_min_score: f32,
    images: Vec<Searched>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Searched {
    file: String,
    width: usize,
    height: usize,
    detections: Vec<Detection>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let options = LocateOptions {
        method: arguments.method,
        min_score: arguments.min_score,
        ..LocateOptions::default()
    };
    let mut finder = Finder::new(options)?;
    finder.add_example(
        &batch::open(&arguments.example)?,
        Example { bounds: arguments.bounds, ..Example::default() },
    )?;
    let batch = batch::process(&batch::expand(&arguments.files)?, |path, picture| {
        let (width, height) = (picture.width(), picture.height());
        Ok(Searched { file: path.display().to_string(), width, height, detections: finder.find(&picture) })
    })?;
    let report = Report {
        method: finder.method(),
        default_min_score: finder.default_min_score(),
        images: batch.done.into_iter().map(|(_, searched)| searched).collect(),
        skipped: batch.skipped,
    };
    output.report(&report, |report| {
        report
            .images
            .iter()
            .map(|image| format!("{}: {} found\n", image.file, image.detections.len()))
            .collect()
    })
}
