//! A [`Drawing`] as pixels.

use ab_glyph_rasterizer::{Rasterizer, point};

use super::font::Font;
use super::{Anchor, Drawing, Ink, Mark};
use crate::{Picture, Point, Rect};

/// Pixels to a CSS pixel.
const DENSITY: f32 = 2.0;

impl Drawing {
    /// The figure on white, with two pixels to each of its own.
    pub fn to_picture(&self) -> Picture {
        let [width, height] = [self.width, self.height].map(|side| (side * DENSITY) as usize);
        let font = Font::built_in();
        let mut painter = Painter { sheet: Picture::from_fn(width, height, |_, _| [255; 4]), font };
        painter.draw(self, Point::default());
        painter.sheet
    }
}

struct Painter {
    sheet: Picture,
    font: Font,
}

impl Painter {
    fn draw(&mut self, drawing: &Drawing, origin: Point) {
        let place = |point: &Point| (*point + origin) * DENSITY;
        for mark in &drawing.marks {
            match mark {
                Mark::Fill { corners, ink, opacity } => {
                    self.fill(&corners.iter().map(place).collect::<Vec<_>>(), *ink, *opacity);
                }
                Mark::Line { points, ink, width } => {
                    points.windows(2).for_each(|ends| {
                        self.stroke(place(&ends[0]), place(&ends[1]), *ink, width * DENSITY)
                    });
                }
                Mark::Text { text, at, size, anchor, ink } => {
                    self.write(text, place(at), size * DENSITY, *anchor, *ink)
                }
                Mark::Picture { picture, bounds } => {
                    self.paste(
                        picture,
                        place(&Point::new(bounds.x0, bounds.y0)),
                        bounds.scaled(DENSITY, DENSITY),
                    );
                }
                Mark::Part { drawing, at } => self.draw(drawing, origin + *at),
            }
        }
    }

    fn fill(&mut self, corners: &[Point], ink: Ink, opacity: f32) {
        let Some(bounds) = Rect::around(corners.iter().copied()) else { return };
        let (left, top) = (bounds.x0.floor() - 1.0, bounds.y0.floor() - 1.0);
        let mut coverage = Rasterizer::new(bounds.width() as usize + 4, bounds.height() as usize + 4);
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            coverage.draw_line(point(from.x - left, from.y - top), point(to.x - left, to.y - top));
        }
        coverage.for_each_pixel_2d(|x, y, cover| {
            self.blend(left + x as f32, top + y as f32, ink.rgb(), cover.min(1.0) * opacity)
        });
    }

    fn stroke(&mut self, from: Point, to: Point, ink: Ink, width: f32) {
        let along = (to - from) * (0.5 * width / (to - from).length().max(f32::EPSILON));
        let (across, from, to) = (Point::new(along.y, -along.x), from - along * 0.5, to + along * 0.5);
        self.fill(&[from + across, to + across, to - across, from - across], ink, 1.0);
    }

    fn write(&mut self, text: &str, at: Point, size: f32, anchor: Anchor, ink: Ink) {
        let length = self.font.length(text, size);
        let start = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle | Anchor::Upwards => -length / 2.0,
            Anchor::End => -length,
        };
        // No letter reaches further than this from its baseline.
        let margin = size.ceil() + 1.0;
        let corner = Point::new(start.floor() - margin, -margin);
        let mut coverage = Rasterizer::new((length + 2.0 * margin) as usize, 2 * margin as usize);
        self.font.write(text, size, Point::new(start, 0.0) - corner, &mut coverage);
        coverage.for_each_pixel_2d(|x, y, cover| {
            let (along, down) = (corner.x + x as f32, corner.y + y as f32);
            let (x, y) = if anchor == Anchor::Upwards { (down, -along) } else { (along, down) };
            self.blend(at.x.round() + x, at.y.round() + y, ink.rgb(), cover.min(1.0));
        });
    }

    fn paste(&mut self, picture: &Picture, corner: Point, size: Rect) {
        let scaled = picture.resample(picture.bounds(), size.width() as usize, size.height() as usize);
        for (index, &[red, green, blue, alpha]) in scaled.pixels.values.iter().enumerate() {
            let (x, y) = ((index % scaled.width()) as f32, (index / scaled.width()) as f32);
            self.blend(
                corner.x.round() + x,
                corner.y.round() + y,
                [red, green, blue],
                f32::from(alpha) / 255.0,
            );
        }
    }

    fn blend(&mut self, x: f32, y: f32, colour: [u8; 3], opacity: f32) {
        if x >= 0.0 && y >= 0.0 && (x as usize) < self.sheet.width() && (y as usize) < self.sheet.height() {
            for (under, over) in self.sheet.pixels[(x as usize, y as usize)].iter_mut().zip(colour) {
                *under = (f32::from(*under) + (f32::from(over) - f32::from(*under)) * opacity + 0.5) as u8;
            }
        }
    }
}
