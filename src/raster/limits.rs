//! What is refused, and in which words.

use std::fmt::Display;

use crate::{Error, Result};

/// The most pixels that an image may have.
pub const MAX_PIXELS: u64 = 128_000_000;
/// The most along one side, as in libpng. Filters take memory for each row and column, however short.
pub const MAX_SIDE: usize = 1_000_000;
/// The most bytes that an image file may have, and that its samples may take once unpacked.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Refuses a file that is too large to be an image, before it is read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(Error::TooLarge(format!(
            "the file has {} MiB, past the limit of 1 GiB",
            bytes.div_ceil(1 << 20)
        )));
    }
    Ok(())
}

/// Refuses an image from its header, before memory is taken for it.
pub(super) fn check_size([width, height]: [usize; 2], bytes_per_pixel: usize) -> Result<()> {
    let pixels = width as u64 * height as u64;
    let past =
        |limit| Err(Error::TooLarge(format!("the image is {width} x {height}, past the limit of {limit}")));
    match pixels {
        0 => Err(damaged("it has no pixels")),
        _ if pixels > MAX_PIXELS => past("128 megapixels"),
        _ if width.max(height) > MAX_SIDE => past("a million pixels a side"),
        _ if pixels * bytes_per_pixel as u64 > MAX_FILE_BYTES => past("1 GiB of samples"),
        _ => Ok(()),
    }
}

pub(super) fn unsupported(what: impl Display) -> Error {
    Error::UnsupportedFormat(format!("{what} cannot be read here; save the image as JPEG or PNG"))
}

pub(super) fn past_memory_limit() -> Error {
    Error::TooLarge("a part of the image or of its metadata is past the memory limit".into())
}

pub(super) fn cut_short() -> Error {
    Error::DamagedImage("the file is cut short; copy or download it again".into())
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::DamagedImage(format!("the image is damaged: {}", cause.to_string().trim()))
}
