//! Where matches put the object. The paper takes the median of the matched features, which has no scale and is
//! dragged off by wrong matches. Here each match votes for a centre and a scale, as in a generalised Hough transform.

use crate::kernels::blur::gaussian_blur;
use crate::order::sort_by_number;
use crate::plane::Plane;
use crate::{Point, Rect};

/// The natural logarithm of the ratio between the scales that are tried.
const SCALE_STEP: f32 = 0.15;
/// In working pixels. A smaller object has too few features.
pub const SMALLEST_SIDE: f32 = 36.0;
/// How far a vote's centre may be off, as a share of the object's side.
const REACH: f32 = 0.08;
/// This share of a box's sides must lie within the image.
const LEAST_INSIDE: f32 = 0.9;
/// Small boxes are many, and so have more peaks by chance. Votes count by this power of the scale.
const SCALE_POWER: f32 = 0.45;
/// Boxes are averaged with this power of their votes, which leaves next to nothing to one with under a third of the best.
const SHARPNESS: f32 = 4.0;
const LEAST_OF_BEST: f32 = 0.3;
/// How many of the best boxes are averaged, and how far they must overlap the one that most agree with.
const MOST_BOXES: usize = 150;
const AGREEING_IOU: f32 = 0.4;

/// The object's centre and size, if one match is right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub centre: Point,
    /// The logarithm of its size over the example's.
    pub scale: f32,
}

/// A match's vote.
#[derive(Clone, Copy, Debug)]
pub struct Vote {
    pub pose: Pose,
    /// How far off the scale may be.
    pub spread: f32,
    pub weight: f32,
}

/// A box, and the weight of the votes for it.
pub type Placement = (Rect, f32);

/// The likeliest boxes of the example's `shape` within an image, best first.
pub fn tally(votes: &[Vote], shape: Rect, image: Rect) -> Vec<Placement> {
    let side = shape.area().sqrt();
    let largest =
        libm::logf((image.width() / shape.width()).min(image.height() / shape.height())) + SCALE_STEP / 3.0;
    let scales = (0..).map(|level| largest - SCALE_STEP * level as f32);
    let mut placements = Vec::new();
    let mut best = 0.0f32;
    for scale in scales.take_while(|&scale| libm::expf(scale) * side >= SMALLEST_SIDE) {
        let factor = libm::expf(scale);
        let cell = REACH * factor * side;
        let cells = |length: f32| (length / cell) as usize + 1;
        let mut grid = Plane::filled(cells(image.width()), cells(image.height()), 0.0);
        for Vote { pose, spread, weight } in votes.iter().filter(|vote| image.contains(vote.pose.centre)) {
            let place = ((pose.centre.x / cell) as usize, (pose.centre.y / cell) as usize);
            grid[place] += weight * bell((pose.scale - scale) / spread);
        }
        let (grid, favour) = (gaussian_blur(&grid, 1.0), libm::powf(factor, SCALE_POWER));
        for (x, y) in (0..grid.height).flat_map(|y| (0..grid.width).map(move |x| (x, y))) {
            let centre = Point::new(x as f32 + 0.5, y as f32 + 0.5) * cell;
            let bounds = Rect::about(centre, factor * shape.width(), factor * shape.height());
            let (core, weight) = (bounds.grown(LEAST_INSIDE), grid[(x, y)] * favour);
            if weight > LEAST_OF_BEST * best && core.intersection(image) == core {
                best = best.max(weight);
                placements.push((bounds, weight));
            }
        }
    }
    best_of(placements)
}

pub fn best_of(mut placements: Vec<Placement>) -> Vec<Placement> {
    sort_by_number(&mut placements, |&(_, weight)| -weight);
    placements.truncate(MOST_BOXES);
    placements
}

/// The mean of the boxes that agree with the most others. Where the evidence is weak, that is right more often than
/// the single best.
pub fn consensus(placements: &[Placement]) -> Option<Rect> {
    let &(_, best) = placements.first()?;
    let weighed: Vec<Placement> =
        placements.iter().map(|&(bounds, weight)| (bounds, libm::powf(weight / best, SHARPNESS))).collect();
    let agreement =
        |bounds: Rect| weighed.iter().map(|&(other, weight)| weight * bounds.overlap(other)).sum::<f32>();
    let (middle, _) =
        weighed.iter().map(|&(bounds, _)| (bounds, agreement(bounds))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let agreeing = weighed.iter().filter(|(bounds, _)| bounds.overlap(middle) > AGREEING_IOU);
    let total: f32 = agreeing.clone().map(|(_, weight)| weight).sum();
    let edge = |of: fn(&Rect) -> f32| {
        agreeing.clone().map(|(bounds, weight)| of(bounds) * weight).sum::<f32>() / total
    };
    Some(Rect::new(edge(|it| it.x0), edge(|it| it.y0), edge(|it| it.x1), edge(|it| it.y1)))
}

/// Close to a Gaussian of `deviations`, and cheaper.
pub fn bell(deviations: f32) -> f32 {
    let rest = (1.0 - deviations * deviations / 6.0).max(0.0);
    rest * rest * rest
}
