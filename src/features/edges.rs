//! Edge points with directions (Canny, 1986), and the chains that they form.
//!
//! The image is blurred, and a pixel is a candidate where its gradient is stronger than on either side
//! along that gradient. Candidates are kept if they are strong, or joined to a strong one. "Strong" is
//! relative to the image's own candidates, so exposure does not matter.

use crate::Point;
use crate::kernels::blur::gaussian_blur;
use crate::plane::Plane;

/// The share of candidates that are too weak to start an edge.
const WEAK_SHARE: f32 = 0.7;
/// An edge continues while it has this much of the strength that starts one.
const CONTINUATION: f32 = 0.4;
/// The least slope that starts an edge, in a plane of 0..1, so that noise on a flat image does not.
const MIN_SLOPE: f32 = 0.004;
/// Sides before corners, so that a chain skips no pixel.
const NEIGHBOURS: [(isize, isize); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A pixel on an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgePoint {
    pub x: usize,
    pub y: usize,
    /// The unit vector across the edge, from dark to light.
    pub normal: Point,
    /// The change in brightness per pixel.
    pub strength: f32,
}

impl EdgePoint {
    /// The middle of the pixel.
    pub fn position(&self) -> Point {
        Point::new(self.x as f32 + 0.5, self.y as f32 + 0.5)
    }
}

/// The edge points of a plane of 0..1, after a blur of `sigma` pixels, row by row.
pub fn edge_points(brightness: &Plane, sigma: f32) -> Vec<EdgePoint> {
    let candidates = ridge_points(&gaussian_blur(brightness, sigma));
    if candidates.is_empty() {
        return candidates;
    }
    let mut strengths: Vec<f32> = candidates.iter().map(|point| point.strength).collect();
    let rank = (WEAK_SHARE * strengths.len() as f32) as usize;
    let (_, &mut typical, _) = strengths.select_nth_unstable_by(rank, f32::total_cmp);
    // In a drawing every candidate is a true edge, and most are near the strongest.
    let strong = typical.min(0.5 * strengths.into_iter().fold(0.0, f32::max)).max(MIN_SLOPE);

    let mut points = candidates;
    points.retain(|point| point.strength >= CONTINUATION * strong);
    let mut unvisited = Unvisited::new(&points);
    let mut frontier: Vec<EdgePoint> =
        points.iter().copied().filter(|point| point.strength >= strong).collect();
    while let Some(point) = frontier.pop() {
        unvisited.take(point.x, point.y);
        frontier.extend(std::iter::from_fn(|| unvisited.take_neighbour(&point)));
    }
    points.iter().copied().filter(|point| unvisited.take(point.x, point.y).is_none()).collect()
}

/// Links edge points into chains of touching pixels. Each point is in one chain.
pub fn chains(points: &[EdgePoint]) -> Vec<Vec<Point>> {
    let mut unvisited = Unvisited::new(points);
    let chain_through = |point: &EdgePoint| {
        let start = unvisited.take(point.x, point.y)?;
        let mut walk =
            || std::iter::successors(Some(start), |last| unvisited.take_neighbour(last)).collect::<Vec<_>>();
        let (onwards, backwards) = (walk(), walk());
        Some(backwards[1..].iter().rev().chain(&onwards).map(EdgePoint::position).collect())
    };
    points.iter().filter_map(chain_through).collect()
}

/// The pixels whose gradient is stronger than that of both neighbours across the edge.
fn ridge_points(smooth: &Plane) -> Vec<EdgePoint> {
    let (width, height) = (smooth.width, smooth.height);
    if width.min(height) < 3 {
        return Vec::new();
    }
    let mut squares = Plane::filled(width, height, 0.0);
    for y in 1..height - 1 {
        let across = smooth.row(y)[2..].iter().zip(smooth.row(y)).map(|(right, left)| right - left);
        let down =
            smooth.row(y + 1)[1..].iter().zip(&smooth.row(y - 1)[1..]).map(|(below, above)| below - above);
        for (square, (dx, dy)) in squares.row_mut(y)[1..].iter_mut().zip(across.zip(down)) {
            *square = 0.25 * (dx * dx + dy * dy);
        }
    }
    let (values, squares, least) = (&smooth.values, &squares.values, CONTINUATION * MIN_SLOPE);
    let mut points = Vec::new();
    for y in 1..height - 1 {
        for (x, i) in (1..width - 1).zip(y * width + 1..) {
            let slope =
                Point::new(values[i + 1] - values[i - 1], values[i + width] - values[i - width]) * 0.5;
            let step = step_along(slope, width);
            if (squares[i] > least * least)
                & (squares[i] > squares[i - step])
                & (squares[i] >= squares[i + step])
            {
                let strength = squares[i].sqrt();
                points.push(EdgePoint { x, y, normal: slope * (1.0 / strength), strength });
            }
        }
    }
    points
}

/// How far on, in a plane's values, is the neighbour nearest to this direction or to its opposite.
fn step_along(Point { x, y }: Point, width: usize) -> usize {
    const TAN_22_DEGREES: f32 = std::f32::consts::SQRT_2 - 1.0;
    let diagonal = if x * y > 0.0 { width + 1 } else { width - 1 };
    let steep = if x.abs() < TAN_22_DEGREES * y.abs() { width } else { diagonal };
    if y.abs() < TAN_22_DEGREES * x.abs() { 1 } else { steep }
}

/// Points that can each be taken once, by place.
struct Unvisited<'a> {
    points: &'a [EdgePoint],
    /// One more than a point's index, or zero.
    numbers: Plane<u32>,
}

impl<'a> Unvisited<'a> {
    fn new(points: &'a [EdgePoint]) -> Self {
        let (right, bottom) = points.iter().fold((0, 0), |(x, y), point| (point.x.max(x), point.y.max(y)));
        let mut numbers = Plane::filled(right + 2, bottom + 2, 0);
        points.iter().zip(1..).for_each(|(point, number)| numbers[(point.x, point.y)] = number);
        Self { points, numbers }
    }

    fn take(&mut self, x: usize, y: usize) -> Option<EdgePoint> {
        std::mem::take(&mut self.numbers[(x, y)]).checked_sub(1).map(|index| self.points[index as usize])
    }

    fn take_neighbour(&mut self, of: &EdgePoint) -> Option<EdgePoint> {
        NEIGHBOURS
            .iter()
            .find_map(|&(dx, dy)| self.take(of.x.checked_add_signed(dx)?, of.y.checked_add_signed(dy)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_has_one_ring_of_normals_towards_the_light_at_any_exposure() {
        let centre = Point::new(32.0, 30.0);
        for light in [1.0, 0.1] {
            let radius = |x: usize, y: usize| (Point::new(x as f32 + 0.5, y as f32 + 0.5) - centre).length();
            let points = edge_points(
                &Plane::from_fn(64, 60, |x, y| light * (20.5 - radius(x, y)).clamp(0.0, 1.0)),
                1.5,
            );
            for point in &points {
                let outwards = point.position() - centre;
                assert!((outwards.length() - 20.0).abs() < 1.0);
                assert!((point.normal + outwards * (1.0 / outwards.length())).length() < 0.05);
            }
            let chains = chains(&points);
            assert_eq!(chains.iter().map(Vec::len).sum::<usize>(), points.len());
            assert!(
                chains[0].len() > 110 && chains[0].windows(2).all(|pair| (pair[0] - pair[1]).length() < 1.5)
            );
        }
    }

    #[test]
    fn a_faint_edge_counts_only_where_it_continues_a_strong_one() {
        let fading = |y: usize| 1.0 - y as f32 / 135.0;
        let plane = Plane::from_fn(60, 100, |x, y| if x < 3 { fading(y) } else { 0.3 * f32::from(x > 40) });
        let points = edge_points(&plane, 1.0);
        assert!(points.iter().any(|point| point.y == 95) && points.iter().all(|point| point.x < 30));
    }

    #[test]
    fn flat_noisy_and_thin_planes_have_no_edges() {
        let mut random = fastrand::Rng::with_seed(7);
        for (width, height) in [(1, 1), (1, 500), (50, 50)] {
            assert!(
                edge_points(&Plane::from_fn(width, height, |_, _| 0.5 + random.f32() / 128.0), 1.5)
                    .is_empty()
            );
        }
    }
}
