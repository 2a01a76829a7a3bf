//! One mask from the network's four readings of a prompt.

use super::Prompt;
use crate::nn::sam2::Prediction;
use crate::plane::Plane;
use crate::{Point, Rect};

/// A reading's weight grows by these exponents with its predicted quality, and with its box's overlap with the
/// expected one.
const QUALITY_WEIGHT: f32 = 20.0;
const OVERLAP_WEIGHT: f32 = 10.0;
/// Where the network is unsure, a tight box suggests the object. More than this logit would overlap people's masks
/// slightly better, but make every area a few percent too large.
const BOX_PRIOR: f32 = 0.35;
/// An object that nearly fills its box's ellipse is likely to hold its middle, and not its corners. This logit is
/// added at the centre, and less for a hollow or slender object.
const ELLIPSE_PRIOR: f32 = 5.0;
/// Pieces and holes under this share of the object's area are the network's noise.
const SPECK: f32 = 0.015;

/// The reading that best suits clicks alone.
pub fn likeliest(readings: [Prediction; 4], prompt: &Prompt) -> Prediction {
    // The first reading is trained on prompts that can mean only one thing.
    let candidates = readings.into_iter().skip(usize::from(prompt.points.len() == 1));
    let merit = |reading: &Prediction| {
        let honoured =
            prompt.points.iter().filter(|click| (reading.logit_at(click.at) > 0.0) == click.inside);
        honoured.count() as f32 + reading.quality
    };
    candidates.max_by(|a, b| merit(a).total_cmp(&merit(b))).expect("there are four")
}

/// The mean of the readings, in which good ones that fill `expected` count the most.
pub fn blended(readings: [Prediction; 4], expected: Rect) -> Prediction {
    let weights = readings.each_ref().map(|reading| {
        let overlap = reading.bounds().map_or(0.0, |bounds| bounds.overlap(expected));
        libm::expf(QUALITY_WEIGHT * reading.quality + OVERLAP_WEIGHT * overlap)
    });
    let total: f32 = weights.iter().sum();
    let mean = |value: &dyn Fn(&Prediction) -> f32| {
        readings.iter().zip(weights).map(|(reading, weight)| value(reading) * (weight / total)).sum()
    };
    let Prediction { logits: Plane { width, height, .. }, region, .. } = readings[0];
    let logits = Plane::from_fn(width, height, |x, y| mean(&|reading| reading.logits[(x, y)]));
    Prediction { quality: mean(&|reading| reading.quality), logits, region }
}

/// Adds what a tight box says of each logit, and rules out those beyond it.
pub fn confine(reading: &mut Prediction, bounds: Rect) {
    let (from, to) = (
        reading.on_grid(Point::new(bounds.x0, bounds.y0)),
        reading.on_grid(Point::new(bounds.x1, bounds.y1)),
    );
    let bounds = Rect::new(from.x, from.y, to.x, to.y);
    let reach = Rect::about(bounds.centre(), bounds.width() + 1.0, bounds.height() + 1.0);
    let logits = &reading.logits;
    let centre = |x: usize, y: usize| Point::new(x as f32 + 0.5, y as f32 + 0.5);
    // 1 at the ellipse's centre, and 0 on it.
    let depths = Plane::from_fn(logits.width, logits.height, |x, y| {
        let offset = centre(x, y) - bounds.centre();
        1.0 - 2.0 * Point::new(offset.x / bounds.width(), offset.y / bounds.height()).length()
    });
    let in_ellipse = || logits.values.iter().zip(&depths.values).filter(|&(_, &depth)| depth > 0.0);
    let filled =
        in_ellipse().filter(|&(&logit, _)| logit > 0.0).count() as f32 / in_ellipse().count().max(1) as f32;
    reading.logits = Plane::from_fn(logits.width, logits.height, |x, y| {
        let logit = logits[(x, y)] + BOX_PRIOR + ELLIPSE_PRIOR * filled * filled * depths[(x, y)];
        if reach.contains(centre(x, y)) { logit } else { logit.min(0.0) }
    });
}

/// Removes specks and fills pinholes, but for those that the user clicked on.
pub fn tidy(reading: &mut Prediction, prompt: &Prompt) {
    let clicks: Vec<_> =
        prompt.points.iter().map(|click| (reading.on_grid(click.at), click.inside)).collect();
    let logits = &mut reading.logits;
    let least = SPECK * logits.values.iter().filter(|&&logit| logit > 0.0).count() as f32;
    for inside in [true, false] {
        let parts = parts(&logits.map(|&logit| (logit > 0.0) == inside));
        let largest = parts.iter().map(Vec::len).max().unwrap_or(0);
        for part in parts.iter().filter(|part| (part.len() as f32) < least && part.len() < largest) {
            let is_clicked = |&(at, said): &(Point, bool)| {
                said == inside && part.contains(&(at.x as usize, at.y as usize))
            };
            if !clicks.iter().any(is_clicked) {
                part.iter().for_each(|&cell| logits[cell] = if inside { 0.0 } else { f32::MIN_POSITIVE });
            }
        }
    }
}

/// The sets of chosen cells that are joined by their sides.
fn parts(chosen: &Plane<bool>) -> Vec<Vec<(usize, usize)>> {
    let (mut left, mut parts) = (chosen.clone(), Vec::new());
    for index in 0..left.values.len() {
        if !std::mem::take(&mut left.values[index]) {
            continue;
        }
        let (mut part, mut done) = (vec![(index % left.width, index / left.width)], 0);
        while let Some(&(x, y)) = part.get(done) {
            for (x, y) in [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)] {
                if x < left.width && y < left.height && std::mem::take(&mut left[(x, y)]) {
                    part.push((x, y));
                }
            }
            done += 1;
        }
        parts.push(part);
    }
    parts
}
