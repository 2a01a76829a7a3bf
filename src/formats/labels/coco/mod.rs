//! COCO JSON. A box is `[x, y, width, height]`, and new ids start at 1.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{write, write_folder};
