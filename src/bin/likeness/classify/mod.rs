//! `likeness train`, `evaluate` and `predict`.

pub mod evaluate;
mod folders;
pub mod predict;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use likeness::classify::{Collection, Kind, Learner, Model, TrainOptions};
use likeness::flow::Descriptor;
use likeness::formats::model::check_size;
use likeness::{Method, Network};
use serde_json::json;

use self::folders::{Classes, Described, classes_in, describe};
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};
use crate::weights::Weights;

const USAGE: &str = "\
Examples:
  likeness train images paintings/ --out painters.model
  likeness train images corrections/ --from painters.model --out better.model
  likeness train pairs paintings/ --out pairs.model --method paper --descriptor dfield";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Train {
    #[command(flatten)]
    lesson: Lesson,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Add the images to what this model knows, by its own method
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "descriptor", "learner", "bins", "radius"])]
    from: Option<PathBuf>,
}

/// What to learn from, and how.
#[derive(clap::Args)]
struct Lesson {
    /// The question to answer
    kind: Kind,
    /// A folder with one subfolder of images for each class, or with such folders under train and test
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

impl Lesson {
    /// The classes to learn, and those that are held out.
    fn classes(&self) -> Result<[Classes; 2]> {
        classes_in(&self.folder).with_context(|| self.folder.display().to_string())
    }

    fn check(&self, classes: &Classes) -> Result<()> {
        Collection::check_sizes(classes.iter().map(|(name, files)| (name.as_str(), files.len())))
            .with_context(|| {
                format!("{} must hold one folder of images for each class", self.folder.display())
            })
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

    fn prepare(&self) -> Result<(TrainOptions, Option<Arc<Network>>)> {
        let network = self.weights.load(self.method)?;
        let options = self.options(self.method.unwrap_or(Method::best(network.is_some())));
        if options.method != Method::Paper && self.paper != Paper::default() {
            eprintln!(
                "likeness: --descriptor, --learner, --bins and --radius count only with --method paper"
            );
        }
        Ok((options, network))
    }
}

fn open_model(path: &Path) -> Result<Model> {
    let open = || -> Result<Model> {
        check_size(path.metadata()?.len())?;
        Ok(Model::from_bytes(&std::fs::read(path)?)?)
    };
    open().with_context(|| path.display().to_string())
}

/// Names the files that hold one image in more than one class.
fn conflicts(images: &Collection, files: &[String]) -> Vec<Vec<String>> {
    let named = |places: Vec<usize>| {
        let names: Vec<String> = places.into_iter().map(|place| files[place].clone()).collect();
        eprintln!("likeness: one image is in more than one class: {}", names.join(", "));
        names
    };
    images.conflicts().into_iter().map(named).collect()
}

pub fn train(Train { lesson, out, from }: Train, output: Output) -> Result<ExitCode> {
    let ([classes, held_out], base) = (lesson.classes()?, from.as_deref().map(open_model).transpose()?);
    match &base {
        None => lesson.check(&classes)?,
        Some(base) => {
            ensure!(base.options().kind == lesson.kind, "the model of --from answers the other question");
            base.check_corrigible()?;
        }
    }
    ensure_not_input(&out, classes.iter().chain(&held_out).flat_map(|(_, files)| files).chain(&from))?;
    ensure_writable(&out)?;
    if !held_out.is_empty() {
        let count: usize = held_out.iter().map(|(_, files)| files.len()).sum();
        eprintln!("likeness: images held out by their folders, which `likeness evaluate` tests on: {count}");
    }
    let (options, network) = match &base {
        None => lesson.prepare()?,
        Some(base) => (base.options(), lesson.weights.load(Some(base.options().method))?),
    };
    let Described { classes, files, skipped } = describe(classes, options.recipe(), network.as_deref())?;
    let images = if base.is_some() { Collection::extra(classes) } else { Collection::new(classes) }?;
    let model = match base {
        None => Model::train(&images, options)?,
        Some(base) => base.corrected(&images, &[])?,
    };
    write_atomically(&out, &model.to_bytes())?;
    let duplicates = images.duplicates();
    let classes: Vec<_> =
        images.sizes().map(|(label, images)| json!({ "label": label, "images": images })).collect();
    let result = json!({
        "model": out.display().to_string(),
        "kind": options.kind,
        "method": options.method,
        "classes": classes,
        "duplicates": duplicates,
        "conflicts": conflicts(&images, &files),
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
