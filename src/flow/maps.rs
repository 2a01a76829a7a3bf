//! Pictures of where the change is, each covering a subject's box at the working size.

use super::{JointFlow, Subject, Swatch, Tiles};
use crate::Picture;
use crate::features::joint::{INVISIBLE, JointHistogram};
use crate::order::sort_by_number;
use crate::transport::Metric;

/// From no change to the most: dark to bright, through purple and orange.
const RAMP: [[f32; 3]; 5] = [
    [16.0, 12.0, 48.0],
    [92.0, 24.0, 116.0],
    [190.0, 56.0, 88.0],
    [246.0, 140.0, 24.0],
    [252.0, 246.0, 170.0],
];
/// The ramp spans at least this much, so that noise is not shown as if it were change.
const LEAST_MOVE_SPAN: f64 = 10.0;
const LEAST_TILE_SPAN: f64 = 0.05;
/// How much of the image's own lightness shows through a heat map, so that its shapes can be made out.
const SHOW_THROUGH: f32 = 0.22;

/// The colour of `heat`, from 0 to 1.
pub fn ramp(heat: f32) -> [u8; 3] {
    let place = heat.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let stop = (place as usize).min(RAMP.len() - 2);
    [0, 1, 2].map(|axis| {
        (RAMP[stop][axis] + (RAMP[stop + 1][axis] - RAMP[stop][axis]) * (place - stop as f32)) as u8
    })
}

/// A heat map of each image, on one scale.
#[derive(Clone, Debug)]
pub struct HeatMaps {
    /// A's and B's.
    pub pictures: [Picture; 2],
    /// The value of the brightest colour.
    pub top: f64,
    /// What the values are.
    pub label: &'static str,
}

impl HeatMaps {
    /// How far each pixel's bin moves: in A, to where it goes; in B, from where it came.
    pub fn of_moves(subjects: [&Subject; 2], joint: &JointFlow) -> Self {
        let moves = joint.bin_means(|_, entry| {
            Metric::Euclidean.between(&joint.a.points[entry.from], &joint.b.points[entry.to])
        });
        let histograms = [&joint.a, &joint.b];
        let top = [0, 1]
            .map(|side| high_end(&moves[side], &histograms[side].mass))
            .into_iter()
            .fold(LEAST_MOVE_SPAN, f64::max)
            .ceil();
        let pictures = [0, 1].map(|side| {
            tinted(subjects[side], |x, y| {
                of_pixel(histograms[side], &moves[side], x, y).map(|length| length / top)
            })
        });
        Self { pictures, top, label: "How far each pixel's bin moves, in units of Lab" }
    }

    /// How much each tile differs from its counterpart.
    pub fn of_tiles(subjects: [&Subject; 2], tiles: &Tiles) -> Self {
        let top = (tiles.largest().max(LEAST_TILE_SPAN) * 100.0).ceil() / 100.0;
        let pictures = subjects.map(|subject| {
            tinted(subject, |x, y| {
                let row = &tiles.rows[y * tiles.rows.len() / subject.picture.height()];
                row[x * row.len() / subject.picture.width()].map(|distance| distance / top)
            })
        });
        Self { pictures, top, label: "Distance between each tile and its counterpart" }
    }
}

/// The value that all but a thousandth of the mass stays under, so that a few stray pixels do not set the scale.
fn high_end(values: &[f64], mass: &[f64]) -> f64 {
    let mut bins: Vec<(f64, f64)> = values.iter().copied().zip(mass.iter().copied()).collect();
    sort_by_number(&mut bins, |bin| -bin.0);
    let mut passed = 0.0;
    let reached = bins.iter().find(|(_, mass)| {
        passed += mass;
        passed >= 0.001
    });
    reached.map_or(0.0, |bin| bin.0)
}

fn of_pixel(histogram: &JointHistogram, values: &[f64], x: usize, y: usize) -> Option<f64> {
    Some(histogram.labels[(x, y)]).filter(|&bin| bin != INVISIBLE).map(|bin| values[bin as usize])
}

fn tinted(subject: &Subject, heat: impl Fn(usize, usize) -> Option<f64>) -> Picture {
    Picture::from_fn(subject.picture.width(), subject.picture.height(), |x, y| {
        let ([_, grey, _, alpha], Some(heat)) = (subject.picture.pixel(x, y), heat(x, y)) else {
            return [0; 4];
        };
        let [red, green, blue] = ramp(heat as f32)
            .map(|tint| (f32::from(tint) + SHOW_THROUGH * (f32::from(grey) - f32::from(tint))) as u8);
        [red, green, blue, alpha]
    })
}

/// A veil for each image that greys out all but the pixels whose bins take part in a swatch.
pub fn spotlights(joint: &JointFlow, swatch: &Swatch) -> [Picture; 2] {
    let shares = joint.bin_means(|index, _| f64::from(swatch.moves.binary_search(&index).is_ok()));
    [(&joint.a, &shares[0]), (&joint.b, &shares[1])].map(|(histogram, shares)| {
        let veils: Vec<u8> = shares.iter().map(|share| (225.0 * (1.0 - share.sqrt())) as u8).collect();
        let veil = |&bin: &u32| [128, 128, 128, veils.get(bin as usize).copied().unwrap_or(225)];
        Picture { pixels: histogram.labels.map(veil) }
    })
}

/// Stripes over the pixels that are masked or transparent, if there are any.
pub fn ignored(subject: &Subject) -> Option<Picture> {
    let picture = &subject.picture;
    let stripe = |x: usize, y: usize| {
        let grey = if (x + y) % 12 < 6 { 40 } else { 110 };
        [grey, grey, grey, if picture.pixel(x, y)[3] < 128 { 215 } else { 0 }]
    };
    (!picture.is_opaque()).then(|| Picture::from_fn(picture.width(), picture.height(), stripe))
}
