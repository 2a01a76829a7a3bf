//! Two measures of texture, both taken on lightness.
//!
//! - **Entropy**: the Shannon entropy, in bits, of 32 levels of L in a 7 x 7 window. It tells busy from plain.
//! - **Contrast**: the standard deviation of L in a 3 x 3 window. It tells sharp from soft.
//!
//! A window holds only visible pixels inside the image, so neither borders nor the colours hidden under
//! transparency add texture.

use crate::plane::Plane;

const LEVELS: usize = 32;
/// The level of pixels that no window counts.
const ABSENT: u8 = LEVELS as u8;
const RADIUS: usize = 3;
const SIDE: usize = 2 * RADIUS + 1;
/// Rows whose windows slide side by side. In one alone, each change of a count would wait for the one before.
const TOGETHER: usize = 4;
/// Sums of n log n are kept as integers, so that sliding the window gathers no rounding error.
const FIXED_ONE: f64 = (1 << 20) as f64;

/// Local entropy in bits, 0 to 5.
pub fn entropy(lightness: &Plane, alpha: &Plane<u8>) -> Plane {
    let level = |(&l, &alpha): (&f32, &u8)| match alpha {
        0 => ABSENT,
        _ => ((l * (LEVELS as f32 / 100.0)) as u8).min(ABSENT - 1),
    };
    let levels = padded(lightness, RADIUS, ABSENT, |y| lightness.row(y).iter().zip(alpha.row(y)).map(level));
    let terms = Terms::new();
    let mut entropy = Plane::filled(lightness.width, lightness.height, 0.0);
    for top in (0..entropy.height).step_by(TOGETHER) {
        let rows: [&[u8]; SIDE + TOGETHER - 1] =
            std::array::from_fn(|row| levels.row((top + row).min(levels.height - 1)));
        let mut windows = [(); TOGETHER].map(|()| Window { counts: [0; 256], sum: 0, terms: &terms });
        for x in 0..levels.width {
            let entering = rows.map(|row| row[x]);
            for row in 0..SIDE {
                (0..TOGETHER).for_each(|k| windows[k].add(entering[row + k]));
            }
            let Some(left) = x.checked_sub(SIDE - 1) else { continue };
            for (y, window) in (top..entropy.height).zip(&windows) {
                entropy[(left, y)] = window.entropy();
            }
            let leaving = rows.map(|row| row[left]);
            for row in 0..SIDE {
                (0..TOGETHER).for_each(|k| windows[k].remove(leaving[row + k]));
            }
        }
    }
    entropy
}

/// n log2 n for each count, and its rise to the next count. A byte indexes them without a bounds check.
struct Terms {
    value: [i32; 257],
    rise: [i32; 256],
}

impl Terms {
    fn new() -> Self {
        let term = |count: usize| (count as f64 * libm::log2(count.max(1) as f64) * FIXED_ONE) as i32;
        let value = std::array::from_fn(|count| term(count.min(SIDE * SIDE)));
        Self { value, rise: std::array::from_fn(|count| value[count + 1] - value[count]) }
    }
}

/// The histogram of a sliding window, with its sum of n log2 n.
struct Window<'a> {
    counts: [u8; 256],
    sum: i32,
    terms: &'a Terms,
}

impl Window<'_> {
    fn add(&mut self, level: u8) {
        let count = &mut self.counts[level as usize];
        self.sum += self.terms.rise[*count as usize];
        *count += 1;
    }

    fn remove(&mut self, level: u8) {
        let count = &mut self.counts[level as usize];
        *count -= 1;
        self.sum -= self.terms.rise[*count as usize];
    }

    /// H = (N log N - sum of n log n) / N, over the N pixels present.
    fn entropy(&self) -> f32 {
        let absent = self.counts[ABSENT as usize] as usize;
        let present = SIDE * SIDE - absent;
        let scaled = self.terms.value[present] - (self.sum - self.terms.value[absent]);
        scaled as f32 / (present.max(1) as f32 * FIXED_ONE as f32)
    }
}

/// Local standard deviation in units of L.
pub fn contrast(lightness: &Plane, alpha: &Plane<u8>) -> Plane {
    let width = lightness.width;
    let values = padded(lightness, 1, 0.0, |y| lightness.row(y).iter().copied());
    let weights = padded(lightness, 1, 0.0, |y| alpha.row(y).iter().map(|&alpha| f32::from(alpha)));
    let mut contrast = Plane::filled(width, lightness.height, 0.0);
    for y in 0..contrast.height {
        let [values, weights] = [&values, &weights].map(|plane| {
            std::array::from_fn::<_, 9, _>(|cell| &plane.row(y + cell / 3)[cell % 3..][..width])
        });
        let deviations = &mut contrast.row_mut(y)[..width];
        for x in 0..width {
            let (mut total, mut sum, mut squares) = (f32::MIN_POSITIVE, 0.0, 0.0);
            for cell in 0..9 {
                // Measured from the centre, a flat window is exactly 0 rather than a difference of large numbers.
                let (offset, weight) = (values[cell][x] - values[4][x], weights[cell][x]);
                total += weight;
                sum += weight * offset;
                squares += weight * offset * offset;
            }
            deviations[x] = (squares * total - sum * sum).abs().sqrt() / total;
        }
    }
    contrast
}

/// A plane the size of `shape` plus a border, whose inner rows come from `row`.
fn padded<T: Copy, Row: Iterator<Item = T>>(
    shape: &Plane,
    border: usize,
    outside: T,
    row: impl Fn(usize) -> Row,
) -> Plane<T> {
    let mut plane = Plane::filled(shape.width + 2 * border, shape.height + 2 * border, outside);
    for y in 0..shape.height {
        plane.row_mut(y + border)[border..].iter_mut().zip(row(y)).for_each(|(cell, value)| *cell = value);
    }
    plane
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_measures_match_their_definitions() {
        let mut random = fastrand::Rng::with_seed(1);
        let lightness = Plane::from_fn(13, 9, |_, _| random.f32() * 100.0);
        let alpha = Plane::from_fn(13, 9, |_, _| if random.u8(..4) == 0 { 0 } else { 255 });
        let (entropy, contrast) = (entropy(&lightness, &alpha), contrast(&lightness, &alpha));
        let visible = || (0..13 * 9_usize).map(|at| (at % 13, at / 13)).filter(|&at| alpha[at] > 0);
        for (x, y) in visible() {
            let window = |radius| -> Vec<f32> {
                let near = visible().filter(|at| at.0.abs_diff(x) <= radius && at.1.abs_diff(y) <= radius);
                near.map(|at| lightness[at]).collect()
            };
            let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len() as f32;
            let (wide, narrow) = (window(3), window(1));
            let share =
                |l: f32| mean(wide.iter().map(|m| f32::from((m * 0.32) as u8 == (l * 0.32) as u8)).collect());
            let bits = mean(wide.iter().map(|&l| -share(l).log2()).collect());
            let variance = mean(narrow.iter().map(|l| (l - mean(narrow.clone())).powi(2)).collect());
            assert!((entropy[(x, y)] - bits).abs() < 1e-4);
            assert!((contrast[(x, y)] - variance.sqrt()).abs() < 1e-2);
        }
    }
}
