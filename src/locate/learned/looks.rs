//! What the network sees in a region of an image, remembered so that a new search need not run it again.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use crate::features::patches::{DIMENSIONS, Network, PATCH, Token};
use crate::{Picture, Point, Rect};

/// A patch's direction in 8 bits: `values` times `scale` has a length of 1.
#[derive(Clone)]
pub struct Direction {
    pub values: [i8; DIMENSIONS],
    pub scale: f32,
}

impl Direction {
    pub fn of(token: &Token) -> Self {
        let largest = token.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let values = token.map(|value| (value * 127.0 / largest).round() as i8);
        let squares: i32 = values.iter().map(|&value| i32::from(value).pow(2)).sum();
        Self { values, scale: 1.0 / (squares.max(1) as f32).sqrt() }
    }

    pub fn unit(&self) -> Token {
        self.values.map(|value| f32::from(value) * self.scale)
    }
}

/// The patches of one region.
#[derive(Clone)]
pub struct Look {
    pub region: Rect,
    pub columns: usize,
    pub rows: usize,
    pub patches: Arc<[Direction]>,
}

impl Look {
    /// A patch's sides in full-size pixels.
    pub fn patch(&self) -> Point {
        Point::new(self.region.width() / self.columns as f32, self.region.height() / self.rows as f32)
    }

    /// The middle of a patch, in full-size pixels.
    pub fn centre(&self, index: usize) -> Point {
        self.to_image(Point::new((index % self.columns) as f32 + 0.5, (index / self.columns) as f32 + 0.5))
    }

    /// A position counted in patches, in full-size pixels.
    pub fn to_image(&self, in_patches: Point) -> Point {
        let patch = self.patch();
        Point::new(self.region.x0 + in_patches.x * patch.x, self.region.y0 + in_patches.y * patch.y)
    }

    pub fn to_patches(&self, in_image: Point) -> Point {
        let patch = self.patch();
        Point::new((in_image.x - self.region.x0) / patch.x, (in_image.y - self.region.y0) / patch.y)
    }
}

/// The network, with the patches that it gave most recently.
///
/// Share one between finders: a search with other examples then reuses the patches of every image.
/// What is remembered never changes a result.
pub struct PatchMemory {
    network: Arc<Network>,
    budget: usize,
    /// By a hash of the network's input, least recently used first.
    recent: Mutex<VecDeque<(u64, Arc<[Direction]>)>>,
}

impl PatchMemory {
    /// Keeps up to `budget` bytes of patches. A photo takes from 250 to 500 kB.
    pub fn new(network: Arc<Network>, budget: usize) -> Self {
        Self { network, budget, recent: Mutex::default() }
    }

    /// The region as about `patches` nearly square patches.
    pub(crate) fn look(&self, picture: &Picture, region: Rect, patches: f32) -> Look {
        let rows = (patches * region.height() / region.width()).sqrt().round().clamp(1.0, patches);
        let (columns, rows) = ((patches / rows).round() as usize, rows as usize);
        let input = picture.resample(region, columns * PATCH, rows * PATCH);
        let mut hasher = DefaultHasher::new();
        (columns, input.rgba()).hash(&mut hasher);
        let key = hasher.finish();
        let patches = self
            .take(key)
            .unwrap_or_else(|| self.network.patches(&input).tokens.iter().map(Direction::of).collect());
        self.keep(key, patches.clone());
        Look { region, columns, rows, patches }
    }

    fn take(&self, key: u64) -> Option<Arc<[Direction]>> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let at = recent.iter().position(|(kept, _)| *kept == key)?;
        recent.remove(at).map(|(_, patches)| patches)
    }

    fn keep(&self, key: u64, patches: Arc<[Direction]>) {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.push_back((key, patches));
        let mut bytes: usize = recent.iter().map(|(_, patches)| size_of_val(&**patches)).sum();
        while bytes > self.budget
            && let Some((_, oldest)) = recent.pop_front()
        {
            bytes -= size_of_val(&*oldest);
        }
    }
}
