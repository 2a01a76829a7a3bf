//! PNG masks, in which a pixel's value is its class or its object, and 0 is the background. They are written as
//! Pascal VOC lays them out, with CVAT's `labelmap.txt`.

mod png;
mod read;
mod write;

pub(super) use self::png::decode;
pub(super) use read::{Legend, Reader, pair};
pub(super) use write::write;

/// What VOC paints along the edges of objects, and trainers ignore.
const VOID: u32 = 255;
