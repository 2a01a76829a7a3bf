//! A search retold as steps, to show why its boxes won.

use super::PatchMemory;
use super::detector::{Detector, Found};
use super::proposals::Proposal;
use super::proposals::dense::Features;
use super::pyramid::Pyramid;
use crate::explanation::{Heat, Step};
use crate::plane::Plane;

/// The most cells along a map of heat, and the most weak proposals shown.
const HEAT_SIDE: usize = 96;
const WEAK_BOXES: usize = 12;

/// The dense source's steps.
pub fn dense(
    detector: &Detector,
    pyramid: &Pyramid,
    memory: Option<&PatchMemory>,
    proposals: &[Proposal],
) -> [Step; 2] {
    let image = pyramid.full.bounds();
    let windows = detector.dense.scales.base().windows(image, usize::MAX, 0);
    let shrink = (HEAT_SIDE as f32 / windows[0].columns.max(windows[0].rows) as f32).min(1.0);
    let [width, height] =
        [windows[0].columns, windows[0].rows].map(|side| (side as f32 * shrink).ceil() as usize);
    let mut heat = Plane::filled(width, height, 0.0_f32);
    for window in detector.dense.windows_at(detector.dense.scales.base(), image) {
        let features = Features::new(pyramid, window, memory);
        for (index, likeness) in detector.dense.likeness(&features).values.into_iter().enumerate() {
            let at = features.map.centre(index);
            let cell =
                ((at.x / image.x1 * width as f32) as usize, (at.y / image.y1 * height as f32) as usize);
            heat[cell] = heat[cell].max(likeness.min(1.0));
        }
    }
    let opinions = || proposals.iter().filter_map(|proposal| proposal.dense);
    let likely = opinions().filter(|opinion| opinion.score > 0.25).count();
    [
        Step {
            title: "Similarity".into(),
            caption: "The image is cut into patches, about three across an example. The brighter a patch, the more it \
                      is like the examples and unlike their background."
                .into(),
            heat: Some(Heat { width, height, values: heat.values }),
            ..Step::default()
        },
        Step {
            title: "Proposals".into(),
            caption: "From that map, the examples' colours and their outlines at several turns, every spot proposes \
                      a box. Those that agree are merged."
                .into(),
            boxes: opinions().take(likely + WEAK_BOXES).map(|opinion| opinion.bounds).collect(),
            ..Step::default()
        },
    ]
}

/// The last step.
pub fn result(found: &[Found], threshold: f32) -> Step {
    let count = found.iter().filter(|found| found.score >= threshold).count();
    let caption = match (found.first(), count) {
        (None, _) => "Nothing in this image could be the object.".into(),
        (Some(best), 0) => format!("The best box scores {:.2}, too little to count as found.", best.score),
        (Some(best), _) => format!(
            "Each proposal is scored by the evidence for it, its size, its neighbours and how like the examples it is, \
             and takes one label. {count} {} as found, and the best scores {:.2}.",
            if count == 1 { "counts" } else { "count" },
            best.score
        ),
    };
    let boxes = found.iter().take(count.max(1)).map(|found| found.bounds).collect();
    Step { title: "Result".into(), caption, boxes, ..Step::default() }
}
