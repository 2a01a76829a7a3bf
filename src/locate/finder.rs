//! Examples in, detections out.

use serde::{Deserialize, Serialize};

use super::exemplar::Exemplar;
use super::pyramid::Pyramid;
use super::search::{Candidate, search};
use super::superfeatures::{self, Switches};
use super::{Explanation, Step};
use crate::{Error, Method, Picture, Rect, Result};

/// How a [`Finder`] searches.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LocateOptions {
    /// By default, the best that is at hand.
    pub method: Option<Method>,
    /// The least score that is reported. By default, [`Finder::default_min_score`].
    pub min_score: Option<f32>,
    /// `paper` only: whether boundary segments are matched.
    pub segments: bool,
    /// `paper` only: whether keypoints are matched.
    pub keypoints: bool,
    /// `paper` only: whether the elliptical prior applies.
    pub prior: bool,
}

impl Default for LocateOptions {
    fn default() -> Self {
        Self { method: None, min_score: None, segments: true, keypoints: true, prior: true }
    }
}

/// A box that shows what to find, or what not to.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Example {
    /// By default, all that is visible of the image.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
    /// What detections of this object are called.
    pub label: String,
    /// Whether this is a look-alike that should not be given the label.
    pub negative: bool,
}

impl Default for Example {
    fn default() -> Self {
        Self { bounds: None, label: "object".into(), negative: false }
    }
}

/// One object found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// In 0..1, and comparable between images.
    pub score: f64,
    /// The label of the examples that it is like.
    pub label: String,
}

/// Learns from a few boxed examples, then searches any number of images.
pub struct Finder {
    options: LocateOptions,
    exemplars: Vec<(Example, Exemplar)>,
    published: Vec<(Example, superfeatures::Model)>,
}

impl Finder {
    /// A finder with no examples yet.
    pub fn new(options: LocateOptions) -> Result<Self> {
        if options.method == Some(Method::Learned) {
            return Err(Error::ModelMissing);
        }
        if options.min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return Err(Error::InvalidInput("the least score must be from 0 to 1".into()));
        }
        Ok(Self { options, exemplars: Vec::new(), published: Vec::new() })
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        self.options.method.unwrap_or(Method::Classic)
    }

    /// The score from which a box means "found".
    pub fn default_min_score(&self) -> f32 {
        if self.method() == Method::Paper { 0.0 } else { 0.5 }
    }

    /// Learns one example. The picture is not kept.
    pub fn add_example(&mut self, picture: &Picture, example: Example) -> Result<()> {
        let bounds = example.bounds.unwrap_or(picture.bounds()).clipped_to(picture.bounds())?;
        if self.method() == Method::Paper {
            let LocateOptions { segments, keypoints, prior, .. } = self.options;
            let model = superfeatures::Model::new(picture, bounds, Switches { segments, keypoints, prior })?;
            self.published.push((example, model));
        } else {
            self.exemplars.push((example, Exemplar::new(picture, bounds)?));
        }
        Ok(())
    }

    /// The objects in a picture, best first.
    pub fn find(&self, picture: &Picture) -> Vec<Detection> {
        let pyramid = Pyramid::new(picture);
        let least = f64::from(self.options.min_score.unwrap_or(self.default_min_score()));
        let mut all: Vec<Detection> = Vec::new();
        for (example, exemplar) in self.exemplars.iter().filter(|(example, _)| !example.negative) {
            all.extend(search(&pyramid, exemplar).into_iter().map(|Candidate { pose, score, .. }| {
                Detection {
                    bounds: pose.bounds().intersection(picture.bounds()),
                    score: (1e4 / (1.0 + libm::exp(-f64::from(score)))).round() / 1e4,
                    label: example.label.clone(),
                }
            }));
        }
        for (example, model) in self.published.iter().filter(|(example, _)| !example.negative) {
            all.extend(model.locate(picture, None).map(|(bounds, score)| Detection {
                bounds,
                score: (f64::from(score) * 1e4).round() / 1e4,
                label: example.label.clone(),
            }));
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<Detection> = Vec::new();
        for detection in all.into_iter().filter(|detection| detection.score >= least) {
            if kept.len() < 20 && kept.iter().all(|better| better.bounds.overlap(detection.bounds) < 0.3) {
                kept.push(detection);
            }
        }
        kept
    }

    /// The stages of a search, for drawing.
    pub fn explain(&self, picture: &Picture) -> Explanation {
        if let Some((_, model)) = self.published.first() {
            let mut steps = Vec::new();
            model.locate(picture, Some(&mut steps));
            return Explanation { example: 0, steps };
        }
        let boxes = self.find(picture).iter().map(|detection| detection.bounds).collect();
        let caption = "The boxes in which the example's gradients match best.".into();
        Explanation {
            example: 0,
            steps: vec![Step { title: "Result".into(), caption, boxes, ..Step::default() }],
        }
    }
}
