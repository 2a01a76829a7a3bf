//! `likeness train`, `evaluate` and `predict`.

pub mod evaluate;
pub mod predict;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::value_parser;
use likeness::classify::{Collection, Description, Kind, Learner, Model, TrainOptions};
use likeness::flow::Descriptor;
use likeness::{Method, Skipped};
use serde_json::json;

use crate::batch;
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};
use crate::weights::Weights;

const USAGE: &str = "\
Examples:
  likeness train images paintings/ --out painters.model
  likeness train pairs paintings/ --out pairs.model --method paper --descriptor dfield";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Train {
    #[command(flatten)]
    lesson: Lesson,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
}

/// What to learn from, and how.
#[derive(clap::Args)]
struct Lesson {
    /// The question to answer
    kind: Kind,
    /// A folder with one subfolder of images for each class
    folder: PathBuf,
    /// [default: learned if the model is at hand, else classic]
    #[arg(long)]
    method: Option<Method>,
    #[command(flatten)]
    weights: Weights,
    #[command(flatten)]
    paper: Paper,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "With --method paper")]
struct Paper {
    /// How two histograms are related [default: dflow]
    #[arg(long)]
    descriptor: Option<Descriptor>,
    /// What decides [default: nearest]
    #[arg(long)]
    learner: Option<Learner>,
    /// Pairs: the bins in each channel [default: 16]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..=32))]
    bins: Option<u8>,
    /// Images: the radius of the discs along edges [default: 7]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u8).range(5..=10))]
    radius: Option<u8>,
}

/// Each class's name and files.
type Classes = Vec<(String, Vec<PathBuf>)>;

/// The readable images, described.
struct Described {
    options: TrainOptions,
    images: Collection,
    /// In the order in which `images` was given them.
    files: Vec<PathBuf>,
    skipped: Vec<Skipped>,
}

impl Lesson {
    fn classes(&self) -> Result<Classes> {
        let classes = class_folders(&self.folder).with_context(|| self.folder.display().to_string())?;
        Collection::check_sizes(classes.iter().map(|(name, files)| (name.as_str(), files.len())))
            .with_context(|| {
                format!("{} must hold one folder of images for each class", self.folder.display())
            })?;
        Ok(classes)
    }

    fn options(&self, method: Method) -> TrainOptions {
        let (Paper { descriptor, learner, bins, radius }, usual) = (&self.paper, TrainOptions::default());
        TrainOptions {
            kind: self.kind,
            method,
            descriptor: descriptor.unwrap_or_default(),
            learner: learner.unwrap_or_default(),
            bins: bins.map_or(usual.bins, usize::from),
            radius: radius.map_or(usual.radius, usize::from),
        }
    }

    fn describe(&self, classes: Classes) -> Result<Described> {
        let network = self.weights.load(self.method)?;
        let options = self.options(self.method.unwrap_or(Method::best(network.is_some())));
        if options.method != Method::Paper && self.paper != Paper::default() {
            eprintln!(
                "likeness: --descriptor, --learner, --bins and --radius count only with --method paper"
            );
        }
        let all: Vec<PathBuf> = classes.iter().flat_map(|(_, files)| files.clone()).collect();
        let batch =
            batch::process_bytes(&all, |_, bytes| options.recipe().describe_file(bytes, network.as_deref()))?;
        let files = batch.done.iter().map(|(path, _)| path.clone()).collect();
        let mut done = batch.done.into_iter().peekable();
        let mut readable = |files: Vec<PathBuf>| -> Vec<Description> {
            files
                .iter()
                .filter_map(|file| done.next_if(|(path, _)| path == file))
                .map(|(_, image)| image)
                .collect()
        };
        let images =
            Collection::new(classes.into_iter().map(|(name, files)| (name, readable(files))).collect())?;
        Ok(Described { options, images, files, skipped: batch.skipped })
    }
}

fn class_folders(root: &Path) -> Result<Classes> {
    let (mut classes, mut loose) = (Vec::new(), 0);
    for entry in root.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if name.starts_with('.') || name == "__MACOSX" || !path.exists() {
            continue;
        }
        let images = batch::images_under(&path)?;
        if path.is_dir() { classes.push((name, images)) } else { loose += images.len() }
    }
    if loose > 0 {
        eprintln!("likeness: images that are in no class's folder are left out: {loose}");
    }
    classes.sort();
    Ok(classes)
}

pub fn train(Train { lesson, out }: Train, output: Output) -> Result<ExitCode> {
    let classes = lesson.classes()?;
    ensure_not_input(&out, classes.iter().flat_map(|(_, files)| files))?;
    ensure_writable(&out)?;
    let Described { options, images, files, skipped } = lesson.describe(classes)?;
    write_atomically(&out, &Model::train(&images, options)?.to_bytes())?;
    let duplicates = files.len() - images.sizes().map(|(_, size)| size).sum::<usize>();
    let classes: Vec<_> =
        images.sizes().map(|(label, images)| json!({ "label": label, "images": images })).collect();
    let result = json!({
        "model": out.display().to_string(),
        "kind": options.kind,
        "method": options.method,
        "classes": classes,
        "duplicates": duplicates,
        "skipped": skipped,
    });
    output.report(&result, |result| {
        let sizes: String = images.sizes().map(|(name, size)| format!("{size:6}  {name}\n")).collect();
        let method = result["method"].as_str().unwrap_or_default();
        format!("{sizes}{}Saved a {method} model as {}", copies_note(duplicates), out.display())
    })
}

fn copies_note(duplicates: usize) -> String {
    if duplicates == 0 { String::new() } else { format!("Copies left out: {duplicates}\n") }
}
