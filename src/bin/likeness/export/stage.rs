//! An export is made in a hidden folder and then moved into place. So one that fails leaves nothing, no file is ever
//! half written, and a new folder of any size takes one rename.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::output::write_atomically;

pub struct Stage<'a> {
    hidden: TempDir,
    folder: &'a Path,
}

impl<'a> Stage<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let hidden = std::fs::create_dir_all(folder).and_then(|()| TempDir::new_in(folder));
        Ok(Self { hidden: hidden.with_context(|| format!("cannot write in {}", folder.display()))?, folder })
    }

    pub fn add(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let file = self.hidden.path().join(path);
        let written = match std::fs::write(&file, bytes) {
            Err(error) if error.kind() == ErrorKind::NotFound => file
                .parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .and_then(|()| std::fs::write(&file, bytes)),
            written => written,
        };
        written.with_context(|| format!("cannot write {}", self.folder.join(path).display()))
    }

    pub fn finish(self) -> Result<()> {
        merge(self.hidden.path(), self.folder)
    }
}

fn merge(from: &Path, into: &Path) -> Result<()> {
    for entry in from.read_dir()?.collect::<Result<Vec<_>, _>>()? {
        let (source, target, is_folder) =
            (entry.path(), into.join(entry.file_name()), entry.file_type()?.is_dir());
        // A rename fails if another process has just made the folder, or if a link leads to another disk.
        if !(is_folder && target.exists()) && std::fs::rename(&source, &target).is_ok() {
            continue;
        }
        if is_folder { merge(&source, &target) } else { write_atomically(&target, &std::fs::read(source)?) }?;
    }
    Ok(())
}
