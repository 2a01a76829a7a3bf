//! Bytes to an upright, colour-managed, resized image, and back.
//!
//! `decode` tells the format and checks the limits. A codec (`jpeg`, `png`, `tiff`, or the `image` crate) gives the
//! samples as they are [`Stored`]. `depth` brings them to 8 bits, on a scale that `span` finds if the file declares
//! none; `colour` brings them to sRGB, and `orient` upright.

mod bands;
mod channels;
mod colour;
mod decode;
mod depth;
mod encode;
mod exif;
mod jpeg;
mod limits;
mod orient;
mod picture;
mod png;
mod resize;
mod span;
mod stored;
mod tiff;
mod webp;

pub use colour::ColourSpace;
pub use decode::upright_size;
pub use limits::{MAX_FILE_BYTES, MAX_PIXELS, MAX_SIDE, check_file_size};
pub use picture::Picture;
pub use span::{Span, Window};
pub use stored::{Reduced, Stored};
