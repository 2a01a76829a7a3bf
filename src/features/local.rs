//! Colours, edges and HOG on a grid of patches, and a descriptor of each patch that needs no network.

use std::sync::Arc;

use super::gradients::{Background, CHANNELS, Grid, Orientations};
use super::map::Direction;
use crate::nn::dinov2::DIMENSIONS;
use crate::plane::Plane;

/// Pixels along a patch.
pub const PIXELS: usize = 8;
/// Cells of colour along a patch.
pub const FINE: usize = 4;
/// Cells of HOG along a patch.
pub const HALF: usize = 2;

/// Luma and two colour differences, in grey levels.
pub type Colour = [f32; 3];

/// Luma, red against green, and yellow against blue.
pub fn opponent([red, green, blue]: [f32; 3]) -> Colour {
    [(red + 2.0 * green + blue) / 4.0, red - green, (red + green) / 2.0 - blue]
}

/// What is measured in a picture of [`PIXELS`] to a patch.
pub struct Cells {
    /// [`FINE`] to a patch.
    pub colours: Plane<Colour>,
    /// Likewise, the strength of the gradient in grey levels.
    pub edges: Plane,
    /// [`HALF`] to a patch.
    pub hog: Grid,
}

impl Cells {
    pub fn new(pixels: &Plane<[u8; 4]>) -> Self {
        let block = |x: usize, y: usize| [0, 1, 2, 3].map(|k| (2 * x + k % 2, 2 * y + k / 2));
        let slope = |(x, y): (usize, usize)| {
            let step =
                |a: [u8; 4], b: [u8; 4]| (0..3).map(|c| u16::from(a[c].abs_diff(b[c]))).max().unwrap_or(0);
            step(pixels[(x.saturating_sub(1), y)], pixels[((x + 1).min(pixels.width - 1), y)])
                + step(pixels[(x, y.saturating_sub(1))], pixels[(x, (y + 1).min(pixels.height - 1))])
        };
        let (width, height) = (pixels.width / 2, pixels.height / 2);
        let colour = |x, y| {
            let four = block(x, y).map(|at| pixels[at]);
            opponent(
                [0, 1, 2].map(|c| f32::from(four.iter().map(|pixel| u16::from(pixel[c])).sum::<u16>()) / 4.0),
            )
        };
        Self {
            colours: Plane::from_fn(width, height, colour),
            edges: Plane::from_fn(width, height, |x, y| {
                f32::from(block(x, y).map(slope).iter().sum::<u16>()) / 4.0
            }),
            hog: hog(pixels),
        }
    }

    /// For each patch: its colours and roughness, the HOG near it, and the coarse HOG and colours further out.
    pub fn descriptors(&self) -> Arc<[Direction]> {
        let (columns, rows) = (self.colours.width / FINE, self.colours.height / FINE);
        let cells =
            |x: usize, y: usize| (0..FINE * FINE).map(move |k| (FINE * x + k % FINE, FINE * y + k / FINE));
        let means = Plane::from_fn(columns, rows, |x, y| {
            [0, 1, 2].map(|c| cells(x, y).map(|at| self.colours[at][c]).sum::<f32>() / (FINE * FINE) as f32)
        });
        let near = Plane::from_fn(self.hog.width, self.hog.height, |x, y| -> [f32; CHANNELS] {
            std::array::from_fn(|channel| self.hog.row(channel, y)[x])
        });
        let far = Plane::from_fn(columns, rows, |x, y| {
            let four = [0, 1, 2, 3].map(|k| near[(2 * x + k % 2, 2 * y + k / 2)]);
            [0, 2, 4, 6].map(|c| {
                four.iter().map(|cell| cell[c] + 0.5 * (cell[c + 1] + cell[(c + 7) % 8])).sum::<f32>()
            })
        });
        let within = |at: usize, back: usize, length: usize| at.saturating_sub(back).min(length - 1);
        let mut values = Vec::with_capacity(DIMENSIONS);
        let describe = |index: usize| {
            let (x, y) = (index % columns, index / columns);
            let (mut colours, mut roughness) = ([0.0; 75], [0.0; 6]);
            for at in cells(x, y) {
                add_colour(&mut colours, self.colours[at]);
                let (bin, share) = between(1.6 * self.edges[at].sqrt().sqrt() - 1.0, roughness.len());
                roughness[bin] += 1.0 - share;
                roughness[bin + 1] += share;
            }
            values.clear();
            values.extend(colours.map(|count| 0.18 * count.sqrt()));
            values.extend(roughness.map(|count| 0.12 * count.sqrt()));
            for k in 0..16 {
                let at = (within(2 * x + k % 4, 1, near.width), within(2 * y + k / 4, 1, near.height));
                values.extend(near[at].map(|value| 0.3 * value));
            }
            for k in 0..25 {
                let at = (within(x + k % 5, 2, columns), within(y + k / 5, 2, rows));
                values.extend(far[at].map(|value| 0.05 * value));
                let change = |c: usize| means[at][c] - means[(x, y)][c];
                values.extend([0, 1, 2].map(change).map(|change| 0.2 * change / (change.abs() + 40.0)));
            }
            Direction::of(values.as_slice().try_into().expect("the parts fill a descriptor"))
        };
        (0..columns * rows).map(describe).collect()
    }
}

/// HOG with [`HALF`] cells to a patch.
pub fn hog(pixels: &Plane<[u8; 4]>) -> Grid {
    Orientations::of(pixels, PIXELS / HALF).normalised(&Background::of_photographs().mean, 0)
}

/// Shares a colour between the nearest of 3 x 5 x 5 bins, which are narrowest near grey.
pub fn add_colour(bins: &mut [f32; 75], [luma, red_green, yellow_blue]: Colour) {
    let chroma = |value: f32| between(2.0 + 2.6 * value / (value.abs() + 35.0), 5);
    let ((l, light), (a, red), (b, yellow)) =
        (between(luma / 100.0 - 0.2, 3), chroma(red_green), chroma(yellow_blue));
    for (l, light) in [(l, 1.0 - light), (l + 1, light)] {
        for (a, red) in [(a, 1.0 - red), (a + 1, red)] {
            bins[l * 25 + a * 5 + b] += light * red * (1.0 - yellow);
            bins[l * 25 + a * 5 + b + 1] += light * red * yellow;
        }
    }
}

/// The bin below a position among `bins`, and the share of the one above.
fn between(at: f32, bins: usize) -> (usize, f32) {
    let at = at.clamp(0.0, bins as f32 - 1.001);
    (at as usize, at - (at as usize) as f32)
}
