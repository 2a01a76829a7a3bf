//! The elliptical shape prior (equation 4).

use crate::explanation::Ellipse;
use crate::{Point, Rect};

/// The ellipse's radii, in standard deviations.
const REACH: f32 = 3.0;
/// Added to both variances, so that features on a line still give an ellipse. In square pixels.
const MIN_VARIANCE: f32 = 1.0;

/// The ellipse that the covariance of the example's features gives.
pub fn learn(points: &[Point]) -> Ellipse {
    let share = 1.0 / points.len() as f32;
    let mean = points.iter().fold(Point::default(), |sum, &point| sum + point) * share;
    let moment = |term: fn(Point) -> f32| points.iter().map(|&point| term(point - mean)).sum::<f32>() * share;
    let (xx, xy, yy) = (moment(|p| p.x * p.x), moment(|p| p.x * p.y), moment(|p| p.y * p.y));
    let (middle, spread) = ((xx + yy) / 2.0 + MIN_VARIANCE, Point::new((xx - yy) / 2.0, xy).length());
    Ellipse {
        centre: mean,
        radii: [middle + spread, middle - spread].map(|variance| REACH * variance.sqrt()),
        angle: 0.5 * libm::atan2f(2.0 * xy, xx - yy),
    }
}

/// The same shape for an object whose box has gone from `from` to `to`.
pub fn place(shape: Ellipse, from: Rect, to: Rect) -> Ellipse {
    let factor = to.width() / from.width();
    let centre = to.centre() + (shape.centre - from.centre()) * factor;
    Ellipse { centre, radii: shape.radii.map(|radius| radius * factor), ..shape }
}

fn contains(ellipse: &Ellipse, point: Point) -> bool {
    let ((sine, cosine), Point { x, y }) = (libm::sincosf(ellipse.angle), point - ellipse.centre);
    Point::new((x * cosine + y * sine) / ellipse.radii[0], (y * cosine - x * sine) / ellipse.radii[1])
        .length()
        <= 1.0
}

/// Equation 4.
pub fn weight(ellipse: &Ellipse, lambda: f32, point: Point) -> f32 {
    lambda * f32::from(contains(ellipse, point)) + (1.0 - lambda)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ellipse_reaches_three_deviations_from_the_middle_of_the_object() {
        let shape = learn(&[[20.0, 20.0], [-20.0, -20.0], [5.0, -5.0], [-5.0, 5.0]].map(Point::from));
        let ellipse = place(shape, Rect::new(-9.0, -9.0, 9.0, 9.0), Rect::new(91.0, 41.0, 109.0, 59.0));
        assert_eq!(ellipse.centre, Point::new(100.0, 50.0));
        // The deviations along the two diagonals are 20 and 5.
        let weight_at = |x, y| weight(&ellipse, 0.25, ellipse.centre + Point::new(x, y) * 0.5f32.sqrt());
        assert_eq!([weight_at(59.0, 59.0), weight_at(61.0, 61.0)], [1.0, 0.75]);
        assert_eq!([weight_at(14.0, -14.0), weight_at(16.0, -16.0)], [1.0, 0.75]);
    }
}
