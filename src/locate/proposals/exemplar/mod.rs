//! The search for a few boxes, one by one, at any size. It keeps the frame of the superfeatures paper.
//!
//! 1. **Parts** of each kind propose oriented boxes (`sources`): HOG, colours, SIFT keypoints and, for `learned`,
//!    DINOv2 patches.
//! 2. Each box is a **prior** on where the parts are. It scales, turns and mirrors, and dozens are alive at once
//!    (`search`).
//! 3. Within a box, **relaxation** lets neighbouring parts agree on how they have moved, and their consensus
//!    corrects the box (`evidence::parts`).
//! 4. The parts' support, with colour and outline, gives each box its log odds (`evidence`), and overlapping boxes
//!    pool their odds (`voting`).

mod evidence;
mod mask;
mod model;
mod patches;
mod peaks;
mod scene;
mod search;
mod searches;
mod sources;
mod steps;
mod view;
mod voting;

use self::model::Exemplar;
pub use self::model::check;
pub use self::searches::Searches;
use crate::features::map::PatchMemory;
use crate::locate::pyramid::Pyramid;
use crate::locate::training::{Pick, TrainingSet, size};

/// Each takes a search of its own, so only this many boxes are searched for, or one for each label.
const MOST_EXEMPLARS: usize = 3;
/// With more labels than this, none is searched for.
const MOST_LABELS: usize = 6;
const FEW_BOXES: usize = 12;

/// How far the head defers to this search, for objects of this share of an image's side. Large ones are few and
/// varied, and it sees them in far more detail than the dense source does.
pub fn trust(share: f32) -> f32 {
    0.88 * ((share - 0.2) / 0.1).clamp(0.0, 1.0)
}

/// The training boxes that are searched for one by one.
pub struct Exemplars {
    chosen: Vec<Exemplar>,
    /// Whether every label has one.
    pub is_complete: bool,
}

impl Exemplars {
    pub fn new(set: &TrainingSet, memory: Option<&PatchMemory>) -> Self {
        let (mut labels, mut picks) = (set.labels(), set.varied());
        let is_large =
            |(image, object): &&Pick| trust(size(object.bounds) / size(set.images[*image].frame)) > 0.5;
        let is_crowded = 2 * picks.iter().filter(is_large).count() < picks.len();
        if labels.len() > MOST_LABELS {
            labels.clear();
        } else if is_crowded && set.images.iter().any(|image| image.whole) {
            // Labelled crowds teach the head more than this search can add, but for labels that are rare in them.
            labels.retain(|label| set.sizes(label).len() < FEW_BOXES);
        }
        picks.retain(|(_, object)| labels.contains(&object.label));
        let learn = |(image, object): Pick| Exemplar::new(&set.images[image], object, memory).ok();
        let chosen: Vec<_> =
            picks.into_iter().filter_map(learn).take(MOST_EXEMPLARS.max(labels.len())).collect();
        let is_complete = !chosen.is_empty()
            && set.labels().iter().all(|label| chosen.iter().any(|own| own.label == *label));
        Self { chosen, is_complete }
    }

    /// Searches an opaque picture, if there is anything to search for.
    pub fn search<'a>(
        &'a self,
        pyramid: &'a Pyramid<'a>,
        memory: Option<&'a PatchMemory>,
    ) -> Option<Searches<'a>> {
        (!self.chosen.is_empty()).then(|| Searches::new(&self.chosen, pyramid, memory))
    }
}
