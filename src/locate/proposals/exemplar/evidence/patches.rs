//! What learned patches say about a pose: whether it holds the object, all of it, and only one.

use std::sync::LazyLock;

use super::zones::{Zone, is_inside};
use super::{Cue, Evidence};
use crate::Point;
use crate::kernels::dot::add_scaled;
use crate::kernels::lanes::{larger, smaller};
use crate::locate::pose::Pose;
use crate::locate::proposals::exemplar::patches::discriminant::cosine;
use crate::locate::proposals::exemplar::patches::{FeatureMap, Prototype, SimilarityMap};
use crate::nn::dinov2::DIMENSIONS;
use crate::plane::Plane;

/// Maps are read on a square of samples, of which the middle twelve each way fall in the box.
struct Samples {
    own: Plane<Point>,
    all: Zone,
    inside: Zone,
    just_inside: [Zone; 4],
    just_outside: [Zone; 4],
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let own = Plane::from_fn(20, 20, |x, y| Point::new(x as f32 - 9.5, y as f32 - 9.5) * (1.0 / 12.0));
    Samples {
        all: Zone::of_cells(&own, |_| true),
        inside: Zone::of_cells(&own, is_inside),
        just_inside: Zone::sides(&own, 0.33..0.5),
        just_outside: Zone::sides(&own, 0.5..0.67),
        own,
    }
});

/// A map of a look, read around a pose.
struct Reading {
    /// The hottest spot in the box.
    peak: f32,
    /// Whether each sample belongs with that spot, in 0..1.
    mask: Vec<f32>,
}

impl Reading {
    fn new(map: &Plane, look: &FeatureMap, pose: &Pose, least_peak: f32) -> Self {
        let [across, down] = pose.axes();
        let heat = SAMPLES.own.map(|own| {
            let point = pose.centre + across * own.x + down * own.y;
            if look.region.contains(point) { map.interpolated(look.to_patches(point)) } else { 0.0 }
        });
        let peak = SAMPLES.inside.highest(&heat.smoothed().values);
        Self { peak, mask: heat.map(|heat| (2.0 * heat / peak.max(least_peak) - 0.6).clamp(0.0, 1.0)).values }
    }
}

/// The example's own heat, which a candidate's should resemble.
pub struct Silhouette(Vec<f32>);

impl Silhouette {
    pub fn new(prototype: &Prototype) -> Self {
        Self(Reading::new(&prototype.heat, &prototype.look, &prototype.pose, 0.05).mask)
    }

    pub fn measure(
        &self,
        prototype: &Prototype,
        similarity: &SimilarityMap,
        pose: &Pose,
        evidence: &mut Evidence,
    ) {
        let heat = Reading::new(&similarity.heat, &similarity.look, pose, 0.05);
        let outline = Reading::new(&similarity.outline, &similarity.look, pose, 0.3).mask;
        evidence[Cue::Heat] = heat.peak;
        evidence[Cue::Silhouette] = SAMPLES.all.correlation(&heat.mask, &self.0);
        evidence[Cue::Reach] =
            SAMPLES.just_inside.iter().map(|side| side.highest(&outline)).fold(1.0, smaller);
        evidence[Cue::Overflow] =
            SAMPLES.just_outside.iter().map(|side| side.mean(&outline)).fold(0.0, larger);
        evidence[Cue::FewPatches] = libm::logf(6.0 / similarity.span(pose)).max(0.0);
        measure_parts(prototype, similarity, pose, heat.peak.max(0.05), evidence);
    }
}

/// Compares the patches in the box with the example's parts, each counting by its heat.
fn measure_parts(
    prototype: &Prototype,
    similarity: &SimilarityMap,
    pose: &Pose,
    peak: f32,
    evidence: &mut Evidence,
) {
    let (to_own, patch) = (pose.to_own(), 1.0 / similarity.span(pose));
    let (edge, beyond) = (0.5 + 0.3 * patch, 0.65 + 0.8 * patch);
    // Each part's best cosine in the box, and in the box with a rim around it.
    let (mut within, mut nearby) = (vec![0.0; prototype.homes.len()], vec![0.0; prototype.homes.len()]);
    let (mut whole, mut total, mut misplaced, mut ordered) = ([0.0; DIMENSIONS], 1e-6, 0.0, 0.0);
    for (index, home) in similarity.homes.iter().enumerate() {
        let own = to_own(similarity.look.centre(index));
        let reach = larger(own.x.abs(), own.y.abs());
        let raise = |best: &mut [f32]| {
            best.iter_mut()
                .zip(similarity.cosines.row(index))
                .for_each(|(best, &cosine)| *best = larger(*best, cosine));
        };
        if reach < beyond {
            raise(&mut nearby);
        }
        if reach < edge {
            raise(&mut within);
            let weight = larger(similarity.heat.values[index] / peak - 0.4, 0.001);
            add_scaled(&mut whole, weight, &similarity.tokens[index]);
            total += weight;
            misplaced += weight * (home.off_axis - own.x.abs()).abs();
            ordered += weight * home.own.x * own.x;
        }
    }
    evidence[Cue::Likeness] = cosine(&whole, &prototype.whole);
    evidence[Cue::Misplaced] = misplaced / total;
    evidence[Cue::Ordered] = (ordered / total).abs();
    evidence[Cue::CutOff] = nearby.iter().zip(&within).map(|(nearby, within)| nearby - within).sum::<f32>()
        / within.len().max(1) as f32;
}
