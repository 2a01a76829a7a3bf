//! Matrix products of 8-bit activations and 8-bit weights.
//!
//! Some processors multiply and add four pairs of bytes at once, at twice the rate of `matmul`'s 16 bits. Sums are exact
//! either way, so where that instruction is missing, [`ByteRows::widened`] and `matmul` give the same bits.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lanes::{nearest, ordered};
use super::matmul::{CACHE_LINE, Rows};

/// Four neighbouring terms of a dot product.
pub type Quad = [u8; 4];

/// One target's inner loop.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The rows of a tile, at most [`MOST_TILE_ROWS`]...
    pub height: usize,
    /// ...and the columns of a panel, a multiple of the vector's lanes.
    pub width: usize,
    /// Whether it reads activations as signed bytes, as it always does weights.
    pub signed: bool,
    /// Fills `sums`, row by row, with the dot products of whole tiles of rows and a panel.
    pub multiply: fn(rows: &[Quad], panel: &[Quad], sums: &mut [i32]),
}

const MOST_TILE_ROWS: usize = 6;

static OFFERED: OnceLock<Tiling> = OnceLock::new();

impl Tiling {
    /// Has this loop used from now on, if it gives exact sums here. Some instructions differ between machines.
    #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
    pub fn offer(self) {
        if self.is_exact() {
            OFFERED.get_or_init(|| self);
        }
    }

    /// Tries it on the extremes, which would show a wrong sign or a sum that saturates.
    fn is_exact(self) -> bool {
        let rows: Vec<Quad> =
            (0..self.height).map(|i| [[255; 4], [128; 4], [127; 4], [0, 1, 200, 255]][i % 4]).collect();
        let panel: Vec<Quad> =
            (0..self.width).map(|j| [[127; 4], [129; 4], [1, 255, 100, 130]][j % 3]).collect();
        let mut sums = vec![0; self.height * self.width];
        (self.multiply)(&rows, &panel, &mut sums);
        let term = |(&a, &w): (&u8, &u8)| {
            (if self.signed { i32::from(a as i8) } else { a.into() }) * i32::from(w as i8)
        };
        let expected = rows
            .iter()
            .flat_map(|row| panel.iter().map(move |column| row.iter().zip(column).map(term).sum::<i32>()));
        expected.eq(sums)
    }

    fn available() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if Level::new().as_avx512().is_some() {
            return Some(vnni::TILING);
        }
        OFFERED.get().copied()
    }
}

/// The left side of a product: row `i` stands for `(values[i] - zeros[i]) * scales[i]`.
pub struct ByteRows {
    depth: usize,
    /// With room for a last tile that hangs over the end.
    values: Vec<u8>,
    zeros: Vec<i32>,
    scales: Vec<f32>,
}

impl ByteRows {
    /// Rounds each row of `depth` numbers to 8 bits over its own range, which suits a lopsided one such as GELU's.
    pub fn rounded(matrix: &[f32], depth: usize) -> Self {
        let values = vec![0; matrix.len() + (MOST_TILE_ROWS - 1) * depth];
        let mut rows = Self { depth, values, zeros: Vec::new(), scales: Vec::new() };
        dispatch!(Level::new(), simd => round(simd, matrix, &mut rows));
        rows
    }

    /// The same numbers, for `matmul`.
    pub fn widened(&self) -> Rows {
        let mut values = Vec::with_capacity(self.values.len());
        for (row, &zero) in self.values.chunks_exact(self.depth).zip(&self.zeros) {
            values.extend(row.iter().map(|&value| i16::from(value) - zero as i16));
        }
        Rows { values, scales: self.scales.clone() }
    }
}

#[simd]
fn round<S: Simd>(_: S, matrix: &[f32], rows: &mut ByteRows) {
    for (index, row) in matrix.chunks_exact(rows.depth).enumerate() {
        let (mut least, mut most) = (0, 0);
        for value in row {
            let rank = ordered(value.to_bits() as i32);
            (least, most) = (rank.min(least), rank.max(most));
        }
        let (least, most) = (f32::from_bits(ordered(least) as u32), f32::from_bits(ordered(most) as u32));
        // Both ends may be rounded outwards, so the range is one step short of a byte's.
        let range = (most - least).max(1e-20);
        let factor = 254.0 / range;
        let zero = -nearest(least * factor);
        for (byte, value) in rows.values[index * rows.depth..].iter_mut().zip(row) {
            *byte = (nearest(value * factor) + zero) as u8;
        }
        rows.zeros.push(zero);
        rows.scales.push(range / 254.0);
    }
}

/// The right side of a product, cut into panels.
pub struct ByteColumns {
    tiling: Tiling,
    /// From `start` on: panel by panel, quad by quad, column by column.
    quads: Vec<Quad>,
    start: usize,
    /// Each column's sum, which a row's zero is taken out with.
    totals: Vec<i32>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl ByteColumns {
    /// Packs one column of `values`, each within ±127, for each scale, if this machine has the instruction. Both the
    /// depth and the number of columns are multiples of 64.
    pub fn new(values: &[i16], scales: &[f32], biases: &[f32]) -> Option<Self> {
        Some(Self::for_tiling(Tiling::available()?, values, scales, biases))
    }

    fn for_tiling(tiling: Tiling, values: &[i16], scales: &[f32], biases: &[f32]) -> Self {
        let depth = values.len() / scales.len();
        assert!(depth.is_multiple_of(4) && scales.len().is_multiple_of(tiling.width));
        let mut quads = vec![[0; 4]; values.len() / 4 + CACHE_LINE];
        let start = quads.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<Quad>();
        for (index, column) in values.chunks_exact(depth).enumerate() {
            let first = start + index / tiling.width * tiling.width * depth / 4 + index % tiling.width;
            for (k, &[a, b, c, d]) in column.as_chunks().0.iter().enumerate() {
                quads[first + k * tiling.width] = [a as u8, b as u8, c as u8, d as u8];
            }
        }
        let totals =
            values.chunks_exact(depth).map(|column| column.iter().map(|&w| i32::from(w)).sum()).collect();
        Self { tiling, quads, start, totals, scales: scales.to_vec(), biases: biases.to_vec() }
    }

    /// Writes `rows` times these columns, row by row, into the start of `product`.
    pub fn multiply_into(&self, rows: &ByteRows, product: &mut [f32]) {
        let Tiling { height, width, signed, multiply } = self.tiling;
        let (height, depth) = (rows.scales.len().next_multiple_of(height), rows.depth / 4);
        let shifted = signed.then(|| rows.values.iter().map(|value| value ^ 0x80).collect::<Vec<u8>>());
        let quads = &shifted.as_ref().unwrap_or(&rows.values).as_chunks().0[..height * depth];
        let mut sums = vec![0; height * width];
        for left in (0..self.scales.len()).step_by(width) {
            multiply(quads, &self.quads[self.start + left * depth..][..width * depth], &mut sums);
            dispatch!(Level::new(), simd => scale(simd, &sums, rows, self, left, product));
        }
    }
}

/// One panel's sums as floats, computed as `matmul` does.
#[simd]
fn scale<S: Simd>(
    simd: S,
    sums: &[i32],
    rows: &ByteRows,
    columns: &ByteColumns,
    left: usize,
    product: &mut [f32],
) {
    let (lanes, width) = (S::i32s::LEN, columns.tiling.width);
    let shift = if columns.tiling.signed { 128 } else { 0 };
    let (totals, scales, biases) = (
        &columns.totals[left..][..width],
        &columns.scales[left..][..width],
        &columns.biases[left..][..width],
    );
    for (row, (&zero, &scale)) in rows.zeros.iter().zip(&rows.scales).enumerate() {
        let (sums, target) =
            (&sums[row * width..][..width], &mut product[row * columns.scales.len() + left..][..width]);
        for vector in 0..width / lanes {
            let part = || vector * lanes..(vector + 1) * lanes;
            let total = S::i32s::from_slice(simd, &totals[part()]);
            let sum = S::f32s::float_from(S::i32s::from_slice(simd, &sums[part()]) - total * (zero - shift));
            let scale = S::f32s::from_slice(simd, &scales[part()]) * scale;
            (sum * scale + S::f32s::from_slice(simd, &biases[part()])).store_slice(&mut target[part()]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod vnni {
    use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32, _mm512_setzero_si512};

    use fearless_simd::prelude::*;
    use fearless_simd::{Level, i32x16, u8x64};

    use super::{Quad, Tiling};

    const ROWS: usize = 6;
    const VECTORS: usize = 4;

    pub const TILING: Tiling = Tiling {
        height: ROWS,
        width: 16 * VECTORS,
        signed: false,
        multiply: |rows, panel, sums| {
            multiply(Level::new().as_avx512().expect("it was detected"), rows, panel, sums)
        },
    };

    fearless_simd::kernel!(
        fn multiply(simd: Avx512, rows: &[Quad], panel: &[Quad], sums: &mut [i32]) {
            let lines: &[[[u8; 64]; VECTORS]] = bytemuck::cast_slice(panel);
            let depth = lines.len();
            for (index, target) in sums.chunks_exact_mut(ROWS * VECTORS * 16).enumerate() {
                let mut tile = [&rows[..depth]; ROWS];
                for row in 0..ROWS {
                    tile[row] = &rows[(index * ROWS + row) * depth..][..depth];
                }
                let mut sums = [[_mm512_setzero_si512(); VECTORS]; ROWS];
                for k in 0..depth {
                    let mut right: [__m512i; VECTORS] = [_mm512_setzero_si512(); VECTORS];
                    for v in 0..VECTORS {
                        right[v] = u8x64::from_slice(simd, &lines[k][v]).into();
                    }
                    for row in 0..ROWS {
                        let left = _mm512_set1_epi32(i32::from_le_bytes(tile[row][k]));
                        for v in 0..VECTORS {
                            sums[row][v] = _mm512_dpbusd_epi32(sums[row][v], left, right[v]);
                        }
                    }
                }
                for i in 0..ROWS * VECTORS {
                    let sum: i32x16<_> = sums[i / VECTORS][i % VECTORS].simd_into(simd);
                    sum.store_slice(&mut target[16 * i..][..16]);
                }
            }
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::matmul::Columns;

    /// As Arm's instruction does it, or with `CAP` as x86's does without VNNI.
    fn plain<const CAP: i32>(rows: &[Quad], panel: &[Quad], sums: &mut [i32]) {
        let depth = panel.len() / 16;
        for (index, sum) in sums.iter_mut().enumerate() {
            let quads = (0..depth).map(|k| (rows[index / 16 * depth + k], panel[k * 16 + index % 16]));
            let dot = |(a, w): (Quad, Quad)| {
                (0..4).map(|i| i32::from(a[i] as i8) * i32::from(w[i] as i8)).sum::<i32>()
            };
            *sum = quads.map(|pair| dot(pair).min(CAP)).sum();
        }
    }

    const SIGNED: Tiling = Tiling { height: 4, width: 16, signed: true, multiply: plain::<{ i32::MAX }> };

    #[test]
    fn a_loop_that_saturates_or_has_the_other_sign_is_refused() {
        assert!(SIGNED.is_exact());
        assert!(!Tiling { signed: false, ..SIGNED }.is_exact());
        assert!(!Tiling { multiply: plain::<32767>, ..SIGNED }.is_exact());
    }

    #[test]
    fn every_tiling_gives_the_bits_of_the_wide_product() {
        let mut random = fastrand::Rng::with_seed(5);
        for (height, depth, offset) in [(1, 4, 0.5), (7, 64, 0.1), (13, 128, -3.0), (6, 8, 2.0)] {
            let weights: Vec<i16> = (0..128 * depth).map(|_| random.i16(-127..=127)).collect();
            let mut floats = |count, offset| (0..count).map(|_| random.f32() - offset).collect::<Vec<_>>();
            let (left, scales, biases) = (floats(height * depth, offset), floats(128, 0.0), floats(128, 0.0));
            let rows = ByteRows::rounded(&left, depth);
            let (wide, mut expected) = (rows.widened(), Vec::new());
            for (i, value) in left.iter().enumerate() {
                let step = wide.scales[i / depth];
                assert!((f32::from(wide.values[i]) * step - value).abs() < 0.501 * step && step < 0.016);
            }
            Columns::new(&weights, scales.clone(), biases.clone()).multiply(&wide, &mut expected);
            for tiling in [SIGNED].into_iter().chain(Tiling::available()) {
                let mut product = vec![0.0; expected.len()];
                ByteColumns::for_tiling(tiling, &weights, &scales, &biases)
                    .multiply_into(&rows, &mut product);
                assert_eq!(product, expected);
            }
        }
    }
}
