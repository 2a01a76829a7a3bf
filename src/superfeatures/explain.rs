//! From rounds to steps that a page can draw.

use super::frame::Frame;
use super::parts::Parts;
use super::view::{Round, View};
use crate::Point;
use crate::explanation::{Line, Match, Step};

/// These features, as segments and as keypoints.
fn draw(frame: Frame, parts: &Parts, features: impl Iterator<Item = usize>) -> (Vec<Line>, Vec<Point>) {
    let (segments, keypoints): (Vec<_>, Vec<_>) = features.partition(|&feature| parts.is_segment(feature));
    (
        segments
            .into_iter()
            .map(|feature| parts.segments[feature].ends.map(|end| frame.point(end)))
            .collect(),
        keypoints.into_iter().map(|feature| frame.point(parts.centres[feature])).collect(),
    )
}

/// All the features, and then each round's matches.
pub fn explain(view: &View, image: &Parts, frame: Frame, rounds: &[Round]) -> Vec<Step> {
    let (example_segments, example_keypoints) = draw(view.frame, &view.parts, 0..view.parts.centres.len());
    let (segments, keypoints) = draw(frame, image, 0..image.centres.len());
    let caption = format!(
        "The example has {} segments and {} keypoints. The image has {} and {}.",
        example_segments.len(),
        example_keypoints.len(),
        segments.len(),
        keypoints.len()
    );
    let title = "Features".into();
    let features =
        Step { title, caption, example_segments, example_keypoints, segments, keypoints, ..Step::default() };
    let rounds = rounds.iter().zip(1..).map(|(round, number)| Step {
        title: format!("Round {number}"),
        example_segments: features.example_segments.clone(),
        example_keypoints: features.example_keypoints.clone(),
        ..draw_round(view, image, frame, round)
    });
    std::iter::once(features.clone()).chain(rounds).collect()
}

fn draw_round(view: &View, image: &Parts, frame: Frame, round: &Round) -> Step {
    let matches: Vec<Match> = (view.agreeing(round))
        .map(|(alpha, hypothesis)| Match {
            from: view.frame.point(view.parts.centres[alpha]),
            to: frame.point(image.centres[hypothesis.feature]),
            strength: hypothesis.probability,
        })
        .collect();
    let matched = round.matching.iter().flatten();
    let caption = format!(
        "{} features are matched, and {} of them agree on where the object is and how large.",
        matched.clone().count(),
        matches.len()
    );
    let (segments, keypoints) = draw(frame, image, matched.map(|hypothesis| hypothesis.feature));
    let ellipse = round.ellipse.map(|ellipse| frame.ellipse(ellipse));
    Step {
        caption,
        segments,
        keypoints,
        matches,
        ellipse,
        boxes: vec![frame.to_full(round.bounds)],
        ..Step::default()
    }
}
