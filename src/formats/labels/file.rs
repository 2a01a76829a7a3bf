//! A file to import.

use crate::{Error, Result};

/// COCO's own training labels take 450 MiB.
const MAX_BYTES: u64 = 512 << 20;

/// A file that may hold labels or the names of classes. Its name and contents give its format.
#[derive(Clone, Copy, Debug)]
pub struct LabelFile<'a> {
    /// Its path.
    pub path: &'a str,
    /// Its contents.
    pub bytes: &'a [u8],
}

/// Refuses a file that is too large to be labels, before it is read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        Err(Error::TooLarge("the file is past the limit of 512 MiB".into()))
    } else {
        Ok(())
    }
}
