//! Guesses from colour, for an object seen again at much the same size whose outline has blurred or bent.

use super::best_first;
use crate::features::gradients::Grid;
use crate::locate::pose::Pose;
use crate::locate::proposals::exemplar::evidence::figure::Figure;
use crate::locate::proposals::exemplar::evidence::zones::{centrality, is_inside};
use crate::locate::proposals::exemplar::peaks::peaks;
use crate::locate::proposals::exemplar::view::{CELLS, Layout, MARGIN, opponent};
use crate::locate::pyramid::Pyramid;
use crate::plane::Plane;
use crate::{Point, Rect};

/// Three of colour, their squared length, and how typical of the object the colour is.
const CHANNELS: usize = 5;
/// Sizes relative to the example's, and how many places each filter may name at each.
const SCALES: [(f32, usize); 3] = [(1.0, 5), (0.8, 2), (1.25, 2)];
/// Cells added around the image, so that an object's box may hang one cell over its edge.
const BORDER: usize = MARGIN + 1;

/// Two filters over an image with one pixel to a cell: one for the example's layout of colours, and one for a
/// patch of its colours with others around.
pub struct ColourTemplate {
    pose: Pose,
    filters: [Grid; 2],
}

impl ColourTemplate {
    /// `original` is the same box in the user's pixels, of which the pyramid may have fewer.
    pub fn new(pyramid: &Pyramid, pose: Pose, original: Pose) -> Self {
        let layout = Layout::for_aspect(pose.width / pose.height);
        let pixels = layout.render(pyramid, &pose, 1);
        let [mut arrangement, mut patch] =
            [(); 2].map(|()| Grid::zeros(pixels.width, pixels.height, CHANNELS));
        let surround = pixels.values.len() as f32 - CELLS;
        for (i, pixel) in pixels.values.iter().enumerate() {
            let (x, y) = (i % pixels.width, i / pixels.width);
            let own = layout.own(x as f32 + 0.5, y as f32 + 0.5);
            let weight = centrality(own).max(0.03);
            // Minus the squared difference from the example, without its constant term.
            for (channel, value) in
                colour(pixel).into_iter().map(|value| 2.0 * value).chain([-1.0]).enumerate()
            {
                arrangement.row_mut(channel, y)[x] = weight * value;
            }
            patch.row_mut(CHANNELS - 1, y)[x] = if is_inside(own) { weight / CELLS } else { -0.5 / surround };
        }
        Self { pose: original, filters: [arrangement, patch] }
    }

    /// The best places by each filter, for those sizes that are at least `smallest` pixels.
    pub fn guess(&self, pyramid: &Pyramid, figure: &Figure, smallest: f32) -> Vec<Pose> {
        let to_centre = Point::new(
            self.filters[0].width as f32 / 2.0 - BORDER as f32,
            self.filters[0].height as f32 / 2.0 - BORDER as f32,
        );
        let mut poses = Vec::new();
        for (scale, count) in
            SCALES.into_iter().filter(|(scale, _)| scale * self.pose.size() >= 0.6 * smallest)
        {
            let shape = self.pose.part(Rect::about(Point::default(), scale, scale));
            let (picture, cell) = pyramid.level(Pyramid::level_for(shape.size() / CELLS.sqrt()));
            for response in cells(&picture.pixels, figure).correlate(self.filters.each_ref()) {
                let centres =
                    peaks(&response, f32::MIN).into_iter().map(|(corner, value)| (corner + to_centre, value));
                let ranked = centres.map(|(at, value)| {
                    (Pose { centre: Point::new(at.x * cell.x, at.y * cell.y), ..shape }, value)
                });
                poses.extend(best_first(ranked).take(count));
            }
        }
        poses
    }
}

fn cells(pixels: &Plane<[u8; 4]>, figure: &Figure) -> Grid {
    let mut cells = Grid::zeros(pixels.width + 2 * BORDER, pixels.height + 2 * BORDER, CHANNELS);
    let nearest = |at: usize, length: usize| at.saturating_sub(BORDER).min(length - 1);
    for y in 0..cells.height {
        for x in 0..cells.width {
            let colour @ [a, b, c] = colour(&pixels[(nearest(x, pixels.width), nearest(y, pixels.height))]);
            for (channel, value) in
                [a, b, c, a * a + b * b + c * c, figure.typical(&colour)].into_iter().enumerate()
            {
                cells.row_mut(channel, y)[x] = value;
            }
        }
    }
    cells
}

fn colour(&[red, green, blue, _]: &[u8; 4]) -> [f32; 3] {
    opponent([red, green, blue].map(f32::from))
}
