//! The measurements behind Locate's fitted tables. `docs/methods/locate.md` says how to use them.
//!
//!     locate_data background OUT PHOTO...            writes the statistics of clutter, for `background.bin`
//!     locate_data maps|proposals MODEL CACHE < RUNS  gives the decoder's or the prior's input, for `locate_fit.py`

use std::fs::File;
use std::io::{BufRead, BufWriter, Stdout, Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use likeness::Picture;
use likeness::features::gradients::{Background, Orientations};
use likeness::locate::fitting::{DecoderInput, decoder_inputs, prior_inputs};
use likeness::locate::{Example, PatchMemory};
use likeness::nn::dinov2::Network;
use likeness::plane::Plane;
use serde::Deserialize;
use serde_json::json;

/// A training image, with its boxes and whether those are all.
#[derive(Deserialize)]
struct Taught {
    file: PathBuf,
    boxes: Vec<Example>,
    whole: bool,
}

/// What to learn from, and the images to search.
#[derive(Deserialize)]
struct Episode {
    learned: bool,
    taught: Vec<Taught>,
    images: Vec<PathBuf>,
    /// Larger windows are passed over, to save time.
    most_patches: usize,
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

/// Writes a line of JSON, and then bytes whose number it gives.
fn send(out: &mut impl Write, mut header: serde_json::Value, bytes: &[u8]) -> Result<()> {
    header["bytes"] = bytes.len().into();
    writeln!(out, "{header}")?;
    Ok(out.write_all(bytes)?)
}

/// Sends the decoder's input for each window of each image.
fn maps(episode: Episode, memory: Option<Arc<PatchMemory>>, out: &mut impl Write) -> Result<()> {
    let taught = episode.taught.into_iter().map(|image| Ok((open(image.file)?, image.boxes, image.whole)));
    let inputs =
        decoder_inputs(&taught.collect::<Result<Vec<_>>>()?, memory.as_deref(), episode.most_patches)?;
    for file in episode.images {
        for DecoderInput { region, columns, rows, context, maps, descriptors } in inputs(&open(&file)?) {
            let rounded = maps.iter().map(|value| (value * 32.0).round() as i8).chain(descriptors);
            let header = json!({ "file": file, "region": region, "columns": columns, "rows": rows, "context": context });
            send(out, header, bytemuck::cast_slice(&rounded.collect::<Vec<_>>()))?;
        }
    }
    Ok(())
}

/// Sends the proposals in each image.
fn proposals(episode: Episode, memory: Option<Arc<PatchMemory>>, out: &mut impl Write) -> Result<()> {
    let taught = episode.taught.into_iter().map(|image| Ok((open(image.file)?, image.boxes, image.whole)));
    let inputs = prior_inputs(&taught.collect::<Result<Vec<_>>>()?, memory.as_deref())?;
    episode
        .images
        .iter()
        .try_for_each(|file| send(out, json!({ "file": file, "proposals": inputs(&open(file)?) }), &[]))
}

type Job = fn(Episode, Option<Arc<PatchMemory>>, &mut BufWriter<Stdout>) -> Result<()>;

/// Does a job for each line of standard input, and ends its answers with an empty one.
/// The network's patches are kept in the file `cache`, since they take most of the time.
fn serve(job: Job, model: &str, cache: &str) -> Result<()> {
    let memory = Arc::new(PatchMemory::new(Arc::new(Network::from_bytes(&std::fs::read(model)?)?), 1 << 32));
    memory.restore(&std::fs::read(cache).unwrap_or_default());
    let mut out = BufWriter::new(stdout());
    for line in stdin().lock().lines() {
        let episode: Episode = serde_json::from_str(&line?)?;
        let memory = episode.learned.then(|| memory.clone());
        job(episode, memory, &mut out).unwrap_or_else(|error| eprintln!("{error}"));
        send(&mut out, json!({}), &[])?;
        out.flush()?;
    }
    Ok(memory.save(BufWriter::new(File::create(cache)?))?)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["background", out, ref photos @ ..] => background(out, photos),
        ["proposals", model, cache] => serve(proposals, model, cache),
        ["maps", model, cache] => serve(maps, model, cache),
        _ => bail!("usage: locate_data background OUT PHOTO... | maps|proposals MODEL CACHE < RUNS"),
    }
}
