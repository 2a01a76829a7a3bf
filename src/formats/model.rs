//! A trained classifier as one file.
//!
//! It is the 8 bytes `LIKENESS`, a version (a little-endian `u32`), the CRC-32 of the rest (likewise), and then
//! the [`Model`] in the postcard encoding. The version rises whenever that changes, or a recipe measures anything
//! differently. Version 2 adds what tells an unfamiliar image, and the classes of the examples.

use serde::Deserialize;

use crate::classify::Model;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"LIKENESS";
const VERSION: u32 = 2;
/// Three times the largest model that training can make.
const MAX_BYTES: u64 = 128 << 20;

/// Refuses a file that is too large to be a model, before it is read.
pub fn check_size(bytes: u64) -> Result<()> {
    let refusal = || format!("the file is past the limit of {} MiB for a trained model", MAX_BYTES >> 20);
    if bytes > MAX_BYTES { Err(Error::TooLarge(refusal())) } else { Ok(()) }
}

impl Model {
    /// The model as a file, which the page, the package and the command all read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("a model is plain data");
        [MAGIC, [VERSION, crc32fast::hash(&body)].map(u32::to_le_bytes).as_flattened(), &body].concat()
    }

    /// Reads and checks a file that [`Self::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        check_size(file.len() as u64)?;
        let foreign = || Error::DamagedModel("the file is not a model that Likeness has trained".into());
        let damaged =
            || Error::DamagedModel("the model is cut short or corrupt; copy or train it again".into());
        let rest = file.strip_prefix(MAGIC).ok_or_else(foreign)?;
        let (fields, body) = rest.split_first_chunk::<8>().ok_or_else(damaged)?;
        let [version, checksum] = bytemuck::cast::<_, [[u8; 4]; 2]>(*fields).map(u32::from_le_bytes);
        if version > VERSION {
            return Err(Error::NewerVersion(format!(
                "the model has version {version}, and this release reads up to {VERSION}; update Likeness"
            )));
        }
        if version == 0 || crc32fast::hash(body) != checksum {
            return Err(damaged());
        }
        let mut body = postcard::Deserializer::from_bytes(body);
        let model =
            if version == 1 { Self::deserialize_version_1(&mut body) } else { Self::deserialize(&mut body) };
        model.ok().filter(Self::is_sound).ok_or_else(damaged)
    }
}
