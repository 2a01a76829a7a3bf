//! The smallest turned box round a shape.

use super::Outline;
use crate::Point;
use crate::order::sort_by_number;

impl Outline {
    /// The corners of the rectangle of least area that holds every vertex, clockwise as the image is seen.
    /// There is none if the vertices are all one point.
    pub fn oriented_box(&self) -> Option<[Point; 4]> {
        let hull = convex_hull(self.polygons.concat());
        // One side of that rectangle lies along a side of the hull.
        let sides = hull.iter().zip(hull.iter().cycle().skip(1));
        let area = |[a, b, c, _]: &[Point; 4]| (*b - *a).length() * (*c - *b).length();
        sides.map(|(&from, &to)| box_along(&hull, from, to)).min_by(|a, b| area(a).total_cmp(&area(b)))
    }
}

fn box_along(hull: &[Point], from: Point, to: Point) -> [Point; 4] {
    let along = (to - from) * (1.0 / (to - from).length());
    let across = Point::new(-along.y, along.x);
    let extent = |axis: Point| {
        let places = hull.iter().map(|&point| (point.x - from.x) * axis.x + (point.y - from.y) * axis.y);
        places.fold((0.0, 0.0), |(least, most): (f32, f32), place| (least.min(place), most.max(place)))
    };
    let ((left, right), (top, bottom)) = (extent(along), extent(across));
    [(left, top), (right, top), (right, bottom), (left, bottom)].map(|(u, v)| from + along * u + across * v)
}

/// By Andrew's monotone chain.
fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    sort_by_number(&mut points, |point| point.y);
    sort_by_number(&mut points, |point| point.x);
    points.dedup();
    let mut hull: Vec<Point> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &c in &points {
            while let [.., a, b] = hull[start..]
                && (b.x - a.x) * (c.y - a.y) <= (b.y - a.y) * (c.x - a.x)
            {
                hull.pop();
            }
            hull.push(c);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_rectangle_with_a_notch_gives_its_corners() {
        let corners = [0.0, 3.0, 4.0, 0.0, 10.0, 8.0, 6.0, 11.0];
        let found = Outline::from(vec![[&corners[..], &[5.0, 5.0]].concat()]).oriented_box().unwrap();
        for &corner in corners.as_chunks::<2>().0 {
            assert!(found.iter().any(|&point| (point - corner.into()).length() < 1e-4), "{found:?}");
        }
        assert_eq!(Outline::from(vec![vec![2.0; 6]]).oriented_box(), None);
    }
}
