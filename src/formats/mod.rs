//! Files that users keep or exchange: bytes in, bytes out.

pub mod comparison;
pub mod counts;
pub mod detector;
pub mod distances;
pub mod labels;
pub mod measurements;
pub mod model;
pub mod predictions;
pub mod problem;
pub mod project;
pub(crate) mod spreadsheet;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The text of a UTF-8 file, without its byte order mark.
pub(crate) fn text(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes)
        .map_err(|_| Error::InvalidInput("the file is not UTF-8 text; save it as UTF-8".into()))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// Reads a JSON file. `kind` says what it should have been.
fn from_json<T: DeserializeOwned>(bytes: &[u8], kind: &str) -> Result<T> {
    serde_json::from_str(text(bytes)?).map_err(|cause| Error::InvalidInput(format!("not {kind}: {cause}")))
}
