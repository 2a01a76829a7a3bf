//! Feature maps: a descriptor for each patch of a region, and a memory that spares running the network twice.
//!
//! Attention takes time in the square of the patches, so a large map is made of overlapping tiles, which are blended.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::kernels::dot::add_scaled;
use crate::kernels::lanes::{larger, nearest};
use crate::kernels::matmul::Rows;
use crate::nn::dinov2::{DIMENSIONS, Network, PATCH, Token};
use crate::{Picture, Point, Rect};

/// The most patches along a tile. Past this, attention costs more than the overlap saves.
const TILE: usize = 27;
/// Patches that a tile reaches into its neighbour's share.
const TILE_MARGIN: usize = 1;

/// A descriptor's direction in 8 bits: `values` times `scale` has a length of 1.
#[derive(Clone)]
pub struct Direction {
    pub values: [i8; DIMENSIONS],
    pub scale: f32,
}

impl Direction {
    pub fn of(token: &Token) -> Self {
        let largest = token.iter().fold(f32::MIN_POSITIVE, |largest, value| larger(value.abs(), largest));
        Self::from_values(token.map(|value| nearest(value * 127.0 / largest) as i8))
    }

    fn from_values(values: [i8; DIMENSIONS]) -> Self {
        let squares: i32 = values.iter().map(|&value| i32::from(value).pow(2)).sum();
        Self { values, scale: 1.0 / (squares.max(1) as f32).sqrt() }
    }

    pub fn unit(&self) -> Token {
        self.values.map(|value| f32::from(value) * self.scale)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let products = self.values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.sum::<i32>() as f32 * self.scale * other.scale
    }
}

/// The patches of one region, row by row.
#[derive(Clone)]
pub struct FeatureMap {
    pub region: Rect,
    pub columns: usize,
    pub rows: usize,
    pub patches: Arc<[Direction]>,
}

impl FeatureMap {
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

    /// The patches as the left side of a matrix product.
    pub fn as_rows(&self) -> Rows {
        let mut values = Vec::with_capacity(self.patches.len() * DIMENSIONS);
        self.patches.iter().for_each(|patch| values.extend(patch.values.map(i16::from)));
        Rows { values, scales: self.patches.iter().map(|patch| patch.scale).collect() }
    }

    /// The sum of the patches in a box, each by how much of it the box covers.
    pub fn pooled(&self, bounds: Rect) -> Token {
        let (from, to) = (
            self.to_patches(Point::new(bounds.x0, bounds.y0)),
            self.to_patches(Point::new(bounds.x1, bounds.y1)),
        );
        let covered = |at: usize, from: f32, to: f32| to.min(at as f32 + 1.0) - from.max(at as f32);
        let mut sum = [0.0; DIMENSIONS];
        for y in from.y as usize..(to.y.ceil() as usize).min(self.rows) {
            for x in from.x as usize..(to.x.ceil() as usize).min(self.columns) {
                let share = covered(x, from.x, to.x) * covered(y, from.y, to.y);
                add_scaled(&mut sum, share, &self.patches[y * self.columns + x].unit());
            }
        }
        sum
    }
}

/// Cuts `0..length` into the fewest even shares that average at most `longest` with a `margin` on each inner side.
/// An inner one may pass that by up to a margin. Gives each share with its margins, and without.
pub fn spans(length: usize, longest: usize, margin: usize) -> Vec<[Range<usize>; 2]> {
    let count = length.saturating_sub(2 * margin).div_ceil(longest - 2 * margin).max(1);
    let span = |index: usize| {
        let share = index * length / count..(index + 1) * length / count;
        [share.start.saturating_sub(margin)..(share.end + margin).min(length), share]
    };
    (0..count).map(span).collect()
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
    /// Keeps up to `budget` bytes of patches, of 388 bytes each.
    pub fn new(network: Arc<Network>, budget: usize) -> Self {
        Self { network, budget, recent: Mutex::default() }
    }

    /// The region as about `patches` nearly square patches, in one pass of the network.
    pub(crate) fn map(&self, picture: &Picture, region: Rect, patches: f32) -> FeatureMap {
        let rows = (patches * region.height() / region.width()).sqrt().round().clamp(1.0, patches);
        let (columns, rows) = ((patches / rows).round() as usize, rows as usize);
        let patches = self.patches(&picture.resample(region, columns * PATCH, rows * PATCH));
        FeatureMap { region, columns, rows, patches }
    }

    /// The region as `columns` by `rows` patches, in tiles.
    pub(crate) fn tiled(
        &self,
        picture: &Picture,
        region: Rect,
        columns: usize,
        rows: usize,
    ) -> Arc<[Direction]> {
        let x = |column: usize| region.x0 + region.width() * column as f32 / columns as f32;
        let y = |row: usize| region.y0 + region.height() * row as f32 / rows as f32;
        let mut blended = vec![[0.0; DIMENSIONS]; columns * rows];
        for [down, own_rows] in spans(rows, TILE, TILE_MARGIN) {
            for [across, own_columns] in spans(columns, TILE, TILE_MARGIN) {
                let bounds = Rect::new(x(across.start), y(down.start), x(across.end), y(down.end));
                let tile = self.patches(&picture.resample(bounds, across.len() * PATCH, down.len() * PATCH));
                for (index, patch) in tile.iter().enumerate() {
                    let (column, row) =
                        (across.start + index % across.len(), down.start + index / across.len());
                    let is_own = own_columns.contains(&column) && own_rows.contains(&row);
                    add_scaled(
                        &mut blended[row * columns + column],
                        if is_own { 2.0 } else { 1.0 },
                        &patch.unit(),
                    );
                }
            }
        }
        blended.iter().map(Direction::of).collect()
    }

    /// A number that differs between sets of weights, but hardly with the arithmetic that runs them.
    pub(crate) fn signature(&self) -> Direction {
        let pattern = Picture::from_fn(2 * PATCH, 2 * PATCH, |x, y| [9 * x as u8, 9 * y as u8, 90, u8::MAX]);
        self.patches(&pattern)[0].clone()
    }

    /// Writes what is remembered.
    #[doc(hidden)]
    pub fn save(&self, mut out: impl std::io::Write) -> std::io::Result<()> {
        for (key, patches) in self.recent.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            out.write_all([*key, patches.len() as u64].map(u64::to_le_bytes).as_flattened())?;
            patches.iter().try_for_each(|patch| out.write_all(bytemuck::cast_slice(&patch.values)))?;
        }
        Ok(())
    }

    /// Takes back what [`Self::save`] wrote.
    #[doc(hidden)]
    pub fn restore(&self, mut bytes: &[u8]) {
        while let Some((header, rest)) = bytes.split_first_chunk::<16>() {
            let [key, count] = bytemuck::cast::<_, [[u8; 8]; 2]>(*header).map(u64::from_le_bytes);
            let Some((values, rest)) = rest.split_at_checked((count as usize).saturating_mul(DIMENSIONS))
            else {
                return;
            };
            let patches =
                bytemuck::cast_slice(values).as_chunks().0.iter().copied().map(Direction::from_values);
            self.keep(key, patches.collect());
            bytes = rest;
        }
    }

    fn patches(&self, input: &Picture) -> Arc<[Direction]> {
        let mut hasher = DefaultHasher::new();
        (input.width() as u64, input.rgba()).hash(&mut hasher);
        let key = hasher.finish();
        let patches = self
            .take(key)
            .unwrap_or_else(|| self.network.patches(input).tokens.iter().map(Direction::of).collect());
        self.keep(key, patches.clone());
        patches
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_every_index_once_and_spans_stay_short() {
        for length in 1..200 {
            let spans = spans(length, 27, 3);
            assert!(spans.iter().flat_map(|[_, share]| share.clone()).eq(0..length));
            assert!(spans.iter().all(|[span, _]| span.len() <= 27 + 3), "{length}");
            assert_eq!(spans.len() == 1, length <= 27);
        }
    }
}
