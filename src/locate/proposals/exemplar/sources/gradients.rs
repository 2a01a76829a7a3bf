//! Guesses from the example's whitened gradients, slid over every size of the image.

use super::{add_distinct, best_first};
use crate::Point;
use crate::features::gradients::{Background, Orientations, RoundedGrid, whiten};
use crate::kernels::lanes::larger;
use crate::locate::pose::Pose;
use crate::locate::proposals::exemplar::mask::Mask;
use crate::locate::proposals::exemplar::peaks::peaks;
use crate::locate::proposals::exemplar::view::{CELLS, Layout, MARGIN};
use crate::locate::pyramid::Pyramid;

/// Pixels along a cell at each level of the pyramid.
const CELL: usize = 6;
/// Cells by which a template may hang over the image's edge.
const OVERHANG: usize = 2;
/// The factor on width over height, and the tilt in radians, of each template.
const VARIANTS: [(f32, f32); 5] = [(1.0, 0.0), (0.74, 0.0), (1.35, 0.0), (1.0, -0.3), (1.0, 0.3)];
/// On a level of more cells than this, a stretched or tilted template costs more than it finds.
const LARGE_LEVEL: usize = 40_000;
/// A response that is always kept. Weaker ones are kept if they are near the best of their map.
const STRONG: f32 = 3.0;

/// The example at one aspect and tilt, as it is and mirrored.
struct Template {
    layout: Layout,
    tilt: f32,
    filters: [RoundedGrid; 2],
}

impl Template {
    fn new(pyramid: &Pyramid, example: &Pose, mask: &Mask, (stretch, tilt): (f32, f32)) -> Self {
        let layout = Layout::for_aspect(stretch * example.width / example.height);
        let filters = [false, true].map(|mirrored| {
            let (turned, to_own) = (Pose { angle: -tilt, mirrored, ..*example }, example.to_own());
            let pixels = layout.render(pyramid, &turned, CELL);
            let cells = Orientations::of(&pixels, CELL).normalised(&Background::of_photographs().mean, 0);
            let cells = mask.applied(cells, |x, y| to_own(turned.place(layout.own(x, y))));
            // One cell of surround stays, since the outline falls on the box's edge.
            RoundedGrid::new(&whiten(&cells.bordered(1 - MARGIN as isize)))
        });
        Self { layout, tilt, filters }
    }

    /// The pose that a filter stands for when its corner is at `corner`, in cells of `cell` full-size pixels.
    fn pose(&self, corner: Point, cell: Point, mirrored: bool) -> Pose {
        let (columns, rows) = (self.layout.columns as f32, self.layout.rows as f32);
        let inset = 1.0 - OVERHANG as f32;
        let centre =
            Point::new((corner.x + inset + columns / 2.0) * cell.x, (corner.y + inset + rows / 2.0) * cell.y);
        let angle = if mirrored { -self.tilt } else { self.tilt };
        Pose { centre, width: columns * cell.x, height: rows * cell.y, angle, mirrored }
    }
}

/// Templates for the stretches and tilts that one rigid template would miss.
pub struct Templates {
    variants: [Template; VARIANTS.len()],
    example_size: f32,
}

impl Templates {
    /// `example_size` is in the user's pixels, of which the pyramid may have fewer.
    pub fn new(pyramid: &Pyramid, example: &Pose, mask: &Mask, example_size: f32) -> Self {
        Self {
            variants: VARIANTS.map(|variant| Template::new(pyramid, example, mask, variant)),
            example_size,
        }
    }

    /// The size in pixels of the smallest object to look for.
    pub fn smallest(&self, image_size: f32) -> f32 {
        let usual = (self.example_size / 4.0)
            .min(image_size / 12.0)
            .clamp(36.0, 56.0)
            .max((image_size / 16.0).min(56.0));
        // A small example is looked for at its own size, which takes an enlargement that a large image cannot afford.
        usual.min(0.8 * self.example_size).max((image_size / 100.0).clamp(14.0, 56.0))
    }

    /// Every pose at which a template responds more than it does nearby.
    pub fn respond(&self, levels: &[Level], image_size: f32) -> Responses {
        let smallest = 0.91 * self.smallest(image_size);
        let mut found = Vec::new();
        for level in levels.iter().filter(|level| level.cell.x * CELLS.sqrt() >= smallest) {
            let variants = if level.cells.pairs.width * level.cells.pairs.height > LARGE_LEVEL {
                1
            } else {
                VARIANTS.len()
            };
            for template in &self.variants[..variants] {
                for (map, mirrored) in level.cells.correlate(&template.filters).iter().zip([false, true]) {
                    let best = map.values.iter().copied().fold(f32::MIN, larger);
                    found.extend(peaks(map, STRONG.min(best - 1.0)).into_iter().map(|(corner, response)| {
                        (template.pose(corner, level.cell, mirrored), response - 1.5 * template.tilt.abs())
                    }));
                }
            }
        }
        Responses { found, example_size: self.example_size }
    }
}

/// Poses with their responses, in standard deviations of the response to clutter.
pub struct Responses {
    found: Vec<(Pose, f32)>,
    example_size: f32,
}

impl Responses {
    /// About `count` promising poses, under each of three beliefs about size.
    pub fn promising(&self, count: usize) -> Vec<Pose> {
        let mut chosen = Vec::new();
        let mut choose = |share: usize, bonus: fn(f32) -> f32| {
            let rank = |&(pose, response): &(Pose, f32)| {
                (pose, response + bonus(libm::logf(pose.size() / self.example_size)))
            };
            add_distinct(&mut chosen, best_first(self.found.iter().map(rank)), count.div_ceil(share), 0.65);
        };
        // There are far more small windows than large ones, so a small one must respond more to mean as much.
        choose(2, |log_scale| 2.0 * log_scale);
        choose(4, |_| 0.0);
        choose(4, |log_scale| -3.0 * log_scale.abs());
        chosen
    }

    /// All the poses, strongest first.
    pub fn strongest(&self) -> impl Iterator<Item = Pose> + use<> {
        best_first(self.found.clone())
    }
}

/// One level of the pyramid as cells.
pub struct Level {
    cells: RoundedGrid,
    /// A cell's sides in full-size pixels.
    cell: Point,
}

impl Level {
    /// The levels from that at which objects are `smallest` pixels in size, until none would fit.
    pub fn all(pyramid: &Pyramid, smallest: f32) -> Vec<Self> {
        let finest = Pyramid::level_for(smallest / (CELLS.sqrt() * CELL as f32));
        let level = |level| {
            let (picture, span) = pyramid.level(level);
            let (width, height) = (picture.width() / CELL, picture.height() / CELL);
            (width.min(height) >= 2 && width.max(height) >= 7).then(|| {
                let orientations = Orientations::of(&picture.pixels, CELL);
                Self {
                    cells: RoundedGrid::new(
                        &orientations.normalised(&Background::of_photographs().mean, OVERHANG),
                    ),
                    cell: span * CELL as f32,
                }
            })
        };
        (finest..).map_while(level).collect()
    }
}
