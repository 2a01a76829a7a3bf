//! Classify through the public API, on made-up textures.

mod command;
mod model_file;

use likeness::classify::*;
use likeness::features::patches::Network;
use likeness::flow::Descriptor;
use likeness::{Method, Picture};

/// Noisy grey stripes, whose class sets their width and direction. The seed sets their phase, size and brightness.
fn texture(class: usize, seed: u64) -> Picture {
    let mut random = fastrand::Rng::with_seed(seed + 1000 * class as u64);
    let (gap, phase, base) = ([3, 9, 24][class % 3], random.usize(..50), random.u8(40..60));
    Picture::from_fn(random.usize(90..110), 70, |x, y| {
        let level = base + 120 * (([x, y][class / 3] + phase) / gap % 2) as u8 + random.u8(..16);
        [level, level, level, 255]
    })
}

fn described(options: TrainOptions, class: usize, seeds: std::ops::Range<u64>) -> Vec<Description> {
    seeds.map(|seed| options.recipe().describe(&texture(class, seed), None).unwrap()).collect()
}

fn classes(options: TrainOptions, sizes: &[u64]) -> Vec<(String, Vec<Description>)> {
    sizes
        .iter()
        .enumerate()
        .map(|(class, &size)| (class.to_string(), described(options, class, 0..size)))
        .collect()
}

fn paper(kind: Kind, descriptor: Descriptor, learner: Learner) -> TrainOptions {
    TrainOptions { kind, method: Method::Paper, descriptor, learner, ..TrainOptions::default() }
}

#[test]
fn six_unequal_grey_classes_are_learned_from_five_images() {
    let options = TrainOptions::default();
    let images = Collection::new(classes(options, &[5, 20, 5, 8, 5, 12])).unwrap();
    let result = evaluate(&images, options, Protocol::Folds).unwrap();
    assert_eq!((result.accuracy, result.chance, result.confusion[1][1]), (1.0, 1.0 / 6.0, 20));
    assert!((0.8..0.95).contains(&result.interval[0]) && result.confidence > 0.75, "{result:?}");
    let pairs = evaluate(&images, TrainOptions { kind: Kind::Pairs, ..options }, Protocol::Folds).unwrap();
    assert!(pairs.accuracy > 0.95, "{pairs:?}");
}

#[test]
fn learned_tells_the_same_textures_apart() {
    let Some(file) = crate::network::model_file() else { return };
    let network = Network::from_bytes(&std::fs::read(file).unwrap()).unwrap();
    let describe = |class, seed| Recipe::Learned.describe(&texture(class, seed), Some(&network)).unwrap();
    let class = |class: usize| (class.to_string(), vec![describe(class, 0), describe(class, 1)]);
    let options = TrainOptions { method: Method::Learned, ..TrainOptions::default() };
    let model = Model::train(&Collection::new(vec![class(1), class(4)]).unwrap(), options).unwrap();
    assert_eq!(model.judge(&model.read(&describe(4, 9)).unwrap(), 0.0).unwrap().label, "4");
    assert_eq!(Recipe::Learned.describe(&texture(0, 0), None).unwrap_err().code(), "model_missing");
}

#[test]
fn every_descriptor_and_learner_of_the_paper_answers_both_questions() {
    let images =
        Collection::new(classes(paper(Kind::Images, Descriptor::Dflow, Learner::Svm), &[8, 8])).unwrap();
    for kind in [Kind::Images, Kind::Pairs] {
        for descriptor in [Descriptor::Dflow, Descriptor::Dfield, Descriptor::Concat] {
            for learner in [Learner::Nearest, Learner::Svm] {
                let result = evaluate(&images, paper(kind, descriptor, learner), Protocol::Folds).unwrap();
                assert!(result.accuracy > 0.85, "{descriptor:?} {learner:?} {result:?}");
            }
        }
    }
}

#[test]
fn a_pair_has_one_answer_in_either_order() {
    let classic = TrainOptions { kind: Kind::Pairs, ..TrainOptions::default() };
    for options in [classic, paper(Kind::Pairs, Descriptor::Dfield, Learner::Nearest)] {
        let model = Model::train(&Collection::new(classes(options, &[5, 5])).unwrap(), options).unwrap();
        let new = [described(options, 0, 20..22), described(options, 1, 20..21)].concat();
        let [a, b, c] = [0, 1, 2].map(|at| model.read(&new[at]).unwrap());
        for (first, second, label) in [(&a, &b, "same"), (&a, &c, "different")] {
            let verdict = model.judge_pair(first, second, 1.0).unwrap();
            assert_eq!((verdict.label.as_str(), verdict.unsure), (label, true));
            assert_eq!(verdict, model.judge_pair(second, first, 1.0).unwrap());
        }
    }
}

/// Nothing tells these classes apart, so any accuracy far above chance has leaked.
#[test]
fn copies_do_not_leak_into_validation() {
    for options in [TrainOptions::default(), paper(Kind::Pairs, Descriptor::Concat, Learner::Nearest)] {
        let thrice = |seeds| vec![described(options, 1, seeds); 3].concat();
        let images =
            Collection::new(vec![("a".into(), thrice(0..25)), ("b".into(), thrice(25..50))]).unwrap();
        let result = evaluate(&images, options, Protocol::Folds).unwrap();
        assert!(result.duplicates == 100 && !result.optimistic && result.interval[0] < 0.5, "{result:?}");
        assert!(result.confidence < 0.7, "{}", result.confidence);
    }
}

#[test]
fn leaving_one_out_is_called_optimistic_and_never_shows_a_sample_to_itself() {
    let options = paper(Kind::Images, Descriptor::Dfield, Learner::Nearest);
    let mut given = classes(options, &[6, 6]);
    given[0].1.extend(described(options, 1, 30..31));
    let images = Collection::new(given).unwrap();
    let result = evaluate(&images, options, Protocol::LeaveOneOut).unwrap();
    assert!(result.optimistic && result.mistakes.iter().any(|mistake| mistake.images == [6]));
    let pairs =
        evaluate(&images, TrainOptions { kind: Kind::Pairs, ..options }, Protocol::LeaveOneOut).unwrap();
    assert!(pairs.optimistic && (0.6..1.0).contains(&pairs.accuracy));
}

#[test]
fn the_order_of_images_and_classes_does_not_change_the_model() {
    let options = TrainOptions::default();
    let mut given = classes(options, &[4, 3]);
    let model = Model::train(&Collection::new(given.clone()).unwrap(), options).unwrap();
    given.reverse();
    given[0].1.reverse();
    assert!(Model::train(&Collection::new(given).unwrap(), options).unwrap() == model);
}

#[test]
fn flat_and_tiny_images_give_finite_answers() {
    for options in [TrainOptions::default(), paper(Kind::Images, Descriptor::Dflow, Learner::Svm)] {
        let flat = |(width, height), level| {
            options
                .recipe()
                .describe(&Picture::from_fn(width, height, |_, _| [level, level, level, 255]), None)
                .unwrap()
        };
        let class = |level: u8| (level.to_string(), vec![flat((1, 1), level), flat((1, 500), level)]);
        let model = Model::train(&Collection::new(vec![class(0), class(255)]).unwrap(), options).unwrap();
        let model = Model::from_bytes(&model.to_bytes()).unwrap();
        let score = model.judge(&model.read(&flat((9000, 1), 3)).unwrap(), 0.5).unwrap().score;
        assert!((0.5..=1.0).contains(&score));
    }
}

#[test]
fn words_fall_on_edges_in_full_size_coordinates() {
    let options = paper(Kind::Images, Descriptor::Dflow, Learner::Nearest);
    let images = Collection::new(classes(options, &[3, 3])).unwrap();
    let model = Model::train(&images, options).unwrap();
    let step = Picture::from_fn(900, 600, |x, _| if x < 300 { [0, 0, 0, 255] } else { [255; 4] });
    let spots = model.spots(&options.recipe().describe(&step, None).unwrap()).unwrap();
    assert!(spots.len() > 100 && spots.iter().all(|spot| (spot.bounds.centre().x - 300.0).abs() < 4.0));
    let words = model.words(&images).unwrap();
    assert!(words.len() == 30 && (words.iter().map(|word| word.shares[1]).sum::<f32>() - 1.0).abs() < 1e-4);
}

#[test]
fn the_mean_field_between_classes_sums_to_the_difference_of_their_means() {
    let grey = |level| {
        Recipe::Classic.describe(&Picture::from_fn(9, 9, |_, _| [level, level, level, 255]), None).unwrap()
    };
    let difference = class_difference(&[grey(0), grey(119)], &[grey(255)]).unwrap();
    assert!((difference.channels[0].field.iter().sum::<f64>() - 75.0).abs() < 0.1);
    assert!(difference.summary.contains("lighter"), "{}", difference.summary);
}
