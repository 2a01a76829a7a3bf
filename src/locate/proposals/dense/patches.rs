//! What each patch's descriptor says: whether it is on an object, and where on it.
//!
//! Each answer is a ridge regression on the training patches. Around a lone example, other objects have no box, so
//! patches there count as background only while the regression itself finds them unlike the object.

use serde::{Deserialize, Serialize};

use super::levels::SPAN;
use super::views::View;
use crate::Point;
use crate::features::map::{Direction, FeatureMap};
use crate::kernels::dot::dot;
use crate::kernels::lanes::larger;
use crate::learn::{Bank, Linear, Sample};
use crate::locate::training::size;
use crate::nn::dinov2::{DIMENSIONS, Token};
use crate::order::sort_by_number;
use crate::plane::Plane;

/// The ridge for one box, on descriptors of length 1. It falls with the root of the number of boxes.
const RIDGE: f32 = 0.05;
const LEAST_RIDGE: f32 = 0.004;
/// The most patches of each kind in a regression.
const MOST_SAMPLES: usize = 1200;
/// An unboxed patch that scores this much may well be on another object.
const SUSPECT: f32 = 0.4;
/// Patches kept whole, of objects and of background each.
const PROTOTYPES: usize = 60;
/// The regressions, which come first in the bank.
const REGRESSIONS: usize = 4;
/// Values for each patch.
pub const CHANNELS: usize = 9;

/// A training patch.
#[derive(Clone, Copy)]
struct Patch<'a> {
    direction: &'a Direction,
    /// Its place in the nearest box, from -½ to ½.
    own: Point,
    weight: f32,
    /// Whether it is known not to be on an object.
    is_sure: bool,
}

/// The training patches by where they lie.
#[derive(Default)]
struct Sorted<'a> {
    on_object: Vec<Patch<'a>>,
    beside: Vec<Patch<'a>>,
    elsewhere: Vec<Patch<'a>>,
}

impl<'a> Sorted<'a> {
    fn add(&mut self, view: &'a View) {
        let map = &view.features.map;
        let patch_size = map.patch().x;
        for (index, direction) in map.patches.iter().enumerate() {
            let centre = map.centre(index);
            let is_near = |bounds: crate::Rect| {
                let offset = centre - bounds.centre();
                offset.x.abs() < bounds.width() / 2.0 + patch_size
                    && offset.y.abs() < bounds.height() / 2.0 + patch_size
            };
            let near = view.objects.iter().filter(|object| is_near(object.bounds));
            let weight = if view.is_copy { 0.6 } else { 1.0 };
            let mut patch = Patch { direction, own: Point::new(1.0, 1.0), weight, is_sure: view.whole };
            let Some(object) = near.min_by(|a, b| a.own(centre).length().total_cmp(&b.own(centre).length()))
            else {
                self.elsewhere.push(patch);
                continue;
            };
            patch.own = object.own(centre);
            let span = size(object.bounds) / patch_size;
            // The patch under the middle counts even if the box is too thin to hold any patch's own middle.
            let offset = centre - object.bounds.centre();
            let is_middle = offset.x.abs().max(offset.y.abs()) <= 0.5 * patch_size;
            let covers = object.covers(centre).max(0.5 * f32::from(is_middle));
            if object.negative {
                self.beside.push(Patch {
                    is_sure: covers > 0.0 || view.whole,
                    own: Point::new(1.0, 1.0),
                    ..patch
                });
            } else if covers > 0.0 && (view.objects.len() == 1 || (0.3 * SPAN..2.5 * SPAN).contains(&span)) {
                self.on_object.push(Patch { weight: weight * covers / span.max(2.0), ..patch });
            } else if !object.bounds.contains(centre) || object.outline.is_some() {
                self.beside.push(patch);
            }
        }
    }
}

/// At most `most` of the items, evenly spaced.
pub fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|index| items[(index as u64 * items.len() as u64 / count as u64) as usize]).collect()
}

/// Patches as samples whose weights sum to `total`.
fn samples(patches: &[Patch], total: f32, target: impl Fn(&Patch) -> f32) -> Vec<Sample> {
    let sum: f32 = patches.iter().map(|patch| patch.weight).sum();
    let sample = |patch: &Patch| Sample {
        features: patch.direction.unit().to_vec(),
        target: target(patch),
        weight: patch.weight * total / sum,
    };
    patches.iter().map(sample).collect()
}

/// The regression that tells two kinds of patch apart, scaled to average 1 on the first and 0 on the second.
fn discriminant(object: &[Patch], ground: &[&[Patch]], ridge: f32) -> Linear {
    let mut all = samples(object, 0.5, |_| 1.0);
    ground.iter().for_each(|patches| all.extend(samples(patches, 0.5 / ground.len() as f32, |_| 0.0)));
    let linear = Linear::ridge(&all, DIMENSIONS, ridge / 2.0);
    let mean = |samples: &[Sample]| {
        let total: f32 = samples.iter().map(|sample| sample.weight).sum();
        samples.iter().map(|sample| sample.weight * linear.apply(&sample.features)).sum::<f32>()
            / total.max(1e-9)
    };
    let (high, low) = (mean(&all[..object.len()]), mean(&all[object.len()..]));
    linear.stretched(low, high.max(low + 1e-3))
}

fn score(linear: &Linear, patch: &Patch) -> f32 {
    linear.apply(&patch.direction.unit())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchModel {
    /// The regressions, then patches of objects, then patches of background.
    bank: Bank,
    biases: [f32; REGRESSIONS],
    of_objects: usize,
}

impl PatchModel {
    pub fn fit(views: &[&View], boxes: usize) -> Self {
        let mut sorted = Sorted::default();
        views.iter().for_each(|view| sorted.add(view));
        let ridge = (RIDGE / (boxes as f32).sqrt()).max(LEAST_RIDGE);
        let on_object = thinned(&sorted.on_object, MOST_SAMPLES);
        let all_ground =
            [thinned(&sorted.beside, MOST_SAMPLES / 2), thinned(&sorted.elsewhere, MOST_SAMPLES)];
        let mut object = discriminant(&on_object, &[&all_ground[0], &all_ground[1]], 4.0 * RIDGE);
        let (mut ground, mut hard) = (all_ground.clone(), Vec::new());
        for _ in 0..2 {
            let is_ground = |patch: &&Patch| patch.is_sure || score(&object, patch) < SUSPECT;
            ground = all_ground.each_ref().map(|patches| patches.iter().filter(is_ground).copied().collect());
            hard = hardest(&object, sorted.beside.iter().chain(&sorted.elsewhere));
            let kinds: Vec<&[Patch]> = [&ground[0], &ground[1], &hard]
                .into_iter()
                .filter(|kind| !kind.is_empty())
                .map(|kind| &kind[..])
                .collect();
            object = discriminant(&on_object, &kinds, ridge);
        }

        let placed = |target: fn(Point) -> f32, beside: &[Patch]| {
            let target = |patch: &Patch| target(patch.own);
            let even: Vec<Patch> =
                on_object.iter().map(|&patch| Patch { weight: patch.weight + 0.1, ..patch }).collect();
            let mut all = samples(&even, 1.0, target);
            all.extend(samples(beside, 0.5, target));
            Linear::ridge(&all, DIMENSIONS, ridge / 2.0)
        };
        let centre = placed(|own| libm::expf(-own.length().powi(2) / 0.1), &all_ground[0]);
        let regressions = [object, centre, placed(|own| own.x, &[]), placed(|own| own.y, &[])];

        let mut bank = Bank::default();
        regressions.iter().for_each(|linear| bank.push(&linear.weights));
        let core: Vec<Patch> =
            on_object.iter().filter(|patch| score(&regressions[0], patch) > 0.7).copied().collect();
        let of_objects = thinned(&core, PROTOTYPES);
        let of_ground =
            [&ground[0], &ground[1], &hard].map(|patches| thinned(patches, PROTOTYPES / 3)).concat();
        of_objects.iter().chain(&of_ground).for_each(|patch| bank.push(&patch.direction.unit()));
        Self { bank, biases: regressions.map(|linear| linear.bias), of_objects: of_objects.len() }
    }

    pub fn is_sound(&self) -> bool {
        self.bank.is_sound(DIMENSIONS)
            && self.of_objects.saturating_add(REGRESSIONS) <= self.bank.len()
            && self.biases.iter().all(|bias| bias.abs() < 1e6)
    }

    /// For each patch: the four regressions, its cosine to the likest patch of an object and the lead of that over
    /// the likest of background, its likeness to this map's own best patches, and its change to the right and down.
    pub fn respond(&self, map: &FeatureMap) -> Plane<[f32; CHANNELS]> {
        let products = self.bank.times(&map.as_rows());
        let heat: Vec<f32> =
            (0..products.height).map(|index| products.row(index)[0] + self.biases[0]).collect();
        let adapted = adapted(map, &heat);
        Plane::from_fn(map.columns, map.rows, |x, y| {
            let index = y * map.columns + x;
            let (regressions, cosines) = products.row(index)[..self.bank.len()].split_at(REGRESSIONS);
            let [_, centre, across, down] = std::array::from_fn(|k| regressions[k] + self.biases[k]);
            let (objects, ground) = cosines.split_at(self.of_objects);
            let [like, unlike] = [objects, ground].map(|cosines| cosines.iter().copied().fold(0.0, larger));
            let change =
                |other: usize| 2.0 * (1.0 - map.patches[index].cosine(&map.patches[other])).max(0.0).sqrt();
            let on_object = (2.0 * heat[index].max(adapted[index])).clamp(0.0, 1.0);
            [
                heat[index],
                2.0 * centre,
                6.0 * across * on_object,
                6.0 * down * on_object,
                3.0 * (like - 0.5),
                4.0 * (like - unlike),
                adapted[index],
                change(if x + 1 < map.columns { index + 1 } else { index }),
                change(if y + 1 < map.rows { index + map.columns } else { index }),
            ]
        })
    }
}

/// The patches of sure background that a regression takes most for an object.
fn hardest<'a, 'b: 'a>(linear: &Linear, patches: impl Iterator<Item = &'a Patch<'b>>) -> Vec<Patch<'b>> {
    let mut scored: Vec<_> =
        patches.filter(|patch| patch.is_sure).map(|patch| (score(linear, patch), *patch)).collect();
    sort_by_number(&mut scored, |&(score, _)| -score);
    let count = (scored.len() / 8).clamp(8, MOST_SAMPLES / 2);
    scored.into_iter().take(count).map(|(_, patch)| patch).collect()
}

/// How much each patch is like this map's own hottest ones. It knows this image's objects and background, which the
/// examples may not, but it always finds something.
fn adapted(map: &FeatureMap, heat: &[f32]) -> Vec<f32> {
    let mut order: Vec<usize> = (0..heat.len()).collect();
    sort_by_number(&mut order, |&index| -heat[index]);
    let (high, low) =
        (heat[order[(heat.len() / 200 + 2).min(heat.len() - 1)]], heat[order[heat.len() * 7 / 8]]);
    let between = |from: f32, to: f32| {
        let is_in = |&&index: &&usize| (from..to).contains(&((heat[index] - low) / (high - low).max(0.05)));
        let patch = |index: usize| Patch {
            direction: &map.patches[index],
            own: Point::default(),
            weight: 1.0,
            is_sure: true,
        };
        thinned(&order.iter().filter(is_in).copied().collect::<Vec<_>>(), 300)
            .into_iter()
            .map(patch)
            .collect::<Vec<_>>()
    };
    let (hot, cold) = (between(0.7, f32::MAX), between(f32::MIN, 0.35));
    if hot.is_empty() || cold.is_empty() {
        return vec![0.0; heat.len()];
    }
    let linear = discriminant(&hot, &[&cold], RIDGE / 2.0);
    let weights: Token = linear.weights.try_into().expect("there is one for each dimension");
    map.patches.iter().map(|patch| dot(&weights, &patch.unit()) + linear.bias).collect()
}
