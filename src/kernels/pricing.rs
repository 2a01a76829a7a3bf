//! The transport solver's search of one row of costs, sixteen columns at a time.
//!
//! Column `c` is lane `c % 16` of block `c / 16`. The lanes are fixed, not the machine's, so every target finds
//! the same columns.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

pub const LANES: usize = 16;
pub type Block = [f32; LANES];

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

/// Appends the row's costs plus prices.
pub fn store(row: Row, prices: &[Block], blocks: &mut Vec<Block>) {
    dispatch!(Level::new(), simd => append(simd, row, prices, blocks));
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

#[simd]
fn append<S: Simd>(simd: S, row: Row, prices: &[Block], blocks: &mut Vec<Block>) {
    visit(
        simd,
        row,
        prices,
        #[inline(always)]
        |priced| blocks.push(priced.into()),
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
