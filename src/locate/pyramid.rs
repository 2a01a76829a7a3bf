//! One image at every size, each made when it is first needed.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::pose::Pose;
use crate::kernels::warp::warp;
use crate::plane::Plane;
use crate::{Picture, Point};

const LEVELS_PER_OCTAVE: i32 = 4;
/// Levels below 0 are enlargements, for objects too small to fill their cells.
const FINEST_LEVEL: i32 = -2 * LEVELS_PER_OCTAVE;
const COARSEST_LEVEL: i32 = 28 * LEVELS_PER_OCTAVE;

pub struct Pyramid<'a> {
    pub full: &'a Picture,
    /// The even levels from 2 on, which together take as much memory as the image.
    kept: Vec<OnceCell<Picture>>,
}

impl<'a> Pyramid<'a> {
    pub fn new(full: &'a Picture) -> Self {
        Self { full, kept: vec![OnceCell::new(); COARSEST_LEVEL as usize / 2] }
    }

    /// The level at which one pixel spans most nearly `step` full-size pixels.
    pub fn level_for(step: f32) -> i32 {
        ((libm::log2f(step) * LEVELS_PER_OCTAVE as f32).round() as i32).clamp(FINEST_LEVEL, COARSEST_LEVEL)
    }

    /// A level's image, and the full-size pixels that one of its pixels spans across and down.
    pub fn level(&self, level: i32) -> (Cow<'_, Picture>, Point) {
        let picture = match level {
            0 => Cow::Borrowed(self.full),
            2.. if level % 2 == 0 => {
                Cow::Borrowed(self.kept[level as usize / 2 - 1].get_or_init(|| self.resize(level)))
            }
            _ => Cow::Owned(self.resize(level)),
        };
        let span = |full: usize, own: usize| full as f32 / own as f32;
        let span =
            Point::new(span(self.full.width(), picture.width()), span(self.full.height(), picture.height()));
        (picture, span)
    }

    /// A kept level from which to take samples `step` full-size pixels apart.
    pub fn at_least_as_fine_as(&self, step: f32) -> (Cow<'_, Picture>, Point) {
        self.level((Self::level_for(step) - 1).max(0) / 2 * 2)
    }

    /// What lies in an oriented box, redrawn upright at this size. Past the image's edge, its border repeats.
    pub fn render(&self, frame: &Pose, width: usize, height: usize) -> Plane<[u8; 4]> {
        let (source, span) = self.at_least_as_fine_as(frame.size() / ((width * height) as f32).sqrt());
        let in_source = |point: Point| Point::new(point.x / span.x, point.y / span.y);
        let [across, down] = frame.axes().map(in_source);
        let (across, down) = (across * (1.0 / width as f32), down * (1.0 / height as f32));
        let to_centre = across * ((width - 1) as f32 / 2.0) + down * ((height - 1) as f32 / 2.0);
        let origin = in_source(frame.centre) - to_centre - Point::new(0.5, 0.5);
        warp(&source.pixels, origin, [across, down], width, height)
    }

    fn resize(&self, level: i32) -> Picture {
        // Starting at least an octave up keeps the blur of the levels alike.
        let (source, _) = self.level((level - LEVELS_PER_OCTAVE).max(0) / 2 * 2);
        let step = libm::exp2f(level as f32 / LEVELS_PER_OCTAVE as f32);
        let side = |length: usize| (length as f32 / step).round() as usize;
        source.resample(source.bounds(), side(self.full.width()), side(self.full.height()))
    }
}
