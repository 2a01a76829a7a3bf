//! From working pixels back to full size, and from rounds to steps that a page can draw.

use super::parts::Parts;
use super::{Model, Round};
use crate::explanation::{Ellipse, Line, Match, Step};
use crate::{Picture, Point, Rect};

/// Where a working image lies in its full-size one.
#[derive(Clone, Copy)]
pub struct Frame {
    origin: Point,
    /// The size of a working pixel.
    pixel: Point,
}

impl Frame {
    pub fn resample(picture: &Picture, region: Rect, scale: f32) -> (Picture, Self) {
        let working = picture.resample_by(region, scale);
        let pixel =
            Point::new(region.width() / working.width() as f32, region.height() / working.height() as f32);
        (working, Self { origin: Point::new(region.x0, region.y0), pixel })
    }

    pub fn to_working(self, Rect { x0, y0, x1, y1 }: Rect) -> Rect {
        let Point { x, y } = self.origin;
        Rect::new(x0 - x, y0 - y, x1 - x, y1 - y).scaled(1.0 / self.pixel.x, 1.0 / self.pixel.y)
    }

    pub fn to_full(self, Rect { x0, y0, x1, y1 }: Rect) -> Rect {
        let [first, last] = self.line([Point::new(x0, y0), Point::new(x1, y1)]);
        Rect::new(first.x, first.y, last.x, last.y)
    }

    fn point(self, point: Point) -> Point {
        self.origin + Point::new(point.x * self.pixel.x, point.y * self.pixel.y)
    }

    fn line(self, ends: Line) -> Line {
        ends.map(|end| self.point(end))
    }

    fn ellipse(self, Ellipse { centre, radii, angle }: Ellipse) -> Ellipse {
        Ellipse { centre: self.point(centre), radii: radii.map(|radius| radius * self.pixel.x), angle }
    }

    /// These features, as segments and as keypoints.
    fn draw(self, parts: &Parts, features: impl Iterator<Item = usize>) -> (Vec<Line>, Vec<Point>) {
        let (segments, keypoints): (Vec<_>, Vec<_>) =
            features.partition(|&feature| feature < parts.segments.len());
        (
            segments.into_iter().map(|feature| self.line(parts.extent(feature))).collect(),
            keypoints.into_iter().map(|feature| self.point(parts.centres[feature])).collect(),
        )
    }
}

/// All the features, and then each round's matches.
pub fn explain(model: &Model, image: &Parts, frame: Frame, rounds: &[Round]) -> Vec<Step> {
    let (example_segments, example_keypoints) = model.frame.draw(&model.parts, 0..model.parts.centres.len());
    let (segments, keypoints) = frame.draw(image, 0..image.centres.len());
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
        ..draw_round(model, image, frame, round)
    });
    std::iter::once(features.clone()).chain(rounds).collect()
}

fn draw_round(model: &Model, image: &Parts, frame: Frame, round: &Round) -> Step {
    let labels = round.matching.iter().flatten();
    let likeliest = labels.clone().map(|label| label.probability).fold(0.0, f64::max);
    let matches: Vec<Match> = (round.matching.iter().zip(&model.parts.centres))
        .filter_map(|(label, &from)| {
            label.map(|label| Match {
                from: model.frame.point(from),
                to: frame.point(image.centres[label.feature]),
                strength: (label.probability / likeliest) as f32,
            })
        })
        .collect();
    let (segments, keypoints) = frame.draw(image, labels.map(|label| label.feature));
    let inside =
        round.ellipse.map(|_| format!(", {} of them inside the ellipse", round.detected(image).count()));
    let caption = format!(
        "{} features are matched{}. They keep {:.0}% of the example's connections.",
        matches.len(),
        inside.unwrap_or_default(),
        100.0 * model.connections_kept(image, round)
    );
    let ellipse = round.ellipse.map(|ellipse| frame.ellipse(ellipse));
    let boxes = round.bounds(image).map(|bounds| frame.to_full(bounds)).into_iter().collect();
    Step { caption, segments, keypoints, matches, ellipse, boxes, ..Step::default() }
}
