//! What `classic` measures in an image: many cheap statistics of colour, texture and layout.
//!
//! Each kind of statistic is one group of numbers, and the learner gives every group the same say. Histograms
//! are stored as square roots, so that their Euclidean distance is the Hellinger distance.

mod colour;
mod moments;
mod patterns;
mod slopes;

use crate::features::channels::{Channel, Channels};
use crate::flow::Profile;
use crate::plane::Plane;

/// Bins in each of the five channels' histograms.
pub const BINS: usize = 32;
/// The length of each group, in the order of [`statistics`].
pub const GROUPS: [usize; 9] =
    [5 * BINS, 324, 24, 59 * LEVELS, 50 * LEVELS, 35 * LEVELS, 56 * LEVELS, 65 * LEVELS, 200];
/// Texture is measured at this many sizes, each half of the last.
const LEVELS: usize = 4;

/// The L, a and b planes at one size.
type Lab = [Plane; 3];

/// All groups, end to end. The image must be at least 32 pixels on a side.
pub fn statistics(channels: &Channels, profile: &Profile) -> Vec<f32> {
    let finest = [(Channel::L, 50.0), (Channel::A, 0.0), (Channel::B, 0.0)].map(|(channel, grey)| {
        let Plane { width, height, values } = &channels[channel];
        let pixels = values.iter().zip(&channels.alpha.values);
        let shown = pixels.map(|(value, &alpha)| grey + (value - grey) * (f32::from(alpha) / 255.0));
        Plane::new(*width, *height, shown.collect())
    });
    let mut pyramid = vec![finest];
    for level in 1..LEVELS {
        pyramid.push(pyramid[level - 1].each_ref().map(halve));
    }
    let (mut oriented, mut contrasts, mut directions, mut layout) = (vec![], vec![], vec![], vec![]);
    for [lightness, ..] in &pyramid {
        let [by_direction, by_contrast] = patterns::histograms(lightness);
        oriented.extend(roots(by_direction));
        contrasts.extend(roots(by_contrast));
        let [by_strength, by_place] = slopes::histograms(lightness);
        directions.extend(roots(by_strength));
        layout.extend(roots(by_place));
    }
    let tints = pyramid[1..3].iter().flat_map(|lab| &lab[1..]);
    let groups = [
        profile.histograms.iter().flatten().map(|share| share.sqrt() as f32).collect(),
        roots(colour::histogram(&pyramid[1])),
        colour::rings(&pyramid[2]),
        oriented,
        contrasts,
        directions,
        layout,
        pyramid.iter().flat_map(moments::of).collect(),
        tints.flat_map(|plane| roots(patterns::histograms(plane)[1].clone())).collect(),
    ];
    assert_eq!(groups.each_ref().map(Vec::len), GROUPS);
    groups.concat()
}

/// The square roots of a histogram's shares.
fn roots(mut counts: Vec<f32>) -> Vec<f32> {
    let total = counts.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    counts.iter_mut().for_each(|count| *count = (*count / total).sqrt());
    counts
}

fn halve(plane: &Plane) -> Plane {
    Plane::from_fn(plane.width / 2, plane.height / 2, |x, y| {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| plane[(2 * x, y)] + plane[(2 * x + 1, y)]);
        0.25 * (upper + lower)
    })
}

/// For the pixels of row `y` that have eight neighbours: those, clockwise from the right, and then the pixels.
#[inline(always)]
fn neighbours(plane: &Plane, y: usize) -> [&[f32]; 9] {
    [(2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0), (1, 0), (2, 0), (1, 1)]
        .map(|(column, row)| &plane.row(y + row - 1)[column..][..plane.width - 2])
}

/// The two bins between which a place from 0 to `bins - 1` is shared, and the share of each.
#[inline(always)]
fn split(place: f32, bins: usize) -> [(usize, f32); 2] {
    let place = place.clamp(0.0, (bins - 1) as f32);
    let lower = (crate::kernels::lanes::nearest(place - 0.5) as usize).min(bins - 2);
    [(lower, (lower + 1) as f32 - place), (lower + 1, place - lower as f32)]
}
