//! First guesses: the example's whitened gradients, slid over every size of the image.

use super::pose::Pose;
use super::pyramid::Pyramid;
use super::view::{Layout, MARGIN};
use crate::Point;
use crate::features::gradients::{Background, Grid, Orientations, whiten};
use crate::plane::Plane;

/// Pixels along a cell at each level of the pyramid.
pub fn cell() -> usize {
    4.0_f32 as usize
}
/// Cells by which a template may hang over the image's edge.
const OVERHANG: usize = 2;

/// The example at one aspect and tilt, as it is and mirrored.
pub struct Template {
    layout: Layout,
    tilt: f32,
    filters: [Grid; 2],
}

/// A pose at which a template responds more than it does nearby.
#[derive(Clone, Copy)]
pub struct Peak {
    pub pose: Pose,
    /// In standard deviations of the response to clutter.
    pub response: f32,
}

impl Template {
    /// Templates for the stretches and tilts that one rigid template would miss.
    pub fn variants(pyramid: &Pyramid, example: &Pose) -> Vec<Self> {
        let aspect = example.width / example.height;
        let s = 1.35_f32;
        let t = 0.3_f32;
        let mut v = vec![(1.0, 0.0), (1.0 / s, 0.0), (s, 0.0)];
        if t > 0.0 {
            v.extend([(1.0, -t), (1.0, t)]);
        }
        v.into_iter()
            .map(|(stretch, tilt)| Self::new(pyramid, example, Layout::for_aspect(aspect * stretch), tilt))
            .collect()
    }

    fn new(pyramid: &Pyramid, example: &Pose, layout: Layout, tilt: f32) -> Self {
        let filters = [false, true].map(|mirrored| {
            let pixels = layout.render(pyramid, &Pose { angle: -tilt, mirrored, ..*example }, cell());
            let cells = Orientations::of(&pixels, cell()).normalised(&Background::of_photographs().mean, 0);
            whiten(&cells.bordered(1 - MARGIN as isize))
        });
        Self { layout, tilt, filters }
    }

    /// The pose that the filter stands for when its corner is at `corner`, in cells of `cell` full-size pixels.
    fn pose(&self, corner: Point, cell: Point, mirrored: bool) -> Pose {
        let (columns, rows) = (self.layout.columns as f32, self.layout.rows as f32);
        let inset = 1.0 - OVERHANG as f32;
        let centre =
            Point::new((corner.x + inset + columns / 2.0) * cell.x, (corner.y + inset + rows / 2.0) * cell.y);
        let angle = if mirrored { -self.tilt } else { self.tilt };
        Pose { centre, width: columns * cell.x, height: rows * cell.y, angle, mirrored }
    }
}

/// One level of the pyramid as cells.
pub struct Level {
    cells: Grid,
    /// A cell's sides in full-size pixels.
    cell: Point,
}

impl Level {
    /// The levels at which objects are at least `smallest` pixels in size, until none would fit.
    pub fn all<'a>(pyramid: &'a Pyramid, smallest: f32) -> impl Iterator<Item = Self> + 'a {
        let finest = Pyramid::level_for(smallest / (72.0_f32.sqrt() * cell() as f32));
        (finest..).map_while(|level| {
            let (picture, span) = pyramid.level(level);
            (picture.width().min(picture.height()) >= 3 * cell()
                && picture.width().max(picture.height()) >= 7 * cell())
            .then(|| Self {
                cells: Orientations::of(&picture.pixels, cell())
                    .normalised(&Background::of_photographs().mean, OVERHANG),
                cell: span * cell() as f32,
            })
        })
    }

    /// The strongest few peaks of a template, facing each way.
    pub fn peaks(&self, template: &Template, most: usize) -> Vec<Peak> {
        let responses = self.cells.correlate(template.filters.each_ref());
        let mut peaks = Vec::new();
        for (response, mirrored) in responses.iter().zip([false, true]) {
            let found = strongest_maxima(response, most).into_iter();
            peaks.extend(found.map(|(corner, response)| Peak {
                pose: template.pose(corner, self.cell, mirrored),
                response,
            }));
        }
        peaks
    }
}

/// The highest local maxima, each placed between cells by a parabola.
pub fn strongest_maxima(map: &Plane, most: usize) -> Vec<(Point, f32)> {
    let mut maxima: Vec<(usize, usize, f32)> = Vec::with_capacity(most + 1);
    let mut floor = f32::NEG_INFINITY;
    for y in 0..map.height {
        for (x, &value) in map.row(y).iter().enumerate() {
            let around = |at: usize, length: usize| at.saturating_sub(1)..(at + 2).min(length);
            if value > floor
                && around(y, map.height)
                    .all(|y| map.row(y)[around(x, map.width)].iter().all(|&other| other <= value))
            {
                maxima.insert(maxima.partition_point(|kept| kept.2 >= value), (x, y, value));
                maxima.truncate(most);
                floor = maxima.get(most - 1).map_or(floor, |last| last.2);
            }
        }
    }
    let refine = |at: usize, length: usize, value: &dyn Fn(usize) -> f32| match at > 0 && at + 1 < length {
        true => at as f32 + vertex([value(at - 1), value(at), value(at + 1)]),
        false => at as f32,
    };
    let place =
        |x, y| Point::new(refine(x, map.width, &|x| map[(x, y)]), refine(y, map.height, &|y| map[(x, y)]));
    maxima.into_iter().map(|(x, y, value)| (place(x, y), value)).collect()
}

/// Where the parabola through three evenly spaced values peaks, relative to the middle one.
pub fn vertex([before, middle, after]: [f32; 3]) -> f32 {
    let curvature = 2.0 * middle - before - after;
    if curvature > 1e-6 { ((after - before) / (2.0 * curvature)).clamp(-0.5, 0.5) } else { 0.0 }
}
