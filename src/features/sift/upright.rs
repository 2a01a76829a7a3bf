//! SIFT for matching objects of one kind, rather than one object seen again.
//!
//! Descriptors are upright, since a kind keeps its way up, and blind to the sign of gradients, since a giraffe may be
//! darker or lighter than what is behind it. That halves them, which leaves room for a second over twice the window.
//! Each half is square-rooted (RootSIFT) and centred.

use super::blobs::{self, Blob};
use super::describe::Describer;
use super::{DESCRIPTOR_NORM, Descriptor, Keypoint, Sift, SiftOptions, scale_space};
use crate::order::sort_by_number;
use crate::{Picture, Point};

impl Sift {
    /// Upright keypoints whose places are `wanted`, the largest first: fine ones say least about a kind.
    pub fn upright(picture: &Picture, options: SiftOptions, wanted: impl Fn(Point) -> bool) -> Self {
        let octaves: Vec<_> = scale_space::octaves(&picture.luma(), options.double).collect();
        let describer = Describer::new();
        let mut sift = Self::default();
        for [octave, coarser] in octaves.windows(2).rev().map(|pair| [&pair[0], &pair[1]]) {
            if sift.keypoints.len() == options.budget {
                break;
            }
            let place = |blob: &Blob| blob.centre * octave.pixel + Point::new(0.5, 0.5);
            let mut blobs = blobs::find(octave, options.min_contrast);
            blobs.retain(|blob| wanted(place(blob)));
            sort_by_number(&mut blobs, |blob| -blob.sigma);
            for blob in blobs.into_iter().take(options.budget - sift.keypoints.len()) {
                let wide = Blob { centre: blob.centre * 0.5, ..blob };
                let halves = [(octave, &blob), (coarser, &wide)]
                    .map(|(octave, blob)| describer.descriptor(&octave.levels[blob.level], blob, 0.0));
                sift.keypoints.push(Keypoint {
                    position: place(&blob),
                    scale: blob.sigma * octave.pixel,
                    angle: 0.0,
                });
                sift.descriptors.push(unsigned(halves));
            }
        }
        sift
    }
}

fn unsigned(halves: [Descriptor; 2]) -> Descriptor {
    let cells = halves.as_flattened().as_chunks::<8>().0;
    let roots: [f32; 128] = std::array::from_fn(|i| {
        let cell = &cells[i / 4];
        (f32::from(cell[i % 4]) + f32::from(cell[i % 4 + 4])).sqrt()
    });
    let mean = roots.iter().sum::<f32>() / 128.0;
    let length = roots.iter().map(|root| (root - mean) * (root - mean)).sum::<f32>().sqrt();
    roots.map(|root| (128.5 + (root - mean) * DESCRIPTOR_NORM / length.max(1e-6)) as u8)
}
