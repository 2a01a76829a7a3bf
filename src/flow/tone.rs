//! The curve that gives one image the tones of another, and keeps every tone in its place.
//!
//! Matching the histograms of lightness does the first, but flattens tones where B has a spike, and tears gradients
//! where it has a gap. So this is the curve nearest to that match whose slope stays within bounds, by dynamic programming.

use crate::order::sort_by_number;

/// The curve is straight between knots this far apart in L, from 0 to 100.
const SPACING: f32 = 2.0;
const KNOTS: usize = 51;
/// Its values are multiples of the spacing over this.
const FINENESS: usize = 8;
const LEVELS: usize = FINENESS * (KNOTS - 1) + 1;
/// The least and greatest slope, in units of 1 / FINENESS. Past A's own tones it may be flat.
const RISES: [usize; 2] = [3, 32];
/// How much the match is smoothed: passes of weights 1, 2, 1.
const SMOOTHING: usize = 4;
/// Where A has no pixels, this weight draws the curve back to where it was.
const INERTIA: f64 = 1e-9;

/// A rising curve from L to L.
pub struct ToneCurve([f32; KNOTS]);

impl ToneCurve {
    /// Each side lists the lightness and the weight of its pixels.
    pub fn between(mut a: Vec<(f32, f64)>, mut b: Vec<(f32, f64)>) -> Self {
        let [from, to] = [&mut a, &mut b].map(|pixels| {
            sort_by_number(pixels, |&(lightness, _)| lightness);
            let total: f64 = pixels.iter().map(|(_, weight)| weight).sum();
            pixels.iter().map(|(_, weight)| weight / total).collect::<Vec<_>>()
        });
        // At each knot, the mass near it and that mass times its shift.
        let mut sums = [[0.0; 2]; KNOTS];
        for step in crate::transport::monotone_plan(&from, &to) {
            let (own, wanted) = (a[step.from].0, b[step.to].0);
            let sum = &mut sums[((own / SPACING).round() as usize).min(KNOTS - 1)];
            *sum = [sum[0] + step.mass, sum[1] + step.mass * f64::from(wanted - own)];
        }
        for _ in 0..SMOOTHING {
            sums = std::array::from_fn(|knot| {
                let [below, above] = [sums[knot.saturating_sub(1)], sums[(knot + 1).min(KNOTS - 1)]];
                [0, 1].map(|part| 0.5 * sums[knot][part] + 0.25 * (below[part] + above[part]))
            });
        }
        Self::nearest(&sums, a[0].0..=a[a.len() - 1].0)
    }

    fn nearest(sums: &[[f64; 2]; KNOTS], tones: std::ops::RangeInclusive<f32>) -> Self {
        let lightness = |level: usize| level as f32 * SPACING / FINENESS as f32;
        let cost = |knot: usize, level: usize| {
            let (shift, [mass, work]) = (f64::from(lightness(level) - knot as f32 * SPACING), sums[knot]);
            (mass + INERTIA) * shift * shift - 2.0 * work * shift
        };
        let mut totals: Vec<f64> = (0..LEVELS).map(|level| cost(0, level)).collect();
        let mut came_from = Vec::new();
        let cheapest = |totals: &[f64], levels: std::ops::RangeInclusive<usize>| {
            levels.min_by(|&first, &second| totals[first].total_cmp(&totals[second]))
        };
        for knot in 1..KNOTS {
            let in_use = [knot - 1, knot].iter().all(|&end| tones.contains(&(end as f32 * SPACING)));
            let least = if in_use { RISES[0] } else { 0 };
            let before =
                |level: usize| cheapest(&totals, level.saturating_sub(RISES[1])..=level.checked_sub(least)?);
            let befores: Vec<Option<usize>> = (0..LEVELS).map(before).collect();
            totals = (befores.iter().enumerate())
                .map(|(level, before)| {
                    before.map_or(f64::INFINITY, |before| totals[before] + cost(knot, level))
                })
                .collect();
            came_from.push(befores);
        }
        let (mut level, mut values) = (cheapest(&totals, 0..=LEVELS - 1).unwrap_or(0), [0.0; KNOTS]);
        for knot in (0..KNOTS).rev() {
            values[knot] = lightness(level);
            level = knot.checked_sub(1).and_then(|step| came_from[step][level]).unwrap_or(0);
        }
        Self(values)
    }

    /// How far the curve moves a lightness.
    pub fn shift(&self, lightness: f32) -> f32 {
        let place = (lightness / SPACING).clamp(0.0, KNOTS as f32 - 1.001);
        let [below, above] =
            [place as usize, place as usize + 1].map(|knot| self.0[knot] - knot as f32 * SPACING);
        below + (above - below) * place.fract()
    }
}
