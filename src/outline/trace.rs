//! Masks to polygons.
//!
//! A border is followed crack by crack, a crack being the side that a pixel of the object shares with one outside it.
//! Pixels that touch at a corner are one piece. Each hole is joined by a seam to the border straight above it, so
//! the seam lies inside the object, and the work grows only with the length of the borders.

use super::{Mask, Outline};
use crate::Point;

/// A step of one pixel along a border, from the corner `x`, `y`, with the object on its right.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Crack {
    x: i32,
    y: i32,
    dx: i32,
    dy: i32,
}

impl Crack {
    /// The pixel on the right.
    pub fn inside(self) -> (i32, i32) {
        (self.x + (self.dx - self.dy - 1) / 2, self.y + (self.dx + self.dy - 1) / 2)
    }

    /// The pixel on the left.
    pub fn outside(self) -> (i32, i32) {
        let (x, y) = self.inside();
        (x + self.dy, y - self.dx)
    }

    fn end(self) -> (i32, i32) {
        (self.x + self.dx, self.y + self.dy)
    }

    fn middle(self) -> Point {
        Point::new(self.x as f32 + self.dx as f32 / 2.0, self.y as f32 + self.dy as f32 / 2.0)
    }

    fn next(self, mask: &Mask) -> Self {
        let holds = |(x, y): (i32, i32)| x >= 0 && y >= 0 && mask.contains(x as u32, y as u32);
        let (x, y) = self.end();
        let ahead = Self { x, y, ..self };
        if holds(ahead.outside()) {
            Self { dx: self.dy, dy: -self.dx, ..ahead }
        } else if holds(ahead.inside()) {
            ahead
        } else {
            Self { dx: -self.dy, dy: self.dx, ..ahead }
        }
    }
}

/// Borders as circular lists, which a seam can join in constant time.
struct Borders {
    /// Each crack, with the index of the next.
    links: Vec<(Crack, usize)>,
    /// For each run, the links of the cracks above and below it, once they have been passed.
    run_ends: Vec<[Option<usize>; 2]>,
}

impl Borders {
    /// Adds the border that `start` lies on, and returns the link of `start`.
    fn follow(&mut self, mask: &Mask, start: Crack) -> usize {
        let (first, mut crack) = (self.links.len(), start);
        loop {
            let ((x, y), link) = (crack.inside(), self.links.len());
            if crack.dy == 0 {
                let run = mask.run_at(x as u32, y as u32).expect("the object is on the right");
                self.run_ends[run][usize::from(crack.dx < 0)] = Some(link);
            }
            let next = crack.next(mask);
            self.links.push((crack, if next == start { first } else { link + 1 }));
            if next == start {
                return first;
            }
            crack = next;
        }
    }

    /// Goes from `rim` to `hole`, round it, and back. Both cracks then occur twice.
    fn join(&mut self, rim: usize, hole: usize) {
        let (last, copies) = (self.links.len() - 1, self.links.len());
        self.links.extend([(self.links[hole].0, copies + 1), self.links[rim]]);
        (self.links[rim].1, self.links[last].1) = (hole, copies);
    }

    fn cracks_from(&self, first: usize) -> Vec<Crack> {
        let next = |&link: &usize| Some(self.links[link].1).filter(|&next| next != first);
        std::iter::successors(Some(first), next).map(|link| self.links[link].0).collect()
    }
}

impl Mask {
    /// Polygons along the pixels' edges, one for each piece. Filling them gives this mask back.
    pub fn outline(&self) -> Outline {
        let corners = |cracks: &Vec<Crack>| {
            let mut polygon = Vec::new();
            for (&crack, &next) in cracks.iter().zip(cracks.iter().cycle().skip(1)) {
                if crack.end() != (next.x, next.y) {
                    polygon.extend([crack.middle(), next.middle()]);
                } else if (crack.dx, crack.dy) != (next.dx, next.dy) {
                    polygon.push(Point::new(next.x as f32, next.y as f32));
                }
            }
            polygon
        };
        Outline { polygons: self.borders().iter().map(corners).collect() }
    }

    /// The cracks round each piece and its holes.
    pub(super) fn borders(&self) -> Vec<Vec<Crack>> {
        let mut borders = Borders { links: Vec::new(), run_ends: vec![[None; 2]; self.runs().len()] };
        let mut pieces = Vec::new();
        for (index, run) in self.runs().iter().enumerate() {
            let x = run.x as i32;
            // A border first met above a run is a rim, and one first met below a run is a hole's.
            let above = borders.run_ends[index][0].unwrap_or_else(|| {
                pieces.push(borders.follow(self, Crack { x, y: run.top as i32, dx: 1, dy: 0 }));
                pieces[pieces.len() - 1]
            });
            if borders.run_ends[index][1].is_none() {
                let hole = borders.follow(self, Crack { x: x + 1, y: run.bottom as i32, dx: -1, dy: 0 });
                borders.join(above, hole);
            }
        }
        pieces.into_iter().map(|first| borders.cracks_from(first)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_round_an_island_is_two_polygons() {
        let mask = Mask::from_fn(0..5, 0..5, |x, y| x.abs_diff(2).max(y.abs_diff(2)) != 1);
        let lists: Vec<Vec<f64>> = mask.outline().into();
        let seam_and_hole = [1.5, 0., 1.5, 1., 1., 1., 1., 4., 4., 4., 4., 1., 1.5, 1., 1.5, 0.];
        assert_eq!(lists[0], [&seam_and_hole[..], &[5., 0., 5., 5., 0., 5., 0., 0.]].concat());
        assert_eq!(lists[1..], [[3., 2., 3., 3., 2., 3., 2., 2.]]);
    }

    #[test]
    fn any_mask_comes_back_from_its_outline() {
        let mut random = fastrand::Rng::with_seed(2);
        for percent in 0..=100 {
            let mask = Mask::from_fn(0..23, 0..17, |_, _| random.u8(..100) < percent);
            assert_eq!(mask.outline().mask(23, 17), mask);
        }
    }
}
