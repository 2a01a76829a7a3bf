//! `--export` and `--draw`: the files that a search leaves behind.
//!
//! An output's name depends only on its image's path, `--root` and `--out`, so that several processes can
//! fill one folder.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use likeness::Picture;
use likeness::formats::labels::{self, Annotation, Dataset, Format, LabelledImage};

use crate::export::{Author, Destination, Manner};
use crate::labelled::Place;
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
    #[command(flatten)]
    manner: Manner,
    /// Write a copy of each image with its boxes drawn into this folder
    #[arg(long, value_name = "FOLDER")]
    draw: Option<PathBuf>,
    /// Name images by their paths from this folder [default: from --out if they lie in it, else as given]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

/// Writes anywhere but over an input.
pub struct Writer<'a> {
    exports: &'a Exports,
    destination: Option<Destination<'a>>,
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
        let mut writer = Writer { exports: self, destination: None, inputs };
        if let Some((format, out)) = self.export.zip(self.out.as_deref()) {
            writer.check(out)?;
            let mut destination = Destination::new(format, out, self.manner, Author::Locate)?;
            let (mut images, mut in_place) = (Vec::new(), true);
            for file in files {
                let name = self.label_name(file)?;
                in_place &= self.path_from_out(file).is_some_and(|path| path == name);
                images.push(LabelledImage { file: name, width: 1, height: 1, ..Default::default() });
            }
            (destination.options.root, destination.options.in_place) = (Some(String::new()), in_place);
            destination.check(Dataset { images, ..Default::default() })?;
            writer.destination = Some(destination);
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

    /// Labels that go among their images are laid out from the same folder, where trainers find them.
    fn label_name(&self, file: &Path) -> Result<String> {
        let from_out = self.root.is_none().then(|| self.path_from_out(file)).flatten();
        from_out.map_or_else(|| self.name(file), Ok)
    }

    fn path_from_out(&self, file: &Path) -> Option<String> {
        let is_laid_out =
            |format: Format| !format.is_one_file() && !matches!(format, Format::Crops | Format::Cutouts);
        let out = self.out.as_deref().filter(|_| self.export.is_some_and(is_laid_out))?;
        let within = |whole: fn(&Path) -> std::io::Result<PathBuf>| {
            let folder = whole(std::path::absolute(file).ok()?.parent()?).ok()?;
            let inside = folder.strip_prefix(whole(out).ok()?).ok()?.join(file.file_name()?);
            inside.components().all(|part| part != Component::ParentDir).then(|| inside.display().to_string())
        };
        // The first leaves links as they are, and the second sees through `..`.
        within(|path| std::path::absolute(path)).or_else(|| within(Path::canonicalize))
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
        let Some(destination) = &self.destination else { return Ok(()) };
        // A split that lies among the images was searched too, and must not be copied into itself.
        let is_copy = destination.own_files()?;
        let mut are_copies: Vec<bool> =
            files.iter().map(|file| destination.options.split.is_some() && is_copy(file)).collect();
        if are_copies.iter().all(|&is_copy| is_copy) {
            are_copies.fill(false);
        }
        let mut places = Vec::new();
        for ((image, file), _) in
            std::mem::take(&mut dataset.images).into_iter().zip(files).zip(are_copies).filter(|it| !it.1)
        {
            dataset.images.push(LabelledImage { file: self.exports.label_name(file)?, ..image });
            places.push(Place::from(file.clone()));
        }
        destination.write(dataset, &places, &[])
    }
}
