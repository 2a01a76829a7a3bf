//! Outlines in the forms that label formats have for them: turned boxes, ellipses and single polygons.

use super::rounded;
use crate::outline::Outline;
use crate::{Point, Rect};

/// How far, in pixels, rounding to hundredths can take a corner from its place.
const ROUNDING: f64 = 0.04;
/// Enough for a polygon to hold 99.7% of its ellipse.
const ELLIPSE_VERTICES: usize = 48;

/// A box turned clockwise about its centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turned {
    pub centre: [f64; 2],
    pub size: [f64; 2],
    pub degrees: f64,
}

impl Turned {
    /// The box with these edges before it was turned.
    pub fn new([x0, y0, x1, y1]: [f64; 4], degrees: f64) -> Self {
        Self { centre: [(x0 + x1) / 2.0, (y0 + y1) / 2.0], size: [x1 - x0, y1 - y0], degrees }
    }

    /// Its edges before it was turned.
    pub fn edges(self) -> [f64; 4] {
        let Self { centre: [x, y], size: [width, height], .. } = self;
        [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0].map(|edge| rounded(edge, 2))
    }

    /// The point that lies these shares of its width and height from its centre.
    pub fn at(self, across: f64, down: f64) -> [f64; 2] {
        let (sine, cosine) = libm::sincos(self.degrees.to_radians());
        let (x, y) = (across * self.size[0], down * self.size[1]);
        [self.centre[0] + x * cosine - y * sine, self.centre[1] + x * sine + y * cosine]
    }

    /// Clockwise, from what was the top left.
    pub fn corners(self) -> [[f64; 2]; 4] {
        [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(across, down)| self.at(across, down))
    }

    /// The ellipse that touches its sides.
    pub fn ellipse(self) -> Vec<[f64; 2]> {
        let turn = |step: usize| libm::sincos(std::f64::consts::TAU * step as f64 / ELLIPSE_VERTICES as f64);
        (0..ELLIPSE_VERTICES).map(turn).map(|(sine, cosine)| self.at(cosine / 2.0, sine / 2.0)).collect()
    }

    /// The box whose corners an outline is, if it is one and does not stand upright.
    pub fn of(outline: &Outline) -> Option<Self> {
        let [polygon] = &outline.polygons[..] else { return None };
        let [a, mut b, c, mut d] = <[Point; 4]>::try_from(&polygon[..]).ok()?.map(precise);
        if cross(a, b, d) < 0.0 {
            (b, d) = (d, b);
        }
        let along = [0, 1].map(|axis| b[axis] - a[axis] + c[axis] - d[axis]);
        let size = [(distance(a, b) + distance(d, c)) / 2.0, (distance(a, d) + distance(b, c)) / 2.0];
        let centre = [0, 1].map(|axis| (a[axis] + b[axis] + c[axis] + d[axis]) / 4.0);
        let exact = libm::atan2(along[1], along[0]).to_degrees().rem_euclid(360.0);
        // The angle with the fewest decimals that gives the corners back.
        let mut candidates = (0..5).map(|decimals| Self { centre, size, degrees: rounded(exact, decimals) });
        let fits =
            |it: &Self| it.corners().into_iter().zip([a, b, c, d]).all(|(p, q)| distance(p, q) < ROUNDING);
        candidates.find(fits).filter(|it| it.degrees % 360.0 != 0.0)
    }
}

fn precise(point: Point) -> [f64; 2] {
    [point.x, point.y].map(|value| rounded(value.into(), 2))
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// Positive if the way from `a` to `b` turns clockwise to reach `c`.
fn cross(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// A box's corners, clockwise from the top left.
pub(super) fn corners(bounds: Rect) -> Vec<[f64; 2]> {
    let [x0, y0, x1, y1] = bounds.into();
    vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
}

/// An outline of the polygons that have three vertices or more, if any has.
pub(super) fn outline(polygons: impl IntoIterator<Item = Vec<[f64; 2]>>) -> Option<Outline> {
    let point = |[x, y]: [f64; 2]| Point::new(x as f32, y as f32);
    let polygons = polygons.into_iter().filter(|polygon| polygon.len() >= 3);
    let polygons: Vec<Vec<Point>> =
        polygons.map(|polygon| polygon.into_iter().map(point).collect()).collect();
    (!polygons.is_empty()).then_some(Outline { polygons })
}

/// An outline's polygons, to a hundredth of a pixel.
pub(super) fn polygons(outline: &Outline) -> Vec<Vec<[f64; 2]>> {
    outline.polygons.iter().map(|polygon| polygon.iter().copied().map(precise).collect()).collect()
}

/// An outline as one polygon, for the formats that have no more. Seams of no width join its pieces.
pub(super) fn one_polygon(outline: &Outline, width: usize, height: usize) -> Vec<[f64; 2]> {
    join(disjoint_pieces(outline, width, height))
}

/// Where pieces overlap, one polygon round both would leave out what they share, so they are traced anew.
pub(super) fn disjoint_pieces(outline: &Outline, width: usize, height: usize) -> Vec<Vec<[f64; 2]>> {
    let apart = |piece: &Vec<Point>| Outline { polygons: vec![piece.clone()] }.mask(width, height).area();
    let whole = (outline.polygons.len() > 1).then(|| outline.mask(width, height));
    match whole.filter(|whole| outline.polygons.iter().map(apart).sum::<usize>() > whole.area()) {
        Some(whole) => polygons(&whole.outline()),
        None => polygons(outline),
    }
}

/// Moves the sides of a polygon that runs along pixels' edges `by` inwards. Any other stays as it is.
pub(super) fn inset(polygon: Vec<[f64; 2]>, by: f64) -> Vec<[f64; 2]> {
    let after = |at: usize, steps: usize| polygon[(at + steps) % polygon.len()];
    let sides = || (0..polygon.len()).map(|at| (after(at, 0), after(at, 1)));
    if !sides().all(|(a, b)| a[0] == b[0] || a[1] == b[1]) {
        return polygon;
    }
    let by = by.copysign(sides().map(|(a, b)| a[0] * b[1] - b[0] * a[1]).sum());
    let moved = |at: usize| {
        let [before, [x, y], next] = [0, 1, 2].map(|steps| after(at + polygon.len() - 1, steps));
        // A seam runs through pixels' middles, and must stay closed.
        let step = |from: f64, way: f64| {
            if from.fract() == 0.0 && way != 0.0 { from + by * way.signum() } else { from }
        };
        [step(x, before[1] - next[1]), step(y, next[0] - before[0])]
    };
    (0..polygon.len()).map(moved).collect()
}

pub(super) fn join(pieces: Vec<Vec<[f64; 2]>>) -> Vec<[f64; 2]> {
    let nearest = |polygon: &[[f64; 2]], to: [f64; 2]| {
        let away = |&place: &usize| distance(polygon[place], to);
        (0..polygon.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)
    };
    let join = |mut whole: Vec<[f64; 2]>, piece: Vec<[f64; 2]>| {
        let from = nearest(&whole, piece[0]);
        let to = nearest(&piece, whole[from]);
        let from = nearest(&whole, piece[to]);
        let detour = [&piece[to..], &piece[..=to], &[whole[from]]].concat();
        whole.splice(from + 1..from + 1, detour);
        whole
    };
    pieces.into_iter().reduce(join).unwrap_or_default()
}
