//! One image at every size, each made when it is first needed.

use std::cell::OnceCell;

use crate::{Picture, Point};

pub const LEVELS_PER_OCTAVE: i32 = 4;
/// Levels below 0 are enlargements, for objects too small to fill their cells.
pub const FINEST_LEVEL: i32 = -2 * LEVELS_PER_OCTAVE;
const COARSEST_LEVEL: i32 = 16 * LEVELS_PER_OCTAVE;

pub struct Pyramid<'a> {
    pub full: &'a Picture,
    levels: Vec<OnceCell<Picture>>,
}

impl<'a> Pyramid<'a> {
    pub fn new(full: &'a Picture) -> Self {
        Self { full, levels: vec![OnceCell::new(); (COARSEST_LEVEL - FINEST_LEVEL + 1) as usize] }
    }

    /// How many full-size pixels one pixel of a level spans, before its sides are rounded.
    pub fn step(level: i32) -> f32 {
        libm::exp2f(level as f32 / LEVELS_PER_OCTAVE as f32)
    }

    /// The level whose step is nearest to `step`.
    pub fn level_for(step: f32) -> i32 {
        ((libm::log2f(step) * LEVELS_PER_OCTAVE as f32).round() as i32).clamp(FINEST_LEVEL, COARSEST_LEVEL)
    }

    /// A level's image, and the full-size pixels that one of its pixels spans across and down.
    pub fn level(&self, level: i32) -> (&Picture, Point) {
        let picture = match level {
            0 => self.full,
            _ => self.levels[(level - FINEST_LEVEL) as usize].get_or_init(|| {
                // Starting at least an octave up keeps the blur of the levels alike.
                let (source, _) = self.level((level / LEVELS_PER_OCTAVE - 1).max(0) * LEVELS_PER_OCTAVE);
                let side = |length: usize| (length as f32 / Self::step(level)).round() as usize;
                source.resample(source.bounds(), side(self.full.width()), side(self.full.height()))
            }),
        };
        let span = |full: usize, own: usize| full as f32 / own as f32;
        (
            picture,
            Point::new(span(self.full.width(), picture.width()), span(self.full.height(), picture.height())),
        )
    }
}
