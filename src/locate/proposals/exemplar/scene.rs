//! What is measured in a searched image once, for all examples.

use super::patches::{FeatureMap, PatchMemory};
use super::sources::gradients::Level;
use super::sources::keypoints;
use crate::features::sift::Sift;
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::{Point, Rect};

/// Patches in the first look at an image, and in each closer one.
const WHOLE_PATCHES: f32 = 640.0;
const CLOSER_PATCHES: f32 = 360.0;

pub struct Scene<'a> {
    pub pyramid: &'a Pyramid<'a>,
    pub levels: Vec<Level>,
    pub keypoints: Sift,
    /// The whole image first, then the places that were worth a closer look. Empty without the network.
    pub looks: Vec<FeatureMap>,
    memory: Option<&'a PatchMemory>,
}

impl<'a> Scene<'a> {
    /// Prepares an opaque picture for a search for objects of at least `smallest` pixels.
    pub fn new(pyramid: &'a Pyramid<'a>, smallest: f32, memory: Option<&'a PatchMemory>) -> Self {
        let picture = pyramid.full;
        let looks =
            memory.iter().map(|memory| memory.map(picture, picture.bounds(), WHOLE_PATCHES)).collect();
        Self {
            levels: Level::all(pyramid, smallest),
            keypoints: keypoints::detect(pyramid),
            pyramid,
            looks,
            memory,
        }
    }

    pub fn bounds(&self) -> Rect {
        self.pyramid.full.bounds()
    }

    /// Runs the network on a square around a pose, unless it has already.
    pub fn look_closer(&mut self, pose: &Pose) -> Option<&FeatureMap> {
        let bounds = pose.bounds();
        let wanted = (2.4 * pose.size()).max(1.7 * bounds.width().max(bounds.height())).max(48.0);
        // Squares come from a fixed set, so that a later search finds them remembered.
        let side = libm::exp2f((2.0 * libm::log2f(wanted)).round() / 2.0);
        let snap = |at: f32| (at / side * 6.0).round() * side / 6.0;
        let region = Rect::about(Point::new(snap(pose.centre.x), snap(pose.centre.y)), side, side)
            .intersection(self.bounds());
        let patches = CLOSER_PATCHES * region.area() / (side * side);
        if patches < 16.0 || self.looks.iter().any(|look| look.region == region) {
            return None;
        }
        self.looks.push(self.memory?.map(self.pyramid.full, region, patches));
        self.looks.last()
    }
}
