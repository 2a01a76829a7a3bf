//! Polygons to masks.
//!
//! A pixel is inside if its centre is, judged as pycocotools does: on a grid five times finer than the pixels. So a
//! mask made here is, pixel for pixel, the one that a trainer makes from the same polygons.

use super::polygons::hundredths;
use super::{Mask, Outline, Run};
use crate::Point;
use crate::order::sort_by_number;

/// Steps of the fine grid to a pixel. A pixel's centre lies between its steps 2 and 3.
const FINE: i64 = 5;

impl Outline {
    /// The pixels that the outline covers in an image of this size.
    pub fn mask(&self, width: usize, height: usize) -> Mask {
        let mut runs = Vec::new();
        for polygon in &self.polygons {
            let mut crossings = Vec::new();
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let edge = Edge::new(from, to);
                let columns = pixels_before(edge.from[0].min(edge.to[0]), width)
                    ..pixels_before(edge.from[0].max(edge.to[0]), width);
                crossings.extend(columns.map(|x| (x, pixels_before(edge.crossing(x), height))));
            }
            sort_by_number(&mut crossings, |&(x, y)| f64::from(x) * (height as f64 + 1.0) + f64::from(y));
            runs.extend(crossings.as_chunks().0.iter().map(|&[(x, top), (_, bottom)]| Run {
                x,
                top,
                bottom,
            }));
        }
        Mask::from_runs(runs)
    }
}

/// How many of `count` pixels have their centres before a fine step.
fn pixels_before(step: i64, count: usize) -> u32 {
    (step + FINE / 2).div_euclid(FINE).clamp(0, count as i64) as u32
}

/// A digital line on the fine grid. It runs forwards along its longer axis, so both directions give the same steps.
struct Edge {
    from: [i64; 2],
    to: [i64; 2],
    long_axis: usize,
}

impl Edge {
    fn new(a: Point, b: Point) -> Self {
        let fine = |value: f32| i64::from((hundredths(value) * FINE as f64 + 0.5) as i32);
        let [a, b] = [a, b].map(|point| [point.x, point.y].map(fine));
        let long_axis = usize::from(a[0].abs_diff(b[0]) < a[1].abs_diff(b[1]));
        let (from, to) = if a[long_axis] <= b[long_axis] { (a, b) } else { (b, a) };
        Self { from, to, long_axis }
    }

    /// The line's other coordinate, at a step of its longer axis.
    fn beside(&self, step: i64) -> i64 {
        let (long, short) = (self.long_axis, 1 - self.long_axis);
        let slope = (self.to[short] - self.from[short]) as f64 / (self.to[long] - self.from[long]) as f64;
        (self.from[short] as f64 + slope * (step - self.from[long]) as f64 + 0.5) as i64
    }

    /// The fine row in which the line passes the middle of a column.
    fn crossing(&self, column: u32) -> i64 {
        let before = i64::from(column) * FINE + FINE / 2;
        if self.long_axis == 0 {
            return self.beside(before).min(self.beside(before + 1));
        }
        let (mut above, mut below) = (self.from[1], self.to[1]);
        while below - above > 1 {
            let middle = above.midpoint(below);
            let passed = (self.beside(middle) <= before) != (self.from[0] <= before);
            *if passed { &mut below } else { &mut above } = middle;
        }
        above
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polygons_far_outside_the_image_are_clipped_at_once() {
        let vast =
            Outline::from(vec![vec![-1e8, -1e8, 1e8, -1e8, 0.0, 1e30], vec![f32::NAN; 6], vec![1.0; 2]]);
        assert_eq!(vast.mask(30, 20).area(), 600);
    }
}
