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

/// VOC's colour for a value: its bits, dealt to red, green and blue from the top down.
fn standard_colour(value: u32) -> [u8; 3] {
    [0, 1, 2].map(|channel| (0..8).map(|bit| ((value >> (3 * bit + channel) & 1) as u8) << (7 - bit)).sum())
}
