//! Many image files on all cores: finding them, reading them, and setting the bad ones aside.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ParallelProgressIterator, ProgressBar, ProgressFinish, ProgressStyle};
use likeness::raster::check_file_size;
use likeness::{Picture, Skipped};
use rayon::prelude::*;
use walkdir::WalkDir;

/// Formats that cannot be read are listed too, so that they are reported rather than passed over.
const IMAGE_EXTENSIONS: [&str; 13] =
    ["jpg", "jpeg", "jpe", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "heic", "heif", "avif"];

/// Files as given, folders as the images under them by name, and `-` as the lines of standard input.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for argument in arguments {
        if argument == Path::new("-") {
            let lines: Vec<String> = std::io::stdin().lock().lines().collect::<Result<_, _>>()?;
            files.extend(lines.iter().filter(|line| !line.trim().is_empty()).map(PathBuf::from));
        } else if argument.is_dir() {
            files.extend(images_under(argument)?);
        } else {
            files.push(argument.clone());
        }
    }
    Ok(files)
}

/// The image files in a folder and its subfolders, without hidden ones. A dangling link or a locked subfolder is listed
/// too, so that it is reported as skipped.
pub fn images_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let mut images = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                images.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) if error.depth() == 0 => return Err(error.into()),
            // A link back to a folder above adds nothing.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let matters = |path: &&Path| is_image(path) || path.is_dir() || path.extension().is_none();
                images
                    .extend(error.path().filter(|path| !is_hidden(path)).filter(matters).map(PathBuf::from));
            }
        }
    }
    images.sort();
    Ok(images)
}

pub fn is_image(path: &Path) -> bool {
    IMAGE_EXTENSIONS.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

/// Reads one image file whose failure ends the command.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_within_limit(path).with_context(|| path.display().to_string())
}

/// Opens one image whose failure ends the command.
pub fn open(path: &Path) -> Result<Picture> {
    Picture::decode(&read(path)?).with_context(|| path.display().to_string())
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>> {
    check_file_size(path.metadata()?.len())?;
    Ok(std::fs::read(path)?)
}

/// What became of each file, in input order.
pub struct Batch<T> {
    pub done: Vec<(PathBuf, T)>,
    pub skipped: Vec<Skipped>,
}

/// Runs `work` on each file's image. Fails only if no file could be read.
pub fn process<T: Send>(
    files: &[PathBuf],
    work: impl Fn(&Path, Picture) -> likeness::Result<T> + Sync,
) -> Result<Batch<T>> {
    process_bytes(files, |path, bytes| work(path, Picture::decode(bytes)?))
}

/// As [`process`], for work that decodes the image itself.
pub fn process_bytes<T: Send>(
    files: &[PathBuf],
    work: impl Fn(&Path, &[u8]) -> likeness::Result<T> + Sync,
) -> Result<Batch<T>> {
    ensure!(!files.is_empty(), "no images were found");
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(files.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let attempt = |path: &PathBuf| {
        let skip = |code, message: String| {
            bar.suspend(|| eprintln!("likeness: skipped {}: {message}", path.display()));
            Skipped { file: path.display().to_string(), code, message }
        };
        let bytes = read_within_limit(path).map_err(|error| {
            skip(error.downcast_ref().map_or("io", likeness::Error::code), error.to_string())
        })?;
        work(path, &bytes).map_err(|error| skip(error.code(), error.to_string()))
    };
    let outcomes: Vec<_> = files.par_iter().with_max_len(1).progress_with(bar.clone()).map(attempt).collect();
    let mut batch = Batch { done: Vec::new(), skipped: Vec::new() };
    for (path, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok(result) => batch.done.push((path.clone(), result)),
            Err(skipped) => batch.skipped.push(skipped),
        }
    }
    ensure!(!batch.done.is_empty(), "none of the files could be read");
    Ok(batch)
}
