//! The scales at which an image is searched, and the windows that keep memory bounded at each.

use serde::{Deserialize, Serialize};

use crate::features::local::{Cells, PIXELS};
use crate::features::map::{FeatureMap, PatchMemory, spans};
use crate::locate::pyramid::Pyramid;
use crate::locate::training::TrainingSet;
use crate::{Point, Rect};

/// Patches across an object at its own level. Fewer cannot part neighbours, and more cost time in the square.
pub const SPAN: f32 = 3.2;
/// Patches under this many pixels hold little, so small objects make do with down to [`LEAST_SPAN`].
const SMALL_PATCH: f32 = 8.0;
const LEAST_SPAN: f32 = 2.2;
/// Patches of 4 pixels.
const FINEST: Level = Level(4);
/// A level for objects half the examples' size is searched if it has a number of patches in this range.
/// Below it the objects are large, and above it the level is too slow.
const WORTH_A_FINER_LEVEL: std::ops::Range<f32> = 900.0..4500.0;
/// Objects up to this many times the largest label's size are looked for.
const LARGEST: f32 = 4.0;

/// A patch's side in half octaves. The steps are fixed, so that other examples find the same patches remembered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level(pub i32);

impl Level {
    /// A patch's side in pixels.
    pub fn patch(self) -> f32 {
        libm::exp2f(self.0 as f32 / 2.0)
    }

    /// The same level in an image that was halved some times.
    pub fn halved(self, times: i32) -> Self {
        Self(self.0 - 2 * times)
    }

    /// Windows of at most `longest` patches, which reach `margin` patches into each other's cores.
    pub fn windows(self, image: Rect, longest: usize, margin: usize) -> Vec<Window> {
        let [columns, rows] =
            [image.width(), image.height()].map(|side| (side / self.patch()).round().max(1.0));
        let bounds = |across: &std::ops::Range<usize>, down: &std::ops::Range<usize>| {
            Rect::new(across.start as f32, down.start as f32, across.end as f32, down.end as f32)
                .scaled(image.width() / columns, image.height() / rows)
        };
        let mut windows = Vec::new();
        for [down, own_rows] in spans(rows as usize, longest, margin) {
            for [across, own_columns] in spans(columns as usize, longest, margin) {
                let (region, core) = (bounds(&across, &down), bounds(&own_columns, &own_rows));
                windows.push(Window { region, core, columns: across.len(), rows: down.len() });
            }
        }
        windows
    }
}

/// The sizes that the training boxes call for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scales {
    /// Each label's median size in pixels.
    pub typical: Vec<f32>,
}

impl Scales {
    pub fn of(set: &TrainingSet) -> Self {
        let median = |sizes: Vec<f32>| (sizes[sizes.len() / 2] * sizes[(sizes.len() - 1) / 2]).sqrt();
        Self { typical: set.labels().iter().map(|label| median(set.sizes(label))).collect() }
    }

    /// The typical size of the smallest label.
    pub fn smallest(&self) -> f32 {
        self.typical.iter().copied().fold(f32::MAX, f32::min)
    }

    /// The level of the smallest label.
    pub fn base(&self) -> Level {
        let size = self.smallest();
        let patch = (size / SPAN).max(SMALL_PATCH.min(size / LEAST_SPAN));
        Level(((2.0 * libm::log2f(patch)).round() as i32).max(FINEST.0))
    }

    /// The level at which an object of this size is learned.
    pub fn level_for(&self, size: f32) -> Level {
        let octaves = libm::log2f(size / (SPAN * self.base().patch())).round().max(0.0);
        Level(self.base().0 + 2 * octaves as i32)
    }

    /// The levels to search in an image, an octave apart and finest first.
    pub fn levels(&self, image: Rect) -> Vec<Level> {
        let finer = self.base().halved(1);
        let patches = image.area() / (finer.patch() * finer.patch());
        let first =
            if finer.0 >= FINEST.0 && WORTH_A_FINER_LEVEL.contains(&patches) { finer } else { self.base() };
        let largest = LARGEST * self.typical.iter().copied().fold(0.0, f32::max);
        let longest = image.width().max(image.height());
        let fits = |level: &Level| *level == first || SPAN * level.patch() <= largest.min(longest);
        (first.0..).step_by(2).map(Level).take_while(fits).collect()
    }

    /// The log of the patches across the label that best suits patches of this size, relative to [`SPAN`].
    pub fn expected(&self, patch: f32) -> f32 {
        let logs = self.typical.iter().map(|size| libm::logf(size / (SPAN * patch)));
        logs.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }
}

/// A part of an image at one level.
#[derive(Clone, Copy)]
pub struct Window {
    pub region: Rect,
    /// The part that it answers for. The cores of a level tile the image.
    pub core: Rect,
    pub columns: usize,
    pub rows: usize,
}

/// All that is measured in a window, for every label at once.
pub struct Features {
    pub core: Rect,
    /// DINOv2's patches, or without the network the weight-free descriptors.
    pub map: FeatureMap,
    pub cells: Cells,
}

impl Features {
    pub fn new(pyramid: &Pyramid, window: Window, memory: Option<&PatchMemory>) -> Self {
        let Window { region, core, columns, rows } = window;
        let (source, Point { x, y }) =
            pyramid.at_least_as_fine_as(region.width() / (3 * PIXELS * columns) as f32);
        let in_source = region.scaled(1.0 / x, 1.0 / y);
        let cells = Cells::new(&source.resample(in_source, columns * PIXELS, rows * PIXELS).pixels);
        let patches = memory
            .map_or_else(|| cells.descriptors(), |memory| memory.tiled(&source, in_source, columns, rows));
        Self { core, map: FeatureMap { region, columns, rows, patches }, cells }
    }
}
