//! `likeness convert`: the labels of a folder of images, in another format.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use likeness::Skipped;
use likeness::formats::labels::Format;
use serde::Serialize;

use crate::export::{Author, Destination, Manner};
use crate::labelled::{self, Labelled};
use crate::output::Output;

const USAGE: &str = "\
Examples:
  likeness convert dataset/ --export coco --out labels.json
  likeness convert download.zip --export yolo --split 0.2 --out for-training/
  likeness convert photos/ --labels instances.json --export masks --out masks/";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// A folder or ZIP archive of images with their labels
    folder: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    export: Format,
    /// The file or folder to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Take the labels from this file, folder or ZIP archive only; may be repeated
    #[arg(long, value_name = "PATH")]
    labels: Vec<PathBuf>,
    /// Also export the images that no labels list, as holding no object
    #[arg(long)]
    unlabelled: bool,
    #[command(flatten)]
    manner: Manner,
}

#[derive(Serialize)]
struct Report {
    /// The format that was read.
    from: Option<Format>,
    labels: Vec<String>,
    images: usize,
    boxes: usize,
    /// The images that were not exported, since no labels list them.
    unlabelled: Vec<String>,
    skipped: Vec<Skipped>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let Arguments { folder, export, out, .. } = &arguments;
    let mut destination = Destination::new(*export, out, arguments.manner, Author::Convert)?;
    let (whole, whole_out) = (folder.canonicalize().ok(), out.canonicalize().ok());
    destination.options.in_place = whole.is_some() && whole == whole_out;
    // What an earlier run left at an `--out` within the folder is no source for this one.
    let inside = whole
        .zip(whole_out)
        .and_then(|(folder, out)| Some(arguments.folder.join(out.strip_prefix(folder).ok()?)));
    let (inside, is_own) = (inside.filter(|_| !destination.options.in_place), destination.own_files()?);
    let is_own = |path: &Path| inside.as_ref().is_some_and(|out| path.starts_with(out)) && is_own(path);
    let labelled = labelled::read_with(folder, &arguments.labels, is_own)?;
    // Labels that are there but cannot be read must not turn into images of nothing.
    if !arguments.unlabelled || !labelled.label_files.is_empty() {
        labelled.ensure_labels(arguments.labels.first().unwrap_or(folder))?;
    }
    let Labelled { mut dataset, mut images, mut unlabelled, label_files, skipped, .. } = labelled;
    if folder.is_dir() {
        let first = dataset.images.first().or(unlabelled.first().map(|(image, _)| image));
        destination.options.root = first.and_then(|image| image.file.split('/').next()).map(String::from);
    }
    if arguments.unlabelled {
        for (image, place) in unlabelled.drain(..) {
            dataset.images.push(image);
            images.push(place);
        }
    }
    let report = Report {
        from: Format::of(&dataset.kept),
        labels: dataset.labels.clone(),
        images: dataset.images.len(),
        boxes: dataset.images.iter().map(|image| image.detections.len()).sum(),
        unlabelled: unlabelled.iter().map(|(_, place)| place.to_string()).collect(),
        skipped,
    };
    destination.write(dataset, &images, &label_files)?;
    output.report(&report, |Report { labels, images, boxes, unlabelled, .. }| {
        let left = match unlabelled.len() {
            0 => String::new(),
            count => format!(
                "\nimages that no labels list: {count}; --unlabelled exports them as holding no object"
            ),
        };
        format!("wrote {}\nimages: {images}, boxes: {boxes}, labels: {}{left}", out.display(), labels.len())
    })
}
