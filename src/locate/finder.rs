//! Examples in, detections out.

use std::sync::{Arc, OnceLock};

use super::backdrop::{flattened, visible};
use super::detector::Detector;
use super::proposals::exemplar::{self, Exemplars, Searches};
use super::pyramid::Pyramid;
use super::training::{TrainingImage, TrainingSet};
use super::{Counts, Detection, Example, Explanation, Findings, LocateOptions, PatchMemory, steps};
use crate::order::sort_by_number;
use crate::superfeatures::{self, Switches};
use crate::{Error, Method, Picture, Rect, Result};

/// For `paper`, whose time grows with each example.
const MOST_EXAMPLES: usize = 500;
/// For `paper`: boxes that overlap this much are one object, which keeps only its best label.
const SAME_OBJECT: f32 = 0.6;

/// Learns from boxed examples and labelled images, then searches any number of images.
///
/// ```
/// use likeness::locate::{Example, Finder, LocateOptions};
/// use likeness::{Picture, Rect};
///
/// let ring_at = |left: f32| {
///     Picture::from_fn(240, 120, |x, y| match (x as f32 - left - 40.0).hypot(y as f32 - 60.0) {
///         25.0..40.0 => [200, 30, 30, 255],
///         _ => [240; 4],
///     })
/// };
/// let mut finder = Finder::new(LocateOptions::default(), None)?;
/// let bounds = Some(Rect::new(20.0, 20.0, 100.0, 100.0));
/// finder.add_example(&ring_at(20.0), Example { bounds, ..Example::default() })?;
///
/// let found = finder.find(&ring_at(140.0))?;
/// assert!(found[0].bounds.overlap(Rect::new(140.0, 20.0, 220.0, 100.0)) > 0.8);
/// # Ok::<(), likeness::Error>(())
/// ```
pub struct Finder {
    options: LocateOptions,
    method: Method,
    memory: Option<Arc<PatchMemory>>,
    /// The examples, for `paper`.
    models: Vec<(Example, superfeatures::Model)>,
    /// For `classic` and `learned`: all that was given, and what it teaches, which is learned when first needed.
    training: TrainingSet,
    boxes: usize,
    detector: OnceLock<Result<Detector>>,
    exemplars: OnceLock<Exemplars>,
}

impl Finder {
    /// A finder with no examples yet. The `learned` method needs `memory`, which holds the network.
    pub fn new(options: LocateOptions, memory: Option<Arc<PatchMemory>>) -> Result<Self> {
        let method = options.method.unwrap_or(Method::best(memory.is_some()));
        let memory = if method == Method::Learned { Some(memory.ok_or(Error::ModelMissing)?) } else { None };
        if options.min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return Err(Error::InvalidInput("the least score must be from 0 to 1".into()));
        }
        Ok(Self {
            options,
            method,
            memory,
            models: Vec::new(),
            training: TrainingSet::default(),
            boxes: 0,
            detector: OnceLock::new(),
            exemplars: OnceLock::new(),
        })
    }

    /// A finder that searches with a detector, by its method. Examples that are added later replace the detector.
    pub fn from_detector(
        detector: Detector,
        options: LocateOptions,
        memory: Option<Arc<PatchMemory>>,
    ) -> Result<Self> {
        if options.method.is_some_and(|method| method != detector.method()) {
            let method = format!("{:?}", detector.method()).to_lowercase();
            return Err(Error::InvalidInput(format!(
                "the detector is for the {method} method, and runs by no other"
            )));
        }
        let finder = Self::new(LocateOptions { method: Some(detector.method()), ..options }, memory)?;
        finder.memory.iter().try_for_each(|memory| detector.check_weights(memory))?;
        Ok(Self { detector: Ok(detector).into(), ..finder })
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The score from which a box means "found". The paper's method has no such score: it always gives a box.
    pub fn default_min_score(&self) -> f32 {
        if self.method == Method::Paper { 0.0 } else { 0.5 }
    }

    /// Adds one example. Other objects in its picture need no box. The picture's alpha channel, if it has one, is the
    /// object's outline.
    pub fn add_example(&mut self, picture: &Picture, example: Example) -> Result<()> {
        if self.method != Method::Paper {
            let image = TrainingImage::new(picture, &[example], false, self.boxes)?;
            exemplar::check(&image, &image.objects[0])?;
            self.add(image);
            return Ok(());
        }
        if self.models.len() == MOST_EXAMPLES {
            return Err(Error::TooLarge(format!("the paper method takes at most {MOST_EXAMPLES} examples")));
        }
        let bounds = example.bounds.unwrap_or(picture.bounds()).clipped_to(picture.bounds())?;
        let bounds = visible(picture, bounds).ok_or(Error::NoVisiblePixels)?.intersection(bounds);
        let LocateOptions { segments, keypoints, prior, .. } = self.options;
        let model = superfeatures::Model::new(
            &*flattened(picture)?,
            bounds,
            Switches { segments, keypoints, prior },
        )?;
        self.models.push((example, model));
        Ok(())
    }

    /// Adds a wholly labelled picture: whatever has no box in it is background. Boxes outside it are passed over.
    pub fn add_labelled(&mut self, picture: &Picture, boxes: &[Example]) -> Result<()> {
        self.refuse_paper()?;
        let is_seen = |example: &&Example| {
            let bounds = example.bounds.unwrap_or(picture.bounds()).clipped_to(picture.bounds());
            bounds.is_ok_and(|bounds| {
                bounds.width().min(bounds.height()) >= 1.0 && visible(picture, bounds).is_some()
            })
        };
        let boxes: Vec<Example> = boxes.iter().filter(is_seen).cloned().collect();
        self.add(TrainingImage::new(picture, &boxes, true, self.boxes)?);
        Ok(())
    }

    /// What has been learned. Fails if there was no box to learn from, or the method is `paper`.
    pub fn detector(&self) -> Result<&Detector> {
        self.refuse_paper()?;
        self.detector
            .get_or_init(|| Detector::fit(&self.training, self.memory.as_deref()))
            .as_ref()
            .map_err(Error::clone)
    }

    /// The objects in a picture, best first. Fails if it is wholly transparent.
    pub fn find(&self, picture: &Picture) -> Result<Vec<Detection>> {
        Ok(self.search(picture)?.detections)
    }

    /// As [`Self::find`], with the number of objects of each label.
    pub fn search(&self, picture: &Picture) -> Result<Findings> {
        let picture = flattened(picture)?;
        let found = if self.method == Method::Paper {
            self.find_by_paper(&picture)
        } else {
            let (detector, pyramid) = (self.detector()?, Pyramid::new(&picture));
            let of_exemplars = self.search_for_exemplars(&pyramid).map(|searches| searches.opinions());
            let proposals =
                detector.propose(&pyramid, self.memory.as_deref(), &of_exemplars.unwrap_or_default());
            let found = detector
                .decide(&proposals, &pyramid, self.memory.as_deref(), self.exemplars().is_complete)
                .into_iter();
            found.map(|found| (found.bounds, found.score, &detector.labels()[found.label])).collect()
        };
        let least = self.options.min_score.unwrap_or(self.default_min_score());
        let detection = |(bounds, score, label): (Rect, f32, &String)| Detection {
            bounds,
            // Rounded, so that JSON and JavaScript show the same short number.
            score: (f64::from(score) * 1e4).round() / 1e4,
            label: label.clone(),
            outline: None,
        };
        let (mut detections, mut counts): (Vec<_>, _) =
            (found.into_iter().map(detection).collect(), Counts::default());
        let of_paper =
            self.models.iter().filter(|(example, _)| !example.negative).map(|(example, _)| &example.label);
        of_paper
            .chain(self.detector().map_or(&[][..], Detector::labels))
            .for_each(|label| counts.add(label, 0));
        for Detection { label, score, .. } in &detections {
            counts.add(label, usize::from(*score as f32 >= self.default_min_score()));
        }
        detections.retain(|detection| detection.score as f32 >= least);
        Ok(Findings { detections, counts })
    }

    /// The stages of a search, for drawing.
    pub fn explain(&self, picture: &Picture) -> Result<Explanation> {
        let picture = flattened(picture)?;
        if self.method == Method::Paper {
            return Ok(self.explain_by_paper(&picture));
        }
        let (detector, pyramid, memory) = (self.detector()?, Pyramid::new(&picture), self.memory.as_deref());
        let searches = self.search_for_exemplars(&pyramid);
        let proposals = detector.propose(
            &pyramid,
            memory,
            &searches.as_ref().map(Searches::opinions).unwrap_or_default(),
        );
        let mut explanation = searches.map(|searches| searches.explain()).unwrap_or_default();
        explanation.steps.splice(0..0, steps::dense(detector, &pyramid, memory, &proposals));
        explanation.steps.push(steps::result(
            &detector.decide(&proposals, &pyramid, memory, self.exemplars().is_complete),
            self.default_min_score(),
        ));
        Ok(explanation)
    }

    fn add(&mut self, image: TrainingImage) {
        self.boxes += image.objects.len();
        self.training.add(image);
        (self.detector, self.exemplars) = Default::default();
    }

    fn search_for_exemplars<'a>(&'a self, pyramid: &'a Pyramid<'a>) -> Option<Searches<'a>> {
        self.exemplars().search(pyramid, self.memory.as_deref())
    }

    fn exemplars(&self) -> &Exemplars {
        self.exemplars.get_or_init(|| Exemplars::new(&self.training, self.memory.as_deref()))
    }

    fn refuse_paper(&self) -> Result<()> {
        if self.method == Method::Paper {
            return Err(Error::InvalidInput(
                "the paper method learns only from examples, and has no detector".into(),
            ));
        }
        Ok(())
    }

    /// Each example's one box, unless a better one claims the same object.
    fn find_by_paper(&self, picture: &Picture) -> Vec<(Rect, f32, &String)> {
        let mut found: Vec<_> = self
            .models
            .iter()
            .filter_map(|(example, model)| Some((model.locate(picture, None)?, example)))
            .collect();
        sort_by_number(&mut found, |&((_, score), _)| -score);
        let mut claimed: Vec<Rect> = Vec::new();
        found.retain(|&((bounds, _), example)| {
            let is_free = claimed.iter().all(|better| better.overlap(bounds) < SAME_OBJECT);
            claimed.extend(is_free.then_some(bounds));
            is_free && !example.negative
        });
        found.into_iter().map(|((bounds, score), example)| (bounds, score, &example.label)).collect()
    }

    fn explain_by_paper(&self, picture: &Picture) -> Explanation {
        let positives = self.models.iter().enumerate().filter(|(_, (example, _))| !example.negative);
        let runs = positives.map(|(example, (_, model))| {
            let mut steps = Vec::new();
            let score = model.locate(picture, Some(&mut steps)).map_or(0.0, |(_, score)| score);
            (score, Explanation { example, steps })
        });
        runs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, explanation)| explanation).unwrap_or_default()
    }
}
