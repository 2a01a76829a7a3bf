//! Recolouring along the flow.
//!
//! Lightness follows one rising curve (`tone`), so that what was lighter stays lighter. Colour then follows the flow.
//!
//! The DField divided by each bin's mass says where that bin's colours go. Those displacements are known only at
//! occupied bins, and are rough, so a smooth table is fitted to them: each node takes the weighted mean of the
//! displacements near it, and a node with none near takes that of a wider neighbourhood.
//!
//! Smoothing falls short of the target, so the colours are binned again where they have got to, the flow is solved
//! from there, and the remainder is added. No node may stray far from its neighbours, or the faint noise of a sky would
//! be spread over all of B's colours.

use super::Subject;
use super::deband::Deband;
use super::joint::transport;
use super::lut::{Lut, NODES, SIDE, STRIDES, corners, node_colour};
use super::tone::ToneCurve;
use crate::features::joint::JointHistogram;
use crate::features::lab;
use crate::kernels::dot::add_scaled;
use crate::kernels::lab::lab_of;
use crate::plane::Plane;
use crate::raster::ColourSpace;
use crate::transport::Metric;

/// Many coarse rounds get further than a few fine ones in the same time.
const ROUNDS: usize = 24;
const BINS: usize = 800;
const MOST_PIXELS: usize = 30_000;
/// How much each wider neighbourhood counts beside the one before.
const FADE: f32 = 0.03;
/// The most by which the shifts of neighbouring nodes differ, in units of Lab. The nodes are about 4 apart.
const STEEPEST: f32 = 5.0;
/// Sweeps over the table in each round to make that so.
const SWEEPS: usize = 3;

/// Weighted sums of displacement in a and b, a number that pads them to a vector, then the sum of the weights.
type Sums = Vec<[f32; 4]>;

/// Some visible pixels of an image, with the colours at which a table is read for them.
struct Palette {
    colours: Vec<[f32; 3]>,
    labs: Vec<[f32; 3]>,
    alpha: Plane<u8>,
}

impl Palette {
    fn of(subject: &Subject, space: Option<&ColourSpace>) -> Self {
        let samples = space.map(|space| space.samples_of(&subject.picture));
        let pixels = &samples.as_ref().unwrap_or(&subject.picture).pixels;
        let deband = Deband::new(pixels);
        let mut visible: Vec<usize> =
            (0..pixels.values.len()).filter(|&index| pixels.values[index][3] > 0).collect();
        // A fixed stride could keep time with the rows, or with stripes.
        let (stride, mut random) = (visible.len().div_ceil(MOST_PIXELS), fastrand::Rng::with_seed(0));
        visible = visible.chunks(stride).map(|run| run[random.u32(..run.len() as u32) as usize]).collect();
        let colour =
            |&index: &usize| deband.at(index % pixels.width, index / pixels.width).map(|level| level / 255.0);
        let alpha = visible.iter().map(|&index| pixels.values[index][3]).collect();
        let colours: Vec<[f32; 3]> = visible.iter().map(colour).collect();
        Self {
            labs: colours.iter().copied().map(lab_of).collect(),
            colours,
            alpha: Plane::new(visible.len(), 1, alpha),
        }
    }

    fn tones(&self) -> Vec<(f32, f64)> {
        self.labs.iter().zip(&self.alpha.values).map(|(lab, &alpha)| (lab[0], alpha.into())).collect()
    }

    /// The histogram that the pixels would have in these colours.
    fn histogram(&self, labs: &[[f32; 3]]) -> JointHistogram {
        let planes = [0, 1, 2].map(|axis| Plane::from_fn(labs.len(), 1, |x, _| labs[x][axis]));
        JointHistogram::of_planes(&planes, &self.alpha, BINS)
    }

    /// The pixels' colours, once each node has moved in a and b by its shift.
    fn moved(&self, curve: &ToneCurve, shifts: &[[f32; 2]]) -> Vec<[f32; 3]> {
        let moved = |(&colour, &[l, mut a, mut b]): (&[f32; 3], &[f32; 3])| {
            for (node, weight) in corners(colour) {
                (a, b) = (a + weight * shifts[node][0], b + weight * shifts[node][1]);
            }
            [l + curve.shift(l), a, b]
        };
        self.colours.iter().zip(&self.labs).map(moved).collect()
    }

    /// Shares the displacement of each pixel's bin among the nodes around its colour.
    fn on_lattice(&self, bins: &JointHistogram, onto: &JointHistogram) -> Sums {
        let field = transport(bins, onto, Metric::SqEuclidean).field.expect("bins are points");
        let mut sums = vec![[0.0; 4]; NODES];
        for ((&colour, &alpha), &bin) in self.colours.iter().zip(&self.alpha.values).zip(&bins.labels.values)
        {
            let [a, b] = [1, 2].map(|axis| (field[bin as usize][axis] / bins.mass[bin as usize]) as f32);
            for (node, weight) in corners(colour) {
                add_scaled(&mut sums[node], weight * f32::from(alpha), &[a, b, 0.0, 1.0]);
            }
        }
        sums
    }
}

impl Lut {
    /// The table that gives `a` the colours of `b`.
    pub fn between(a: &Subject, b: &Subject) -> Self {
        Self::between_in(None, a, b)
    }

    /// That table for samples in `space`, rather than in sRGB.
    pub fn between_in(space: Option<&ColourSpace>, a: &Subject, b: &Subject) -> Self {
        let [a, b] = [a, b].map(|subject| Palette::of(subject, space));
        let (curve, target) = (ToneCurve::between(a.tones(), b.tones()), b.histogram(&b.labs));
        let mut shifts = vec![[0.0; 2]; NODES];
        for _ in 0..ROUNDS {
            let steps = spread(a.on_lattice(&a.histogram(&a.moved(&curve, &shifts)), &target));
            for (shift, step) in shifts.iter_mut().zip(steps) {
                *shift = [0, 1].map(|axis| shift[axis] + step[axis] / step[3]);
            }
            (0..SWEEPS).for_each(|_| level_out(&mut shifts));
        }
        let shift = |(node, [more_a, more_b]): (usize, [f32; 2])| {
            let old @ [l, a, b] = lab_of(node_colour(node));
            let [old, new] = [old, [l + curve.shift(l), a + more_a, b + more_b]].map(within_gamut);
            [new[0] - old[0], new[1] - old[1], new[2] - old[2], 0.0]
        };
        Self { shifts: shifts.into_iter().enumerate().map(shift).collect() }
    }
}

/// Draws together each two neighbouring nodes whose shifts differ by too much.
fn level_out(shifts: &mut [[f32; 2]]) {
    for stride in STRIDES {
        for line in shifts.chunks_exact_mut(SIDE * stride) {
            for node in stride..line.len() {
                let gap = [0, 1].map(|axis| line[node][axis] - line[node - stride][axis]);
                let squared = gap[0] * gap[0] + gap[1] * gap[1];
                if squared > STEEPEST * STEEPEST {
                    let share = 0.5 * (1.0 - STEEPEST / squared.sqrt());
                    for (axis, gap) in gap.into_iter().enumerate() {
                        line[node][axis] -= share * gap;
                        line[node - stride][axis] += share * gap;
                    }
                }
            }
        }
    }
}

/// A Lab colour as sRGB. One outside the gamut gives up chroma, since clipping would change its lightness.
fn within_gamut([l, a, b]: [f32; 3]) -> [f32; 3] {
    const ROUNDING: f32 = 1e-3;
    let with = |share: f32| [l, share * a, share * b];
    let fits =
        |share| lab::to_light(with(share)).iter().all(|light| (-ROUNDING..1.0 + ROUNDING).contains(light));
    let halve = |share: f32, step: i32| {
        Some(share + libm::ldexpf(1.0, -step)).filter(|&more| fits(more)).unwrap_or(share)
    };
    lab::to_srgb(with(if fits(1.0) { 1.0 } else { (1..10).fold(0.0, halve) }))
}

/// Adds up ever wider and fainter blurs of the sums, so that the narrowest that has any weight at a node decides it.
fn spread(mut sums: Sums) -> Sums {
    let (mut total, mut share) = (vec![[0.0; 4]; NODES], 1.0);
    // Together they reach from one face of the cube to the other.
    for reach in [1, 1, 2, 4, 8, 16] {
        for stride in STRIDES {
            sums = blurred(&sums, stride, reach);
        }
        add_scaled(total.as_flattened_mut(), share, sums.as_flattened());
        share *= FADE;
    }
    total
}

/// Weights 1, 2, 1 along one axis, `reach` nodes apart, with the edge repeated.
fn blurred(sums: &Sums, stride: usize, reach: usize) -> Sums {
    let mut blurred = Vec::with_capacity(NODES);
    for line in sums.chunks_exact(SIDE * stride) {
        let slice = |place: usize| &line[place * stride..][..stride];
        for place in 0..SIDE {
            let sides = slice(place.saturating_sub(reach)).iter().zip(slice((place + reach).min(SIDE - 1)));
            blurred.extend(slice(place).iter().zip(sides).map(|(own, (below, above))| {
                std::array::from_fn(|part| 0.5 * own[part] + 0.25 * (below[part] + above[part]))
            }));
        }
    }
    blurred
}
