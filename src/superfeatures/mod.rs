//! "Object Localization by Propagating Connectivity via Superfeatures" (Chakraborty and Elgammal), as published.
//!
//! 1. `parts`: boundary segments and SIFT keypoints are found in the example and in the image.
//! 2. `pairs`: nearby features of one kind form superfeatures, and two features are as alike as their
//!    best-matching superfeatures.
//! 3. `connectivity`: features that share a superfeature, or a partner, are connected.
//! 4. `relaxation`: round by round, the best one-to-one matching is found, and a match becomes likelier
//!    if it would keep connected features connected.
//! 5. `prior`: matches outside an ellipse about the median match count for less in each round.
//!
//! The result is the box around the last round's matches. `docs/methods/superfeatures.md` lists the
//! choices that the paper leaves open.

mod connectivity;
mod pairs;
mod parts;
mod prior;
mod relaxation;
mod steps;

use self::parts::Parts;
use self::relaxation::{Label, Probabilities};
use self::steps::Frame;
use crate::assignment::Costs;
use crate::explanation::{Ellipse, Step};
use crate::{Error, Picture, Point, Rect, Result};

/// The longer side to which images are reduced.
const WORKING_SIDE: f32 = 512.0;
/// The example's box is not reduced below this, however small a part of its image it is.
const MIN_EXAMPLE_SIDE: f32 = 128.0;
/// Working pixels kept around the example's box, for the features at its border.
const MARGIN: f32 = 32.0;
const MAX_ROUNDS: usize = 12;
/// Q counts as unchanged once a round moves less than this share of it.
const TOLERANCE: f64 = 1e-3;
const FIRST_LAMBDA: f64 = 0.1;
const LAMBDA_GROWTH: f64 = 1.2;

/// The parts of the method that the paper's Table 1 turns off.
#[derive(Clone, Copy, Debug)]
pub struct Switches {
    pub segments: bool,
    pub keypoints: bool,
    pub prior: bool,
}

/// What one boxed example gives: the paper's object model.
pub struct Model {
    switches: Switches,
    frame: Frame,
    parts: Parts,
    shape: Ellipse,
}

/// The state after a matching step.
struct Round {
    /// For each feature of the example.
    matching: Vec<Option<Label>>,
    ellipse: Option<Ellipse>,
}

impl Model {
    /// Learns the object in `bounds`. Fails if it has no two features to pair.
    pub fn new(picture: &Picture, bounds: Rect, switches: Switches) -> Result<Self> {
        if !switches.segments && !switches.keypoints {
            return Err(Error::InvalidInput("segments and keypoints cannot both be turned off".into()));
        }
        let bounds = bounds.clipped_to(picture.bounds())?;
        let scale = reduction(picture.bounds(), WORKING_SIDE).max(reduction(bounds, MIN_EXAMPLE_SIDE));
        let margin = 2.0 * MARGIN / scale;
        let crop = Rect::about(bounds.centre(), bounds.width() + margin, bounds.height() + margin);
        let (working, frame) = Frame::resample(picture, crop.intersection(picture.bounds()), scale);
        let parts = Parts::new(&working, frame.to_working(bounds), switches);
        if parts.neighbours.iter().all(Vec::is_empty) {
            return Err(Error::NothingToMatch(
                "the example is too plain: it has too few edges or keypoints".into(),
            ));
        }
        Ok(Self { switches, frame, shape: prior::learn(&parts.centres), parts })
    }

    /// The object's box, and the share of the example's connections that its matches keep.
    /// Each stage is added to `steps`, if given.
    pub fn locate(&self, picture: &Picture, steps: Option<&mut Vec<Step>>) -> Option<(Rect, f32)> {
        let (image, frame) = self.parts_of(picture);
        let rounds = self.relax(&image, |_| ());
        if let Some(steps) = steps {
            steps.extend(steps::explain(self, &image, frame, &rounds));
        }
        let last = rounds.last()?;
        Some((frame.to_full(last.bounds(&image)?), self.connections_kept(&image, last)))
    }

    /// The assignment problem of each round, for benchmarks.
    pub fn assignment_problems(&self, picture: &Picture) -> Vec<Costs> {
        let mut problems = Vec::new();
        self.relax(&self.parts_of(picture).0, |costs| problems.push(costs.clone()));
        problems
    }

    fn parts_of(&self, picture: &Picture) -> (Parts, Frame) {
        let (working, frame) =
            Frame::resample(picture, picture.bounds(), reduction(picture.bounds(), WORKING_SIDE));
        (Parts::new(&working, working.bounds(), self.switches), frame)
    }

    /// Every round that matched something.
    fn relax(&self, image: &Parts, mut observe: impl FnMut(&Costs)) -> Vec<Round> {
        let mut q = Probabilities::new(self.parts.similarities(image), image.centres.len());
        let (mut rounds, mut lambda, mut settled) = (Vec::new(), FIRST_LAMBDA, false);
        loop {
            let matching = q.best_matching(&mut observe);
            let found: Vec<Point> =
                matching.iter().flatten().map(|label| image.centres[label.feature]).collect();
            if found.is_empty() {
                return rounds;
            }
            let ellipse = self.switches.prior.then(|| prior::place(self.shape, &found));
            rounds.push(Round { matching: matching.clone(), ellipse });
            if settled || rounds.len() == MAX_ROUNDS {
                return rounds;
            }
            let weight =
                |&centre: &Point| ellipse.map_or(1.0, |ellipse| prior::weight(&ellipse, lambda, centre));
            let weights: Vec<f64> = image.centres.iter().map(weight).collect();
            settled = q.update(&matching, [&self.parts.neighbours, &image.neighbours], &weights) < TOLERANCE;
            lambda *= LAMBDA_GROWTH;
        }
    }

    fn connections_kept(&self, image: &Parts, round: &Round) -> f32 {
        let kept_by = |(alpha, label): (usize, Label)| {
            let partners = self.parts.neighbours[alpha].iter().filter_map(|&beta| round.matching[beta]);
            partners
                .filter(|partner| image.neighbours[label.feature].binary_search(&partner.feature).is_ok())
                .count()
        };
        let kept: usize = round.detected(image).map(kept_by).sum();
        kept as f32 / self.parts.neighbours.iter().map(Vec::len).sum::<usize>() as f32
    }
}

impl Round {
    /// The example's features whose matches lie inside the ellipse, with those matches.
    fn detected(&self, image: &Parts) -> impl Iterator<Item = (usize, Label)> {
        let matched = self.matching.iter().enumerate().filter_map(|(alpha, label)| Some((alpha, (*label)?)));
        matched.filter(|(_, label)| {
            self.ellipse.is_none_or(|ellipse| prior::contains(&ellipse, image.centres[label.feature]))
        })
    }

    fn bounds(&self, image: &Parts) -> Option<Rect> {
        let points = self.detected(image).flat_map(|(_, label)| image.extent(label.feature));
        Rect::around(points).filter(|bounds| bounds.area() > 0.0)
    }
}

/// The factor, at most 1, that brings a box's longer side to `side`.
fn reduction(bounds: Rect, side: f32) -> f32 {
    (side / bounds.width().max(bounds.height())).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: Switches = Switches { segments: true, keypoints: true, prior: true };

    /// A patchwork of discs in `bounds`, on grey.
    fn scene(width: usize, height: usize, bounds: Rect) -> Picture {
        let mut random = fastrand::Rng::with_seed(8);
        let discs = [(); 70]
            .map(|()| (Point::new(random.f32(), random.f32()), 0.03 + 0.1 * random.f32(), random.u8(..)));
        Picture::from_fn(width, height, |x, y| {
            let place = Point::new(x as f32, y as f32);
            let within = (place - Point::new(bounds.x0, bounds.y0)) * (1.0 / bounds.width());
            let disc = discs
                .iter()
                .filter(|_| bounds.contains(place))
                .find(|disc| (within - disc.0).length() < disc.1);
            let level = disc.map_or(128, |disc| disc.2);
            [level, level, level, 255]
        })
    }

    #[test]
    fn finds_a_moved_object_in_full_size_pixels_with_each_kind_of_feature() {
        let (from, to) = (Rect::new(20.0, 30.0, 180.0, 190.0), Rect::new(600.0, 200.0, 920.0, 520.0));
        let (example, image) = (scene(240, 220, from), scene(1024, 600, to));
        for switches in
            [ALL, Switches { segments: false, ..ALL }, Switches { keypoints: false, prior: false, ..ALL }]
        {
            let mut steps = Vec::new();
            let (bounds, score) =
                Model::new(&example, from, switches).unwrap().locate(&image, Some(&mut steps)).unwrap();
            assert!(
                bounds.overlap(to) > 0.7 && (0.3..=1.0).contains(&score),
                "{switches:?} {bounds:?} {score}"
            );
            let last = steps.last().unwrap();
            assert_eq!((&last.boxes[..], last.ellipse.is_some()), (&[bounds][..], switches.prior));
            assert_eq!(steps[0].segments.is_empty(), !switches.segments);
            assert_eq!(steps[0].keypoints.is_empty(), !switches.keypoints);
            assert!(
                last.matches
                    .iter()
                    .all(|m| from.grown(1.01).contains(m.from) && to.grown(1.1).contains(m.to))
            );
        }
    }

    #[test]
    fn flat_pictures_are_refused_as_examples_and_hold_nothing() {
        let bounds = Rect::new(0.0, 0.0, 150.0, 150.0);
        let model = Model::new(&scene(150, 150, bounds), bounds, ALL).unwrap();
        for (width, height) in [(1, 1), (1, 500), (90, 90)] {
            let flat = scene(width, height, Rect::default());
            assert_eq!(model.locate(&flat, Some(&mut Vec::new())), None);
            assert!(matches!(Model::new(&flat, bounds, ALL), Err(Error::NothingToMatch(_))));
        }
    }
}
