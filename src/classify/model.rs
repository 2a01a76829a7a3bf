//! Training, and judging new images.
//!
//! | Method | Question | A sample | Learner |
//! |---|---|---|---|
//! | `paper` | images | An image's counts of words | Nearest neighbour or SVM |
//! | `paper` | pairs | A pair's DFlow, DField or histograms | Nearest neighbour or SVM |
//! | `classic`, `learned` | both | An image's statistics; a pair is judged from its images' posteriors | Kernel ridge |

use serde::{Deserialize, Serialize};

use super::collection::{Member, deal};
use super::pairs::{self, ANSWERS, Pair};
use super::words::{Spot, Vocabulary, WORDS, Word};
use super::{Collection, Description, Kind, Learner, MOST_CLASSES, TrainOptions};
use crate::flow::{Profile, check_range};
use crate::learn::{Classifier, Matrix, Samples, argmax};
use crate::{Error, Method, Result};

/// An answer less likely than this is marked as unsure, unless told otherwise.
pub const UNSURE_BELOW: f64 = 0.75;
/// The most training pairs with each answer.
const MOST_PAIRS: usize = 1000;

/// What was learned from a [`Collection`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    options: TrainOptions,
    classes: Vec<String>,
    vocabulary: Option<Vocabulary>,
    pub(super) classifier: Classifier,
}

/// All that one model needs to know of an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    /// The probability of each class.
    Posterior(Vec<f64>),
    /// The histograms, for a `paper` model of pairs.
    Histograms(Profile),
}

/// A model's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The likeliest class, or for a pair `same` or `different`.
    pub label: String,
    /// Its probability, if all answers were equally likely beforehand.
    pub score: f64,
    /// Whether the score is below the threshold.
    pub unsure: bool,
}

impl Model {
    /// Learns from images that `options.recipe()` described.
    pub fn train(images: &Collection, options: TrainOptions) -> Result<Self> {
        Self::fit(&images.classes, &images.members(), options)
    }

    pub(super) fn fit(classes: &[String], members: &[Member], options: TrainOptions) -> Result<Self> {
        members.iter().try_for_each(|member| options.recipe().accept(member.description))?;
        let vocabulary = options.has_words().then(|| Vocabulary::learn(members, options.descriptor));
        let samples = if options.has_pair_samples() {
            pair_samples(members, options)
        } else {
            image_samples(members, classes.len(), options, vocabulary.as_ref())
        };
        let classifier = match (options.method, options.learner) {
            (Method::Paper, Learner::Nearest) => Classifier::nearest(samples),
            (Method::Paper, Learner::Svm) => Classifier::svm(samples),
            _ => Classifier::ridge(samples),
        };
        Ok(Self { options, classes: classes.to_vec(), vocabulary, classifier })
    }

    /// How it was trained. New images must be described by `options().recipe()`.
    pub fn options(&self) -> TrainOptions {
        self.options
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Reduces an image to the little that is needed to judge it.
    pub fn read(&self, image: &Description) -> Result<Reading> {
        self.options.recipe().accept(image)?;
        if self.options.has_pair_samples() {
            return Ok(Reading::Histograms(image.profile.clone()));
        }
        let features = image_features(image, self.options, self.vocabulary.as_ref());
        Ok(Reading::Posterior(self.classifier.probabilities(&features)))
    }

    /// Fails if the model was trained for pairs.
    pub fn check_judges_images(&self) -> Result<()> {
        let refusal = || Error::InvalidInput("this model was trained on pairs, and judges only pairs".into());
        if self.options.kind == Kind::Images { Ok(()) } else { Err(refusal()) }
    }

    /// The class of an image that this model has read.
    pub fn judge(&self, image: &Reading, unsure_below: f64) -> Result<Verdict> {
        self.check_judges_images()?;
        Verdict::new(&self.classes, self.posterior(image)?, unsure_below)
    }

    /// Whether two images are of one class. Their order does not matter, and a model of either kind can say.
    pub fn judge_pair(&self, first: &Reading, second: &Reading, unsure_below: f64) -> Result<Verdict> {
        Verdict::new(&ANSWERS, &self.pair_probabilities(first, second)?, unsure_below)
    }

    pub(super) fn posterior<'a>(&self, image: &'a Reading) -> Result<&'a [f64]> {
        match image {
            Reading::Posterior(posterior) if posterior.len() == self.classes.len() => Ok(posterior),
            _ => Err(Error::InvalidInput("the image was read by another model".into())),
        }
    }

    pub(super) fn pair_probabilities(&self, first: &Reading, second: &Reading) -> Result<Vec<f64>> {
        let options = self.options;
        let fits =
            |profile: &Profile| options.has_pair_samples() && profile.histograms[0].len() == options.bins;
        Ok(match (first, second) {
            (Reading::Histograms(first), Reading::Histograms(second)) if fits(first) && fits(second) => {
                self.classifier.probabilities(&pair_features([first, second], options))
            }
            _ => pairs::from_posteriors(self.posterior(first)?, self.posterior(second)?),
        })
    }

    /// Where each visual word falls on an image.
    pub fn spots(&self, image: &Description) -> Result<Vec<Spot>> {
        self.options.recipe().accept(image)?;
        Ok(self.vocabulary()?.spots(&image.edges))
    }

    /// Each visual word's typical patches among `images`, and its share of each of their classes.
    pub fn words(&self, images: &Collection) -> Result<Vec<Word>> {
        let (members, sizes) = (images.members(), images.sizes().map(|(_, size)| size).collect::<Vec<_>>());
        members.iter().try_for_each(|member| self.options.recipe().accept(member.description))?;
        Ok(self.vocabulary()?.glossary(&members, &sizes))
    }

    fn vocabulary(&self) -> Result<&Vocabulary> {
        let refusal = || Error::InvalidInput("only a paper model of images has visual words".into());
        self.vocabulary.as_ref().ok_or_else(refusal)
    }

    /// Whether the parts of a model that was read from a file fit together.
    pub(crate) fn is_sound(&self) -> bool {
        let answers = if self.options.has_pair_samples() { ANSWERS.len() } else { self.classes.len() };
        self.options.recipe().check().is_ok()
            && (2..=MOST_CLASSES).contains(&self.classes.len())
            && self.vocabulary.as_ref().map(Vocabulary::is_sound) == self.options.has_words().then_some(true)
            && self.classifier.is_sound(self.options.groups().iter().sum(), answers)
    }
}

impl Verdict {
    pub(super) fn new(labels: &[impl AsRef<str>], probabilities: &[f64], unsure_below: f64) -> Result<Self> {
        check_range("the unsure threshold", unsure_below, 0.0..=1.0)?;
        let best = argmax(probabilities);
        let score = probabilities[best];
        Ok(Self { label: labels[best].as_ref().into(), score, unsure: score < unsure_below })
    }
}

impl TrainOptions {
    fn has_words(&self) -> bool {
        self.method == Method::Paper && self.kind == Kind::Images
    }

    fn has_pair_samples(&self) -> bool {
        self.method == Method::Paper && self.kind == Kind::Pairs
    }

    fn groups(&self) -> Vec<usize> {
        match (self.method, self.kind) {
            (Method::Paper, Kind::Images) => vec![WORDS],
            (Method::Paper, Kind::Pairs) => vec![self.descriptor.length(self.bins); 5],
            _ => self.recipe().groups(),
        }
    }

    /// An SVM does better on square roots, which keep a few large masses from drowning the rest.
    fn prepare(&self, mut features: Vec<f32>) -> Vec<f32> {
        if self.learner == Learner::Svm {
            features.iter_mut().for_each(|value| *value = value.abs().sqrt().copysign(*value));
        }
        features
    }
}

fn image_features(image: &Description, options: TrainOptions, vocabulary: Option<&Vocabulary>) -> Vec<f32> {
    vocabulary.map_or_else(|| image.statistics.clone(), |words| options.prepare(words.count(&image.edges)))
}

fn pair_features([first, second]: [&Profile; 2], options: TrainOptions) -> Vec<f32> {
    options.prepare(pairs::describe(options.descriptor, first, second))
}

/// Five, or fewer if a fold would then lack a pair from the smallest class.
pub(super) fn fold_count(members: &[Member], kind: Kind) -> usize {
    let smallest = members.chunk_by(|a, b| a.class == b.class).map(<[_]>::len).min().unwrap_or(0);
    if kind == Kind::Pairs { (smallest / 2).clamp(2, 5) } else { 5 }
}

/// The pairs that a `paper` model of pairs learns from.
pub(super) fn training_pairs(members: &[Member]) -> Vec<Pair> {
    pairs::draw(members, MOST_PAIRS)
}

fn image_samples(
    members: &[Member],
    classes: usize,
    options: TrainOptions,
    words: Option<&Vocabulary>,
) -> Samples {
    let (groups, rows) =
        (options.groups(), members.iter().map(|member| image_features(member.description, options, words)));
    Samples {
        features: Matrix::from_rows(groups.iter().sum(), rows),
        groups,
        labels: members.iter().map(|member| member.class).collect(),
        classes,
        folds: deal(members, fold_count(members, Kind::Images)).into_iter().map(|fold| [fold; 2]).collect(),
    }
}

fn pair_samples(members: &[Member], options: TrainOptions) -> Samples {
    let (pairs, groups) = (training_pairs(members), options.groups());
    let folds = deal(members, fold_count(members, Kind::Pairs));
    let features =
        |pair: &Pair| pair_features(pair.members.map(|at| &members[at].description.profile), options);
    Samples {
        features: Matrix::from_rows(groups.iter().sum(), pairs.iter().map(features)),
        groups,
        labels: pairs.iter().map(|pair| pair.answer).collect(),
        classes: ANSWERS.len(),
        folds: pairs.iter().map(|pair| pair.members.map(|at| folds[at])).collect(),
    }
}
