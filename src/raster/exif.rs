//! What EXIF says about the pixels: which way up they are, and in which colour space.

use std::io::Cursor;

use image::metadata::Orientation;
use moxcms::ColorProfile;
use oxiarc_tiff::{Directory, EndianReader, Header, Limits, Tag, Value, Warnings};

use super::Stored;

const COLOUR_SPACE: u16 = 0xA001;
const INTEROPERABILITY_INDEX: u16 = 1;
/// Not in the standard, but Sony and others write it.
const ADOBE_RGB: u64 = 2;
const SRGB: u64 = 1;

impl Stored {
    /// Follows the EXIF block of any format, unless a profile has said otherwise. A faulty one is ignored.
    pub(super) fn with_exif(mut self, exif: Option<&[u8]>) -> Self {
        self.orientation = orientation(exif);
        if self.profile.is_none() && exif.and_then(|exif| Exif::new(exif)?.names_adobe_rgb()) == Some(true) {
            self.profile = Some(ColorProfile::new_adobe_rgb());
        }
        self
    }
}

pub fn orientation(exif: Option<&[u8]>) -> Orientation {
    let code = exif
        .and_then(Exif::new)
        .and_then(|exif| exif.number(exif.header.first_ifd, Tag::Orientation.to_u16()));
    code.and_then(|code| Orientation::from_exif(code as u8)).unwrap_or(Orientation::NoTransforms)
}

/// A TIFF file, with or without pixels.
struct Exif<'a> {
    bytes: &'a [u8],
    header: Header,
}

impl<'a> Exif<'a> {
    fn new(bytes: &'a [u8]) -> Option<Self> {
        // JPEG's prefix is often carried along into PNG and WebP.
        let bytes = bytes.strip_prefix(b"Exif\0\0").unwrap_or(bytes);
        Some(Self { bytes, header: Header::read_from(&mut Cursor::new(bytes)).ok()? })
    }

    /// A value that is small enough to be in the directory at `offset` itself.
    fn value(&self, offset: u64, tag: u16) -> Option<Value> {
        let Header { endian, variant, .. } = self.header;
        let mut reader = EndianReader::new(Cursor::new(self.bytes), endian).ok()?;
        let directory =
            Directory::read(&mut reader, offset, variant, &Limits::default(), &mut Warnings::new());
        directory.ok()?.get_raw(tag)?.inline_value(endian).ok()?
    }

    fn number(&self, offset: u64, tag: u16) -> Option<u64> {
        self.value(offset, tag)?.first_u64()
    }

    /// Cameras set to Adobe RGB embed no profile, but mark the file with DCF's "option" code, R03.
    fn names_adobe_rgb(&self) -> Option<bool> {
        let exif = self.number(self.header.first_ifd, Tag::ExifIfd.to_u16())?;
        if let Some(space @ (SRGB | ADOBE_RGB)) = self.number(exif, COLOUR_SPACE) {
            return Some(space == ADOBE_RGB);
        }
        let interoperability = self.number(exif, Tag::InteroperabilityIfd.to_u16())?;
        Some(self.value(interoperability, INTEROPERABILITY_INDEX)?.as_str()?.starts_with("R03"))
    }
}
