//! One look at an image, compared with a prototype.

use super::discriminant::discriminant;
use super::{Direction, FeatureMap, Prototype};
use crate::kernels::dot::dot;
use crate::kernels::lanes::larger;
use crate::locate::pose::Pose;
use crate::nn::dinov2::Token;
use crate::plane::Plane;
use crate::{Point, Rect};

pub struct SimilarityMap {
    pub look: FeatureMap,
    pub tokens: Vec<Token>,
    /// How much each patch is like the example's object: 0 as its surround, 1 as itself.
    pub heat: Plane,
    /// The same, stretched so that this look's background is 0 and its hottest spot 1.
    pub relative: Plane,
    /// How much each patch is like this look's own hottest patches. It knows this background, so its
    /// outlines are cleaner, but it always finds something.
    pub outline: Plane,
    /// A row for each patch: its cosine to each part of the example.
    pub cosines: Plane,
    /// Where in the object each patch seems to belong.
    pub homes: Vec<Home>,
}

/// The mean place of the parts that a patch is most like.
#[derive(Clone, Copy)]
pub struct Home {
    pub own: Point,
    /// The distance from the upright axis, which holds even if the patch is as like the left as the right.
    pub off_axis: f32,
    /// The cosine to the likest part.
    pub cosine: f32,
}

impl SimilarityMap {
    pub fn new(prototype: &Prototype, look: FeatureMap) -> Self {
        let tokens: Vec<Token> = look.patches.iter().map(Direction::unit).collect();
        let project = |direction: &Token| {
            Plane::new(look.columns, look.rows, tokens.iter().map(|token| dot(token, direction)).collect())
        };
        let heat = project(&prototype.direction);
        let relative = stretched(&heat);
        let chosen = |test: fn(f32) -> bool| -> Vec<&Token> {
            tokens
                .iter()
                .zip(&relative.values)
                .filter(|&(_, &heat)| test(heat))
                .map(|(token, _)| token)
                .collect()
        };
        let outline = project(&discriminant(&chosen(|heat| heat > 0.7), &chosen(|heat| heat < 0.35)));
        let cosines = cosines(prototype, &look);
        let homes = (0..tokens.len()).map(|patch| home(cosines.row(patch), &prototype.homes)).collect();
        Self { look, tokens, heat, relative, outline, cosines, homes }
    }

    /// How many patches a pose is across.
    pub fn span(&self, pose: &Pose) -> f32 {
        pose.size() / self.look.patch().x
    }

    pub fn covers(&self, bounds: Rect) -> bool {
        self.look.region.intersection(bounds).area() >= 0.99 * bounds.area()
    }
}

fn stretched(heat: &Plane) -> Plane {
    let hottest = heat.smoothed().values.into_iter().fold(f32::MIN, larger);
    let mut sorted = heat.values.clone();
    let background =
        sorted.select_nth_unstable_by(heat.values.len() / 5, f32::total_cmp).1.min(hottest - 0.05);
    heat.map(|value| (value - background) / (hottest - background))
}

fn cosines(prototype: &Prototype, look: &FeatureMap) -> Plane {
    let mut padded = Vec::new();
    prototype.parts.multiply(&look.as_rows(), &mut padded);
    Plane::from_fn(prototype.homes.len(), look.patches.len(), |part, patch| {
        padded[patch * prototype.parts.width() + part]
    })
}

fn home(cosines: &[f32], homes: &[Point]) -> Home {
    /// Parts within this much of the likest have a say.
    const WINDOW: f32 = 0.08;
    let cosine = cosines.iter().copied().fold(-1.0, larger);
    let (mut total, mut own, mut off_axis) = (1e-9, Point::default(), 0.0);
    for (other, &home) in cosines.iter().zip(homes).filter(|&(&other, _)| other > cosine - WINDOW) {
        let weight = other - (cosine - WINDOW);
        (total, own, off_axis) = (total + weight, own + home * weight, off_axis + home.x.abs() * weight);
    }
    Home { own: own * (1.0 / total), off_axis: off_axis / total, cosine }
}
