//! A trained detector as one file.
//!
//! It is the 8 bytes `LKDETECT`, a version (a little-endian `u32`), the CRC-32 of the rest (likewise), and then the
//! [`Detector`] in the postcard encoding. A detector is only the part that was learned, so the version must rise
//! whenever the features, the decoder or the prior that it runs with change.

use crate::locate::Detector;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"LKDETECT";
const VERSION: u32 = 1;
/// Several times the largest detector that learning can make.
const MAX_BYTES: u64 = 16 << 20;

/// Refuses a file that is too large to be a detector, before it is read.
pub fn check_size(bytes: u64) -> Result<()> {
    let refusal = || format!("the file is past the limit of {} MiB for a detector", MAX_BYTES >> 20);
    if bytes > MAX_BYTES { Err(Error::TooLarge(refusal())) } else { Ok(()) }
}

impl Detector {
    /// The detector as a file, which the page, the package and the command all read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("a detector is plain data");
        [MAGIC, [VERSION, crc32fast::hash(&body)].map(u32::to_le_bytes).as_flattened(), &body].concat()
    }

    /// Reads and checks a file that [`Self::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        check_size(file.len() as u64)?;
        let foreign = || Error::DamagedModel("the file is not a detector that Likeness has saved".into());
        let damaged =
            || Error::DamagedModel("the detector is cut short or corrupt; copy or save it again".into());
        let (fields, body) =
            file.strip_prefix(MAGIC).ok_or_else(foreign)?.split_first_chunk::<8>().ok_or_else(damaged)?;
        let [version, checksum] = bytemuck::cast::<_, [[u8; 4]; 2]>(*fields).map(u32::from_le_bytes);
        if version > VERSION {
            return Err(Error::NewerVersion(format!(
                "the detector has version {version}, and this release reads up to {VERSION}; update Likeness"
            )));
        }
        if version != VERSION || crc32fast::hash(body) != checksum {
            return Err(damaged());
        }
        postcard::from_bytes(body).ok().filter(Self::is_sound).ok_or_else(damaged)
    }
}
