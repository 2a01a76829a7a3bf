//! Where an object lies in an image, and which way it faces.

use crate::{Point, Rect};

/// A box that may be turned and mirrored. Its own coordinates run from -½ to ½ along each side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub centre: Point,
    pub width: f32,
    pub height: f32,
    /// Radians, clockwise on screen, applied after mirroring.
    pub angle: f32,
    pub mirrored: bool,
}

impl Pose {
    pub fn upright(bounds: Rect) -> Self {
        Self {
            centre: bounds.centre(),
            width: bounds.width(),
            height: bounds.height(),
            angle: 0.0,
            mirrored: false,
        }
    }

    /// The side of a square of the same area.
    pub fn size(&self) -> f32 {
        (self.width * self.height).sqrt()
    }

    /// The image offsets that span the object, from its left to its right and from its top to its bottom.
    pub fn axes(&self) -> [Point; 2] {
        let (sine, cosine) = libm::sincosf(self.angle);
        let width = if self.mirrored { -self.width } else { self.width };
        [Point::new(cosine, sine) * width, Point::new(-sine, cosine) * self.height]
    }

    /// The image position of a point in the object's own coordinates.
    pub fn place(&self, own: Point) -> Point {
        let [across, down] = self.axes();
        self.centre + across * own.x + down * own.y
    }

    /// The pose of a box given in the object's own coordinates.
    pub fn part(&self, own: Rect) -> Self {
        Self {
            centre: self.place(own.centre()),
            width: self.width * own.width(),
            height: self.height * own.height(),
            ..*self
        }
    }

    /// The object's own coordinates of image positions.
    pub fn to_own(self) -> impl Fn(Point) -> Point {
        let [across, down] = self.axes();
        let (across, down) =
            (across * (1.0 / (self.width * self.width)), down * (1.0 / (self.height * self.height)));
        move |point| {
            let Point { x, y } = point - self.centre;
            Point::new(x * across.x + y * across.y, x * down.x + y * down.y)
        }
    }

    /// The upright box around a shape between the pose's rectangle and its ellipse, since an object may be either.
    pub fn bounds(&self) -> Rect {
        let [across, down] = self.axes();
        let extent = |a: f32, b: f32| {
            let (rectangle, ellipse) = (a.abs() + b.abs(), Point::new(a, b).length());
            0.4 * rectangle + 0.6 * ellipse
        };
        Rect::about(self.centre, extent(across.x, down.x), extent(across.y, down.y))
    }
}
