//! Which image a label file speaks of. Its paths come from another machine or another layout, so
//! paths are compared from their ends, without letter case, and a tie is never guessed.

use std::collections::BTreeMap;

use super::names::{relative_path, split_extension};

/// Folders that say what kind of file they hold, not which.
const KINDS: [&str; 4] = ["images", "labels", "jpegimages", "annotations"];

/// Gives text in Unicode's composed form, NFC. macOS stores an accent apart from its letter.
pub(crate) type Compose = fn(&str) -> String;

/// A path's folders from the inside out, and its name.
struct Path {
    folders: Vec<String>,
    name: String,
}

impl Path {
    fn new(file: &str, compose: Compose) -> Self {
        let path = compose(&relative_path(file).to_lowercase());
        let mut parts = path.rsplit('/');
        let name = parts.next().unwrap_or_default().into();
        Self { folders: parts.filter(|part| !KINDS.contains(part)).map(String::from).collect(), name }
    }

    fn stem(&self) -> &str {
        split_extension(&self.name).0
    }
}

/// How well a path fits an image: by how many folders they share, whether those are all that set the
/// image apart, and whether the extension agrees.
pub(super) type Fit = (usize, bool, bool);

/// The images that labels can belong to.
pub(super) struct Index {
    paths: Vec<Path>,
    /// How many outer folders hold every image.
    common: usize,
    /// Each image under its name, and under its name less the extension.
    by_name: BTreeMap<String, Vec<usize>>,
    compose: Compose,
}

impl Index {
    pub fn new<'a>(files: impl Iterator<Item = &'a str>, compose: Compose) -> Self {
        let paths: Vec<Path> = files.map(|file| Path::new(file, compose)).collect();
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (image, path) in paths.iter().enumerate() {
            by_name.entry(path.name.clone()).or_default().push(image);
            if path.stem() != path.name {
                by_name.entry(path.stem().into()).or_default().push(image);
            }
        }
        let outer = |path: &Path| {
            path.folders.iter().rev().zip(paths[0].folders.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        Self { common: paths.iter().map(outer).min().unwrap_or(0), paths, by_name, compose }
    }

    /// The images that fit a path best, if any has its name.
    pub fn best(&self, file: &str) -> Option<(Fit, Vec<usize>)> {
        let wanted = Path::new(file, self.compose);
        let candidates = self.by_name.get(&wanted.name).or_else(|| self.by_name.get(wanted.stem()))?;
        let fit = |&image: &usize| {
            let path = &self.paths[image];
            let shared = path.folders.iter().zip(&wanted.folders).take_while(|(a, b)| a == b).count();
            (
                shared,
                shared + self.common >= path.folders.len(),
                path.name == wanted.name || path.name == wanted.stem(),
            )
        };
        let best = candidates.iter().map(fit).max()?;
        Some((best, candidates.iter().copied().filter(|image| fit(image) == best).collect()))
    }
}
