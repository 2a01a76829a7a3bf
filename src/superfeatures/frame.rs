//! Working images, and the way from their pixels back to full size.

use crate::explanation::Ellipse;
use crate::{Picture, Point, Rect};

/// Where a working image lies in its full-size one.
#[derive(Clone, Copy)]
pub struct Frame {
    origin: Point,
    /// The size of a working pixel. Its width is negative in a mirror image.
    pixel: Point,
}

impl Frame {
    pub fn resample(picture: &Picture, region: Rect, scale: f32) -> (Picture, Self) {
        let working = picture.resample_by(region, scale);
        let pixel =
            Point::new(region.width() / working.width() as f32, region.height() / working.height() as f32);
        (working, Self { origin: Point::new(region.x0, region.y0), pixel })
    }

    pub fn mirrored(self, working: &Picture) -> (Picture, Self) {
        let (width, height) = (working.width(), working.height());
        let frame = Self {
            origin: self.point(Point::new(width as f32, 0.0)),
            pixel: Point::new(-self.pixel.x, self.pixel.y),
        };
        (Picture::from_fn(width, height, |x, y| working.pixel(width - 1 - x, y)), frame)
    }

    pub fn to_working(self, bounds: Rect) -> Rect {
        moved(bounds, |Point { x, y }| {
            Point::new((x - self.origin.x) / self.pixel.x, (y - self.origin.y) / self.pixel.y)
        })
    }

    pub fn to_full(self, bounds: Rect) -> Rect {
        moved(bounds, |corner| self.point(corner))
    }

    pub fn point(self, point: Point) -> Point {
        self.origin + Point::new(point.x * self.pixel.x, point.y * self.pixel.y)
    }

    pub fn ellipse(self, Ellipse { centre, radii, angle }: Ellipse) -> Ellipse {
        Ellipse { centre: self.point(centre), radii: radii.map(|radius| radius * self.pixel.y), angle }
    }
}

fn moved(Rect { x0, y0, x1, y1 }: Rect, map: impl Fn(Point) -> Point) -> Rect {
    Rect::around([Point::new(x0, y0), Point::new(x1, y1)].map(map)).expect("a box has corners")
}
