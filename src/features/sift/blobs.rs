//! Extrema of the difference of Gaussians, placed between pixels by a quadratic fit.

use super::scale_space::{LEVELS, Octave, sigma_at};
use crate::Point;
use crate::kernels::extrema::difference_extrema;
use crate::order::sort_by;

/// Pixels at each border that are not searched.
const MARGIN: usize = 5;
/// The largest ratio of principal curvatures that is not an edge.
const EDGE_RATIO: f32 = 10.0;
const MAX_MOVES: usize = 5;

/// A stable extremum, in the pixels of its octave.
pub struct Blob {
    pub centre: Point,
    pub sigma: f32,
    pub contrast: f32,
    /// The nearest level.
    pub level: usize,
}

/// The blobs of one octave.
pub fn find(octave: &Octave, min_contrast: f32) -> Vec<Blob> {
    let threshold = min_contrast / LEVELS as f32;
    // Fitting raises an extremum a little, so weaker ones are tried too.
    let candidates = difference_extrema(&octave.levels, 0.8 * threshold, MARGIN);
    let mut fits: Vec<Fit> = candidates.into_iter().filter_map(|at| settle(octave, at)).collect();
    fits.retain(|fit| fit.peak.abs() >= threshold && !fit.on_edge);
    sort_by(&mut fits, |a, b| a.at.cmp(&b.at));
    fits.dedup_by_key(|fit| fit.at);
    let blob = |fit: Fit| {
        let [x, y, level] = std::array::from_fn(|axis| fit.at[axis] as f32 + fit.offset[axis]);
        Blob { centre: Point::new(x, y), sigma: sigma_at(level), contrast: fit.peak.abs(), level: fit.at[2] }
    };
    fits.into_iter().map(blob).collect()
}

/// Moves to the sample nearest to the fitted peak, unless that leaves the octave or never ends.
fn settle(octave: &Octave, mut at: [usize; 3]) -> Option<Fit> {
    let plane = &octave.levels[0];
    let ranges = [MARGIN..plane.width - MARGIN, MARGIN..plane.height - MARGIN, 1..LEVELS + 1];
    for _ in 0..MAX_MOVES {
        let fit = Fit::new(octave, at);
        if fit.offset.iter().all(|offset| offset.abs() < 0.6) {
            return Some(fit);
        }
        for axis in 0..3 {
            let moved = at[axis].checked_add_signed(fit.offset[axis].round() as isize);
            at[axis] = moved.filter(|place| ranges[axis].contains(place))?;
        }
    }
    None
}

/// The quadratic through the differences about one sample, over x, y and level.
struct Fit {
    at: [usize; 3],
    offset: [f32; 3],
    peak: f32,
    on_edge: bool,
}

impl Fit {
    fn new(octave: &Octave, at: [usize; 3]) -> Self {
        let [below, here, above] = differences_about(octave, at);
        let centre = here[1][1];
        let slope =
            [here[1][2] - here[1][0], here[2][1] - here[0][1], above[1][1] - below[1][1]].map(|d| d / 2.0);
        let xx = here[1][2] + here[1][0] - 2.0 * centre;
        let yy = here[2][1] + here[0][1] - 2.0 * centre;
        let ss = above[1][1] + below[1][1] - 2.0 * centre;
        let xy = (here[2][2] - here[2][0] - here[0][2] + here[0][0]) / 4.0;
        let xs = (above[1][2] - above[1][0] - below[1][2] + below[1][0]) / 4.0;
        let ys = (above[2][1] - above[0][1] - below[2][1] + below[0][1]) / 4.0;
        let adjugate = [
            [yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy],
            [xs * ys - xy * ss, xx * ss - xs * xs, xy * xs - xx * ys],
            [xy * ys - xs * yy, xy * xs - xx * ys, xx * yy - xy * xy],
        ];
        let determinant = dot(adjugate[0], [xx, xy, xs]);
        let offset = adjugate.map(|row| -dot(row, slope) / determinant);
        let on_edge =
            (xx + yy) * (xx + yy) * EDGE_RATIO >= (EDGE_RATIO + 1.0) * (EDGE_RATIO + 1.0) * adjugate[2][2];
        Self { at, offset, peak: centre + 0.5 * dot(slope, offset), on_edge }
    }
}

/// The 27 differences about a sample, by level, row and column.
fn differences_about(octave: &Octave, [x, y, level]: [usize; 3]) -> [[[f32; 3]; 3]; 3] {
    let mut cube = [[[0.0; 3]; 3]; 3];
    for (square, pair) in cube.iter_mut().zip(octave.levels[level - 1..].windows(2)) {
        for (line, y) in square.iter_mut().zip(y - 1..) {
            let (fine, coarse) = (&pair[0].row(y)[x - 1..x + 2], &pair[1].row(y)[x - 1..x + 2]);
            *line = std::array::from_fn(|i| coarse[i] - fine[i]);
        }
    }
    cube
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
