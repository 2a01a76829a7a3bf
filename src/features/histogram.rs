//! One histogram for each channel.
//!
//! A pixel counts by its alpha, and is shared between the two nearest bin centres in proportion to nearness.
//! That keeps the mean, so a shift much smaller than a bin still shows at its true size, and a value on the edge
//! of a bin does not jump. Pixels are first tallied in integers on a fine scale, which is quick and exact.

use std::ops::Range;

use super::channels::{Channel, Channels};
use crate::kernels::lanes::nearest;

const FINE_STEPS: usize = 2000;
const BLOCK: usize = 256;

/// The five histograms of the pixels in `runs`, ranges of indices that count row by row. Each sums to 1.
/// There are none if no pixel is visible.
pub fn histograms(channels: &Channels, runs: &[Range<usize>], bins: usize) -> Option<[Vec<f64>; 5]> {
    let alphas = runs.iter().map(|run| &channels.alpha.values[run.clone()]);
    let total: u64 = alphas.map(|run| run.iter().map(|&alpha| u64::from(alpha)).sum::<u64>()).sum();
    (total > 0).then(|| tally(channels, runs).map(|counts| share_out(&counts, total, bins)))
}

/// The channels are counted side by side, since neighbouring pixels mostly add to the same count and would wait.
fn tally(channels: &Channels, runs: &[Range<usize>]) -> [Vec<u64>; 5] {
    let (mut counts, mut steps) = (Channel::ALL.map(|_| vec![0; FINE_STEPS + 1]), [[0_u16; BLOCK]; 5]);
    for run in runs {
        for (start, alphas) in
            run.clone().step_by(BLOCK).zip(channels.alpha.values[run.clone()].chunks(BLOCK))
        {
            // Rounding is a loop of its own, so that it vectorises.
            for (channel, steps) in Channel::ALL.into_iter().zip(&mut steps) {
                for (step, &value) in steps.iter_mut().zip(&channels[channel].values[start..run.end]) {
                    *step = nearest(channel.position(value) * FINE_STEPS as f32) as u16;
                }
            }
            for (pixel, &alpha) in (0..BLOCK).zip(alphas) {
                for (counts, steps) in counts.iter_mut().zip(&steps) {
                    counts[usize::from(steps[pixel])] += u64::from(alpha);
                }
            }
        }
    }
    counts
}

fn share_out(counts: &[u64], total: u64, bins: usize) -> Vec<f64> {
    let mut shares = vec![0; bins + 1];
    for (step, &count) in counts.iter().enumerate() {
        let place = step * (bins - 1);
        let (bin, past) = (place / FINE_STEPS, place % FINE_STEPS);
        shares[bin] += count * (FINE_STEPS - past) as u64;
        shares[bin + 1] += count * past as u64;
    }
    shares[..bins].iter().map(|&share| share as f64 / (total * FINE_STEPS as u64) as f64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Picture;

    #[test]
    fn a_pixel_counts_by_its_alpha() {
        let pixels = [[0, 0, 0, 255], [255, 255, 255, 85], [255, 0, 0, 0]];
        let channels = Channels::of(&Picture::from_fn(3, 1, |x, _| pixels[x]));
        let [l, a, ..] = histograms(&channels, &[0..1, 1..3], 3).unwrap();
        assert_eq!((l, a), (vec![0.75, 0.0, 0.25], vec![0.0, 1.0, 0.0]));
        assert_eq!(histograms(&channels, &[0..0, 2..3], 3), None);
    }
}
