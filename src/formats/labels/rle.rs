//! Masks as run lengths, which start with a run of background.

use crate::outline::{Mask, Run};

/// The runs of foreground, each as its line and its range in it, in lines of this length.
fn stretches(counts: &[u64], length: u32, lines: u32) -> Option<Vec<(u32, u32, u32)>> {
    let length = u64::from(length);
    if length * u64::from(lines) > crate::raster::MAX_PIXELS {
        return None;
    }
    let (mut stretches, mut at) = (Vec::new(), 0_u64);
    for (place, &count) in counts.iter().enumerate() {
        let end = at.checked_add(count).filter(|&end| end <= length * u64::from(lines))?;
        while place % 2 == 1 && at < end {
            let stop = end.min((at / length + 1) * length);
            stretches.push(((at / length) as u32, (at % length) as u32, ((stop - 1) % length + 1) as u32));
            at = stop;
        }
        at = end;
    }
    Some(stretches)
}

/// COCO's runs, which go down the columns of the whole image.
pub(super) fn by_columns(counts: &[u64], width: u32, height: u32) -> Option<Mask> {
    let runs = stretches(counts, height, width)?.into_iter().map(|(x, top, bottom)| Run { x, top, bottom });
    Some(Mask::from_runs(runs.collect()))
}

/// CVAT's runs, which go along the rows of a box.
pub(super) fn by_rows(counts: &[u64], [left, top, width, height]: [u32; 4]) -> Option<Mask> {
    left.checked_add(width).zip(top.checked_add(height)).filter(|(x, y)| *x.max(y) < 1 << 24)?;
    let mut inside = Vec::new();
    for (y, start, end) in stretches(counts, width, height)? {
        inside.resize((y * width + start) as usize, false);
        inside.resize((y * width + end) as usize, true);
    }
    let is_inside = |x: u32, y: u32| inside.get(((y - top) * width + x - left) as usize) == Some(&true);
    Some(Mask::from_fn(left..left + width, top..top + height, is_inside))
}

/// Undoes [`by_columns`].
pub(super) fn counts(mask: &Mask, width: usize, height: usize) -> Vec<u64> {
    let (mut counts, mut at) = (Vec::new(), 0);
    for run in mask.runs() {
        let (start, length) =
            (u64::from(run.x) * height as u64 + u64::from(run.top), u64::from(run.bottom - run.top));
        match counts.last_mut() {
            Some(last) if start == at => *last += length,
            _ => counts.extend([start - at, length]),
        }
        at = start + length;
    }
    counts.extend(Some(width as u64 * height as u64 - at).filter(|&rest| rest > 0));
    counts
}

/// COCO's compressed counts. From the fourth on, each is told by how it differs from the one two before. Each
/// character, less 48, has five bits of a signed number, the least first, and a sixth that says that more follow.
pub(super) fn compress(counts: &[u64]) -> String {
    let mut text = String::new();
    for (place, &count) in counts.iter().enumerate() {
        let mut rest = count as i64 - if place > 2 { counts[place - 2] as i64 } else { 0 };
        loop {
            let bits = (rest & 31) as u8;
            rest >>= 5;
            let is_last = rest == if bits & 16 == 0 { 0 } else { -1 };
            text.push((48 + bits + if is_last { 0 } else { 32 }).into());
            if is_last {
                break;
            }
        }
    }
    text
}

/// Undoes [`compress`].
pub(super) fn expand(text: &str) -> Option<Vec<u64>> {
    let mut counts: Vec<u64> = Vec::new();
    for digits in text.as_bytes().split_inclusive(|digit| digit.wrapping_sub(48) & 32 == 0) {
        let bits = |digit: &u8| i64::from(digit.wrapping_sub(48) & 31);
        let sign = if bits(digits.last().filter(|_| digits.len() <= 8)?) & 16 == 0 { 0 } else { -1 };
        let change = digits.iter().rev().fold(sign, |value, digit| value << 5 | bits(digit));
        counts.push(if counts.len() > 2 { counts[counts.len() - 2] } else { 0 }.checked_add_signed(change)?);
    }
    Some(counts)
}
