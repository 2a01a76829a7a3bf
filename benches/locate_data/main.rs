//! The measurements behind Locate's two fitted tables. `docs/methods/locate.md` says how to use them.
//!
//!     locate_data background OUT PHOTO...      writes the statistics of clutter, for `background.bin`
//!     locate_data candidates [MODEL] < RUNS    lists every judged pose, for `locate_fit.py`

use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use likeness::features::gradients::{Background, Orientations};
use likeness::features::patches::Network;
use likeness::locate::{Example, Finder, LocateOptions, PatchMemory};
use likeness::plane::Plane;
use likeness::{Picture, Rect};
use rayon::prelude::*;
use serde::Deserialize;

/// One example, and the images to search for it.
#[derive(Deserialize)]
struct Run {
    example: PathBuf,
    #[serde(rename = "box")]
    bounds: Rect,
    images: Vec<PathBuf>,
}

fn open(path: impl AsRef<Path>) -> Result<Picture> {
    Ok(Picture::decode(&std::fs::read(path)?)?)
}

/// Photos are taken at three sizes in turn and both ways round, so that no scale or facing is favoured.
fn background(out: &str, photos: &[&str]) -> Result<()> {
    let mut images = Vec::new();
    for (photo, longest) in photos.iter().zip([200, 150, 120].into_iter().cycle()) {
        let picture = open(photo)?.fit(longest);
        let (width, height) = (picture.width(), picture.height());
        images.push(Orientations::of(&Plane::from_fn(width, height, |x, y| picture.pixel(x, y)), 4));
        images.push(Orientations::of(
            &Plane::from_fn(width, height, |x, y| picture.pixel(width - 1 - x, y)),
            4,
        ));
    }
    Ok(std::fs::write(out, Background::measure(&images).to_bytes())?)
}

/// Prints a line of JSON for each image of each run: the names of the columns, and a row for each pose.
fn candidates(model: Option<&str>) -> Result<()> {
    let load = |path| -> Result<_> { Ok(Arc::new(Network::from_bytes(&std::fs::read(path)?)?)) };
    let memory = model.map(load).transpose()?.map(|network| Arc::new(PatchMemory::new(network, 1 << 30)));
    for run in serde_json::from_reader::<_, Vec<Run>>(stdin().lock())? {
        let mut finder = Finder::new(LocateOptions::default(), memory.clone())?;
        finder
            .add_example(&open(&run.example)?, Example { bounds: Some(run.bounds), ..Example::default() })?;
        let table = |image| Ok(serde_json::to_string(&finder.candidates(&open(image)?)?)?);
        for line in run.images.par_iter().map(table).collect::<Result<Vec<String>>>()? {
            writeln!(stdout(), "{line}")?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["background", out, ref photos @ ..] => background(out, photos),
        ["candidates"] => candidates(None),
        ["candidates", model] => candidates(Some(model)),
        _ => bail!("usage: locate_data background OUT PHOTO... | candidates [MODEL] < RUNS"),
    }
}
