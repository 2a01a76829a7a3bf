//! An example or a candidate, redrawn upright at one size so that the two can be compared cell by cell.

use crate::features::gradients::{Background, Grid, Orientations};
pub use crate::features::local::opponent;
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::plane::Plane;
use crate::{Point, Rect};

/// About how many coarse cells cover an object.
pub const CELLS: f32 = 72.0;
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
        let rows = (CELLS / aspect).sqrt().clamp(3.0, CELLS / 3.0).round();
        Self { columns: (CELLS / rows).round() as usize, rows: rows as usize }
    }

    /// The object and its surround, at `cell` pixels to a coarse cell.
    pub fn render(self, pyramid: &Pyramid, pose: &Pose, cell: usize) -> Plane<[u8; 4]> {
        let (columns, rows) = (self.columns + 2 * MARGIN, self.rows + 2 * MARGIN);
        let (across, down) = (columns as f32 / self.columns as f32, rows as f32 / self.rows as f32);
        pyramid.render(&pose.part(Rect::about(Point::default(), across, down)), columns * cell, rows * cell)
    }

    /// The object's own coordinates of a position in a view, given in coarse cells.
    pub fn own(self, x: f32, y: f32) -> Point {
        Point::new(
            (x - MARGIN as f32) / self.columns as f32 - 0.5,
            (y - MARGIN as f32) / self.rows as f32 - 0.5,
        )
    }

    /// A value for each fine cell of a view, from the object's own coordinates of its middle.
    pub fn map<T>(self, mut value: impl FnMut(Point) -> T) -> Plane<T> {
        let (width, height) = (2 * (self.columns + 2 * MARGIN), 2 * (self.rows + 2 * MARGIN));
        Plane::from_fn(width, height, |x, y| value(self.own((x as f32 + 0.5) / 2.0, (y as f32 + 0.5) / 2.0)))
    }
}

/// What is measured in a view.
pub struct View {
    /// Gradient strength in each fine cell.
    pub strength: Plane,
    pub fine: Grid,
    pub coarse: Grid,
    /// Luma and two colour differences for each fine cell, in grey levels.
    pub colours: Plane<[f32; 3]>,
    /// Whether each fine cell lies in the image.
    pub seen: Plane<bool>,
}

impl View {
    /// The view at `cell` pixels to a fine cell, which is half a coarse one.
    pub fn new(pyramid: &Pyramid, pose: &Pose, layout: Layout, cell: usize) -> Self {
        let pixels = layout.render(pyramid, pose, 2 * cell);
        // Enlarging a small object flattens its slopes, which would then pass for noise.
        let enlargement = (2 * cell) as f32 * CELLS.sqrt() / pose.size();
        let orientations = Orientations::of(&pixels, cell).times(enlargement.clamp(1.0, 3.0));
        let mean = &Background::of_photographs().mean;
        let colours = cell_colours(&pixels, cell);
        let (fine, coarse) = (orientations.normalised(mean, 0), orientations.coarser().normalised(mean, 0));
        let ([across, down], image) = (pose.axes(), pyramid.full.bounds());
        let seen = layout.map(|own| image.contains(pose.centre + across * own.x + down * own.y));
        Self { strength: orientations.strength(), fine, coarse, colours, seen }
    }
}

/// The mean colour of each fine cell.
fn cell_colours(pixels: &Plane<[u8; 4]>, cell: usize) -> Plane<[f32; 3]> {
    let mut colours = Vec::with_capacity(pixels.values.len() / (cell * cell));
    let mut columns = vec![[0_u16; 4]; pixels.width];
    for band in pixels.values.chunks_exact(cell * pixels.width) {
        columns.fill([0; 4]);
        for row in band.chunks_exact(pixels.width) {
            let levels = columns.as_flattened_mut().iter_mut().zip(row.as_flattened());
            levels.for_each(|(sum, &level)| *sum += u16::from(level));
        }
        colours.extend(columns.chunks_exact(cell).map(|run| {
            // No sum passes 16 bits, so all four add as one number.
            let total: u64 = run.iter().map(|&sums| bytemuck::cast::<_, u64>(sums)).sum();
            let [red, green, blue, _]: [u16; 4] = bytemuck::cast(total);
            opponent([red, green, blue].map(|sum| f32::from(sum) / (cell * cell) as f32))
        }));
    }
    Plane::new(pixels.width / cell, pixels.height / cell, colours)
}
