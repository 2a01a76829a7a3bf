//! A folder or ZIP archive of images with their labels, in any format.

mod place;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use likeness::formats::labels::{self, Dataset, Imported, LabelFile, LabelledImage};
use likeness::{Skipped, raster};
use rayon::prelude::*;

pub use self::place::Place;
use crate::batch::is_image;

/// More would push the rest of what a command says off the screen. `--json` lists them all.
const MAX_NOTICES: usize = 20;

pub struct Labelled {
    /// Its images are named from the folder's own name on.
    pub dataset: Dataset,
    /// Where each of the dataset's images is.
    pub images: Vec<Place>,
    /// The images that no labels list.
    pub unlabelled: Vec<(LabelledImage, Place)>,
    /// The files that labels were looked for in.
    pub label_files: Vec<Place>,
    pub skipped: Vec<Skipped>,
    has_labels: bool,
}

impl Labelled {
    /// Fails unless some file at `path` held labels.
    pub fn ensure_labels(&self, path: &Path) -> Result<()> {
        ensure!(self.has_labels, "no labels could be read in {}", path.display());
        Ok(())
    }
}

/// The images that the labels in a folder list. What is left out is named on standard error.
pub fn read(folder: &Path) -> Result<Labelled> {
    let labelled = read_with(folder, &[], |_| false)?;
    labelled.ensure_labels(folder)?;
    Ok(labelled)
}

/// As [`read`], with the labels at `elsewhere`, if any, in place of the folder's own, and without some files.
pub fn read_with(
    folder: &Path,
    elsewhere: &[PathBuf],
    is_left_out: impl Fn(&Path) -> bool,
) -> Result<Labelled> {
    let mut files = place::list(folder)?;
    files.retain(|(_, place)| !is_left_out(&place.path));
    let own = files.len();
    for path in elsewhere {
        let prefix = way_to(path, folder).unwrap_or_default();
        files.extend(place::list(path)?.into_iter().map(|(name, place)| (format!("{prefix}{name}"), place)));
    }
    let are_labels = labels::find_labels(&files.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>());
    let (mut photos, mut sheets) = (Vec::new(), Vec::new());
    for (at, (file, is_labels)) in files.into_iter().zip(are_labels).enumerate() {
        match is_labels {
            true if elsewhere.is_empty() || at >= own => sheets.push(file),
            false if at < own && is_image(&file.1.path) => photos.push(file),
            _ => {}
        }
    }
    ensure!(!photos.is_empty(), "no images were found in {}", folder.display());

    let mut skipped = Vec::new();
    let sizes = each(&photos, &mut skipped, |place| {
        Ok(raster::upright_size(&place.read_within(raster::check_file_size)?)?)
    });
    let image = |&(at, [width, height]): &(usize, [usize; 2])| LabelledImage {
        file: photos[at].0.clone(),
        width,
        height,
        ..Default::default()
    };
    let images: Vec<LabelledImage> = sizes.iter().map(image).collect();
    let contents = each(&sheets, &mut skipped, |place| place.read_within(labels::check_file_size));
    let files: Vec<LabelFile> =
        contents.iter().map(|(at, bytes)| LabelFile { path: &sheets[*at].0, bytes }).collect();
    let Imported { dataset, skipped: left_out, has_labels } = labels::import(&files, &images);

    if !left_out.is_empty() {
        let given: HashMap<&str, &Place> =
            photos.iter().chain(&sheets).map(|(name, place)| (&**name, place)).collect();
        let as_given =
            |it: Skipped| Skipped { file: given.get(&*it.file).map_or(it.file, |it| it.to_string()), ..it };
        skipped.extend(left_out.into_iter().map(as_given));
    }
    announce(&skipped);
    ensure!(!images.is_empty(), "none of the images in {} could be read", folder.display());

    let (mut listed, mut places, mut unlabelled) = (dataset.images.iter().peekable(), Vec::new(), Vec::new());
    for (image, (at, _)) in images.into_iter().zip(sizes) {
        match listed.next_if(|listed| listed.file == image.file) {
            Some(_) => places.push(photos[at].1.clone()),
            None => unlabelled.push((image, photos[at].1.clone())),
        }
    }
    let label_files = sheets.into_iter().map(|(_, place)| place).collect();
    Ok(Labelled { dataset, images: places, unlabelled, label_files, skipped, has_labels })
}

/// The folders from `folder` itself down to a path in it, so that labels there keep their places.
fn way_to(path: &Path, folder: &Path) -> Option<String> {
    let (path, folder) = (path.canonicalize().ok()?, folder.canonicalize().ok()?);
    let way =
        path.parent().filter(|parent| parent.starts_with(&folder))?.strip_prefix(folder.parent()?).ok()?;
    Some(way.iter().map(|part| part.to_string_lossy() + "/").collect())
}

/// What `work` makes of each file that it does not fail on, with the file's place in the list.
fn each<T: Send>(
    files: &[(String, Place)],
    skipped: &mut Vec<Skipped>,
    work: impl Fn(&Place) -> Result<T> + Sync,
) -> Vec<(usize, T)> {
    let results: Vec<Result<T>> = files.par_iter().map(|(_, place)| work(place)).collect();
    let mut skip = |at: usize, error: anyhow::Error| {
        let code = error.downcast_ref().map_or("io", likeness::Error::code);
        skipped.push(Skipped { file: files[at].1.to_string(), code, message: error.to_string() });
    };
    results
        .into_iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.map_err(|error| skip(at, error)).ok()?)))
        .collect()
}

fn announce(skipped: &[Skipped]) {
    for Skipped { file, message, .. } in skipped.iter().take(MAX_NOTICES) {
        eprintln!("likeness: skipped {file}: {message}");
    }
    if skipped.len() > MAX_NOTICES {
        eprintln!("likeness: and {} more, which --json lists", skipped.len() - MAX_NOTICES);
    }
}
