//! The bag of visual words (section 2.4 of the paper).
//!
//! k-means reduces the half-discs of the training images to 30 typical descriptors, the words. An image is then
//! the count of its edge points that are nearest to each word.

use serde::{Deserialize, Serialize};

use super::collection::{Member, balanced};
use super::edges::Edges;
use crate::Rect;
use crate::flow::Descriptor;
use crate::flow::half_discs::{DISC_BINS, HalfDiscs};
use crate::kernels::dot::add_scaled;
use crate::learn::{Codebook, Matrix};
use crate::order::{sort_by, sort_by_number};

pub const WORDS: usize = 30;
/// How many discs k-means is given.
const MOST_CLUSTERED: usize = 12_000;
const TYPICAL_PATCHES: usize = 6;

/// Where a word falls on an image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spot {
    /// The word's index.
    pub word: usize,
    /// The box about the disc, in pixels of the full-size image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// How far the disc's descriptor is from the word, squared.
    #[serde(skip)]
    misfit: f32,
}

/// A disc in one of a collection's images.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Patch {
    /// The image's place among all as they were given, class after class.
    pub image: usize,
    /// The box about the disc.
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// What a visual word looks like, and which classes use it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Word {
    /// For each class, the mean share of an image's edge points that are this word.
    pub shares: Vec<f32>,
    /// The discs most like the word, each from another image.
    pub patches: Vec<Patch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary {
    descriptor: Descriptor,
    codebook: Codebook,
}

impl Vocabulary {
    pub fn learn(members: &[Member], descriptor: Descriptor) -> Self {
        let chosen = balanced(members, MOST_CLUSTERED);
        let each = MOST_CLUSTERED / chosen.len();
        let mut points = Vec::new();
        for discs in chosen.iter().map(|&member| &members[member].description.edges.discs) {
            points.extend(
                discs.iter().step_by(discs.len().div_ceil(each).max(1)).map(|disc| vector(disc, descriptor)),
            );
        }
        if points.is_empty() {
            // No image has an edge, and any words will do.
            points.push(vec![0.0; length(descriptor)]);
        }
        Self { descriptor, codebook: Codebook::learn(&Matrix::from_rows(length(descriptor), points), WORDS) }
    }

    pub fn spots(&self, edges: &Edges) -> Vec<Spot> {
        let spot = |disc| {
            let (word, misfit) = self.codebook.nearest(&vector(disc, self.descriptor));
            Spot { word, bounds: edges.bounds(disc), misfit }
        };
        edges.discs.iter().map(spot).collect()
    }

    /// The unnormalised histogram of words.
    pub fn count(&self, edges: &Edges) -> Vec<f32> {
        let mut counts = vec![0.0; WORDS];
        self.spots(edges).iter().for_each(|spot| counts[spot.word] += edges.stride as f32);
        counts
    }

    /// Every word, as these members of classes of these sizes use it.
    pub fn glossary(&self, members: &[Member], sizes: &[usize]) -> Vec<Word> {
        let mut shares = vec![vec![0.0; WORDS]; sizes.len()];
        let mut candidates = vec![Vec::new(); WORDS];
        for &Member { class, place, description } in members {
            let counts = self.count(&description.edges);
            let total = counts.iter().sum::<f32>().max(1.0) * sizes[class] as f32;
            add_scaled(&mut shares[class], 1.0 / total, &counts);
            let mut spots = self.spots(&description.edges);
            sort_by(&mut spots, |a, b| a.word.cmp(&b.word).then(a.misfit.total_cmp(&b.misfit)));
            spots.dedup_by_key(|spot| spot.word);
            for Spot { word, bounds, misfit } in spots {
                candidates[word].push((misfit, Patch { image: place, bounds }));
            }
        }
        let entry = |(word, mut found): (usize, Vec<(f32, Patch)>)| {
            sort_by_number(&mut found, |&(misfit, _)| misfit);
            let patches = found.iter().take(TYPICAL_PATCHES).map(|(_, patch)| *patch).collect();
            Word { shares: shares.iter().map(|class| class[word]).collect(), patches }
        };
        candidates.into_iter().enumerate().map(entry).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.codebook.is_sound(WORDS, length(self.descriptor))
    }
}

fn length(descriptor: Descriptor) -> usize {
    5 * descriptor.length(DISC_BINS)
}

fn vector(disc: &HalfDiscs, descriptor: Descriptor) -> Vec<f32> {
    let mut vector = Vec::with_capacity(length(descriptor));
    disc.append(descriptor, &mut vector);
    vector
}
