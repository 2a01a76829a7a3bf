//! Which of a photo's boxes touch another, without trying every pair: a crowd has thousands.

use crate::Rect;
use crate::order::sort_by_number;

/// Boxes by their left edges, each with a number of the caller's.
pub(super) struct Nearby {
    boxes: Vec<(Rect, usize)>,
    widest: f32,
}

impl Nearby {
    pub fn new(boxes: impl Iterator<Item = (Rect, usize)>) -> Self {
        let mut boxes: Vec<_> = boxes.collect();
        sort_by_number(&mut boxes, |(bounds, _)| bounds.x0);
        Self { widest: boxes.iter().map(|(bounds, _)| bounds.width()).fold(0.0, f32::max), boxes }
    }

    /// The numbers of the boxes that overlap or border on `other`.
    pub fn touching(&self, other: Rect) -> impl Iterator<Item = usize> {
        let first = self.boxes.partition_point(|(bounds, _)| bounds.x0 + self.widest < other.x0);
        (self.boxes[first..].iter().take_while(move |(bounds, _)| bounds.x0 <= other.x1))
            .filter(move |(bounds, _)| {
                bounds.x1 >= other.x0 && bounds.y0 <= other.y1 && bounds.y1 >= other.y0
            })
            .map(|&(_, number)| number)
    }
}
