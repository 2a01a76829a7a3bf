//! Bytes to an upright, colour-managed, resized image, and back.

mod decode;
mod encode;
mod picture;
mod resize;

pub use picture::Picture;
