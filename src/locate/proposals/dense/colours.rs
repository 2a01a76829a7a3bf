//! What colour says at four cells to a patch, which is what puts a box's sides in place.

use serde::{Deserialize, Serialize};

use super::views::View;
use crate::Point;
use crate::features::local::{Cells, Colour, FINE};
use crate::kernels::blur::gaussian_blur;
use crate::plane::Plane;

const LUMA_BINS: usize = 12;
const CHROMA_BINS: usize = 11;
const BINS: usize = LUMA_BINS * CHROMA_BINS * CHROMA_BINS;
/// Contrast is measured against a blur of this many cells, which is about half an object.
const SURROUND: f32 = 7.0;
/// Contrast under this many grey levels is not stretched.
const NOISE: f32 = 3.0;
/// Values for each cell.
pub const CHANNELS: usize = 8;

/// Weighted counts of colours.
struct Histogram {
    counts: Vec<f32>,
    sum: Colour,
    total: f32,
}

impl Histogram {
    fn new() -> Self {
        Self { counts: vec![0.0; BINS], sum: [0.0; 3], total: 1e-6 }
    }

    fn add(&mut self, colour: &Colour, weight: f32) {
        self.counts[bin(colour)] += weight;
        self.sum = std::array::from_fn(|c| self.sum[c] + weight * colour[c]);
        self.total += weight;
    }

    /// Shares that sum to about 1, each spread a little to the bins next to its own.
    fn shares(&self) -> Vec<f32> {
        let mut shares: Vec<f32> = self.counts.iter().map(|count| count / self.total).collect();
        for (step, spread) in [(1, 0.15), (CHROMA_BINS, 0.15), (CHROMA_BINS * CHROMA_BINS, 0.22)] {
            let at = |index: usize| shares.get(index).copied().unwrap_or(0.0);
            let mixed = |index: usize| {
                (1.0 - 2.0 * spread) * at(index) + spread * (at(index.wrapping_sub(step)) + at(index + step))
            };
            shares = (0..BINS).map(mixed).collect();
        }
        shares
    }

    /// For each bin, the log of how much likelier it is here than in `ground`, in about -2..2.
    fn log_odds(&self, ground: &Self) -> Vec<f32> {
        const DOUBT: f32 = 3e-4;
        let odds = |(own, ground): (f32, f32)| 0.4 * libm::logf((own + DOUBT) / (ground + DOUBT));
        self.shares().into_iter().zip(ground.shares()).map(odds).collect()
    }

    /// The direction from the mean of `ground` to this one's.
    fn axis(&self, ground: &Self) -> Colour {
        let step: Colour = std::array::from_fn(|c| self.sum[c] / self.total - ground.sum[c] / ground.total);
        let length = (step.iter().map(|value| value * value).sum::<f32>() + NOISE * NOISE).sqrt();
        step.map(|value| value / length)
    }
}

/// Bins are narrowest near grey and near black.
fn bin(&[luma, red_green, yellow_blue]: &Colour) -> usize {
    let chroma = |value: f32| ((5.5 + 7.0 * value / (value.abs() + 45.0)) as usize).min(CHROMA_BINS - 1);
    let light = ((luma * 18.0 / (luma + 128.0)) as usize).min(LUMA_BINS - 1);
    (light * CHROMA_BINS + chroma(red_green)) * CHROMA_BINS + chroma(yellow_blue)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColourModel {
    /// For each bin of colour, how much it speaks for an object.
    log_odds: Vec<f32>,
    /// How objects differ from what is beside them.
    axis: Colour,
}

impl ColourModel {
    pub fn fit(views: &[&View]) -> Self {
        let [mut object, mut beside, mut ground] = [(); 3].map(|()| Histogram::new());
        for view in views {
            let (map, colours) = (&view.features.map, &view.features.cells.colours);
            let mut is_boxed = colours.map(|_| false);
            for boxed in view.objects.iter().filter(|object| !object.negative) {
                let (around, weight) =
                    (boxed.bounds.grown(1.5), map.patch().x * map.patch().y / boxed.bounds.area());
                let [from, to] = [[around.x0, around.y0], [around.x1, around.y1]]
                    .map(|corner| map.to_patches(corner.into()) * FINE as f32);
                for y in from.y as usize..(to.y.ceil() as usize).min(colours.height) {
                    for x in from.x as usize..(to.x.ceil() as usize).min(colours.width) {
                        let at =
                            map.to_image(Point::new(x as f32 + 0.5, y as f32 + 0.5) * (1.0 / FINE as f32));
                        let covers = boxed.covers(at);
                        is_boxed[(x, y)] |= covers > 0.0;
                        object.add(&colours[(x, y)], weight * covers * covers);
                        beside.add(&colours[(x, y)], weight * f32::from(covers == 0.0));
                    }
                }
            }
            let unboxed = colours.values.iter().zip(&is_boxed.values).filter(|&(_, &is_boxed)| !is_boxed);
            unboxed.for_each(|(colour, _)| ground.add(colour, 1.0));
        }
        // What lies beside the objects matters as much as all the rest.
        let gain = ground.total / beside.total;
        ground.counts.iter_mut().zip(&beside.counts).for_each(|(count, near)| *count += gain * near);
        ground.total *= 2.0;
        Self { log_odds: object.log_odds(&ground), axis: object.axis(&beside) }
    }

    pub fn is_sound(&self) -> bool {
        self.log_odds.len() == BINS && self.log_odds.iter().chain(&self.axis).all(|value| value.abs() < 100.0)
    }

    /// For each cell: its contrast in luma, along the examples' axis of colour and along this window's own; the log
    /// odds of its colour by the examples and by this window's `heat`; its contrast in any colour; its edge strength,
    /// relative and absolute.
    pub fn respond(&self, cells: &Cells, heat: &Plane) -> Plane<[f32; CHANNELS]> {
        let colours = &cells.colours;
        let heat = Plane::from_fn(colours.width, colours.height, |x, y| {
            heat.interpolated(Point::new(x as f32 + 0.5, y as f32 + 0.5) * (1.0 / FINE as f32))
        });
        let [mut hot, mut cold, mut beside] = [(); 3].map(|()| Histogram::new());
        for (colour, &heat) in colours.values.iter().zip(&heat.values) {
            hot.add(colour, (2.0 * heat - 0.9).clamp(0.0, 1.0).powi(2));
            cold.add(colour, (1.0 - 2.0 * heat).clamp(0.0, 1.0));
            beside.add(colour, (0.2 - (heat - 0.3).abs()).max(0.0));
        }
        let (own_odds, own_axis) = (hot.log_odds(&cold), hot.axis(&beside));
        let means = [0, 1, 2].map(|c| gaussian_blur(&colours.map(|colour| colour[c]), SURROUND));
        let contrast = |index: usize| -> Colour {
            std::array::from_fn(|c| colours.values[index][c] - means[c].values[index])
        };
        let along = |a: Colour, b: Colour| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let energy = Plane::from_fn(colours.width, colours.height, |x, y| {
            let contrast = contrast(y * colours.width + x);
            along(contrast, contrast)
        });
        let spread = gaussian_blur(&energy, SURROUND);
        Plane::from_fn(colours.width, colours.height, |x, y| {
            let index = y * colours.width + x;
            let (contrast, gain) = (contrast(index), 1.0 / (spread.values[index] + NOISE * NOISE).sqrt());
            let (bin, edge) = (bin(&colours.values[index]), cells.edges.values[index]);
            [
                gain * contrast[0],
                gain * along(contrast, self.axis),
                gain * along(contrast, own_axis),
                self.log_odds[bin],
                own_odds[bin],
                gain * energy.values[index].sqrt() - 0.8,
                1.5 * (gain * edge).sqrt() - 1.2,
                edge.sqrt().sqrt() - 1.8,
            ]
        })
    }
}
