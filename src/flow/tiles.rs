//! Where two aligned images differ. Histograms ignore position, so each tile is compared with its counterpart.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{Profile, Subject, check_range};
use crate::Result;
use crate::features::histogram::histograms;

/// How many tiles lie along the longer side in figures, unless told otherwise.
pub const DEFAULT_TILES: usize = 16;
/// How many may.
pub const TILES: RangeInclusive<usize> = 1..=64;

/// The distance between each tile of A and the same tile of B.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Tiles {
    /// From the top row down. A tile that is invisible in either image has no distance.
    pub rows: Vec<Vec<Option<f64>>>,
}

impl Tiles {
    /// Cuts both subjects alike, with `along` tiles, from 1 to 64, on A's longer side.
    pub(super) fn new(a: &Subject, b: &Subject, along: usize, bins: usize) -> Result<Self> {
        check_range("tiles", along, TILES)?;
        let (width, height) = (a.picture.width(), a.picture.height());
        let [columns, rows] =
            [width, height].map(|side| ((2 * along * side / width.max(height)).div_ceil(2)).max(1));
        let distance = |column, row| {
            let [a, b] = [a, b].map(|subject| profile(subject, [column, columns], [row, rows], bins));
            Some(a?.distance(&b?))
        };
        Ok(Self {
            rows: (0..rows).map(|row| (0..columns).map(|column| distance(column, row)).collect()).collect(),
        })
    }

    /// The distance of the tile that changed most.
    pub fn largest(&self) -> f64 {
        self.rows.iter().flatten().flatten().copied().fold(0.0, f64::max)
    }
}

fn profile(subject: &Subject, across: [usize; 2], down: [usize; 2], bins: usize) -> Option<Profile> {
    let part =
        |[index, count]: [usize; 2], side: usize| index * side / count..((index + 1) * side).div_ceil(count);
    let (width, columns) = (subject.picture.width(), part(across, subject.picture.width()));
    let runs: Vec<_> = part(down, subject.picture.height())
        .map(|y| y * width + columns.start..y * width + columns.end)
        .collect();
    histograms(&subject.channels, &runs, bins).map(|histograms| Profile { histograms })
}
