//! Recolouring along the flow.
//!
//! The DField divided by each bin's mass says where that bin's colours go. Those displacements are known only at
//! occupied bins, and are rough, so a smooth table is fitted to them: each node takes the weighted mean of the
//! displacements near it, and a node with none near takes that of a wider neighbourhood.
//!
//! Smoothing falls short of the target, so the colours are binned again where they have got to, the flow is solved
//! from there, and the remainder is added. A narrow range that has been stretched, such as a sky, thus gets more bins
//! each time.

use super::Subject;
use super::deband::Deband;
use super::joint::transport;
use super::lut::{Lut, NODES, SIDE, STRIDES, corners, node_colour};
use crate::Picture;
use crate::features::joint::JointHistogram;
use crate::features::lab;
use crate::kernels::dot::add_scaled;
use crate::kernels::lanes::nearest;
use crate::plane::Plane;
use crate::raster::ColourSpace;
use crate::transport::Metric;

/// Many coarse rounds get further than a few fine ones in the same time.
const ROUNDS: usize = 48;
const BINS: usize = 800;
const MOST_PIXELS: usize = 30_000;
/// Pixels are binned this share of the way back to their own colours, so that the flow keeps them in their own order.
/// Without it, a dark and a light tone could change places at no cost.
const ANCHOR: f32 = 0.04;
/// How much each wider neighbourhood counts beside the one before.
const FADE: f32 = 0.03;

/// Weighted sums of red, green and blue displacement, then the sum of the weights.
type Sums = Vec<[f32; 4]>;

/// Some visible pixels of an image, with the colours at which a table is read for them.
struct Palette {
    colours: Vec<[f32; 3]>,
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
        Self { colours: visible.iter().map(colour).collect(), alpha: Plane::new(visible.len(), 1, alpha) }
    }

    /// The histogram that the pixels would have in these colours.
    fn histogram(&self, colours: &[[f32; 3]]) -> JointHistogram {
        let pixel = |x: usize, _| {
            let [red, green, blue] = colours[x].map(|value| nearest(255.0 * value) as u8);
            [red, green, blue, 255]
        };
        JointHistogram::of_planes(&lab::planes(&Picture::from_fn(colours.len(), 1, pixel)), &self.alpha, BINS)
    }

    /// The mean of `values` over the pixels of each bin.
    fn bin_means(&self, values: &[[f32; 3]], bins: &JointHistogram) -> Vec<[f32; 3]> {
        let mut sums = vec![[0.0; 4]; bins.mass.len()];
        for ((&[red, green, blue], &alpha), &bin) in
            values.iter().zip(&self.alpha.values).zip(&bins.labels.values)
        {
            add_scaled(&mut sums[bin as usize], f32::from(alpha), &[red, green, blue, 1.0]);
        }
        sums.iter().map(|&[red, green, blue, weight]| [red, green, blue].map(|sum| sum / weight)).collect()
    }

    /// Shares the displacement of each pixel's bin among the nodes around its colour.
    fn on_lattice(&self, bins: &[u32], displacements: &[[f32; 3]]) -> Sums {
        let mut sums = vec![[0.0; 4]; NODES];
        for ((&colour, &alpha), &bin) in self.colours.iter().zip(&self.alpha.values).zip(bins) {
            let [red, green, blue] = displacements[bin as usize];
            for (node, weight) in corners(colour) {
                add_scaled(&mut sums[node], weight * f32::from(alpha), &[red, green, blue, 1.0]);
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
        let (target, mut lut) = (b.histogram(&b.colours), Self::identity());
        for _ in 0..ROUNDS {
            let mut places: Vec<[f32; 3]> = a.colours.iter().map(|&colour| lut.map(colour)).collect();
            let mut home = a.colours.clone();
            add_scaled(home.as_flattened_mut(), -1.0, places.as_flattened());
            add_scaled(places.as_flattened_mut(), ANCHOR, home.as_flattened());
            let bins = a.histogram(&places);
            // A pixel has to go to where it was binned, and from there along the flow.
            let mut steps = displacements(&bins, &target);
            add_scaled(steps.as_flattened_mut(), ANCHOR, a.bin_means(&home, &bins).as_flattened());
            lut.advance(a.on_lattice(&bins.labels.values, &steps));
        }
        lut
    }

    /// Moves each node by the mean displacement around it, but not out of the cube.
    fn advance(&mut self, sums: Sums) {
        for (node, (shift, step)) in self.shifts.iter_mut().zip(spread(sums)).enumerate() {
            let colour = node_colour(node);
            (0..3).for_each(|axis| {
                shift[axis] = (shift[axis] + step[axis] / step[3]).clamp(-colour[axis], 1.0 - colour[axis])
            });
        }
    }
}

/// How far the flow moves each bin, in sRGB.
fn displacements(bins: &JointHistogram, onto: &JointHistogram) -> Vec<[f32; 3]> {
    let field = transport(bins, onto, Metric::SqEuclidean).field.expect("bins are points");
    let displacement = |bin: usize| {
        let from = bins.colour(bin);
        let to = [0, 1, 2].map(|axis| from[axis] + (field[bin][axis] / bins.mass[bin]) as f32);
        let [from, to] = [from, to].map(lab::to_srgb);
        [0, 1, 2].map(|axis| to[axis] - from[axis])
    };
    (0..bins.mass.len()).map(displacement).collect()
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
