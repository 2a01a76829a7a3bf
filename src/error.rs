//! The one error type. Its codes are stable: scripts and the JavaScript API match on them.

use serde::Serialize;

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The message is written for the person who supplied the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not in a format that Likeness reads.
    #[error("{0}")]
    UnsupportedFormat(String),
    /// The image is empty, cut short or corrupt.
    #[error("{0}")]
    DamagedImage(String),
    /// Every pixel of the image or region is transparent or masked.
    #[error("the image has no visible pixels")]
    NoVisiblePixels,
    /// The input is past a documented limit.
    #[error("{0}")]
    TooLarge(String),
    /// A box is empty, not finite, or outside its image.
    #[error("{0}")]
    InvalidBox(String),
    /// An option, a problem or a text file is malformed. The message names the field or line.
    #[error("{0}")]
    InvalidInput(String),
    /// An example is too plain or too small to search for.
    #[error("{0}")]
    NothingToMatch(String),
    /// The `learned` method was asked for without its weights.
    #[error("the learned method needs the DINOv2 model, which is not at hand")]
    ModelMissing,
    /// Outlines were asked for without their weights.
    #[error("outlines need the SAM 2.1 model, which is not at hand")]
    SegmenterMissing,
    /// Weights or a trained model are cut short, corrupt or of the wrong kind.
    #[error("{0}")]
    DamagedModel(String),
    /// A saved file comes from a later release.
    #[error("{0}")]
    NewerVersion(String),
}

impl Error {
    /// The stable name of this kind of failure.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnsupportedFormat(_) => "unsupported_format",
            Self::DamagedImage(_) => "damaged_image",
            Self::NoVisiblePixels => "no_visible_pixels",
            Self::TooLarge(_) => "too_large",
            Self::InvalidBox(_) => "invalid_box",
            Self::InvalidInput(_) => "invalid_input",
            Self::NothingToMatch(_) => "nothing_to_match",
            Self::ModelMissing | Self::SegmenterMissing => "model_missing",
            Self::DamagedModel(_) => "damaged_model",
            Self::NewerVersion(_) => "newer_version",
        }
    }
}

/// A file that a batch passed over, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// The file's name as it was given.
    pub file: String,
    /// An [`Error::code`], or `io` when the file could not be read at all.
    pub code: &'static str,
    /// The cause, for people.
    pub message: String,
}
