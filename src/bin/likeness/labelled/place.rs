//! The files of a folder or a ZIP archive, alike.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use likeness::{Picture, raster};
use walkdir::WalkDir;
use zip::ZipArchive;

/// The limits of the page.
const MAX_ARCHIVE_BYTES: u64 = 8_000_000_000;
const MAX_ARCHIVE_FILES: usize = 200_000;

type Zip = Mutex<ZipArchive<BufReader<File>>>;

/// A file on disk or in an archive.
#[derive(Clone)]
pub struct Place {
    /// For a member of an archive, as if that were a folder.
    pub path: PathBuf,
    member: Option<(Arc<Zip>, usize)>,
}

impl From<PathBuf> for Place {
    fn from(path: PathBuf) -> Self {
        Self { path, member: None }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path.display().fmt(out)
    }
}

impl Place {
    /// The bytes of an image.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.read_within(raster::check_file_size).with_context(|| self.to_string())
    }

    pub fn open(&self) -> Result<Picture> {
        Picture::decode(&self.read()?).with_context(|| self.to_string())
    }

    /// Its bytes, unless `check` refuses their number.
    pub fn read_within(&self, check: fn(u64) -> likeness::Result<()>) -> Result<Vec<u8>> {
        let read = |file: &mut dyn Read, size: u64| {
            check(size)?;
            let mut bytes = Vec::with_capacity(size as usize + 1);
            // An archive may lie about the size.
            file.take(size + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let Some((zip, index)) = &self.member else {
            let mut file = File::open(&self.path)?;
            let size = file.metadata()?.len();
            return read(&mut file, size);
        };
        let mut zip = zip.lock().expect("reading does not panic");
        let mut member = zip.by_index(*index)?;
        let size = member.size();
        read(&mut member, size)
    }
}

/// The files at a path, without hidden ones, by name. Each is named as the page would if the path were dropped on it.
pub fn list(path: &Path) -> Result<Vec<(String, Place)>> {
    let list = || {
        let whole = path.canonicalize()?;
        let is_archive = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        let top =
            |name: Option<&std::ffi::OsStr>| name.unwrap_or("_".as_ref()).to_string_lossy().into_owned();
        match whole.is_dir() {
            true => in_folder(path, &top(whole.file_name())),
            false if is_archive => in_archive(path, &top(path.file_stem())),
            false => Ok(vec![(top(path.file_name()), path.to_path_buf().into())]),
        }
    };
    list().with_context(|| path.display().to_string())
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn in_folder(folder: &Path, top: &str) -> Result<Vec<(String, Place)>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()))
    {
        // A broken link or a closed folder is listed, so that reading it names it.
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Err(error) if error.depth() == 0 => return Err(error.into()),
            Err(error) if error.loop_ancestor().is_none() => error.path().unwrap_or(folder).into(),
            _ => continue,
        };
        let inside = path.strip_prefix(folder)?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        files.push((format!("{top}/{inside}"), Place::from(path)));
    }
    files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

fn in_archive(path: &Path, top: &str) -> Result<Vec<(String, Place)>> {
    let mut zip =
        ZipArchive::new(BufReader::new(File::open(path)?)).context("the archive is damaged or cut short")?;
    let (mut names, mut bytes) = (Vec::new(), 0_u64);
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index)?;
        bytes = bytes.saturating_add(member.size());
        ensure!(
            index < MAX_ARCHIVE_FILES && bytes <= MAX_ARCHIVE_BYTES,
            "the archive is past the limit of 8 GB or 200,000 files; unpack it and name the folder"
        );
        let name = member.name()?;
        let parts: Vec<&str> =
            name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        if !name.ends_with(['/', '\\']) && !parts.is_empty() && !parts.iter().any(|part| is_hidden(part)) {
            names.push((parts.join("/"), index));
        }
    }
    names.sort_unstable();
    let zip = Arc::new(Mutex::new(zip));
    let file = |(name, index)| {
        (format!("{top}/{name}"), Place { path: path.join(&name), member: Some((zip.clone(), index)) })
    };
    Ok(names.into_iter().map(file).collect())
}
