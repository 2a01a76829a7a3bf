//! `--export` and `--draw`: the files that a search leaves behind.
//!
//! An output's name depends only on its image's path and on `--root`, so that several processes can fill
//! one folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use likeness::Picture;
use likeness::formats::labels::{self, Annotation, Content, Dataset, Entry, ExportOptions, Format};
use rayon::prelude::*;

use super::share;
use crate::batch;
use crate::output::write_atomically;

#[derive(clap::Args)]
#[command(next_help_heading = "Files to write")]
pub struct Exports {
    /// Also write the boxes as labels
    #[arg(long, value_name = "FORMAT", requires = "out")]
    export: Option<Format>,
    /// The file or folder for --export
    #[arg(long, value_name = "PATH", requires = "export")]
    out: Option<PathBuf>,
    /// With yolo: copy the images too, and set this share of them aside for validation
    #[arg(long, value_name = "SHARE", requires = "export", value_parser = share::<f64>)]
    split: Option<f64>,
    /// Write a copy of each image with its boxes drawn into this folder
    #[arg(long, value_name = "FOLDER")]
    draw: Option<PathBuf>,
    /// Name images by their paths from this folder [default: as they were given]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

/// Writes anywhere but over an input.
pub struct Writer<'a> {
    exports: &'a Exports,
    inputs: HashSet<PathBuf>,
}

impl Exports {
    /// Refuses what is bound to fail, before the search takes its time.
    pub fn prepare<'a>(
        &self,
        files: &'a [PathBuf],
        others: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Writer<'_>> {
        let inputs = files.iter().chain(others).filter_map(|path| path.canonicalize().ok()).collect();
        let writer = Writer { exports: self, inputs };
        if let Some((format, out)) = self.export.zip(self.out.as_deref()) {
            Dataset::default().export(ExportOptions { format, split: self.split })?;
            writer.check(out)?;
            let (wrong, kind) =
                if format.is_one_file() { (out.is_dir(), "file") } else { (out.is_file(), "folder") };
            ensure!(!wrong, "{} is not a {kind}, which this format needs", out.display());
        }
        for file in files {
            self.name(file)?;
            self.drawing(file)?.map_or(Ok(()), |path| writer.check(&path))?;
        }
        Ok(writer)
    }

    fn name(&self, file: &Path) -> Result<String> {
        let Some(root) = &self.root else { return Ok(file.display().to_string()) };
        let whole = std::path::absolute(file)?;
        let inside = whole.strip_prefix(std::path::absolute(root)?).ok();
        Ok(inside.with_context(|| format!("{} is not under --root", file.display()))?.display().to_string())
    }

    fn drawing(&self, file: &Path) -> Result<Option<PathBuf>> {
        let name = labels::relative_path(&self.name(file)?);
        let extension = if name.to_lowercase().ends_with(".jpg") { "" } else { ".jpg" };
        Ok(self.draw.as_ref().map(|folder| folder.join(name + extension)))
    }
}

impl Writer<'_> {
    fn check(&self, path: &Path) -> Result<()> {
        let is_input = path.canonicalize().is_ok_and(|path| self.inputs.contains(&path));
        ensure!(!is_input, "{} is an input, and would be overwritten; choose another output", path.display());
        Ok(())
    }

    pub fn draw(
        &self,
        file: &Path,
        picture: &Picture,
        boxes: &[Annotation],
        labels: &[String],
    ) -> Result<()> {
        let Some(path) = self.exports.drawing(file)? else { return Ok(()) };
        write_atomically(&path, &labels::annotated(picture, boxes, labels).to_jpeg(90)?)
    }

    /// `files` are the paths of the dataset's images.
    pub fn export(&self, mut dataset: Dataset, files: &[PathBuf]) -> Result<()> {
        let Exports { export: Some(format), out: Some(ref out), split, .. } = *self.exports else {
            return Ok(());
        };
        for (image, file) in dataset.images.iter_mut().zip(files) {
            image.file = self.exports.name(file)?;
        }
        let entries = dataset.export(ExportOptions { format, split })?;
        let target = |entry: &Entry| if format.is_one_file() { out.clone() } else { out.join(&entry.path) };
        entries.iter().try_for_each(|entry| self.check(&target(entry)))?;
        let same_photo = |a: &Entry, b: &Entry| matches!((&a.content, &b.content), (Content::Crop(a, _), Content::Crop(b, _)) if a == b);
        entries.par_chunk_by(same_photo).try_for_each(|group| {
            let mut decoded = None;
            group.iter().try_for_each(|entry| {
                write_atomically(&target(entry), &bytes_of(&entry.content, files, &mut decoded)?)
            })
        })
    }
}

/// `decoded` keeps a photo from one of its crops to the next.
fn bytes_of(content: &Content, files: &[PathBuf], decoded: &mut Option<Picture>) -> Result<Vec<u8>> {
    Ok(match *content {
        Content::Text(ref text) => text.clone().into(),
        Content::Copy(image) => std::fs::read(&files[image])?,
        Content::Crop(image, bounds) => {
            let picture = decoded.take().map_or_else(|| batch::open(&files[image]), Ok)?;
            labels::crop(decoded.insert(picture), bounds)?
        }
    })
}
