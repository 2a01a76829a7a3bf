//! What an example's patches say about its object.

use super::discriminant::{discriminant, mean};
use super::{Direction, FeatureMap, PatchMemory};
use crate::kernels::dot::dot;
use crate::kernels::matmul::Columns;
use crate::locate::pose::Pose;
use crate::nn::dinov2::Token;
use crate::order::sort_by_number;
use crate::plane::Plane;
use crate::{Picture, Point, Rect};

/// Patches in each of the two looks at an example.
const PATCHES: f32 = 480.0;
/// The most patches kept as parts.
const MOST_PARTS: usize = 128;

/// An object as the network sees it.
pub struct Prototype {
    pub pose: Pose,
    /// Near 1 on the object's patches and near 0 on its surround's.
    pub direction: Token,
    /// The mean of the object's patches.
    pub whole: Token,
    /// The object's patches, ready to be multiplied by an image's.
    pub parts: Columns,
    /// Where each part is, in the object's own coordinates.
    pub homes: Vec<Point>,
    /// The close look, and [`Self::direction`] on each of its patches.
    pub look: FeatureMap,
    pub heat: Plane,
}

/// A patch, and where it is in the object's own coordinates.
struct Placed {
    home: Point,
    token: Token,
}

impl Placed {
    fn reach(&self) -> f32 {
        self.home.x.abs().max(self.home.y.abs())
    }
}

impl Prototype {
    pub fn new(memory: &PatchMemory, picture: &Picture, bounds: Rect) -> Self {
        // A sliver of a box would fall between the patches.
        let least = bounds.width().max(bounds.height()) / 16.0;
        let pose = Pose::upright(Rect::about(
            bounds.centre(),
            bounds.width().max(least),
            bounds.height().max(least),
        ));
        // A close look gives the parts. A wide one gives more surround, and the object as it is when small.
        let [look, wide] = [0.7, 3.5].map(|margin| {
            let region = Rect::about(
                pose.centre,
                pose.width + margin * pose.size(),
                pose.height + margin * pose.size(),
            );
            memory.map(picture, region.intersection(picture.bounds()), PATCHES)
        });
        let [close, wide] = [&look, &wide].map(|look| placed(look, pose));
        let inside = in_box(&close);
        let surround = surround(&close, &wide);

        let first = discriminant(&tokens(unlike(&inside, &surround)), &surround);
        let agreeing = |patch: &&Placed| patch.reach() < 0.5 && dot(&patch.token, &first) > 0.55;
        let direction = discriminant(&tokens(close.iter().chain(&wide).filter(agreeing)), &surround);
        let heat = |patch: &&Placed| dot(&patch.token, &direction);
        let level = inside.iter().map(heat).fold(f32::MIN, f32::max).min(0.6);
        let object: Vec<&Placed> = inside.into_iter().filter(|patch| heat(patch) >= level).collect();

        let kept = MOST_PARTS.min(object.len());
        let parts: Vec<&Placed> = (0..kept).map(|i| object[i * object.len() / kept]).collect();
        let packed: Vec<Direction> = parts.iter().map(|part| Direction::of(&part.token)).collect();
        let values: Vec<i8> = packed.iter().flat_map(|part| part.values).collect();
        Self {
            pose,
            whole: mean(&tokens(object)),
            parts: Columns::new(&values, packed.iter().map(|part| part.scale).collect(), vec![0.0; kept]),
            homes: parts.iter().map(|part| part.home).collect(),
            heat: Plane::new(
                look.columns,
                look.rows,
                close.iter().map(|patch| dot(&patch.token, &direction)).collect(),
            ),
            direction,
            look,
        }
    }
}

fn placed(look: &FeatureMap, pose: Pose) -> Vec<Placed> {
    let to_own = pose.to_own();
    look.patches
        .iter()
        .enumerate()
        .map(|(i, patch)| Placed { home: to_own(look.centre(i)), token: patch.unit() })
        .collect()
}

fn tokens<'a>(patches: impl IntoIterator<Item = &'a Placed>) -> Vec<&'a Token> {
    patches.into_iter().map(|patch| &patch.token).collect()
}

fn in_box(patches: &[Placed]) -> Vec<&Placed> {
    patches.iter().filter(|patch| patch.reach() < 0.5).collect()
}

/// The patches around the box. An example that fills its image has only its corners to offer.
fn surround<'a>(close: &'a [Placed], wide: &'a [Placed]) -> Vec<&'a Token> {
    let around = close
        .iter()
        .filter(|patch| patch.reach() >= 0.5)
        .chain(wide.iter().filter(|patch| patch.reach() > 0.55));
    match tokens(around) {
        enough if enough.len() >= 20 => enough,
        _ => tokens(close.iter().filter(|patch| patch.home.length() > 0.6)),
    }
}

/// The half of the box that is least like the surround: a first guess at the object.
fn unlike<'a>(inside: &[&'a Placed], surround: &[&Token]) -> impl Iterator<Item = &'a Placed> {
    let likeness = |patch: &Placed| {
        let mut cosines: Vec<f32> = surround.iter().map(|other| dot(&patch.token, *other)).collect();
        sort_by_number(&mut cosines, |cosine| -cosine);
        cosines.iter().take(8).sum::<f32>()
    };
    let mut ranked: Vec<(f32, &Placed)> = inside.iter().map(|&patch| (likeness(patch), patch)).collect();
    sort_by_number(&mut ranked, |&(likeness, _)| likeness);
    ranked.into_iter().take(inside.len().div_ceil(2)).map(|(_, patch)| patch)
}
