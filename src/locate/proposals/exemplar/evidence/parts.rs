//! Parts that may shift, and relaxation in which neighbours agree on how.
//!
//! The example's whitened gradients are cut into a lattice of small parts. A part's labels are its shifts of up
//! to three cells each way, and its belief in each is its response there. In a round of relaxation, a part
//! takes on the beliefs of the eight around it. So a part and its neighbours act as one superfeature, which is
//! rigid over short distances and bends over long ones.

use crate::features::gradients::{Grid, whiten};
use crate::kernels::correlate::{SHIFTS, SQUARED, Shifted, best_shifted, correlate_nearby};

use crate::locate::proposals::exemplar::peaks::summit;
use crate::locate::proposals::exemplar::view::{Layout, MARGIN};
use crate::plane::Plane;
use crate::{Point, Rect};

/// The index of no shift.
const STILL: usize = SHIFTS / 2;

/// One part for each coarse cell of the object and of the ring around it.
pub struct Lattice {
    parts: Plane<Part>,
    layout: Layout,
    /// Cells of the grid along one part.
    side: usize,
}

struct Part {
    taps: Vec<(usize, f32)>,
    /// Its share of the whole filter. Parts that are like any clutter have little.
    share: f32,
}

impl Lattice {
    /// Cuts up a view's cells, of which `side` make a coarse one.
    pub fn new(cells: &Grid, layout: Layout, side: usize) -> Self {
        let filter = whiten(&cells.bordered(-(((MARGIN - 1) * side) as isize)));
        let padded = Self::padded(cells, side);
        let mut parts = Plane::from_fn(filter.width / side, filter.height / side, |column, row| {
            let places = (0..filter.channels * side * side)
                .map(|i| (i / (side * side), column * side + i % side, row * side + i / side % side));
            let taps: Vec<_> = places
                .map(|(c, x, y)| (padded.offset(c, x, y), filter.values[filter.offset(c, x, y)]))
                .collect();
            Part { share: taps.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt() + 1e-9, taps }
        });
        let total: f32 = parts.values.iter().map(|part| part.share).sum();
        parts.values.iter_mut().for_each(|part| part.share /= total);
        Self { parts, layout, side }
    }

    fn padded(cells: &Grid, side: usize) -> Grid {
        cells.bordered((STILL - (MARGIN - 1) * side) as isize)
    }

    /// Each part's response at each shift, in a view of the same layout.
    pub fn respond(&self, cells: &Grid) -> Beliefs<'_> {
        let padded = Self::padded(cells, self.side);
        Beliefs {
            lattice: self,
            by_part: self.parts.map(|part| correlate_nearby(&padded.values, padded.width, &part.taps)),
        }
    }
}

/// How well each part fits at each shift.
pub struct Beliefs<'a> {
    lattice: &'a Lattice,
    by_part: Plane<Shifted>,
}

/// Where one part settled, in the object's own coordinates.
pub struct Placement {
    pub home: Point,
    pub shift: Point,
    pub support: f32,
}

impl Beliefs<'_> {
    /// One round of relaxation.
    pub fn relaxed(&self) -> Self {
        let Plane { width, height, .. } = self.by_part;
        let along = |plane: &Plane<Shifted>, dx: usize, dy: usize| {
            let mut mixed = plane.clone();
            for (i, own) in mixed.values.iter_mut().enumerate() {
                let (x, y) = (i % width, i / width);
                let before = plane[(x.saturating_sub(dx), y.saturating_sub(dy))].as_flattened();
                let after = plane[((x + dx).min(width - 1), (y + dy).min(height - 1))].as_flattened();
                for ((own, before), after) in own.as_flattened_mut().iter_mut().zip(before).zip(after) {
                    *own = (*own + before + after) * (1.0 / 3.0);
                }
            }
            mixed
        };
        Self { lattice: self.lattice, by_part: along(&along(&self.by_part, 1, 0), 0, 1) }
    }

    /// The whole example's response, averaged over all shifts: what clutter of this kind gives without any fit.
    pub fn mean(&self) -> f32 {
        let mut sums = [0.0; 8];
        for row in self.by_part.values.as_flattened() {
            sums = std::array::from_fn(|x| sums[x] + row[x]);
        }
        sums[..SHIFTS].iter().sum::<f32>() / (SHIFTS * SHIFTS) as f32
    }

    /// Each part's best belief, less `stiffness` for each squared cell of shift, and the part's share.
    pub fn best(&self, stiffness: f32) -> impl Iterator<Item = (f32, f32)> {
        self.by_part
            .values
            .iter()
            .zip(&self.lattice.parts.values)
            .map(move |(beliefs, part)| (best_shifted(beliefs, stiffness * part.share), part.share))
    }

    /// Each part's likeliest shift.
    pub fn placements(&self) -> Vec<Placement> {
        const STIFFNESS: f32 = 0.3;
        let Lattice { parts, layout, side } = self.lattice;
        let place = |(i, (best, share)): (usize, (f32, f32))| {
            let beliefs = &self.by_part.values[i];
            let is_best = |&(x, y): &(usize, usize)| {
                beliefs[y][x] - STIFFNESS * share * SQUARED[y] - STIFFNESS * share * SQUARED[x] >= best
            };
            let (x, y) = (0..SHIFTS * SHIFTS)
                .map(|k| (k % SHIFTS, k / SHIFTS))
                .find(is_best)
                .unwrap_or((STILL, STILL));
            let own = |at: f32, cells: usize| (at - STILL as f32) / (side * cells) as f32;
            let (across, down) = (summit(x, SHIFTS, |x| beliefs[y][x]), summit(y, SHIFTS, |y| beliefs[y][x]));
            let middle = |at: usize| (at + MARGIN) as f32 - 0.5;
            Placement {
                home: layout.own(middle(i % parts.width), middle(i / parts.width)),
                shift: Point::new(own(across, layout.columns), own(down, layout.rows)),
                support: best.max(0.0),
            }
        };
        self.best(STIFFNESS).enumerate().map(place).collect()
    }
}

/// The box, in the object's own coordinates, on which the parts agree: a weighted line fit along each axis.
pub fn consensus(placements: &[Placement]) -> Rect {
    let total = placements.iter().map(|placement| placement.support).sum::<f32>() + 1e-6;
    let fit = |axis: fn(Point) -> f32| {
        let mean = |term: &dyn Fn(f32, f32) -> f32| {
            placements.iter().map(|p| p.support * term(axis(p.home), axis(p.shift))).sum::<f32>() / total
        };
        let (home, shift) = (mean(&|home, _| home), mean(&|_, shift| shift));
        // The ridge keeps the size when only one spot has support.
        let growth = (mean(&|a, b| a * b) - home * shift) / (mean(&|a, _| a * a) - home * home + 0.005);
        (shift - growth * home, 1.0 + growth.clamp(-0.5, 0.5))
    };
    let ((x, width), (y, height)) = (fit(|point| point.x), fit(|point| point.y));
    Rect::about(Point::new(x, y), width, height)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_follow_a_shifted_grid() {
        let layout = Layout { columns: 8, rows: 8 };
        let mut random = fastrand::Rng::with_seed(3);
        let mut cells = Grid::zeros(24, 24, 8);
        cells.values[..24 * 24 * 8].fill_with(|| random.f32() - 0.5);
        let mut moved = cells.clone();
        // Two fine cells right and one down.
        moved.values.rotate_right(24 + 2);

        let agreed = consensus(&Lattice::new(&cells, layout, 2).respond(&moved).relaxed().placements());
        assert!(
            agreed.overlap(Rect::about(Point::new(2.0 / 16.0, 1.0 / 16.0), 1.0, 1.0)) > 0.98,
            "{agreed:?}"
        );
    }
}
