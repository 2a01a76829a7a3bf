//! From one exemplar to scored poses.

use super::exemplar::Exemplar;
use super::pose::Pose;
use super::pyramid::Pyramid;
use super::templates::Level;

pub struct Candidate {
    pub pose: Pose,
    pub score: f32,
}

pub fn search(pyramid: &Pyramid, exemplar: &Exemplar) -> Vec<Candidate> {
    let size = exemplar.pose.size();
    let image_size = pyramid.full.bounds().area().sqrt();
    let smallest = (size / 4.0).max(image_size / 14.0).clamp(32.0, 56.0).min(0.75 * size).max(9.0);
    let mut candidates = Vec::new();
    for level in Level::all(pyramid, smallest) {
        for peak in exemplar.templates.iter().flat_map(|template| level.peaks(template, 8)) {
            let score = 1.5 * (peak.response - 4.0) + libm::logf(peak.pose.size() / image_size)
                - 3.0 * peak.pose.angle.abs();
            candidates.push(Candidate { pose: peak.pose, score });
        }
    }
    candidates
}
