//! Fewer vertices, by Douglas and Peucker's method.

use super::Outline;
use crate::Point;
use crate::order::sort_by_number;

impl Outline {
    /// The outline without the vertices that lie within `tolerance` pixels of what is left. Seams stay closed, and
    /// a piece that would collapse to a line stays as it is.
    pub fn simplified(&self, tolerance: f32) -> Self {
        Self { polygons: self.polygons.iter().map(|polygon| simplified(polygon, tolerance)).collect() }
    }
}

fn simplified(polygon: &[Point], tolerance: f32) -> Vec<Point> {
    let mut kept = repeated(polygon);
    let mut anchors: Vec<usize> = (0..polygon.len()).filter(|&i| kept[i]).collect();
    if anchors.is_empty() {
        // The vertex farthest from any other is a true corner.
        anchors.extend(farthest(polygon, 0, polygon.len()).map(|(index, _)| index));
    }
    let ends = anchors.iter().skip(1).copied().chain(anchors.first().map(|first| first + polygon.len()));
    let mut spans: Vec<(usize, usize)> = anchors.iter().copied().zip(ends).collect();
    while let Some((start, end)) = spans.pop() {
        kept[start % polygon.len()] = true;
        if let Some((index, _)) = farthest(polygon, start, end).filter(|&(_, distance)| distance > tolerance)
        {
            spans.extend([(start, index), (index, end)]);
        }
    }
    let rest: Vec<Point> =
        polygon.iter().zip(kept).filter_map(|(&point, kept)| kept.then_some(point)).collect();
    if rest.len() < 3 { polygon.to_vec() } else { rest }
}

/// Which vertices occur more than once, as the ends of a seam do.
fn repeated(polygon: &[Point]) -> Vec<bool> {
    let mut order: Vec<usize> = (0..polygon.len()).collect();
    sort_by_number(&mut order, |&i| polygon[i].y);
    sort_by_number(&mut order, |&i| polygon[i].x);
    let mut repeated = vec![false; polygon.len()];
    for pair in order.windows(2).filter(|pair| polygon[pair[0]] == polygon[pair[1]]) {
        (repeated[pair[0]], repeated[pair[1]]) = (true, true);
    }
    repeated
}

/// Of the vertices between two others, the one farthest from the segment that joins those. Indices wrap round.
fn farthest(polygon: &[Point], start: usize, end: usize) -> Option<(usize, f32)> {
    let at = |index: usize| polygon[index % polygon.len()];
    let distance = |index: usize| {
        let (chord, offset) = (at(end) - at(start), at(index) - at(start));
        let squared = (chord.x * chord.x + chord.y * chord.y).max(f32::MIN_POSITIVE);
        let along = ((offset.x * chord.x + offset.y * chord.y) / squared).clamp(0.0, 1.0);
        (index, (offset - chord * along).length())
    };
    (start + 1..end).map(distance).max_by(|a, b| a.1.total_cmp(&b.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outline::Mask;

    #[test]
    fn a_washer_keeps_its_hole_with_a_fraction_of_the_vertices() {
        let radius = |x: u32, y: u32| Point::new(x as f32 - 50.0, y as f32 - 50.0).length();
        let washer = Mask::from_fn(0..100, 0..100, |x, y| (20.0..45.0).contains(&radius(x, y)));
        let (exact, simple) = (washer.outline(), washer.outline().simplified(1.0));
        assert!(simple.polygons[0].len() * 4 < exact.polygons[0].len());
        assert!(simple.mask(100, 100).iou(&washer) > 0.95);
        assert_eq!(repeated(&simple.polygons[0]).iter().filter(|&&twice| twice).count(), 4);
    }

    #[test]
    fn specks_and_empty_polygons_are_left_alone() {
        let outline = Outline::from(vec![vec![0., 0., 1., 0., 1., 1., 0., 1.], vec![], vec![3., 3.]]);
        assert_eq!(outline.simplified(5.0), outline);
    }
}
