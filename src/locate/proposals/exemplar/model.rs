//! All that is learned from one example, and how a pose is held against it.

use super::evidence::figure::Figure;
use super::evidence::parts::{Lattice, Placement, consensus};
use super::evidence::patches::Silhouette;
use super::evidence::{Cue, Evidence};
use super::patches::{PatchMemory, Prototype};
use super::sources::colours::ColourTemplate;
use super::sources::gradients::Templates;
use super::sources::keypoints::Constellation;
use super::view::{Layout, View};
use crate::features::gradients::Grid;
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::locate::training::{Object, TrainingImage};
use crate::{Error, Point, Rect, Result};

/// The least side of an example's box, in pixels.
const LEAST_SIDE: f32 = 4.0;
/// A gradient, in grey levels, that compression noise on a plain area stays under.
const FAINTEST_EDGE: f32 = 2.0;

/// Pixels along a view's fine cell. More keep more texture, which the network sees for itself.
const CLASSIC_CELL: usize = 6;
const LEARNED_CELL: usize = 4;

pub struct Exemplar {
    pub appearance: Appearance,
    pub templates: Templates,
    pub colours: ColourTemplate,
    pub constellation: Constellation,
    pub learned: Option<(Prototype, Silhouette)>,
    pub label: String,
    /// Its place among the user's examples.
    pub number: usize,
}

/// Refuses a box that is too small or too plain to be searched for.
pub fn check(image: &TrainingImage, object: &Object) -> Result<()> {
    Appearance::new(&Pyramid::new(&image.picture), Pose::upright(object.bounds), image.frame, CLASSIC_CELL)
        .map(drop)
}

impl Exemplar {
    pub fn new(image: &TrainingImage, object: &Object, memory: Option<&PatchMemory>) -> Result<Self> {
        let (picture, bounds) = (&image.picture, object.bounds);
        let (pyramid, pose) = (Pyramid::new(picture), Pose::upright(bounds));
        let cell = if memory.is_some() { LEARNED_CELL } else { CLASSIC_CELL };
        let mut appearance = Appearance::new(&pyramid, pose, image.frame, cell)?;
        let learned = memory.map(|memory| Prototype::new(memory, picture, bounds)).map(|prototype| {
            let silhouette = Silhouette::new(&prototype);
            (prototype, silhouette)
        });
        let original = Pose::upright(object.moved(&|point| image.to_original(point)).bounds);
        appearance.pose = original;
        Ok(Self {
            templates: Templates::new(
                &pyramid,
                &pose,
                &appearance.figure.mask(appearance.layout),
                original.size(),
            ),
            appearance,
            colours: ColourTemplate::new(&pyramid, pose, original),
            constellation: Constellation::new(picture, bounds),
            learned,
            label: object.label.clone(),
            number: object.number,
        })
    }

    /// Where a point in the object's own coordinates is in the user's example.
    pub fn in_example(&self, own: Point) -> Point {
        self.appearance.pose.place(own)
    }
}

/// The example's view, ready to judge others.
pub struct Appearance {
    pub pose: Pose,
    /// The log of the example's share of its image's side, unless it is a crop and so says nothing of that.
    size: Option<f32>,
    layout: Layout,
    cell: usize,
    gradients: Grid,
    fine: Lattice,
    coarse: Lattice,
    pub figure: Figure,
}

impl Appearance {
    fn new(pyramid: &Pyramid, pose: Pose, frame: Rect, cell: usize) -> Result<Self> {
        if pose.width.min(pose.height) < LEAST_SIDE {
            return Err(Error::NothingToMatch(format!(
                "the example's box is under {LEAST_SIDE} pixels across: too small to match"
            )));
        }
        let layout = Layout::for_aspect(pose.width / pose.height);
        let view = View::new(pyramid, &pose, layout, cell);
        let up_to_outline = layout.map(|own| own.x.abs().max(own.y.abs()) < 0.55).values;
        if !view
            .strength
            .values
            .iter()
            .zip(up_to_outline)
            .any(|(&strength, within)| within && strength > FAINTEST_EDGE)
        {
            return Err(Error::NothingToMatch(
                "the example's box is plain: it has no edges or texture to match".into(),
            ));
        }
        let figure = Figure::new(&view, layout);
        let mask = figure.mask(layout);
        let fine = mask.applied(view.fine, |x, y| layout.own(x / 2.0, y / 2.0));
        let coarse = mask.applied(view.coarse, |x, y| layout.own(x, y));
        let is_crop = pose.bounds().area() > 0.9 * frame.area();
        Ok(Self {
            pose,
            size: (!is_crop).then(|| log_share(&pose, frame)),
            layout,
            cell,
            gradients: around_object(&fine),
            fine: Lattice::new(&fine, layout, 2),
            coarse: Lattice::new(&coarse, layout, 1),
            figure,
        })
    }

    /// The cues that need no network, and the pose that the parts would rather have.
    pub fn judge(&self, pyramid: &Pyramid, pose: &Pose) -> (Evidence, Pose) {
        let view = View::new(pyramid, pose, self.layout, self.cell);
        let mut evidence = Evidence::new();
        // Both saturate: past these limits a clear match must still win.
        let size = log_share(pose, pyramid.full.bounds());
        evidence[Cue::Size] = size.max(-2.8);
        evidence[Cue::SizeChange] = self.size.map_or(0.5, |example| (size - example).abs().min(1.4));

        let (fine, coarse) = (self.fine.respond(&view.fine), self.coarse.respond(&view.coarse));
        let relaxed = fine.relaxed();
        let saturating = |(fit, share): (f32, f32)| share * libm::tanhf(fit / (10.0 * share));
        evidence[Cue::Clutter] = fine.mean();
        evidence[Cue::FineParts] = relaxed.best(0.5).map(saturating).sum();
        evidence[Cue::LooseParts] = coarse.best(4.0).map(|(fit, _)| fit).sum();
        evidence[Cue::CoarseParts] = coarse.relaxed().relaxed().best(0.7).map(|(fit, _)| fit).sum();
        let (ours, theirs) = (&self.gradients, around_object(&view.fine));
        evidence[Cue::Gradients] =
            ours.dot(&theirs) / (ours.dot(ours) * theirs.dot(&theirs)).sqrt().max(1e-6);
        self.figure.measure(&view, &mut evidence);
        let stretch =
            libm::logf(pose.width / self.pose.width).abs() + libm::logf(pose.height / self.pose.height).abs();
        evidence[Cue::SeenAgain] =
            (1.0 - stretch / 0.7).max(0.0) * evidence[Cue::Colours] * evidence[Cue::Colours];
        (evidence, pose.part(consensus(&relaxed.relaxed().placements())))
    }

    /// Where the fine parts settle in a pose after each round of relaxation, from none to two.
    pub fn rounds(&self, pyramid: &Pyramid, pose: &Pose) -> Vec<Vec<Placement>> {
        let alone = self.fine.respond(&View::new(pyramid, pose, self.layout, self.cell).fine);
        std::iter::successors(Some(alone), |beliefs| Some(beliefs.relaxed()))
            .take(3)
            .map(|beliefs| beliefs.placements())
            .collect()
    }
}

/// A view's fine cells up to one outside the box.
fn around_object(cells: &Grid) -> Grid {
    cells.bordered(-3)
}

fn log_share(pose: &Pose, image: Rect) -> f32 {
    libm::logf(pose.size() / image.area().sqrt())
}
