//! Which files in a folder an export wrote, so that the next one can tell them from the user's own.
//!
//! A line holds a version, the author, a file's checksum and length, and its path. Lines are only ever added, in one
//! write and before their files, so several processes can fill one folder.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

const NAME: &str = ".likeness-exports";
const VERSION: &str = "1";

/// Where the labels in a file are from.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Author {
    /// A search guessed them.
    Locate,
    /// They are people's labels, which no guess may replace.
    Convert,
}

impl Author {
    fn name(self) -> &'static str {
        ["locate", "convert"][self as usize]
    }
}

/// What tells one content from another.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:08x}-{}", crc32fast::hash(bytes), bytes.len())
}

/// The author of each fingerprint and path.
pub struct Ledger(HashMap<String, Author>);

impl Ledger {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let bytes = match std::fs::read(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Vec::new()
            }
            read => read.with_context(|| path.display().to_string())?,
        };
        let entry = |line: &str| {
            let (author, file) = line.strip_prefix(VERSION)?.strip_prefix(' ')?.split_once(' ')?;
            Some((file.into(), [Author::Locate, Author::Convert].into_iter().find(|it| it.name() == author)?))
        };
        Ok(Self(String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Who wrote this to the file, if an export did.
    pub fn author(&self, path: &str, fingerprint: &str) -> Option<Author> {
        self.0.get(&format!("{fingerprint} {path}")).copied()
    }
}

/// Adds files to a folder's ledger, each as its path and its fingerprint.
pub fn add(folder: &Path, author: Author, files: &[(&str, String)]) -> Result<()> {
    let line =
        |(path, fingerprint): &(&str, String)| format!("{VERSION} {} {fingerprint} {path}\n", author.name());
    let (path, lines) = (folder.join(NAME), files.iter().map(line).collect::<String>());
    let written = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut it| it.write_all(lines.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
