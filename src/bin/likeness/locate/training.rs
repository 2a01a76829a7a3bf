//! What a search learns from: examples, a project, labelled folders, or a saved detector.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use likeness::formats::detector::check_size;
use likeness::formats::labels::Annotation;
use likeness::locate::{Detector, Example, Finder, LocateOptions, PatchMemory};
use likeness::{Method, Skipped};

use super::examples::Examples;
use super::project::Archive;
use crate::weights::Weights;
use crate::{batch, labelled};

/// Enough for the training images, which are often searched too, and small beside the network.
const MEMORY_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub struct Training {
    #[command(flatten)]
    examples: Examples,
    /// Take the examples, labels, method and threshold from a project saved by the page
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// Learn from a folder of images with labels, in which whatever has no box is background; may be repeated
    #[arg(long, value_name = "FOLDER")]
    learn_from: Vec<PathBuf>,
    /// Search with a saved detector, instead of learning
    #[arg(long, value_name = "FILE", conflicts_with_all = ["example", "negative", "bounds", "label", "project", "learn_from"])]
    detector: Option<PathBuf>,
    /// Which evidence to use [default: learned where the model is at hand, else classic]
    #[arg(long)]
    method: Option<Method>,
    #[command(flatten)]
    weights: Weights,
}

/// A finder that is ready to search.
pub struct Trained {
    pub finder: Finder,
    /// In the order of their ids.
    pub labels: Vec<String>,
    /// What could not be read in the labelled folders.
    pub skipped: Vec<Skipped>,
}

impl Training {
    /// The files that must not be overwritten.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.examples
            .0
            .iter()
            .map(|(path, _)| path)
            .chain(&self.project)
            .chain(&self.detector)
            .chain(&self.learn_from)
    }

    /// Learns. With `as_saved`, the finder is the one that its saved detector would give.
    pub fn learn(&self, mut options: LocateOptions, as_saved: bool) -> Result<Trained> {
        let mut archive = self.project.as_deref().map(Archive::open).transpose()?;
        let detector = self.detector.as_deref().map(open_detector).transpose()?;
        let project = archive.as_ref().map(|archive| &archive.project);
        options.method =
            self.method.or(project.map(|project| project.method)).or(detector.as_ref().map(Detector::method));
        options.min_score = options.min_score.or(project.map(|project| project.threshold as f32));
        let memory = self
            .weights
            .load(options.method)?
            .map(|network| Arc::new(PatchMemory::new(network, MEMORY_BYTES)));
        if let Some((detector, path)) = detector.zip(self.detector.as_ref()) {
            let labels = detector.labels().to_vec();
            let finder = Finder::from_detector(detector, options, memory)
                .with_context(|| path.display().to_string())?;
            return Ok(Trained { finder, labels, skipped: Vec::new() });
        }
        let labels = project.map(|project| project.labels.clone()).unwrap_or_default();
        let mut trained =
            Trained { finder: Finder::new(options.clone(), memory.clone())?, labels, skipped: Vec::new() };
        if let Some(archive) = &mut archive {
            archive.teach(&mut trained.finder)?;
        }
        self.learn_from.iter().try_for_each(|folder| trained.add_folder(folder))?;
        for (path, examples) in &self.examples.0 {
            let picture = batch::open(path)?;
            for example in examples {
                trained
                    .finder
                    .add_example(&picture, example.clone())
                    .with_context(|| path.display().to_string())?;
                if !example.negative {
                    trained.name(&example.label);
                }
            }
        }
        if as_saved || trained.finder.method() != Method::Paper {
            let detector = trained.finder.detector()?;
            if as_saved {
                trained.finder = Finder::from_detector(detector.clone(), options, memory)?;
            }
        }
        Ok(trained)
    }
}

impl Trained {
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let labelled::Labelled { dataset, images, skipped, .. } = labelled::read(folder)?;
        let has_box = dataset.images.iter().any(|image| !image.detections.is_empty());
        ensure!(has_box, "the labels in {} have no box to learn from", folder.display());
        dataset.labels.iter().for_each(|label| self.name(label));
        self.skipped.extend(skipped);
        let example = |object: Annotation| Example {
            bounds: Some(object.bounds),
            label: object.label,
            negative: false,
            outline: object.outline,
        };
        for (image, place) in dataset.images.into_iter().zip(images) {
            let boxes: Vec<Example> = image.detections.into_iter().map(example).collect();
            match place.open() {
                Ok(picture) => self.finder.add_labelled(&picture, &boxes)?,
                Err(error) => self.skipped.push(skip(&place, &error)),
            }
        }
        Ok(())
    }

    fn name(&mut self, label: &String) {
        if !self.labels.contains(label) {
            self.labels.push(label.clone());
        }
    }
}

/// Names an image that cannot be read on standard error.
pub fn skip(place: &labelled::Place, error: &anyhow::Error) -> Skipped {
    let (code, message) =
        (error.downcast_ref().map_or("io", likeness::Error::code), error.root_cause().to_string());
    eprintln!("likeness: skipped {place}: {message}");
    Skipped { file: place.to_string(), code, message }
}

fn open_detector(path: &Path) -> Result<Detector> {
    let open = || -> Result<Detector> {
        check_size(path.metadata()?.len())?;
        Ok(Detector::from_bytes(&std::fs::read(path)?)?)
    };
    open().with_context(|| path.display().to_string())
}
