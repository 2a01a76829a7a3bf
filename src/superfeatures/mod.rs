//! "Object Localization by Propagating Connectivity via Superfeatures" (Chakraborty and Elgammal).
//!
//! 1. `parts`: segments of `boundaries`, and SIFT keypoints, are found in the example and in the image.
//! 2. `pairs`: nearby features of one kind form superfeatures, and two features are as alike as their
//!    best-matching superfeatures. The likeliest matches are the `hypotheses`.
//! 3. `connectivity`: features that share a superfeature, or a partner, are connected.
//! 4. `relaxation`: round by round, the best one-to-one matching is found, and a match becomes likelier
//!    if it would keep connected features connected.
//! 5. `placement`: the matches vote for the object's centre and scale.
//! 6. `prior`: matches outside an ellipse at that place count for less in each round.
//!
//! The result is the example's box, where the last round places it. `docs/methods/superfeatures.md` lists the
//! departures from the paper, and the choices that it leaves open.

mod boundaries;
mod connectivity;
mod explain;
mod frame;
mod hypotheses;
mod pairs;
mod parts;
mod placement;
mod prior;
mod relaxation;
mod switches;
mod view;

use self::frame::Frame;
use self::parts::{Budget, Parts};
pub use self::switches::Switches;
use self::view::View;
use crate::assignment::Costs;
use crate::explanation::Step;
use crate::{Error, Picture, Rect, Result};

/// The sides of squares with the areas to which an image and the example's box are brought. Most objects then have
/// features of about the example's sizes.
const IMAGE_SIDE: f32 = 400.0;
const EXAMPLE_SIDE: f32 = 220.0;
/// Enlarging further adds no features.
const MOST_ENLARGED: f32 = 2.0;
const IMAGE_BUDGET: Budget = Budget { segments: 400, keypoints: 1500 };
const EXAMPLE_BUDGET: Budget = Budget { segments: 100, keypoints: 600 };
/// Working pixels kept around the example's box, for the features at its border.
const MARGIN: f32 = 32.0;

/// What one boxed example gives: the paper's object model.
pub struct Model {
    switches: Switches,
    /// The example, and its mirror image.
    views: [View; 2],
}

impl Model {
    /// Learns the object in `bounds`. Fails if it has no two features to pair.
    pub fn new(picture: &Picture, bounds: Rect, switches: Switches) -> Result<Self> {
        if !switches.segments && !switches.keypoints {
            return Err(Error::InvalidInput("segments and keypoints cannot both be turned off".into()));
        }
        let bounds = bounds.clipped_to(picture.bounds())?;
        let scale = working_scale(bounds, EXAMPLE_SIDE);
        let margin = 2.0 * MARGIN / scale;
        let crop = Rect::about(bounds.centre(), bounds.width() + margin, bounds.height() + margin);
        let (working, frame) = Frame::resample(picture, crop.intersection(picture.bounds()), scale);
        let mirrored = frame.mirrored(&working);
        let views = [(working, frame), mirrored].map(|(working, frame)| {
            let shape = frame.to_working(bounds);
            View::new(Parts::new(&working, shape, switches, EXAMPLE_BUDGET), shape, frame)
        });
        if views[0].parts.neighbours.iter().all(Vec::is_empty) {
            return Err(Error::NothingToMatch(
                "the example is too plain: it has too few edges or keypoints".into(),
            ));
        }
        Ok(Self { switches, views })
    }

    /// The object's box, and the share of the example's features whose matches agree with it.
    /// Each stage is added to `steps`, if given.
    pub fn locate(&self, picture: &Picture, steps: Option<&mut Vec<Step>>) -> Option<(Rect, f32)> {
        let (image, frame, whole) = parts_of(picture, self.switches);
        let mut runs =
            self.views.each_ref().map(|view| (view, view.relax(&image, whole, self.switches.prior, |_| ())));
        let placements =
            runs.iter().filter_map(|(_, rounds)| rounds.last()).flat_map(|last| last.placements.clone());
        let found =
            placement::consensus(&placement::best_of(placements.collect())).map(|it| it.intersection(whole));
        let [as_given, mirrored] = runs.each_mut().map(|(view, rounds)| {
            rounds.last_mut().zip(found).map_or(0.0, |(last, bounds)| view.settle(last, bounds, whole))
        });
        let (view, rounds) = &runs[usize::from(mirrored > as_given)];
        if let Some(steps) = steps {
            steps.extend(explain::explain(view, &image, frame, rounds));
        }
        Some((frame.to_full(rounds.last().map(|last| last.bounds).or(found)?), as_given.max(mirrored)))
    }

    /// The assignment problem of each round, for benchmarks.
    pub fn assignment_problems(&self, picture: &Picture) -> Vec<Costs> {
        let (mut problems, (image, _, whole)) = (Vec::new(), parts_of(picture, self.switches));
        self.views[0].relax(&image, whole, self.switches.prior, |costs| problems.push(costs.clone()));
        problems
    }
}

/// A searched image's features, with its frame and its bounds in working pixels.
fn parts_of(picture: &Picture, switches: Switches) -> (Parts, Frame, Rect) {
    let (working, frame) =
        Frame::resample(picture, picture.bounds(), working_scale(picture.bounds(), IMAGE_SIDE));
    (Parts::new(&working, working.bounds(), switches, IMAGE_BUDGET), frame, working.bounds())
}

/// The factor that gives a box the area of a square of this side.
fn working_scale(bounds: Rect, side: f32) -> f32 {
    (side / bounds.area().sqrt()).min(MOST_ENLARGED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;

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
                bounds.overlap(to) > 0.7 && (0.1..=1.0).contains(&score),
                "{switches:?} {bounds:?} {score}"
            );
            let last = steps.last().unwrap();
            assert_eq!((&last.boxes[..], last.ellipse.is_some()), (&[bounds][..], switches.prior));
            assert_eq!(steps[0].segments.is_empty(), !switches.segments);
            assert_eq!(steps[0].keypoints.is_empty(), !switches.keypoints);
            assert!(
                last.matches
                    .iter()
                    .all(|m| from.grown(1.01).contains(m.from) && to.grown(1.7).contains(m.to))
            );
        }
    }

    #[test]
    fn finds_a_mirrored_copy_of_part_of_a_photo_beside_another_photo() {
        let path = |name| format!("{}/www/public/samples/{name}.jpg", env!("CARGO_MANIFEST_DIR"));
        let [cup, clutter] =
            ["coffee", "astronaut"].map(|name| Picture::decode(&std::fs::read(path(name)).unwrap()).unwrap());
        let (width, height) = (cup.width(), cup.height());
        let both = Picture::from_fn(2 * width, height, |x, y| match x.checked_sub(width) {
            Some(x) => cup.pixel(width - 1 - x, y),
            None => clutter.pixel(x % clutter.width(), y % clutter.height()),
        });
        let model = Model::new(&cup, Rect::new(170.0, 15.0, 410.0, 300.0), ALL).unwrap();
        let (bounds, _) = model.locate(&both, None).unwrap();
        assert!(bounds.overlap(Rect::new(1200.0 - 410.0, 15.0, 1200.0 - 170.0, 300.0)) > 0.7, "{bounds:?}");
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
