//! The classes in a folder, and their images described.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use likeness::classify::{Description, Recipe, place_in_classes};
use likeness::{Network, Skipped};

use crate::batch;

/// Each class's name and images.
pub type Classes<Image = PathBuf> = Vec<(String, Vec<Image>)>;

/// The classes to learn, and those under `test` or `val` if the folder has such a split.
pub fn classes_in(root: &Path) -> Result<[Classes; 2]> {
    let files = batch::images_under(root)?;
    let within = |file: &PathBuf| {
        let names = file.strip_prefix(root).unwrap_or(file).iter().map(|name| name.to_string_lossy());
        names.collect::<Vec<_>>().join("/")
    };
    let placed = place_in_classes(&files.iter().map(within).collect::<Vec<_>>());
    let has_training = placed.iter().flatten().any(|own| !own.held_out);
    let (mut sides, mut loose) = ([BTreeMap::new(), BTreeMap::new()], 0);
    for (file, placement) in files.iter().zip(placed) {
        match placement {
            Some(own) => {
                let class: &mut Vec<_> =
                    sides[usize::from(own.held_out && has_training)].entry(own.label).or_default();
                class.push(file.clone());
            }
            None => loose += 1,
        }
    }
    if loose > 0 {
        eprintln!("likeness: images that are in no class's folder are left out: {loose}");
    }
    // An empty folder beside the classes is one that was meant to be filled.
    if sides[0].keys().any(|class| root.join(class).is_dir()) {
        for entry in root.read_dir()? {
            let path = entry?.path();
            if path.is_dir() && !batch::is_hidden(&path) {
                sides[0].entry(path.file_name().unwrap_or_default().to_string_lossy().into()).or_default();
            }
        }
    }
    Ok(sides.map(Vec::from_iter))
}

/// The readable images of some classes.
pub struct Described {
    pub classes: Classes<Description>,
    /// Their names, class after class.
    pub files: Vec<String>,
    pub skipped: Vec<Skipped>,
}

pub fn describe(classes: Classes, recipe: Recipe, network: Option<&Network>) -> Result<Described> {
    let all: Vec<PathBuf> = classes.iter().flat_map(|(_, files)| files.clone()).collect();
    let batch = batch::process_bytes(&all, |_, bytes| recipe.describe_file(bytes, network))?;
    let files = batch.done.iter().map(|(path, _)| path.display().to_string()).collect();
    let mut done = batch.done.into_iter().peekable();
    let mut readable = |files: Vec<PathBuf>| -> Vec<Description> {
        files
            .iter()
            .filter_map(|file| done.next_if(|(path, _)| path == file))
            .map(|(_, image)| image)
            .collect()
    };
    let classes = classes.into_iter().map(|(name, files)| (name, readable(files))).collect();
    Ok(Described { classes, files, skipped: batch.skipped })
}
