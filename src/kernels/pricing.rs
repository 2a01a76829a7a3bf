//! The transport solver's search of one row of costs, sixteen columns at a time.
//!
//! Column `c` is lane `c % 16` of block `c / 16`. The lanes are fixed, not the machine's, so every target finds
//! the same columns.

use fearless_simd::{Level, dispatch, f32x16, f64x8, prelude::*, u32x16};
use fearless_simd_macros::simd;

pub const LANES: usize = 16;
pub type Block = [f32; LANES];
/// For costs that differ by less than `f32` can tell.
pub type FineBlock = [f64; LANES];
/// Points whose distances are stored together, so that each block of targets is loaded once for all of them.
pub const TILE: usize = 4;

/// The costs from one source to every target.
#[derive(Clone, Copy)]
pub enum Row<'a> {
    Stored(&'a [Block]),
    /// Each block of `targets` takes one entry for each coordinate of `point`, of which there are at least three.
    Distances {
        point: &'a [f32],
        targets: &'a [Block],
        squared: bool,
    },
}

/// A column with the least cost plus price.
pub fn cheapest(row: Row, prices: &[Block]) -> usize {
    dispatch!(Level::new(), simd => overall_minimum(simd, row, prices))
}

/// Appends each lane's column with the least cost plus price, where that is under `limit`.
pub fn best_under(row: Row, prices: &[Block], limit: f32, columns: &mut Vec<usize>) {
    dispatch!(Level::new(), simd => minima_under(simd, row, prices, limit, columns));
}

/// Appends every column whose cost plus price is under `limit`.
pub fn all_under(row: Row, prices: &[Block], limit: f32, columns: &mut Vec<usize>) {
    dispatch!(Level::new(), simd => lanes_under(simd, row, prices, limit, columns));
}

/// Writes each point's distances to `targets`, which are laid out as in [`Row::Distances`].
pub fn store(points: [&[f32]; TILE], targets: &[Block], squared: bool, rows: [&mut [Block]; TILE]) {
    dispatch!(Level::new(), simd => tile_distances(simd, points, targets, squared, rows));
}

/// Writes one point's distances, in `f64`.
pub fn store_fine(point: &[f64], targets: &[FineBlock], squared: bool, row: &mut [FineBlock]) {
    dispatch!(Level::new(), simd => fine_distances(simd, point, targets, squared, row));
}

/// As [`best_under`], in `f64`, with costs capped at `ceiling`.
pub fn best_fine_under(
    row: &[FineBlock],
    ceiling: f64,
    prices: &[FineBlock],
    limit: f64,
    columns: &mut Vec<usize>,
) {
    let (least, blocks) = dispatch!(Level::new(), simd => fine_minima(simd, row, ceiling, prices));
    columns.extend(
        (0..LANES).filter(|&lane| least[lane] < limit).map(|lane| blocks[lane] as usize * LANES + lane),
    );
}

#[simd]
fn tile_distances<S: Simd>(
    simd: S,
    points: [&[f32]; TILE],
    targets: &[Block],
    squared: bool,
    mut rows: [&mut [Block]; TILE],
) {
    let dimension = points[0].len();
    let points = points.map(|point| &point[..dimension]);
    for (index, block) in targets.chunks_exact(dimension).enumerate() {
        let mut sums = [f32x16::splat(simd, 0.0); TILE];
        for (axis, coordinates) in block.iter().enumerate() {
            let coordinates = f32x16::load_array_ref(simd, coordinates);
            for (sum, point) in sums.iter_mut().zip(points) {
                let offset = coordinates - point[axis];
                *sum += offset * offset;
            }
        }
        for (row, sum) in rows.iter_mut().zip(sums) {
            row[index] = if squared { sum } else { sum.sqrt() }.into();
        }
    }
}

#[simd]
fn fine_distances<S: Simd>(
    simd: S,
    point: &[f64],
    targets: &[FineBlock],
    squared: bool,
    row: &mut [FineBlock],
) {
    for (block, costs) in targets.chunks_exact(point.len()).zip(row) {
        for half in 0..2 {
            let mut sum = f64x8::splat(simd, 0.0);
            for (coordinates, &own) in block.iter().zip(point) {
                let offset = f64x8::load_array_ref(simd, &coordinates.as_chunks().0[half]) - own;
                sum += offset * offset;
            }
            costs.as_chunks_mut::<8>().0[half] = if squared { sum } else { sum.sqrt() }.into();
        }
    }
}

/// In each lane, the least cost plus price and the first block that has it.
#[simd]
fn fine_minima<S: Simd>(
    simd: S,
    row: &[FineBlock],
    ceiling: f64,
    prices: &[FineBlock],
) -> (FineBlock, FineBlock) {
    let (mut least, mut best) = ([f64x8::splat(simd, f64::INFINITY); 2], [f64x8::splat(simd, 0.0); 2]);
    for (index, (costs, prices)) in row.iter().zip(prices).enumerate() {
        for half in 0..2 {
            let costs =
                f64x8::load_array_ref(simd, &costs.as_chunks().0[half]).min(f64x8::splat(simd, ceiling));
            let priced = costs + f64x8::load_array_ref(simd, &prices.as_chunks().0[half]);
            best[half] = priced.simd_lt(least[half]).select(f64x8::splat(simd, index as f64), best[half]);
            least[half] = least[half].min(priced);
        }
    }
    let joined = |halves: [f64x8<S>; 2]| std::array::from_fn(|lane| halves[lane / 8][lane % 8]);
    (joined(least), joined(best))
}

#[simd]
fn overall_minimum<S: Simd>(simd: S, row: Row, prices: &[Block]) -> usize {
    let (least, columns) = lane_minima(simd, row, prices);
    columns[least.simd_eq(least.reduce_min()).to_bitmask().trailing_zeros() as usize] as usize
}

#[simd]
fn minima_under<S: Simd>(simd: S, row: Row, prices: &[Block], limit: f32, columns: &mut Vec<usize>) {
    let (least, best) = lane_minima(simd, row, prices);
    for_each_lane(least.simd_lt(limit).to_bitmask(), |lane| columns.push(best[lane] as usize));
}

#[inline(always)]
fn for_each_lane(mut lanes: u64, mut each: impl FnMut(usize)) {
    while lanes != 0 {
        each(lanes.trailing_zeros() as usize);
        lanes &= lanes - 1;
    }
}

/// In each lane, the least cost plus price and the first column that has it.
#[inline(always)]
fn lane_minima<S: Simd>(simd: S, row: Row, prices: &[Block]) -> (f32x16<S>, u32x16<S>) {
    let mut least = f32x16::splat(simd, f32::INFINITY);
    let mut columns = u32x16::from_fn(simd, |lane| lane as u32);
    let mut best = columns;
    visit(
        simd,
        row,
        prices,
        #[inline(always)]
        |priced| {
            best = priced.simd_lt(least).select(columns, best);
            least = least.min(priced);
            columns += LANES as u32;
        },
    );
    (least, best)
}

#[simd]
fn lanes_under<S: Simd>(simd: S, row: Row, prices: &[Block], limit: f32, columns: &mut Vec<usize>) {
    let mut first = 0;
    visit(
        simd,
        row,
        prices,
        #[inline(always)]
        |priced| {
            let under = priced.simd_lt(limit);
            if under.any_true() {
                for_each_lane(under.to_bitmask(), |lane| columns.push(first + lane));
            }
            first += LANES;
        },
    );
}

#[inline(always)]
fn visit<S: Simd>(simd: S, row: Row, prices: &[Block], mut each: impl FnMut(f32x16<S>)) {
    match row {
        Row::Stored(costs) => {
            for (costs, prices) in costs.iter().zip(prices) {
                each(f32x16::load_array_ref(simd, costs) + f32x16::load_array_ref(simd, prices));
            }
        }
        // Colours and pixel positions get a loop of known length, with the point in registers.
        Row::Distances { point: &[x, y, z], targets, squared } => {
            distances(simd, &[x, y, z], targets, squared, prices, each)
        }
        Row::Distances { point, targets, squared } => distances(simd, point, targets, squared, prices, each),
    }
}

#[inline(always)]
fn distances<S: Simd>(
    simd: S,
    point: &[f32],
    targets: &[Block],
    squared: bool,
    prices: &[Block],
    mut each: impl FnMut(f32x16<S>),
) {
    for (block, prices) in targets.chunks_exact(point.len()).zip(prices) {
        let offset = f32x16::load_array_ref(simd, &block[0]) - point[0];
        let mut sum = offset * offset;
        for (coordinates, &own) in block[1..].iter().zip(&point[1..]) {
            let offset = f32x16::load_array_ref(simd, coordinates) - own;
            sum += offset * offset;
        }
        each(if squared { sum } else { sum.sqrt() } + f32x16::load_array_ref(simd, prices));
    }
}
