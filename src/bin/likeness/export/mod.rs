//! Writes an export to disk, and over nothing but what an earlier export left as it was.

mod ledger;
mod stage;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use likeness::Picture;
use likeness::formats::labels::{self, Content, Dataset, Entry, ExportOptions, Format};
use rayon::prelude::*;

pub use self::ledger::Author;
use self::ledger::{Ledger, fingerprint};
use self::stage::Stage;
use crate::arguments::share;
use crate::labelled::Place;
use crate::output::ensure_writable;

/// How to write an export, whatever it is of.
#[derive(clap::Args, Clone, Copy)]
pub struct Manner {
    /// With yolo: copy the images too, and set this share of those with no side yet aside for validation
    #[arg(long, value_name = "SHARE", requires = "export", value_parser = share::<f64>)]
    split: Option<f64>,
    /// Copy the images too, to where the format's readers look for them
    #[arg(long, requires = "export")]
    with_images: bool,
    /// Replace files that no export wrote, or that were changed since
    #[arg(long, requires = "export")]
    overwrite: bool,
}

pub struct Destination<'a> {
    out: &'a Path,
    manner: Manner,
    author: Author,
    pub options: ExportOptions,
}

/// A file that is in the way of an entry.
struct Obstacle {
    entry: usize,
    fingerprint: String,
    is_same: bool,
}

impl<'a> Destination<'a> {
    /// Refuses what is bound to fail.
    pub fn new(format: Format, out: &'a Path, manner: Manner, author: Author) -> Result<Self> {
        let mut options = ExportOptions::new(format);
        (options.split, options.with_images) = (manner.split, manner.with_images);
        Dataset::default().export(options.clone())?;
        let (wrong, kind) =
            if format.is_one_file() { (out.is_dir(), "file") } else { (out.is_file(), "folder") };
        ensure!(!wrong, "{} is not a {kind}, which this format needs", out.display());
        ensure_writable(&if format.is_one_file() { out.into() } else { out.join("labels.txt") })?;
        Ok(Self { out, manner, author, options })
    }

    /// The folder that holds the export and its ledger.
    fn folder(&self) -> &'a Path {
        let parent = || self.out.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        if self.options.format.is_one_file() { parent() } else { self.out }
    }

    fn entries(&self, dataset: Dataset) -> Result<Vec<Entry>> {
        let mut options = self.options.clone();
        for side in ["train", "val", "test"].iter().filter(|_| self.manner.split.is_some()) {
            let files = self.out.join("images").join(side).read_dir().into_iter().flatten().flatten();
            let names = files
                .map(|file| file.file_name().to_string_lossy().into_owned())
                .filter(|it| !it.starts_with('.'));
            options.present.extend(names.map(|name| format!("images/{side}/{name}")));
        }
        let mut entries = dataset.export(options)?;
        if self.options.format.is_one_file() {
            entries[0].path = self.out.file_name().unwrap_or_default().to_string_lossy().into();
        }
        Ok(entries)
    }

    fn target(&self, entry: &Entry) -> PathBuf {
        if self.options.format.is_one_file() { self.out.into() } else { self.out.join(&entry.path) }
    }

    /// Tells the files that an export to here wrote, and that were not changed since.
    pub fn own_files(&self) -> Result<impl Fn(&Path) -> bool + 'a> {
        let (ledger, folder) = (Ledger::read(self.folder())?, self.folder().canonicalize().ok());
        Ok(move |path: &Path| {
            let is_own = || {
                let name = path
                    .canonicalize()
                    .ok()?
                    .strip_prefix(folder.as_ref()?)
                    .ok()?
                    .to_str()?
                    .replace('\\', "/");
                ledger.author(&name, &fingerprint(&std::fs::read(path).ok()?))
            };
            !ledger.is_empty() && is_own().is_some()
        })
    }

    /// Refuses an export of these images that would replace the user's labels, before their boxes are known.
    pub fn check(&self, images: Dataset) -> Result<()> {
        let mut entries = self.entries(images)?;
        entries.retain(|entry| !matches!(entry.content, Content::Copy(_)));
        let mut obstacles = self.obstacles(&entries, &[])?;
        obstacles.iter_mut().for_each(|obstacle| obstacle.is_same = false);
        self.refuse_losses(&entries, &obstacles)
    }

    /// `images` are where the dataset's are. A file among `sources` is never taken for an export's own afterwards.
    pub fn write(&self, dataset: Dataset, images: &[Place], sources: &[Place]) -> Result<()> {
        let mut entries = self.entries(dataset)?;
        let obstacles = self.obstacles(&entries, images)?;
        self.refuse_losses(&entries, &obstacles)?;
        let (same, replaced): (Vec<_>, Vec<_>) = obstacles.iter().partition(|obstacle| obstacle.is_same);
        let replaced: Vec<&Entry> = replaced.iter().map(|obstacle| &entries[obstacle.entry]).collect();
        if let Some(image) = self.among(&replaced, images).iter().next() {
            bail!("{image} is an input, and would be overwritten; choose another output");
        }
        let theirs = self.among(&replaced, sources);
        let same: HashSet<String> =
            same.iter().map(|obstacle| entries[obstacle.entry].path.clone()).collect();
        entries.retain(|entry| !same.contains(&entry.path));
        if entries.is_empty() {
            return Ok(());
        }
        let stage = Stage::new(self.folder())?;
        let written = entries.par_iter().map_init(
            || None,
            |decoded, entry| {
                let bytes = bytes_of(&entry.content, images, decoded)?;
                stage.add(&entry.path, &bytes).map(|()| (&*entry.path, fingerprint(&bytes)))
            },
        );
        let mut written: Vec<(&str, String)> = written.collect::<Result<_>>()?;
        written.retain(|(path, _)| !theirs.contains(*path));
        ledger::add(self.folder(), self.author, &written)?;
        stage.finish()
    }

    /// The paths of the entries that would replace one of these files, under any name.
    fn among(&self, entries: &[&Entry], files: &[Place]) -> BTreeSet<String> {
        let files = files.iter().filter(|_| !entries.is_empty());
        let files: HashSet<PathBuf> = files.filter_map(|file| file.path.canonicalize().ok()).collect();
        let is_among =
            |entry: &&&Entry| self.target(entry).canonicalize().is_ok_and(|path| files.contains(&path));
        entries.iter().filter(is_among).map(|entry| entry.path.clone()).collect()
    }

    fn obstacles(&self, entries: &[Entry], images: &[Place]) -> Result<Vec<Obstacle>> {
        if !self.out.exists() {
            return Ok(Vec::new());
        }
        let obstacle = |decoded: &mut _, (at, entry): (usize, &Entry)| {
            let old = std::fs::read(self.target(entry)).ok()?;
            // An empty label file says that its image holds nothing, but `mktemp` says nothing.
            if old.is_empty() && self.options.format.is_one_file() {
                return None;
            }
            let new = bytes_of(&entry.content, images, decoded);
            Some(new.map(|new| Obstacle { entry: at, fingerprint: fingerprint(&old), is_same: *new == old }))
        };
        entries.par_iter().enumerate().map_init(|| None, obstacle).flatten().collect()
    }

    /// The ledger is read after the files were, so that it has whatever another process wrote meanwhile.
    fn refuse_losses(&self, entries: &[Entry], obstacles: &[Obstacle]) -> Result<()> {
        if self.manner.overwrite || obstacles.is_empty() {
            return Ok(());
        }
        let ledger = Ledger::read(self.folder())?;
        let is_loss = |it: &&Obstacle| {
            !it.is_same
                && !ledger
                    .author(&entries[it.entry].path, &it.fingerprint)
                    .is_some_and(|its| its <= self.author)
        };
        let mut losses = obstacles.iter().filter(is_loss);
        let Some(first) = losses.next() else { return Ok(()) };
        let more = match losses.count() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        bail!(
            "nothing was written, since that would replace your {}{more}; choose another --out, or pass --overwrite",
            self.target(&entries[first.entry]).display()
        )
    }
}

/// `decoded` keeps a photo from one of its crops to the next.
fn bytes_of<'a>(
    content: &'a Content,
    images: &[Place],
    decoded: &mut Option<(usize, Picture)>,
) -> Result<Cow<'a, [u8]>> {
    Ok(match content {
        Content::Text(text) => text.as_bytes().into(),
        Content::Bytes(bytes) => bytes.into(),
        Content::Copy(image) => images[*image].read()?.into(),
        Content::Crop(image, bounds, outline) => {
            let known = decoded.take().filter(|(known, _)| known == image);
            let (_, picture) =
                decoded.insert(known.map_or_else(|| images[*image].open().map(|it| (*image, it)), Ok)?);
            labels::crop(picture, *bounds, outline.as_ref())?.into()
        }
    })
}
