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

    /// The upright box of the inscribed ellipse: few objects reach their corners.
    pub fn bounds(&self) -> Rect {
        let [across, down] = self.axes();
        Rect::about(self.centre, Point::new(across.x, down.x).length(), Point::new(across.y, down.y).length())
    }
}
