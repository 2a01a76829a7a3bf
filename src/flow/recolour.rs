//! Recolouring along the flow.
//!
//! The DField divided by each bin's mass says where that bin's colour goes. Those displacements are known only at
//! occupied bins, and are rough, so a smooth table is fitted to them: each node takes the weighted mean of the
//! displacements near it, and a node with none near takes that of a wider neighbourhood. Smoothing falls short of
//! the target, so the flow is solved again from where the colours have got to, and the remainder is added.

use super::Subject;
use super::joint::transport;
use super::lut::{Lut, NODES, SIDE, STRIDES, corners, node_colour};
use crate::features::joint::{JointHistogram, Space};
use crate::features::lab;
use crate::transport::Metric;

const BINS: usize = 3000;
/// How often the flow is solved, and how often the table is fitted to each.
const FLOWS: usize = 4;
const FITS: usize = 6;
/// How much each wider neighbourhood counts beside the one before.
const FADE: f32 = 0.03;

/// Weighted sums of red, green and blue displacement, then the sum of the weights.
type Sums = Vec<[f32; 4]>;

impl Lut {
    /// The table that gives `a` the colours of `b`.
    pub fn between(a: &Subject, b: &Subject) -> Self {
        let [a, b] = [a, b].map(|subject| JointHistogram::of(&subject.channels, Space::Lab, BINS));
        let colours: Vec<[f32; 3]> = (0..a.mass.len()).map(|bin| lab::to_srgb(a.colour(bin))).collect();
        let mut lut = Self::identity();
        for _ in 0..FLOWS {
            let goals = lut.goals(&colours, &a.mass, &b);
            (0..FITS).for_each(|_| lut.approach(&colours, &a.mass, &goals));
        }
        lut
    }

    /// Where the flow from their present places takes the colours.
    fn goals(&self, colours: &[[f32; 3]], mass: &[f64], onto: &JointHistogram) -> Vec<[f32; 3]> {
        let now: Vec<[f32; 3]> = colours.iter().map(|&colour| lab::from_srgb(self.map(colour))).collect();
        let points = now.iter().map(|colour| colour.map(f64::from).into()).collect();
        let field = transport(points, mass, onto, Metric::SqEuclidean).field;
        let moved = now.iter().zip(field.unwrap_or_default()).zip(mass);
        moved
            .map(|((now, field), mass)| {
                lab::to_srgb([0, 1, 2].map(|axis| now[axis] + (field[axis] / mass) as f32))
            })
            .collect()
    }

    /// Adds a smooth estimate of what is left to go, and keeps every node inside the cube.
    fn approach(&mut self, colours: &[[f32; 3]], mass: &[f64], goals: &[[f32; 3]]) {
        let mut sums = vec![[0.0; 4]; NODES];
        for ((&colour, &mass), goal) in colours.iter().zip(mass).zip(goals) {
            let now = self.map(colour);
            let left = [goal[0] - now[0], goal[1] - now[1], goal[2] - now[2], 1.0];
            for (node, weight) in corners(colour) {
                (0..4).for_each(|part| sums[node][part] += weight * mass as f32 * left[part]);
            }
        }
        for (node, (shift, step)) in self.shifts.iter_mut().zip(spread(sums)).enumerate() {
            let colour = node_colour(node);
            (0..3).for_each(|axis| {
                shift[axis] = (shift[axis] + step[axis] / step[3]).clamp(-colour[axis], 1.0 - colour[axis])
            });
        }
    }
}

/// Adds up ever wider and fainter blurs of the sums, so that the narrowest that has any weight at a node decides it.
fn spread(mut sums: Sums) -> Sums {
    let (mut total, mut share) = (vec![[0.0; 4]; NODES], 1.0);
    for reach in [1, 1, 2, 4, 8, 16] {
        for stride in STRIDES {
            sums = blurred(&sums, stride, reach);
        }
        total
            .as_flattened_mut()
            .iter_mut()
            .zip(sums.as_flattened())
            .for_each(|(total, sum)| *total += share * sum);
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
