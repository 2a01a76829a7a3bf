//! Figure and ground: whether a box holds one thing, set apart from its surround, in the example's colours.

use super::zones::{Zone, centrality, is_inside};
use super::{Cue, Evidence};
use crate::kernels::dot::sum_of;
use crate::kernels::lanes::larger;
use crate::locate::proposals::exemplar::mask::Mask;
use crate::locate::proposals::exemplar::view::{Layout, View};
use crate::plane::Plane;

const LUMA_BINS: usize = 8;
const CHROMA_BINS: usize = 9;
const BINS: usize = LUMA_BINS * CHROMA_BINS * CHROMA_BINS;

/// The example's colours and where they lie.
pub struct Figure {
    zones: Zones,
    example: Colouring,
    channels: [Vec<f32>; 3],
    /// How much each cell belongs to the example's figure, in about 0..1.
    silhouette: Vec<f32>,
}

struct Zones {
    all: Zone,
    /// The box, weighted towards its middle.
    middle: Zone,
    surround: Zone,
    beside: [Zone; 4],
}

/// A view's colours, split into figure and ground.
struct Colouring {
    bins: Vec<usize>,
    /// For each cell, how much likelier its colour is in the box than around it, in 0..1.
    standing_out: Plane,
    figure: Zone,
    box_colours: Vec<f32>,
    figure_colours: Vec<f32>,
    ground_colours: Vec<f32>,
}

impl Figure {
    pub fn new(example: &View, layout: Layout) -> Self {
        let own = layout.map(|own| own);
        let middle = own.map(|&own| centrality(own));
        let zones = Zones {
            all: Zone::of_cells(&own, |_| true),
            middle: Zone::new(middle.values),
            surround: Zone::of_cells(&own, |own| !is_inside(own)),
            beside: Zone::sides(&own, 0.5..f32::MAX),
        };

        let channels = channels(example);
        let example = Colouring::new(example, &zones);
        Self {
            channels,
            silhouette: example.figure.0.iter().map(|weight| 300.0 * weight).collect(),
            zones,
            example,
        }
    }

    pub fn mask(&self, layout: Layout) -> Mask {
        Mask::new(&self.example.standing_out, layout)
    }

    /// How much a colour belongs to the example's figure rather than its ground, in 0..1.
    pub fn typical(&self, colour: &[f32; 3]) -> f32 {
        let (figure, ground) =
            (self.example.figure_colours[bin(colour)], self.example.ground_colours[bin(colour)]);
        figure / (figure + ground + 2e-3)
    }

    pub fn measure(&self, view: &View, evidence: &mut Evidence) {
        let Zones { all, middle, surround, beside } = &self.zones;
        let (candidate, wanted) = (Colouring::new(view, &self.zones), &self.example.figure_colours);
        let like_example = likelihood(&candidate.bins, wanted, &candidate.ground_colours, 1e-3);
        let (alike, ours, theirs) =
            (shared(&candidate.figure_colours, wanted), &self.channels, channels(view));
        let brightness = middle.correlation(&theirs[0], &ours[0]);
        let hue = all.correlation(&theirs[1], &ours[1]) + all.correlation(&theirs[2], &ours[2]);
        evidence[Cue::Colours] = alike;
        evidence[Cue::Pixels] = (brightness.max(0.0) + hue.max(0.0)) * alike * alike;
        evidence[Cue::ColourBlend] = shared(&candidate.box_colours, &candidate.ground_colours);
        evidence[Cue::ColourOutline] = all.correlation(&like_example, &self.silhouette);
        evidence[Cue::ColourSpill] =
            beside.iter().map(|side| side.mean(&candidate.standing_out.values)).fold(0.0, larger);
        evidence[Cue::EdgesInside] = libm::logf(middle.mean(&view.strength.values) + 2.0);
        evidence[Cue::EdgesAround] = libm::logf(surround.mean(&view.strength.values) + 2.0);
    }
}

impl Colouring {
    fn new(view: &View, zones: &Zones) -> Self {
        let bins = view.colours.map(bin).values;
        // Beyond the image's edge the view only repeats its border.
        let ground = zones
            .surround
            .0
            .iter()
            .zip(&view.seen.values)
            .map(|(weight, &seen)| weight * if seen { 1.0 } else { 0.15 });
        let (box_colours, ground_colours) =
            (histogram(&bins, &zones.middle), histogram(&bins, &Zone::new(ground.collect())));
        let standing_out = likelihood(&bins, &box_colours, &ground_colours, 1e-4);
        let standing_out = Plane::new(view.colours.width, view.colours.height, standing_out).smoothed();
        let figure = Zone::new(
            zones
                .middle
                .0
                .iter()
                .zip(&standing_out.values)
                .map(|(weight, out)| weight * (0.02 + out * out))
                .collect(),
        );
        Self {
            figure_colours: histogram(&bins, &figure),
            bins,
            standing_out,
            figure,
            box_colours,
            ground_colours,
        }
    }
}

/// A view's luma and two colour differences, in hundreds of grey levels.
fn channels(view: &View) -> [Vec<f32>; 3] {
    [0, 1, 2].map(|channel| view.colours.map(|colour| colour[channel] / 100.0).values)
}

/// The Bhattacharyya coefficient of two histograms: 1 if they are the same, 0 if they share nothing.
fn shared(a: &[f32], b: &[f32]) -> f32 {
    sum_of(a, b, |a, b| (a * b).sqrt())
}

/// For each cell, the chance that its colour was drawn from `figure` rather than `ground`.
fn likelihood(bins: &[usize], figure: &[f32], ground: &[f32], doubt: f32) -> Vec<f32> {
    bins.iter().map(|&bin| figure[bin] / (figure[bin] + ground[bin] + doubt)).collect()
}

/// Chroma bins are narrowest near grey, where most colours are.
fn bin(&[luma, red_green, yellow_blue]: &[f32; 3]) -> usize {
    let chroma = |value: f32| {
        usize::from((value.abs().sqrt().copysign(value) * 0.42 + 4.5) as u8).min(CHROMA_BINS - 1)
    };
    (usize::from(luma as u8) * LUMA_BINS / 256 * CHROMA_BINS + chroma(red_green)) * CHROMA_BINS
        + chroma(yellow_blue)
}

/// A zone's colours, each shared a little with the bins next to its own.
fn histogram(bins: &[usize], zone: &Zone) -> Vec<f32> {
    const LUMA_STEP: usize = CHROMA_BINS * CHROMA_BINS;
    let mut masses = vec![0.0; BINS];
    bins.iter().zip(&zone.0).for_each(|(&bin, weight)| masses[bin] += weight);
    let mut padded = [0.0; BINS + 2 * LUMA_STEP];
    for (step, share) in [(1, 0.1), (CHROMA_BINS, 0.1), (LUMA_STEP, 0.2)] {
        padded[LUMA_STEP..][..BINS].copy_from_slice(&masses);
        for ((mass, before), after) in
            masses.iter_mut().zip(&padded[LUMA_STEP - step..]).zip(&padded[LUMA_STEP + step..])
        {
            *mass = *mass * (1.0 - 2.0 * share) + share * (before + after);
        }
    }
    masses
}
