//! Proposals everywhere at once, for all labels together, in time that grows only with the pixels.
//!
//! 1. `levels`: the image is cut into patches, at scales where an object is about three across.
//! 2. `patches`, `templates`, `colours`: three models, fitted to the training boxes (`views`), each give maps of
//!    evidence. None of the maps says what kind of thing is sought, only where the evidence for it lies.
//! 3. `decoder`: a small, fixed convolutional network reads the maps, and gives a box and a score at each cell.

mod colours;
mod decoder;
mod levels;
mod patches;
mod templates;
mod views;

use serde::{Deserialize, Serialize};

use self::colours::ColourModel;
pub use self::decoder::Evidence;
use self::levels::Level;
pub use self::levels::{Features, SPAN, Scales, Window};
use self::patches::PatchModel;
use self::templates::Templates;
use self::views::View;
pub use self::views::Views;
use crate::Rect;
use crate::locate::training::TrainingSet;
use crate::plane::Plane;

/// Patches along a searched window, and in its margin. A window takes about 100 MB while it is searched.
const WINDOW: usize = 150;
const WINDOW_MARGIN: usize = 5;

/// What the training boxes have taught about where objects are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dense {
    pub scales: Scales,
    patches: PatchModel,
    templates: Templates,
    colours: ColourModel,
    /// Whether it is `learned`, the log of the number of boxes, whether any image was wholly labelled, and the boxes'
    /// mean elongation. The decoder trusts the maps accordingly.
    context: [f32; 4],
}

impl Dense {
    /// Learns from the training images that `includes` admits, unless they have no box.
    pub fn fit(
        set: &TrainingSet,
        all: &Views,
        is_learned: bool,
        includes: &dyn Fn(usize) -> bool,
    ) -> Option<Self> {
        let views: Vec<&View> = all.views.iter().filter(|view| includes(view.image)).collect();
        let templates: Vec<_> =
            all.templates.iter().filter(|(image, _)| includes(*image)).map(|(_, own)| own).collect();
        let images = set.images.iter().enumerate().filter(|(index, _)| includes(*index));
        let boxes: Vec<Rect> =
            images.flat_map(|(_, image)| image.positives()).map(|object| object.bounds).collect();
        let elongation: f32 =
            boxes.iter().map(|bounds| libm::logf(bounds.width() / bounds.height()).abs()).sum();
        (!templates.is_empty()).then(|| Self {
            scales: all.scales.clone(),
            patches: PatchModel::fit(&views, boxes.len()),
            templates: Templates::new(&templates),
            colours: ColourModel::fit(&views),
            context: [
                f32::from(is_learned),
                0.4 * libm::logf(boxes.len().min(50) as f32),
                f32::from(views.iter().any(|view| view.whole)),
                (2.0 * elongation / boxes.len() as f32).min(3.0),
            ],
        })
    }

    /// Whether it is `learned`, the log of the number of boxes, and whether any image was wholly labelled.
    pub fn context(&self) -> [f32; 3] {
        [self.context[0], self.context[1], self.context[2]]
    }

    pub fn is_sound(&self, labels: usize, is_learned: bool) -> bool {
        self.scales.typical.len() == labels
            && self.context[0] == f32::from(is_learned)
            && self.scales.typical.iter().all(|size| (1e-3..1e7).contains(size))
            && self.patches.is_sound()
            && self.templates.is_sound()
            && self.colours.is_sound()
            && self.context.iter().all(|value| (0.0..=3.0).contains(value))
    }

    /// The windows of every level that is worth searching in an image.
    pub fn windows(&self, image: Rect) -> Vec<Window> {
        self.scales.levels(image).into_iter().flat_map(|level| self.windows_at(level, image)).collect()
    }

    pub fn windows_at(&self, level: Level, image: Rect) -> Vec<Window> {
        level.windows(image, WINDOW, WINDOW_MARGIN)
    }

    /// For each patch: about 1 if it is like the training boxes, and 0 if it is like their background.
    pub fn likeness(&self, features: &Features) -> Plane {
        self.patches.respond(&features.map).map(|patch| patch[0])
    }

    /// The maps of a window, in a picture whose pixels are each `scale` of the user's.
    pub fn evidence(&self, features: &Features, scale: f32) -> Evidence {
        let patches = self.patches.respond(&features.map);
        let [learned, boxes, whole, elongation] = self.context;
        let expected = self.scales.expected(features.map.patch().x * scale).clamp(-1.5, 1.5);
        Evidence {
            colours: self.colours.respond(&features.cells, &patches.map(|patch| patch[6])),
            templates: self.templates.respond(&features.cells.hog),
            patches,
            context: [learned, boxes, whole, elongation, expected],
        }
    }
}
