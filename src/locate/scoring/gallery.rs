//! Embeddings kept for comparison, and how like each of them a proposal is.

use serde::{Deserialize, Serialize};

use crate::kernels::matmul::Rows;
use crate::learn::Bank;
use crate::locate::embedding::{Embedding, PARTS};
use crate::plane::Plane;

/// The cosine of each part of two embeddings, and the differences of the logs of their sides.
#[derive(Clone, Copy, Default)]
pub struct Comparison {
    pub cosines: [f32; PARTS.len()],
    pub sides: [f32; 2],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gallery {
    parts: [Bank; PARTS.len()],
    sides: Vec<[f32; 2]>,
}

impl Gallery {
    pub fn new(embeddings: &[&Embedding]) -> Self {
        let mut gallery = Self::default();
        for embedding in embeddings {
            gallery.parts.iter_mut().enumerate().for_each(|(part, bank)| bank.push(&embedding.unit(part)));
            gallery.sides.push(embedding.sides);
        }
        gallery
    }

    pub fn len(&self) -> usize {
        self.sides.len()
    }

    pub fn is_sound(&self) -> bool {
        let is_whole = |(bank, length): (&Bank, usize)| {
            bank.len() == self.len() && (bank.len() == 0 || bank.is_sound(length))
        };
        self.parts.iter().zip(PARTS).all(is_whole)
            && self.sides.as_flattened().iter().all(|side| side.abs() < 30.0)
    }

    /// A row for each embedding, with a column for each of the gallery's.
    pub fn compare(&self, embeddings: &[&Embedding]) -> Plane<Comparison> {
        if self.len() == 0 || embeddings.is_empty() {
            return Plane::new(self.len(), embeddings.len(), Vec::new());
        }
        let cosines: [Plane; PARTS.len()] = std::array::from_fn(|part| {
            let parts = || embeddings.iter().map(|embedding| &embedding.parts[part]);
            let mut values = Vec::with_capacity(embeddings.len() * PARTS[part]);
            parts().for_each(|(own, _)| values.extend(own.iter().map(|&value| i16::from(value))));
            self.parts[part].times(&Rows { values, scales: parts().map(|&(_, scale)| scale).collect() })
        });
        Plane::from_fn(self.len(), embeddings.len(), |kept, row| Comparison {
            cosines: cosines.each_ref().map(|cosines| cosines[(kept, row)]),
            sides: [0, 1].map(|side| embeddings[row].sides[side] - self.sides[kept][side]),
        })
    }
}
