//! Which label a proposal has, by kernel ridge regression on the training boxes.
//!
//! Three patches across cannot tell a bishop from a pawn. So with the network, and more than one label, each likely
//! object is also seen close up, and a second regression has the last word.

use serde::{Deserialize, Serialize};

use super::Kernel;
use super::gallery::{Comparison, Gallery};
use super::samples::Boxed;
use crate::Rect;
use crate::features::map::PatchMemory;
use crate::kernels::dot::dot;
use crate::kernels::matmul::Rows;
use crate::learn::{Bank, Cholesky, argmax, rounded};
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::locate::training::TrainingSet;
use crate::nn::dinov2::{DIMENSIONS, PATCH};

const RIDGE: f64 = 0.05;
/// Log odds for each unit by which a label's regression leads.
const SHARPNESS: f32 = 8.0;
/// Patches along a close-up, of which the outermost are the box's rim.
const SIDE: usize = 7;
const RIM: f32 = 1.24;
const LENGTH: usize = (SIDE - 2) * DIMENSIONS;
/// The most training boxes that are seen close up.
const MOST_CLOSE_UPS: usize = 96;
/// What the first kernel's distance and a close-up's count for in the second.
const CLOSE_WEIGHTS: [f32; 2] = [0.35, 4.0];

/// The mean patch of each band of a box from top to bottom, at a length of 1 together.
pub fn close_up(pyramid: &Pyramid, bounds: Rect, memory: &PatchMemory) -> Vec<f32> {
    let pixels = pyramid.render(&Pose::upright(bounds.grown(RIM)), SIDE * PATCH, SIDE * PATCH);
    let picture = crate::Picture { pixels };
    let map = memory.map(&picture, picture.bounds(), (SIDE * SIDE) as f32);
    let band = |row: usize| Rect::new(2.0, row as f32, SIDE as f32 - 2.0, row as f32 + 1.0);
    let bands: Vec<f32> =
        (1..SIDE - 1).flat_map(|row| map.pooled(band(row).scaled(PATCH as f32, PATCH as f32))).collect();
    let length = dot(&bands, &bands).sqrt().max(1e-9);
    bands.iter().map(|value| value / length).collect()
}

/// For each label, a coefficient for each training box.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Regression(Vec<Vec<f32>>);

impl Regression {
    fn fit(labels: &[String], boxes: &[&Boxed], gram: &[Vec<f32>]) -> Self {
        let factor = Cholesky::new(gram.len(), RIDGE, |row, column| f64::from(gram[row][column]));
        let coefficients = |label: &String| {
            let targets = boxes.iter().map(|boxed| f64::from(boxed.object.label == *label)).collect();
            factor.backward(factor.forward(targets)).into_iter().map(|value| value as f32).collect()
        };
        Self(labels.iter().map(coefficients).collect())
    }

    fn is_sound(&self, labels: usize, boxes: usize) -> bool {
        let is_whole = |row: &Vec<f32>| row.len() == boxes && row.iter().all(|value| value.abs() < 1e6);
        self.0.len() == labels && self.0.iter().all(is_whole)
    }

    /// The likeliest label and its probability.
    fn predict(&self, kernels: &[f32]) -> (usize, f32) {
        let scores: Vec<f32> = self.0.iter().map(|coefficients| dot(coefficients, kernels)).collect();
        let (best, total) = (argmax(&scores), scores.iter().map(|score| score.abs()).sum::<f32>() + 1e-20);
        (
            best,
            1.0 / scores
                .iter()
                .map(|score| libm::expf(SHARPNESS * (score - scores[best]) / total))
                .sum::<f32>(),
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labeller {
    from_afar: Regression,
    /// Of the first training boxes, or of none.
    close_ups: Bank,
    close_up: Regression,
}

impl Labeller {
    /// `gallery` holds the boxes' embeddings.
    pub fn fit(set: &TrainingSet, boxes: &[&Boxed], gallery: &Gallery, memory: Option<&PatchMemory>) -> Self {
        let (labels, kernel) = (set.labels(), Kernel::between_boxes(memory.is_some()));
        let compared = gallery.compare(&boxes.iter().map(|boxed| &boxed.embedding).collect::<Vec<_>>());
        let gram: Vec<Vec<f32>> = (0..boxes.len()).map(|row| kernel.row(compared.row(row))).collect();
        let from_afar = Regression::fit(&labels, boxes, &gram);
        let Some(memory) = memory.filter(|_| (2..=MOST_CLOSE_UPS).contains(&labels.len())) else {
            return Self { from_afar, close_ups: Bank::default(), close_up: Regression::default() };
        };
        let boxes = &boxes[..boxes.len().min(MOST_CLOSE_UPS)];
        let mut seen = vec![Vec::new(); boxes.len()];
        for (index, image) in set.images.iter().enumerate() {
            let pyramid = Pyramid::new(&image.picture);
            for (boxed, seen) in boxes.iter().zip(&mut seen).filter(|(boxed, _)| boxed.image == index) {
                *seen = close_up(&pyramid, boxed.object.bounds, memory);
            }
        }
        let mut close_ups = Bank::default();
        seen.iter().for_each(|own| close_ups.push(own));
        let row = |(index, own): (usize, &Vec<f32>)| close_kernels(&close_ups, own, compared.row(index));
        let close_up = Regression::fit(&labels, boxes, &seen.iter().enumerate().map(row).collect::<Vec<_>>());
        Self { from_afar, close_ups, close_up }
    }

    pub fn is_sound(&self, labels: usize, boxes: usize) -> bool {
        let count = self.close_ups.len();
        self.from_afar.is_sound(labels, boxes)
            && (count == 0
                || count <= boxes && self.close_ups.is_sound(LENGTH) && self.close_up.is_sound(labels, count))
    }

    pub fn looks_closely(&self) -> bool {
        self.close_ups.len() > 0
    }

    /// A proposal's label and its probability, from its kernel with each training box.
    pub fn label(&self, kernels: &[f32]) -> (usize, f32) {
        self.from_afar.predict(kernels)
    }

    /// The same from its close-up too. Only if it [`Self::looks_closely`].
    pub fn label_close_up(&self, close_up: &[f32], with_boxes: &[Comparison]) -> (usize, f32) {
        self.close_up.predict(&close_kernels(&self.close_ups, close_up, with_boxes))
    }
}

fn close_kernels(close_ups: &Bank, own: &[f32], with_boxes: &[Comparison]) -> Vec<f32> {
    let (values, scale) = rounded(own);
    let cosines =
        close_ups.times(&Rows { values: values.into_iter().map(i16::from).collect(), scales: vec![scale] });
    let kernel = |(cosine, comparison): (&f32, &Comparison)| {
        libm::expf(-dot(&CLOSE_WEIGHTS, &[Kernel::between_boxes(true).distance(comparison), 1.0 - cosine]))
    };
    cosines.row(0)[..close_ups.len()].iter().zip(with_boxes).map(kernel).collect()
}
