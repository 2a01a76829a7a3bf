//! Training, and judging new images.
//!
//! | Method | Question | A sample | Learner |
//! |---|---|---|---|
//! | `paper` | images | An image's counts of words | Nearest neighbour or SVM |
//! | `paper` | pairs | A pair's DFlow, DField or histograms | Nearest neighbour or SVM |
//! | `classic`, `learned` | both | An image's statistics; a pair is judged from its images' posteriors | Kernel ridge |

use serde::{Deserialize, Serialize};

use super::collection::{Member, deal, require};
use super::exposure::Exposure;
use super::familiarity::{self, Familiarity};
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
    pub(super) vocabulary: Option<Vocabulary>,
    pub(super) classifier: Classifier,
    pub(super) memory: Memory,
}

/// What a model knows besides how to choose a class. A `paper` model of pairs, or one of version 1, knows none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The class and the peak of each of the classifier's examples.
    pub examples: Vec<(usize, Option<f32>)>,
    familiarity: Option<Familiarity>,
    exposure: Option<Exposure>,
}

/// A training image, as a model sees it.
pub(super) struct Example {
    pub features: Vec<f32>,
    pub class: usize,
    pub peak: Option<f32>,
    pub fold: usize,
}

impl Example {
    pub fn of_all(members: &[Member], options: TrainOptions, words: Option<&Vocabulary>) -> Vec<Self> {
        let example = |(&Member { class, description, .. }, fold): (&Member, usize)| Self {
            features: image_features(description, options, words),
            class,
            peak: description.peak,
            fold,
        };
        members.iter().zip(deal(members, fold_count(members, Kind::Images))).map(example).collect()
    }
}

/// All that one model needs to know of an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    /// The probability of each class.
    Posterior(Vec<f64>),
    /// Those, for an image that is like none of the classes.
    Unfamiliar(Vec<f64>),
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
    /// Whether the score is below the threshold, or the image is unfamiliar.
    pub unsure: bool,
    /// Whether the image, or one of the pair, is like none of the classes. The score then means little.
    #[serde(default)]
    pub unfamiliar: bool,
}

impl Model {
    /// Learns from images that `options.recipe()` described.
    pub fn train(images: &Collection, options: TrainOptions) -> Result<Self> {
        Collection::check_sizes(images.sizes()).and(require(images.sizes(), 2, "training"))?;
        Ok(Self::fit(&images.classes, &images.members(), options)?.with_familiarity())
    }

    pub(super) fn fit(classes: &[String], members: &[Member], options: TrainOptions) -> Result<Self> {
        members.iter().try_for_each(|member| options.recipe().accept(member.description))?;
        if options.has_pair_samples() {
            let classifier = options.learn(pair_samples(members, options));
            return Ok(Self::from_parts((options, classes.to_vec(), None, classifier)));
        }
        let vocabulary = options.has_words().then(|| Vocabulary::learn(members, options.descriptor));
        let examples = Example::of_all(members, options, vocabulary.as_ref());
        Ok(Self::of_examples(classes.to_vec(), examples, options, vocabulary))
    }

    pub(super) fn of_examples(
        classes: Vec<String>,
        examples: Vec<Example>,
        options: TrainOptions,
        vocabulary: Option<Vocabulary>,
    ) -> Self {
        let known: Vec<(usize, Option<f32>)> =
            examples.iter().map(|example| (example.class, example.peak)).collect();
        let (labels, groups): (Vec<usize>, _) =
            (known.iter().map(|&(class, _)| class).collect(), options.groups());
        let classifier = options.learn(Samples {
            labels: labels.clone(),
            classes: classes.len(),
            folds: examples.iter().map(|example| [example.fold; 2]).collect(),
            features: Matrix::from_rows(
                groups.iter().sum(),
                examples.into_iter().map(|example| example.features),
            ),
            groups,
        });
        let peaks: Option<Vec<_>> =
            known.iter().map(|&(class, peak)| Some((class, f64::from(peak?)))).collect();
        let memory = Memory {
            examples: classifier.places_of_examples(&labels).into_iter().map(|place| known[place]).collect(),
            familiarity: None,
            exposure: peaks.and_then(|peaks| Exposure::fit(&peaks, classes.len())),
        };
        Self { options, classes, vocabulary, classifier, memory }
    }

    /// Validation does without this, since it changes no label.
    pub(super) fn with_familiarity(mut self) -> Self {
        let Self { options, classifier, .. } = &self;
        if !options.has_pair_samples() {
            let strangers =
                familiarity::strangers(options.recipe()).map(|stranger| classifier.scaled(&stranger));
            self.memory.familiarity = Some(Familiarity::fit(classifier.examples(), strangers.collect()));
        }
        self
    }

    fn from_parts(
        (options, classes, vocabulary, classifier): (
            TrainOptions,
            Vec<String>,
            Option<Vocabulary>,
            Classifier,
        ),
    ) -> Self {
        Self { options, classes, vocabulary, classifier, memory: Memory::default() }
    }

    /// Reads a model as version 1 of the file stores it.
    pub(crate) fn deserialize_version_1<'de, D: serde::Deserializer<'de>>(file: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(file).map(Self::from_parts)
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
        let mut posterior = self.classifier.probabilities(&features);
        if let Some((exposure, peak)) = self.memory.exposure.as_ref().zip(image.peak) {
            exposure.weigh(&mut posterior, peak.into());
        }
        let knows =
            |own: &Familiarity| own.knows(self.classifier.examples(), &self.classifier.scaled(&features));
        let familiar = self.memory.familiarity.as_ref().is_none_or(knows);
        Ok(if familiar { Reading::Posterior(posterior) } else { Reading::Unfamiliar(posterior) })
    }

    /// Fails if the model was trained for pairs.
    pub fn check_judges_images(&self) -> Result<()> {
        let refusal = || Error::InvalidInput("this model was trained on pairs, and judges only pairs".into());
        if self.options.kind == Kind::Images { Ok(()) } else { Err(refusal()) }
    }

    /// The class of an image that this model has read.
    pub fn judge(&self, image: &Reading, unsure_below: f64) -> Result<Verdict> {
        self.check_judges_images()?;
        Verdict::new(&self.classes, self.posterior(image)?, &[image], unsure_below)
    }

    /// Whether two images are of one class. Their order does not matter, and a model of either kind can say.
    pub fn judge_pair(&self, first: &Reading, second: &Reading, unsure_below: f64) -> Result<Verdict> {
        Verdict::new(&ANSWERS, &self.pair_probabilities(first, second)?, &[first, second], unsure_below)
    }

    pub(super) fn posterior<'a>(&self, image: &'a Reading) -> Result<&'a [f64]> {
        match image {
            Reading::Posterior(posterior) | Reading::Unfamiliar(posterior)
                if posterior.len() == self.classes.len() =>
            {
                Ok(posterior)
            }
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
            && self
                .memory
                .examples
                .iter()
                .all(|&(class, peak)| class < answers && peak.is_none_or(f32::is_finite))
            && self.memory.familiarity.as_ref().is_none_or(|own| own.is_sound(self.classifier.examples()))
            && self.memory.exposure.as_ref().is_none_or(|own| own.is_sound(answers))
    }
}

impl Verdict {
    fn new(
        labels: &[impl AsRef<str>],
        probabilities: &[f64],
        images: &[&Reading],
        unsure_below: f64,
    ) -> Result<Self> {
        check_range("the unsure threshold", unsure_below, 0.0..=1.0)?;
        let best = argmax(probabilities);
        let score = probabilities[best];
        let unfamiliar = images.iter().any(|image| matches!(image, Reading::Unfamiliar(_)));
        Ok(Self {
            label: labels[best].as_ref().into(),
            score,
            unsure: unfamiliar || score < unsure_below,
            unfamiliar,
        })
    }
}

impl TrainOptions {
    fn has_words(&self) -> bool {
        self.method == Method::Paper && self.kind == Kind::Images
    }

    pub(super) fn has_pair_samples(&self) -> bool {
        self.method == Method::Paper && self.kind == Kind::Pairs
    }

    fn learn(&self, samples: Samples) -> Classifier {
        match (self.method, self.learner) {
            (Method::Paper, Learner::Nearest) => Classifier::nearest(samples),
            (Method::Paper, Learner::Svm) => Classifier::svm(samples),
            _ => Classifier::ridge(samples),
        }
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
