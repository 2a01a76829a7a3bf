//! Each kind of part guesses at poses. Guesses need only be near: later stages move and judge them.

pub mod colours;
pub mod gradients;
pub mod keypoints;
pub mod patches;

use crate::locate::pose::Pose;
use crate::order::sort_by_number;

/// Adds to `chosen` up to `count` of the poses, in order, passing over those that repeat a chosen one.
pub fn add_distinct(
    chosen: &mut Vec<Pose>,
    poses: impl IntoIterator<Item = Pose>,
    count: usize,
    overlap: f32,
) {
    let goal = chosen.len().saturating_add(count);
    for pose in poses {
        if chosen.len() == goal {
            break;
        }
        let bounds = pose.bounds();
        // The mirror image in the same place is another guess, unless it is very much the same place.
        let limit = |other: &Pose| if other.mirrored == pose.mirrored { overlap } else { overlap.max(0.8) };
        if chosen.iter().all(|other| other.bounds().overlap(bounds) < limit(other)) {
            chosen.push(pose);
        }
    }
}

/// Poses by falling rank.
pub fn best_first(ranked: impl IntoIterator<Item = (Pose, f32)>) -> impl Iterator<Item = Pose> {
    let mut ranked: Vec<_> = ranked.into_iter().collect();
    sort_by_number(&mut ranked, |&(_, rank)| -rank);
    ranked.into_iter().map(|(pose, _)| pose)
}
