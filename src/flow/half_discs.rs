//! The flow across an edge (section 2.4 of the paper).
//!
//! A disc about an edge point is cut along the edge, and each half gives five histograms. The dark half always
//! comes first, so that a descriptor does not flip with the edge's direction. Pixels within half a pixel of the
//! cut belong to neither half.
//!
//! Each row of a half is one run of pixels, so its histograms are the difference of two running totals, and a
//! disc costs in proportion to its radius, not its area.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Descriptor;
use crate::features::channels::{Channel, Channels};
use crate::features::edges::{EdgePoint, edge_points};
use crate::kernels::lanes::nearest;
use crate::plane::Plane;

/// Bins in each channel of a half.
pub const DISC_BINS: usize = 8;
/// A disc's radius in pixels, unless told otherwise.
pub const DEFAULT_RADIUS: usize = 7;
/// The radii that the paper names. At 10, a half's total still fits in 16 bits.
pub const RADII: RangeInclusive<usize> = 5..=10;
const EDGE_BLUR: f32 = 1.5;

/// Five histograms that each sum to 255.
type Half = [[u8; DISC_BINS]; 5];
/// Five histograms in which an opaque pixel weighs 255. Totals wrap, which differences undo.
type Tally = [[u16; DISC_BINS]; 5];

/// The two sides of an edge, at one point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HalfDiscs {
    /// The column and row of the middle pixel.
    pub centre: [u16; 2],
    /// The histograms on the dark side.
    pub dark: Half,
    /// The histograms on the light side.
    pub light: Half,
}

impl HalfDiscs {
    /// Appends the descriptors of the five channels, from the dark half to the light.
    pub fn append(&self, descriptor: Descriptor, vector: &mut Vec<f32>) {
        for (dark, light) in self.dark.iter().zip(&self.light) {
            descriptor.append(dark, light, u8::MAX.into(), vector);
        }
    }
}

/// The strong edge points about which a whole disc fits in the image.
pub fn disc_centres(channels: &Channels, radius: usize) -> Vec<EdgePoint> {
    let Plane { width, height, values } = &channels[Channel::L];
    let shown = values.iter().zip(&channels.alpha.values);
    let brightness = shown.map(|(l, &alpha)| 0.5 + (l - 50.0) * f32::from(alpha) * (0.01 / 255.0));
    let mut points = edge_points(&Plane::new(*width, *height, brightness.collect()), EDGE_BLUR);
    points
        .retain(|&EdgePoint { x, y, .. }| x.min(y) >= radius && x + radius < *width && y + radius < *height);
    points
}

/// The discs about some of the [`disc_centres`], less those that have no visible pixel on one side.
pub fn half_discs(channels: &Channels, centres: &[EdgePoint], radius: usize) -> Vec<HalfDiscs> {
    let reaches: Vec<usize> = (0..=2 * radius).map(|row| (row * (2 * radius - row)).isqrt()).collect();
    // Centres come row by row, so only the totals of one disc's height are kept, and they stay in the cache.
    let mut totals = Plane::filled(channels.alpha.width + 1, reaches.len(), Tally::default());
    let mut next_row = 0;
    let mut cut = |point: &EdgePoint| {
        let top = point.y - radius;
        for y in next_row.max(top)..top + reaches.len() {
            accumulate(channels, y, totals.row_mut(y % reaches.len()));
        }
        next_row = top + reaches.len();
        let [dark, light] = tally_halves(&totals, point, &reaches);
        Some(HalfDiscs {
            centre: [point.x as u16, point.y as u16],
            dark: shares(dark)?,
            light: shares(light)?,
        })
    };
    centres.iter().filter_map(&mut cut).collect()
}

/// Fills `totals[x]` with the tally of the pixels of row `y` before `x`. A pixel is shared between two bins.
fn accumulate(channels: &Channels, y: usize, totals: &mut [Tally]) {
    for (index, channel) in Channel::ALL.into_iter().enumerate() {
        let mut running = [0_u16; DISC_BINS];
        let pixels = channels[channel].row(y).iter().zip(channels.alpha.row(y));
        for (total, (&value, &alpha)) in totals[1..].iter_mut().zip(pixels) {
            let weight = i16::from(alpha);
            let place = nearest(channel.position(value) * (DISC_BINS - 1) as f32 * f32::from(alpha)) as i16;
            for (bin, count) in (0..).zip(&mut running) {
                *count = count.wrapping_add((weight - (place - bin * weight).abs()).max(0) as u16);
            }
            total[index] = running;
        }
    }
}

/// The dark half's tally and the light half's. `reaches` holds the half-width of each row of the disc.
fn tally_halves(totals: &Plane<Tally>, point: &EdgePoint, reaches: &[usize]) -> [Tally; 2] {
    let radius = reaches.len() / 2;
    // With the normal turned to point right, each row is a left run, the cut, and a right run.
    let flipped = point.normal.x < 0.0;
    let normal = point.normal * if flipped { -1.0 } else { 1.0 };
    let columns_per_pixel = 1.0 / normal.x.max(1e-4);
    let [mut left, mut right] = [Tally::default(); 2];
    for (row, &reach) in reaches.iter().enumerate() {
        let totals =
            &totals.row((point.y - radius + row) % reaches.len())[point.x - reach..][..2 * reach + 2];
        let offset = (row as f32 - radius as f32) * normal.y;
        let columns_before = |across: f32| {
            let column = nearest((across - offset) * columns_per_pixel + 0.5) + reach as i32;
            column.clamp(0, 2 * reach as i32 + 1) as usize
        };
        add_run(&mut left, &totals[0], &totals[columns_before(-0.5)]);
        add_run(&mut right, &totals[columns_before(0.5)], &totals[2 * reach + 1]);
    }
    if flipped { [right, left] } else { [left, right] }
}

#[inline(always)]
fn add_run(tally: &mut Tally, start: &Tally, end: &Tally) {
    let (tally, start, end) = (tally.as_flattened_mut(), start.as_flattened(), end.as_flattened());
    for bin in 0..5 * DISC_BINS {
        tally[bin] = tally[bin].wrapping_add(end[bin].wrapping_sub(start[bin]));
    }
}

/// Rounds the running sums rather than the bins, so that every histogram has the same total.
fn shares(tally: Tally) -> Option<Half> {
    let total: u16 = tally[0].iter().sum();
    let scale = f32::from(u8::MAX) / f32::from(total);
    (total > 0).then(|| {
        let mut half = Half::default();
        for (shares, counts) in half.iter_mut().zip(&tally) {
            let (mut sum, mut given) = (0, 0);
            for (share, count) in shares.iter_mut().zip(counts) {
                sum += count;
                let due = nearest(f32::from(sum) * scale) as u8;
                (*share, given) = (due - given, due);
            }
        }
        half
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Picture;

    #[test]
    fn halves_match_a_count_of_their_pixels() {
        let mut random = fastrand::Rng::with_seed(1);
        let picture = Picture::from_fn(50, 60, |_, _| std::array::from_fn(|_| random.u8(..)));
        let channels = Channels::of(&picture);
        for radius in [5, 10] {
            let centres = disc_centres(&channels, radius);
            let discs = half_discs(&channels, &centres, radius);
            assert!(discs.len() > 50 && discs.len() == centres.len());
            for (point, disc) in centres.iter().zip(discs) {
                for (side, half) in [(-1.0, disc.dark), (1.0, disc.light)] {
                    let inside = (0..50 * 60).filter(|at| {
                        let (x, y) = ((at % 50) as f32 - point.x as f32, (at / 50) as f32 - point.y as f32);
                        x.hypot(y) <= radius as f32 && side * (x * point.normal.x + y * point.normal.y) > 0.5
                    });
                    let runs: Vec<_> = inside.map(|at| at..at + 1).collect();
                    let expected =
                        crate::features::histogram::histograms(&channels, &runs, DISC_BINS).unwrap();
                    for (&share, expected) in half.as_flattened().iter().zip(expected.concat()) {
                        assert!((f64::from(share) / 255.0 - expected).abs() < 0.006);
                    }
                }
            }
        }
    }

    #[test]
    fn lightness_flows_upwards_whichever_way_the_edge_faces() {
        for is_light in [|x, _| x < 20, |x, _| x >= 20, |_, y| y < 20, |x: usize, y: usize| x > y] {
            let paint = |x, y| if is_light(x, y) { [255; 4] } else { [0, 0, 0, 255] };
            let channels = Channels::of(&Picture::from_fn(40, 40, paint));
            let discs = half_discs(&channels, &disc_centres(&channels, 7), 7);
            assert!(
                !discs.is_empty() && discs.iter().all(|disc| disc.dark[0][0] > 230 && disc.light[0][7] > 230)
            );
        }
    }
}
