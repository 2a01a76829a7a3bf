//! Matrix products in 16-bit integers.
//!
//! Every target has an instruction that multiplies pairs of 16-bit numbers and adds them into 32 bits, at
//! twice the rate of floats. Integer sums are exact in any order, so each target can use its own tile and
//! still give the same bits. Callers keep each dot product within 32 bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lanes::{larger, nearest};

/// A product's rows are padded to a multiple of this many columns.
pub const COLUMN_STEP: usize = 32;
/// Loads that straddle cache lines cost double.
pub(super) const CACHE_LINE: usize = 64;

/// Two neighbouring terms of a dot product.
type Pair = [i16; 2];

/// The left side of a product: row `i` stands for `values[i] * scales[i]`.
#[derive(Default)]
pub struct Rows {
    /// Rows of an even length. Values past the last scale's row are ignored.
    pub values: Vec<i16>,
    pub scales: Vec<f32>,
}

impl Rows {
    /// Row `index`, for writing. The buffer grows to hold it.
    #[inline(always)]
    pub fn row_mut(&mut self, index: usize, length: usize) -> &mut [i16] {
        if self.values.len() < (index + 1) * length {
            self.values.resize((index + 1) * length, 0);
        }
        &mut self.values[index * length..][..length]
    }
}

/// The right side of a product, cut into panels as wide as one tile.
pub struct Columns {
    level: Level,
    depth: usize,
    /// From `start` on: panel by panel, pair by pair, column by column.
    pairs: Vec<Pair>,
    start: usize,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Columns {
    /// Packs one column of `values` for each scale. Each bias is added to its column of a product.
    pub fn new(values: &[impl Copy + Into<i16>], scales: Vec<f32>, biases: Vec<f32>) -> Self {
        Self::for_level(Level::new(), values, scales, biases)
    }

    fn for_level(level: Level, values: &[impl Copy + Into<i16>], scales: Vec<f32>, biases: Vec<f32>) -> Self {
        let depth = values.len() / scales.len();
        assert!(values.len() == depth * scales.len());
        let mut columns = Self::zeros(level, depth, scales, biases);
        let panel_width = dispatch!(level, simd => panel_width(simd));
        for (index, column) in values.chunks_exact(depth).enumerate() {
            let panel = &mut columns.pairs[columns.start + index / panel_width * panel_width * depth / 2..];
            for (line, pair) in panel.chunks_exact_mut(panel_width).zip(column.as_chunks::<2>().0) {
                line[index % panel_width] = pair.map(Into::into);
            }
        }
        columns
    }

    /// Rounds the first `width` columns of a matrix, whose rows start `stride` apart, to integers within ±`limit`.
    /// Rows of zeros fill it up to `depth`. `width` is a multiple of [`COLUMN_STEP`].
    pub fn rounded(matrix: &[f32], stride: usize, [depth, width]: [usize; 2], limit: i16) -> Self {
        let mut columns = Self::zeros(Level::new(), depth, vec![0.0; width], Vec::new());
        dispatch!(columns.level, simd => round_columns(simd, matrix, stride, limit.into(), &mut columns));
        columns
    }

    fn zeros(level: Level, depth: usize, mut scales: Vec<f32>, mut biases: Vec<f32>) -> Self {
        assert!(depth.is_multiple_of(2));
        let width = scales.len().next_multiple_of(COLUMN_STEP);
        let pairs = vec![[0; 2]; width * depth / 2 + CACHE_LINE];
        let start = pairs.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<Pair>();
        scales.resize(width, 0.0);
        biases.resize(width, 0.0);
        Self { level, depth, pairs, start, scales, biases }
    }

    /// The length of a product's rows, padding included.
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// Replaces `product` with `rows` times these columns, row by row.
    pub fn multiply(&self, rows: &Rows, product: &mut Vec<f32>) {
        product.resize(rows.scales.len() * self.width(), 0.0);
        self.multiply_into(rows, product);
    }

    /// As [`Self::multiply`], into the start of `product`.
    pub fn multiply_into(&self, rows: &Rows, product: &mut [f32]) {
        dispatch!(self.level, simd => multiply(simd, rows, self, product));
    }
}

#[inline(always)]
fn panel_width<S: Simd>(_: S) -> usize {
    2 * S::i32s::LEN
}

#[simd]
fn round_columns<S: Simd>(simd: S, matrix: &[f32], stride: usize, limit: f32, columns: &mut Columns) {
    let (width, panel_width) = (columns.width(), panel_width(simd));
    let mut factors = vec![1e-20; width];
    for row in matrix.chunks(stride) {
        factors.iter_mut().zip(row).for_each(|(largest, value)| *largest = larger(*largest, value.abs()));
    }
    for (scale, factor) in columns.scales.iter_mut().zip(&mut factors) {
        (*scale, *factor) = (*factor / limit, limit / *factor);
    }
    let zeros = vec![0.0; width];
    for (k, rows) in matrix.chunks(2 * stride).enumerate() {
        let second = rows.get(stride..stride + width).unwrap_or(&zeros);
        for left in (0..width).step_by(panel_width) {
            let line = &mut columns.pairs[columns.start + left * columns.depth / 2 + k * panel_width..];
            let (line, factors) = (&mut line[..panel_width], &factors[left..][..panel_width]);
            let (first, second) = (&rows[left..][..panel_width], &second[left..][..panel_width]);
            for i in 0..panel_width {
                line[i] = [nearest(first[i] * factors[i]) as i16, nearest(second[i] * factors[i]) as i16];
            }
        }
    }
}

/// AVX-512 has 32 registers, and the others are given tiles that fit in 16.
#[simd]
fn multiply<S: Simd>(simd: S, rows: &Rows, columns: &Columns, product: &mut [f32]) {
    if S::i32s::LEN == 16 {
        multiply_by_tiles::<S, 8, 2>(simd, rows, columns, product);
    } else {
        multiply_by_tiles::<S, 4, 2>(simd, rows, columns, product);
    }
}

#[inline(always)]
fn multiply_by_tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    rows: &Rows,
    columns: &Columns,
    product: &mut [f32],
) {
    let (lanes, panel_width, depth) = (S::i32s::LEN, S::i32s::LEN * VECTORS, columns.depth / 2);
    let (height, width) = (rows.scales.len(), columns.width());
    let pairs = rows.values.as_chunks().0;
    for left in (0..width).step_by(panel_width) {
        let panel = &columns.pairs[columns.start + left * depth..][..panel_width * depth];
        let (scales, biases) =
            (&columns.scales[left..][..panel_width], &columns.biases[left..][..panel_width]);
        for top in (0..height).step_by(ROWS) {
            // A tile that hangs over the end repeats the last row.
            let (mut indices, mut lines) = ([0; ROWS], [&pairs[..depth]; ROWS]);
            for row in 0..ROWS {
                indices[row] = (top + row).min(height - 1);
                lines[row] = &pairs[indices[row] * depth..][..depth];
            }
            let sums = tile::<S, ROWS, VECTORS>(simd, lines, panel);
            for i in 0..ROWS {
                let (sums, row) = (sums[i], indices[i]);
                let target = &mut product[row * width + left..][..panel_width];
                for v in 0..VECTORS {
                    let scale = S::f32s::from_slice(simd, &scales[v * lanes..][..lanes]) * rows.scales[row];
                    let bias = S::f32s::from_slice(simd, &biases[v * lanes..][..lanes]);
                    (S::f32s::float_from(sums[v]) * scale + bias)
                        .store_slice(&mut target[v * lanes..][..lanes]);
                }
            }
        }
    }
}

/// The dot products of a few rows with one panel, all held in registers.
#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    rows: [&[Pair]; ROWS],
    panel: &[Pair],
) -> [[S::i32s; VECTORS]; ROWS] {
    let lanes = S::i32s::LEN;
    let mut sums = [[S::i32s::splat(simd, 0); VECTORS]; ROWS];
    let mut lines = panel.chunks_exact(lanes * VECTORS);
    #[expect(clippy::needless_range_loop, reason = "it indexes every row, and spares their bounds checks")]
    for k in 0..rows[0].len() {
        let Some(line) = lines.next() else { break };
        let mut right = [S::i16s::splat(simd, 0); VECTORS];
        for v in 0..VECTORS {
            right[v] = S::i16s::from_slice(simd, bytemuck::cast_slice(&line[v * lanes..][..lanes]));
        }
        for row in 0..ROWS {
            let left: S::i16s = S::i32s::splat(simd, bytemuck::cast(rows[row][k])).bitcast();
            for v in 0..VECTORS {
                sums[row][v] += left.pairwise_dot_product(right[v]);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_shape_gives_the_bits_of_plain_loops() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        for (height, depth, width) in [(1, 2, 1), (7, 30, 65), (13, 128, 130)] {
            let mut numbers = |count| (0..count).map(|_| random.i16(-4000..4000)).collect::<Vec<_>>();
            let (left, right) = (numbers(height * depth), numbers(width * depth));
            let mut floats = |count| (0..count).map(|_| random.f32()).collect::<Vec<_>>();
            let (rows, scales, biases) =
                (Rows { values: left, scales: floats(height) }, floats(width), floats(width));
            for &level in &levels {
                let columns = Columns::for_level(level, &right, scales.clone(), biases.clone());
                let mut product = Vec::new();
                columns.multiply(&rows, &mut product);
                for (i, j) in (0..height).flat_map(|i| (0..width).map(move |j| (i, j))) {
                    let terms = (0..depth)
                        .map(|k| i32::from(rows.values[i * depth + k]) * i32::from(right[j * depth + k]));
                    let expected = terms.sum::<i32>() as f32 * (scales[j] * rows.scales[i]) + biases[j];
                    assert_eq!(product[i * columns.width() + j], expected);
                }
            }
        }
    }
}
