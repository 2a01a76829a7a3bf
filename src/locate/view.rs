//! An example or a candidate, redrawn upright at one size so that the two can be compared cell by cell.

use super::pose::Pose;
use super::pyramid::Pyramid;
use crate::Point;
use crate::features::gradients::{Background, Grid, Orientations};
use crate::kernels::warp::warp;
use crate::plane::Plane;

/// Pixels along a fine cell of a view. A coarse cell is two fine ones.
pub const FINE_CELL: usize = 4;
/// Coarse cells of surround on each side of the object.
pub const MARGIN: usize = 2;

/// How many coarse cells cover an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub columns: usize,
    pub rows: usize,
}

impl Layout {
    /// Nearly square cells for an object of this width over height.
    pub fn for_aspect(aspect: f32) -> Self {
        let cells = 72.0_f32;
        let rows = (cells / aspect).sqrt().clamp(3.0, cells / 3.0).round();
        Self { columns: (cells / rows).round() as usize, rows: rows as usize }
    }

    /// The object and its surround, at `cell` pixels to a coarse cell.
    pub fn render(self, pyramid: &Pyramid, pose: &Pose, cell: usize) -> Plane<[u8; 4]> {
        let (across_pixels, down_pixels) = ((self.columns * cell) as f32, (self.rows * cell) as f32);
        let step = pose.size() / (across_pixels * down_pixels).sqrt();
        // Sampling blurs too, so the source is a little finer than the view.
        let (source, span) = pyramid.level((Pyramid::level_for(step) - 1).max(0));
        let in_source = |point: Point| Point::new(point.x / span.x, point.y / span.y);
        let [across, down] = pose.axes();
        let (across, down) =
            (in_source(across) * (1.0 / across_pixels), in_source(down) * (1.0 / down_pixels));
        let (width, height) = ((self.columns + 2 * MARGIN) * cell, (self.rows + 2 * MARGIN) * cell);
        let to_centre = across * ((width - 1) as f32 / 2.0) + down * ((height - 1) as f32 / 2.0);
        warp(
            &source.pixels,
            in_source(pose.centre) - to_centre - Point::new(0.5, 0.5),
            [across, down],
            width,
            height,
        )
    }

    /// The object's own coordinates of a position in a view, given in coarse cells.
    pub fn own(self, x: f32, y: f32) -> Point {
        Point::new(
            (x - MARGIN as f32) / self.columns as f32 - 0.5,
            (y - MARGIN as f32) / self.rows as f32 - 0.5,
        )
    }

    /// How many cells of a map with `per_cell` to a coarse cell lie between this one and the object's edge:
    /// 0 and up inside the object, negative in the surround.
    pub fn depth(self, per_cell: usize, x: usize, y: usize) -> isize {
        let along = |at: usize, cells: usize| {
            let (at, first) = (at as isize, (MARGIN * per_cell) as isize);
            (at - first).min(first + (cells * per_cell) as isize - 1 - at)
        };
        along(x, self.columns).min(along(y, self.rows))
    }
}

/// What is measured in a view.
pub struct View {
    pub layout: Layout,
    pub pixels: Plane<[u8; 4]>,
    pub orientations: Orientations,
    pub fine: Grid,
    pub coarse: Grid,
    /// Luma and two colour differences for each 2 x 2 pixels, in grey levels.
    pub colours: Plane<[f32; 3]>,
}

impl View {
    pub fn new(pyramid: &Pyramid, pose: &Pose, layout: Layout) -> Self {
        let pixels = layout.render(pyramid, pose, 2 * FINE_CELL);
        let orientations = Orientations::of(&pixels, FINE_CELL);
        let mean = &Background::of_photographs().mean;
        let colours = Plane::from_fn(pixels.width / 2, pixels.height / 2, |x, y| {
            let (upper, lower) = (&pixels.row(2 * y)[2 * x..], &pixels.row(2 * y + 1)[2 * x..]);
            opponent([0, 1, 2].map(|c| {
                [upper[0], upper[1], lower[0], lower[1]].iter().map(|p| u32::from(p[c])).sum::<u32>() as f32
                    / 4.0
            }))
        });
        let (fine, coarse) = (orientations.normalised(mean, 0), orientations.coarser().normalised(mean, 0));
        Self { layout, pixels, orientations, fine, coarse, colours }
    }
}

pub fn opponent([red, green, blue]: [f32; 3]) -> [f32; 3] {
    [(red + 2.0 * green + blue) / 4.0, red - green, (red + green) / 2.0 - blue]
}
