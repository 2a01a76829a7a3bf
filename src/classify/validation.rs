//! How well training works, measured on images that it did not see.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::collection::{Member, deal, require};
use super::model::{fold_count, training_pairs};
use super::pairs::{self, ANSWERS};
use super::{Collection, Kind, Learner, Model, TrainOptions, near_copies};
use crate::learn::argmax;
use crate::order::sort_by_number;
use crate::{Error, Method, Result};

/// With fewer in a class, a fold would have no pair of them, or training would have only one.
const LEAST_IMAGES: usize = 4;
/// The most pairs with each answer that are tried in a fold.
const MOST_TEST_PAIRS: usize = 200;
/// The standard normal deviate of a 95% interval.
const Z: f64 = 1.96;

/// What is held out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    /// Each fold of the images in turn. Nothing is learned or tuned on them, alone or in a pair.
    #[default]
    Folds,
    /// One image or pair at a time, as in the paper. Optimistic: a pair's images stay in other pairs.
    LeaveOneOut,
    /// The images that the user has set aside, as [`evaluate_on`] takes them.
    #[cfg_attr(feature = "cli", value(skip))]
    #[serde(skip_deserializing)]
    Split,
}

/// The outcome of validation. Shares are in 0..1, and count every class equally.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The question that was asked.
    pub kind: Kind,
    /// The method that was trained.
    pub method: Method,
    /// What was held out.
    pub protocol: Protocol,
    /// Whether the model saw the images that it was tried on, in other pairs or when it chose its words.
    pub optimistic: bool,
    /// The balanced accuracy: the mean over the labels of the share that was judged rightly.
    pub accuracy: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// What guessing would score.
    pub chance: f64,
    /// The mean score of the answers. If scores are calibrated, it is near the accuracy.
    pub confidence: f64,
    /// The classes, or `different` and `same`.
    pub labels: Vec<String>,
    /// For each true label, how often each label was given.
    pub confusion: Vec<Vec<usize>>,
    /// The wrong answers, surest first.
    pub mistakes: Vec<Mistake>,
    /// How many copies of images were left out, those of training images among the held-out ones included.
    pub duplicates: usize,
}

/// An image or pair that was judged wrongly.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// The place of the image, or of the pair's two, among all as they were given, class after class.
    pub images: Vec<usize>,
    /// The right answer.
    pub truth: String,
    /// The answer given.
    pub label: String,
    /// The probability that it was given.
    pub score: f64,
}

struct Trial {
    images: Vec<usize>,
    truth: usize,
    probabilities: Vec<f64>,
}

/// Trains and tries models on parts of `images`, which needs four different ones in each class.
pub fn evaluate(images: &Collection, options: TrainOptions, protocol: Protocol) -> Result<Evaluation> {
    protocol.check(options)?;
    Collection::check_sizes(images.sizes()).and(require(images.sizes(), LEAST_IMAGES, "validation"))?;
    let members = images.members();
    let trials = match protocol {
        Protocol::LeaveOneOut => one_by_one(&Model::train(images, options)?, &members),
        _ => by_folds(&images.classes, &members, options)?,
    };
    Ok(summarise(images, options, protocol, &members, trials))
}

/// Trains on `images`, and tries the model on `held_out`. In mistakes, its places follow those of `images`.
pub fn evaluate_on(images: &Collection, held_out: &Collection, options: TrainOptions) -> Result<Evaluation> {
    Collection::check_sizes(images.sizes()).and(require(images.sizes(), 2, "training"))?;
    let (members, mut test) = (images.members(), held_out.members());
    for member in &mut test {
        let name = &held_out.classes[member.class];
        let unknown = |_| {
            Error::InvalidInput(format!("the class \"{name}\" is held out, but has no images to train on"))
        };
        member.class = images.classes.binary_search(name).map_err(unknown)?;
        member.place += members.len() + images.duplicates;
    }
    let (given, seen): (_, BTreeSet<_>) =
        (test.len(), members.iter().map(|member| member.description.fingerprint).collect());
    test.retain(|member| !seen.contains(&member.description.fingerprint));
    let trials = try_on(&Model::fit(&images.classes, &members, options)?, &test)?;
    if trials.is_empty() {
        return Err(Error::InvalidInput(
            "too few of the held-out images differ from the training images".into(),
        ));
    }
    let duplicates = images.duplicates + held_out.duplicates + given - test.len();
    Ok(Evaluation { duplicates, ..summarise(images, options, Protocol::Split, &test, trials) })
}

fn summarise(
    images: &Collection,
    options: TrainOptions,
    protocol: Protocol,
    tested: &[Member],
    trials: Vec<Trial>,
) -> Evaluation {
    let labels =
        if options.kind == Kind::Pairs { ANSWERS.map(String::from).into() } else { images.classes.clone() };
    let mut confusion = vec![vec![0; labels.len()]; labels.len()];
    trials.iter().for_each(|trial| confusion[trial.truth][argmax(&trial.probabilities)] += 1);
    let tried: Vec<f64> = confusion.iter().map(|row| row.iter().sum::<usize>().max(1) as f64).collect();
    let chance = 1.0 / labels.len() as f64;
    let present = confusion.iter().filter(|row| row.iter().any(|&times| times > 0)).count() as f64;
    let accuracy = (0..labels.len()).map(|at| confusion[at][at] as f64 / tried[at]).sum::<f64>() / present;
    let claimed = |trial: &Trial| trial.probabilities[argmax(&trial.probabilities)] / tried[trial.truth];
    Evaluation {
        kind: options.kind,
        method: options.method,
        protocol,
        optimistic: protocol == Protocol::LeaveOneOut,
        accuracy,
        interval: wilson(accuracy, independent_trials(tested, options.kind)),
        chance,
        confidence: trials.iter().map(claimed).sum::<f64>() / present,
        mistakes: mistakes(trials, &labels),
        labels,
        confusion,
        duplicates: images.duplicates,
    }
}

impl Protocol {
    /// Fails if the protocol does not apply to this way of training.
    pub fn check(self, options: TrainOptions) -> Result<()> {
        if self == Self::Split {
            return Err(Error::InvalidInput("a split needs the images that are held out".into()));
        }
        if self == Self::Folds || (options.method, options.learner) == (Method::Paper, Learner::Nearest) {
            return Ok(());
        }
        Err(Error::InvalidInput("leave-one-out is for the paper method with nearest neighbour".into()))
    }
}

fn by_folds(classes: &[String], members: &[Member], options: TrainOptions) -> Result<Vec<Trial>> {
    let count = fold_count(members, options.kind);
    let originals: Vec<Member> =
        near_copies::groups(members, LEAST_IMAGES).into_iter().map(|first| members[first]).collect();
    let (folds, mut trials) = (deal(&originals, count), Vec::new());
    for fold in 0..count {
        let [train, test] = [false, true].map(|held_out| {
            let side = members.iter().zip(&folds).filter(|(_, own)| (**own == fold) == held_out);
            side.map(|(member, _)| *member).collect::<Vec<_>>()
        });
        trials.extend(try_on(&Model::fit(classes, &train, options)?, &test)?);
    }
    Ok(trials)
}

fn try_on(model: &Model, test: &[Member]) -> Result<Vec<Trial>> {
    let readings = test.iter().map(|member| model.read(member.description)).collect::<Result<Vec<_>>>()?;
    let of_pair = |pairs::Pair { members: [a, b], answer }| {
        let probabilities = model.pair_probabilities(&readings[a], &readings[b])?;
        Ok(Trial { images: vec![test[a].place, test[b].place], truth: answer, probabilities })
    };
    let of_image = |(member, reading): (&Member, _)| {
        Ok(Trial {
            images: vec![member.place],
            truth: member.class,
            probabilities: model.posterior(reading)?.to_vec(),
        })
    };
    match model.options().kind {
        Kind::Pairs => pairs::draw(test, MOST_TEST_PAIRS).into_iter().map(of_pair).collect(),
        Kind::Images => test.iter().zip(&readings).map(of_image).collect(),
    }
}

/// Judges each training sample of a nearest-neighbour model by the others.
fn one_by_one(model: &Model, members: &[Member]) -> Vec<Trial> {
    let samples: Vec<(Vec<usize>, usize)> = match model.options().kind {
        Kind::Images => members.iter().enumerate().map(|(at, member)| (vec![at], member.class)).collect(),
        Kind::Pairs => {
            training_pairs(members).iter().map(|pair| (pair.members.into(), pair.answer)).collect()
        }
    };
    let fingerprints =
        |sample: usize| samples[sample].0.iter().map(|&at| members[at].description.fingerprint);
    let trial = |(sample, (parts, truth)): (usize, &(Vec<usize>, usize))| {
        let probabilities =
            model.classifier.left_out(sample, |other| fingerprints(other).ne(fingerprints(sample)))?;
        Some(Trial {
            images: parts.iter().map(|&at| members[at].place).collect(),
            truth: *truth,
            probabilities,
        })
    };
    samples.iter().enumerate().filter_map(trial).collect()
}

fn mistakes(trials: Vec<Trial>, labels: &[String]) -> Vec<Mistake> {
    let mistake = |Trial { images, truth, probabilities }| {
        let said = argmax(&probabilities);
        let [truth, label] = [truth, said].map(|index| labels[index].clone());
        (truth != label).then_some(Mistake { images, truth, label, score: probabilities[said] })
    };
    let mut mistakes: Vec<Mistake> = trials.into_iter().filter_map(mistake).collect();
    sort_by_number(&mut mistakes, |mistake| -mistake.score);
    mistakes
}

/// How many independent trials would give the balanced accuracy its variance. Small classes count for most.
/// Pairs share images, so only as many count as could be made with each image once.
fn independent_trials(tested: &[Member], kind: Kind) -> f64 {
    let sizes = || tested.chunk_by(|a, b| a.class == b.class).map(|class| class.len() as f64);
    let classes = sizes().count() as f64;
    let trials = classes * classes / sizes().map(|size| 1.0 / size).sum::<f64>();
    if kind == Kind::Pairs { trials / 2.0 } else { trials }
}

/// Wilson's score interval for a share.
fn wilson(share: f64, trials: f64) -> [f64; 2] {
    let centre = (share * trials + Z * Z / 2.0) / (trials + Z * Z);
    let reach = Z * (trials * share * (1.0 - share) + Z * Z / 4.0).sqrt() / (trials + Z * Z);
    [(centre - reach).clamp(0.0, share), (centre + reach).clamp(share, 1.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_scipy() {
        for (share, trials, expected) in [(0.8, 100.0, [0.7112, 0.8666]), (1.0, 10.0, [0.7225, 1.0])] {
            assert!(
                wilson(share, trials)
                    .iter()
                    .zip(expected)
                    .all(|(end, expected)| (end - expected).abs() < 1e-4)
            );
        }
    }
}
