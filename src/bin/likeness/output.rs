//! Standard output, and files written whole or not at all.

use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

/// Standard output, for people or for programs.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `result` as JSON, or else the text that `for_people` makes of it.
    pub fn report<T: Serialize>(self, result: &T, for_people: impl FnOnce(&T) -> String) -> Result<ExitCode> {
        let text = if self.json { serde_json::to_string(result)? } else { for_people(result) };
        self.bytes(format!("{}\n", text.trim_end()).as_bytes())
    }

    pub fn bytes(self, bytes: &[u8]) -> Result<ExitCode> {
        match std::io::stdout().lock().write_all(bytes) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

/// Refuses an output path that is one of the inputs, under any name. Call it before the work starts.
pub fn ensure_not_input(out: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    let clash =
        inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|path| path == target));
    ensure!(!clash, "{} is an input, and would be overwritten; choose another output", out.display());
    Ok(())
}

/// Fails now if the file `path` could not be written later. Call it before the work starts. It leaves nothing behind.
pub fn ensure_writable(path: &Path) -> Result<()> {
    ensure!(
        !path.is_dir() && !path.to_string_lossy().ends_with(std::path::is_separator),
        "cannot write {}: it is a folder, and a file's name is needed",
        path.display()
    );
    try_writing(path).with_context(|| format!("cannot write {}", path.display()))
}

/// Makes all of `path` that is missing, but under a temporary folder, so that its names are tried too.
fn try_writing(path: &Path) -> Result<()> {
    let path = std::path::absolute(path)?;
    let there = path.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok()).unwrap_or(&path);
    ensure!(there.is_dir(), "{} is not a folder", there.display());
    let trial = tempfile::tempdir_in(there).map_err(|error| std::io::Error::from(error.kind()))?;
    let names = path.strip_prefix(there)?.components().filter(|part| matches!(part, Component::Normal(_)));
    Ok(std::fs::create_dir_all(trial.path().join(names.collect::<PathBuf>()))?)
}

/// Writes beside `path` and renames, so that a crash leaves the old file or the new one.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
