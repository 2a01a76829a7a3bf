//! The masks of Label Studio's brush: the RGBA bytes of the whole image, as runs in a stream of bits.
//!
//! The stream starts with the number of bytes (32 bits), a value's width less 1 (5), and four widths less 1 for
//! lengths (4 each). Each run then has whether one value fills it (1), which width its length has (2), its length
//! less 1, and its value or values.

use crate::formats::labels::rle;
use crate::outline::Mask;
use crate::raster::MAX_PIXELS;

const LENGTH_BITS: u32 = 16;

/// The pixels that are at least half painted.
pub fn decode(bytes: &[u8], width: u32, height: u32) -> Option<Mask> {
    let mut bits = bytes.iter().flat_map(|byte| (0..8).rev().map(move |bit| u64::from(byte >> bit & 1)));
    let mut take = |count: u64| (0..count).try_fold(0, |value, _| Some(value << 1 | bits.next()?));
    let total = take(32)
        .filter(|&total| total / 4 == u64::from(width) * u64::from(height) && total / 4 <= MAX_PIXELS)?;
    let value_bits = take(5)? + 1;
    let length_bits = [take(4)? + 1, take(4)? + 1, take(4)? + 1, take(4)? + 1];
    let (mut counts, mut at) = (vec![0], 0);
    while at < total {
        let (is_filled, width) = (take(1)? == 1, length_bits[take(2)? as usize]);
        let end = total.min(at + take(width)? + 1);
        while at < end {
            let (is_painted, next) =
                (take(value_bits)? >> (value_bits - 1) == 1, if is_filled { end } else { at + 1 });
            // Every fourth byte is a pixel's alpha.
            let pixels = next / 4 - at / 4;
            if pixels > 0 && is_painted != counts.len().is_multiple_of(2) {
                counts.push(0);
            }
            *counts.last_mut()? += pixels;
            at = next;
        }
    }
    rle::by_rows(&counts, [0, 0, width, height])
}

pub fn encode(mask: &Mask, width: u32, height: u32) -> Vec<u8> {
    let mut bits = Vec::new();
    let mut put = |value: u64, count: u32| bits.extend((0..count).rev().map(|bit| (value >> bit & 1) as u8));
    put(4 * u64::from(width) * u64::from(height), 32);
    put(7, 5);
    (0..4).for_each(|_| put((LENGTH_BITS - 1).into(), 4));
    let pixels: Vec<bool> = (0..height).flat_map(|y| (0..width).map(move |x| mask.contains(x, y))).collect();
    for run in pixels.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(1 << (LENGTH_BITS - 2))) {
        put(0b100, 3);
        put(4 * run.len() as u64 - 1, LENGTH_BITS);
        put(if run[0] { 255 } else { 0 }, 8);
    }
    bits.chunks(8).map(|byte| byte.iter().zip((0..8).rev()).map(|(bit, place)| bit << place).sum()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_from_label_studios_converter_is_read_and_written() {
        let theirs = [
            0, 0, 78, 32, 57, 27, 255, 3, 35, 0, 191, 255, 192, 95, 192, 35, 255, 140, 2, 127, 254, 146, 182,
            0,
        ];
        let mask = Mask::from_fn(1..5, 2..4, |x, y| (x, y) != (2, 3));
        assert_eq!(decode(&theirs, 100, 50), Some(mask.clone()));
        assert_eq!(decode(&encode(&mask, 300, 200), 300, 200), Some(mask));
        assert_eq!(decode(&theirs[..20], 100, 50), None);
    }
}
