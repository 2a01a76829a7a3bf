//! Why a box won, as steps that a page can draw without knowing the method.
//!
//! All positions are in pixels of the full-size images.

use serde::Serialize;

use crate::{Point, Rect};

/// The stages of one search, in order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// Which of the finder's examples the matches start from.
    pub example: usize,
    /// The last step shows the result.
    pub steps: Vec<Step>,
}

/// What to draw over the example and the searched image at one stage.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// A few words, such as "Round 3".
    pub title: String,
    /// What happened, in a sentence or two.
    pub caption: String,
    /// Boundary segments in the example.
    pub example_segments: Vec<Line>,
    /// Keypoints or patch centres in the example.
    pub example_keypoints: Vec<Point>,
    /// Boundary segments in the searched image.
    pub segments: Vec<Line>,
    /// Keypoints or patch centres in the searched image.
    pub keypoints: Vec<Point>,
    /// Parts of the example, and where each was found.
    pub matches: Vec<Match>,
    /// The shape prior.
    pub ellipse: Option<Ellipse>,
    /// Candidate boxes, best first.
    pub boxes: Vec<Rect>,
    /// Evidence spread over the whole searched image.
    pub heat: Option<Heat>,
}

/// A straight segment between two points.
pub type Line = [Point; 2];

/// One part of the example, found in the searched image.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Match {
    /// The part's place in the example.
    pub from: Point,
    /// Its place in the searched image.
    pub to: Point,
    /// How much the match counts, in 0..1.
    pub strength: f32,
}

/// An ellipse as a canvas draws one.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ellipse {
    /// The middle.
    pub centre: Point,
    /// The half-lengths of the two axes.
    pub radii: [f32; 2],
    /// Radians from the x axis to the first axis, clockwise on screen.
    pub angle: f32,
}

/// A coarse map stretched over the whole image.
#[derive(Clone, Debug, Serialize)]
pub struct Heat {
    /// Cells across.
    pub width: usize,
    /// Cells down.
    pub height: usize,
    /// Values in 0..1, row by row.
    pub values: Vec<f32>,
}
