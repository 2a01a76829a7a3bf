//! Examples in, detections out.

use std::sync::Arc;

use super::backdrop::{flattened, visible};
use super::exemplar::Exemplar;
use super::sweep::Sweep;
use super::{Detection, Example, Explanation, LocateOptions, PatchMemory};
use crate::order::sort_by_number;
use crate::superfeatures::{self, Switches};
use crate::{Error, Method, Picture, Rect, Result};

/// Time grows with each example, and a dozen for a label is plenty.
const MOST_EXAMPLES: usize = 500;
/// Boxes that overlap this much are one object, which keeps only its best label.
const SAME_OBJECT: f32 = 0.6;

/// Learns from a few boxed examples, then searches any number of images.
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
    /// The examples, for `classic` and `learned`.
    exemplars: Vec<(Example, Exemplar)>,
}

impl Finder {
    /// A finder with no examples yet. The `learned` method needs `memory`, which holds the network.
    pub fn new(options: LocateOptions, memory: Option<Arc<PatchMemory>>) -> Result<Self> {
        let method = options.method.unwrap_or(Method::best(memory.is_some()));
        let memory = if method == Method::Learned { Some(memory.ok_or(Error::ModelMissing)?) } else { None };
        if options.min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return Err(Error::InvalidInput("the least score must be from 0 to 1".into()));
        }
        Ok(Self { options, method, memory, models: Vec::new(), exemplars: Vec::new() })
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The score from which a box means "found". The paper's method has no such score: it always gives a box.
    pub fn default_min_score(&self) -> f32 {
        if self.method == Method::Paper { 0.0 } else { 0.5 }
    }

    /// Learns one example. The picture is not kept. Its alpha channel, if it has one, is the object's outline.
    pub fn add_example(&mut self, picture: &Picture, example: Example) -> Result<()> {
        if self.models.len() + self.exemplars.len() == MOST_EXAMPLES {
            return Err(Error::TooLarge(format!("a search takes at most {MOST_EXAMPLES} examples")));
        }
        let bounds = example.bounds.unwrap_or(picture.bounds()).clipped_to(picture.bounds())?;
        let bounds = visible(picture, bounds).ok_or(Error::NoVisiblePixels)?.intersection(bounds);
        if self.method == Method::Paper {
            let LocateOptions { segments, keypoints, prior, .. } = self.options;
            let model = superfeatures::Model::new(
                &*flattened(picture)?,
                bounds,
                Switches { segments, keypoints, prior },
            )?;
            self.models.push((example, model));
        } else {
            self.exemplars.push((example, Exemplar::new(picture, bounds, self.memory.as_deref())?));
        }
        Ok(())
    }

    /// The objects in a picture, best first. Fails if it is wholly transparent.
    pub fn find(&self, picture: &Picture) -> Result<Vec<Detection>> {
        let picture = flattened(picture)?;
        let mut found: Vec<(Rect, f32, &Example)> = if self.method == Method::Paper {
            self.models
                .iter()
                .filter_map(|(example, model)| {
                    model.locate(&picture, None).map(|(bounds, score)| (bounds, score, example))
                })
                .collect()
        } else {
            let finds = self.sweep(&picture).finds().into_iter();
            finds.map(|find| (find.bounds, find.score, &self.exemplars[find.example].0)).collect()
        };
        sort_by_number(&mut found, |&(_, score, _)| -score);

        let least = self.options.min_score.unwrap_or(self.default_min_score());
        let mut claimed: Vec<Rect> = Vec::new();
        let mut detections = Vec::new();
        for (bounds, score, example) in found {
            // Rounded, so that JSON and JavaScript show the same short number.
            let score = (f64::from(score) * 1e4).round() / 1e4;
            if score as f32 >= least && claimed.iter().all(|better| better.overlap(bounds) < SAME_OBJECT) {
                claimed.push(bounds);
                detections.extend((!example.negative).then(|| Detection {
                    bounds,
                    score,
                    label: example.label.clone(),
                }));
            }
        }
        Ok(detections)
    }

    /// The stages of the search that gives the best box, for drawing.
    pub fn explain(&self, picture: &Picture) -> Result<Explanation> {
        let picture = flattened(picture)?;
        if self.method != Method::Paper {
            return Ok(self.sweep(&picture).explain());
        }
        let positives = self.models.iter().enumerate().filter(|(_, (example, _))| !example.negative);
        let runs = positives.map(|(example, (_, model))| {
            let mut steps = Vec::new();
            let score = model.locate(&picture, Some(&mut steps)).map_or(0.0, |(_, score)| score);
            (score, Explanation { example, steps })
        });
        Ok(runs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, explanation)| explanation).unwrap_or_default())
    }

    /// Every pose that was judged, as a table with a header, for fitting the cues' weights.
    #[doc(hidden)]
    pub fn candidates(&self, picture: &Picture) -> Result<(Vec<String>, Vec<Vec<f32>>)> {
        let picture = flattened(picture)?;
        let header = ["x0", "y0", "x1", "y1", "origin", "stage"]
            .map(String::from)
            .into_iter()
            .chain(super::evidence::Evidence::names());
        let rows =
            self.sweep(&picture).searches.into_iter().flat_map(|search| search.candidates).map(|candidate| {
                let Rect { x0, y0, x1, y1 } = candidate.bounds;
                [
                    &[x0, y0, x1, y1, f32::from(candidate.origin as u8), f32::from(candidate.stage as u8)],
                    &candidate.evidence.0[..],
                ]
                .concat()
            });
        Ok((header.collect(), rows.collect()))
    }

    fn sweep<'a>(&'a self, picture: &'a Picture) -> Sweep<'a> {
        Sweep::new(&self.exemplars, picture, self.memory.as_deref())
    }
}
