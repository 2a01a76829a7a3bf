//! Bytes to an upright, colour-managed, resized image, and back.
//!
//! `decode` tells the format and checks the limits. A codec (`jpeg`, `tiff`, or the `image` crate) gives the
//! samples as they are stored, `depth` brings them to 8 bits, `colour` to sRGB, and `orient` upright.

mod colour;
mod decode;
mod depth;
mod encode;
mod jpeg;
mod orient;
mod picture;
mod resize;
mod tiff;
mod webp;

pub use decode::{MAX_FILE_BYTES, MAX_PIXELS, Reduced, check_file_size};
pub use picture::Picture;
