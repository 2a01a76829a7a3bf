//! Many images at once, each reduced to a [`Digest`] a single time.

use serde::{Deserialize, Serialize};

use super::Digest;
use crate::order::sort_by_number;
use crate::{Error, Result};

/// The matrix of this many images takes 200 MB.
const MAX_MATRIX_IMAGES: usize = 5000;

/// Where one image stands among others, by its distance from a reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// 1 for the nearest. Of equally near images, the earlier comes first.
    pub rank: usize,
    /// From 0 to 1, as in a comparison.
    pub distance: f64,
    /// How it differs, with the reference as A.
    pub summary: String,
}

/// The standing of each image, in the order given. All must have the reference's number of bins.
pub fn rank(reference: &Digest, others: &[Digest]) -> Vec<Standing> {
    let unranked = others.iter().map(|other| Standing {
        rank: 0,
        distance: reference.distance(other),
        summary: reference.summary(other),
    });
    let mut standings: Vec<Standing> = unranked.collect();
    let mut sorted: Vec<&mut Standing> = standings.iter_mut().collect();
    sort_by_number(&mut sorted, |standing| standing.distance);
    sorted.into_iter().zip(1..).for_each(|(standing, rank)| standing.rank = rank);
    standings
}

/// Refuses a matrix of more than 5,000 images. Call it before they are read.
pub fn check_matrix_size(images: usize) -> Result<()> {
    let refusal =
        || Error::TooLarge(format!("a matrix of {images} images is past the limit of {MAX_MATRIX_IMAGES}"));
    if images > MAX_MATRIX_IMAGES { Err(refusal()) } else { Ok(()) }
}

/// The distance between every two images, row by row.
pub fn distance_matrix(images: &[Digest]) -> Vec<Vec<f64>> {
    let mut rows = vec![vec![0.0; images.len()]; images.len()];
    for (row, image) in images.iter().enumerate() {
        for (column, other) in images[..row].iter().enumerate() {
            rows[row][column] = image.distance(other);
            rows[column][row] = rows[row][column];
        }
    }
    rows
}
