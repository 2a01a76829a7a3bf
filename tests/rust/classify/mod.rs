//! Classify through the public API, on made-up textures.

mod command;
mod corrections;
mod model_file;

use likeness::Network;
use likeness::classify::*;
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

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/www/public/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn network() -> Option<Network> {
    crate::network::model_file().map(|file| Network::from_bytes(&std::fs::read(file).unwrap()).unwrap())
}

fn answer(model: &Model, image: &Description) -> Verdict {
    model.judge(&model.read(image).unwrap(), UNSURE_BELOW).unwrap()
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
    let Some(network) = network() else { return };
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

/// Each scene is drawn by chance, so any accuracy far above chance comes from having seen its other frames.
#[test]
fn frames_of_one_video_do_not_leak_into_validation() {
    let frame = |scene: u64, step: usize| {
        let shade = |x: usize, y: usize| {
            fastrand::Rng::with_seed(1000 * scene + (x / 24 + 9 * (y / 24)) as u64).u32(..) | 255
        };
        Recipe::Classic
            .describe(&Picture::from_fn(96, 96, |x, y| shade(x + step, y).to_be_bytes()), None)
            .unwrap()
    };
    let class = |first: u64| {
        (
            first.to_string(),
            (first..first + 15).flat_map(|scene| [0, 1, 2].map(|step| frame(scene, step))).collect(),
        )
    };
    let result = evaluate(
        &Collection::new(vec![class(0), class(50)]).unwrap(),
        TrainOptions::default(),
        Protocol::Folds,
    )
    .unwrap();
    assert!(result.duplicates == 0 && result.accuracy < 0.75, "{}", result.accuracy);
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

#[test]
fn an_image_like_none_of_the_classes_is_unsure_whatever_its_score() {
    let network = network();
    for method in [Method::Classic].into_iter().chain(network.as_ref().map(|_| Method::Learned)) {
        let options = TrainOptions { method, ..TrainOptions::default() };
        let describe = |picture: &Picture| options.recipe().describe(picture, network.as_ref()).unwrap();
        let tiles = |name: &str, tiles: std::ops::Range<usize>| -> Vec<Description> {
            let photo = Picture::decode(&sample(name)).unwrap();
            let side = photo.width() / 3;
            let tile = |at: usize| {
                Picture::from_fn(side, side, |x, y| photo.pixel(at % 3 * side + x, at / 3 * side + y))
            };
            tiles.map(|at| describe(&tile(at))).collect()
        };
        let classes = ["grass.jpg", "gravel.jpg"].map(|name| (name.to_owned(), tiles(name, 0..7)));
        let model = Model::train(&Collection::new(classes.into()).unwrap(), options).unwrap();
        let own = tiles("grass.jpg", 7..9);
        assert!(own.iter().all(|tile| !answer(&model, tile).unfamiliar), "{method:?}");
        for name in ["astronaut.jpg", "rocket.jpg", "coins.jpg", "brick.jpg"] {
            let [other, own] = [&describe(&Picture::decode(&sample(name)).unwrap()), &own[0]]
                .map(|image| model.read(image).unwrap());
            let (alone, paired) =
                (model.judge(&other, 0.0).unwrap(), model.judge_pair(&own, &other, 0.0).unwrap());
            assert!(alone.unfamiliar && alone.unsure && paired.unsure, "{method:?} {name}");
        }
    }
}

#[test]
fn the_brightness_of_deep_images_counts_only_where_the_classes_differ_in_it() {
    let deep = |class: usize, seed: u64, gain: u16| {
        let picture = texture(class, seed);
        let samples: Vec<u16> = picture.rgba().chunks(4).map(|pixel| gain * u16::from(pixel[0])).collect();
        let size = [picture.width() as u32, picture.height() as u32];
        let file = crate::images::files::tiff_of::<tiff::encoder::colortype::Gray16>(size, &samples, &[]);
        Recipe::Classic.describe_file(&file, None).unwrap()
    };
    let trained = |kinds: [(usize, u16); 2]| {
        let class = |(index, (class, gain)): (u64, (usize, u16))| {
            (index.to_string(), (0..8).map(|seed| deep(class, 10 * index + seed, gain)).collect())
        };
        Model::train(
            &Collection::new((0..).zip(kinds).map(class).collect()).unwrap(),
            TrainOptions::default(),
        )
        .unwrap()
    };
    let (by_texture, by_gain) = (trained([(0, 16), (1, 16)]), trained([(1, 16), (1, 64)]));
    for seed in 30..34 {
        let scores = [16, 19, 250].map(|gain| answer(&by_texture, &deep(1, seed, gain)));
        assert!(
            scores.iter().all(|own| own.label == "1" && (own.score - scores[0].score).abs() < 0.02),
            "{scores:?}"
        );
        assert_eq!([17, 60].map(|gain| answer(&by_gain, &deep(1, seed, gain)).label), ["0", "1"]);
    }
}

#[test]
fn a_split_is_tested_without_the_copies_of_training_images_in_it() {
    let options = TrainOptions::default();
    let images = Collection::new(classes(options, &[3, 3, 3])).unwrap();
    let held_out = |name: &str| {
        let classes =
            vec![("0".into(), described(options, 0, 2..6)), (name.into(), described(options, 2, 7..8))];
        evaluate_on(&images, &Collection::extra(classes).unwrap(), options)
    };
    let result = held_out("1").unwrap();
    assert_eq!(result.confusion, [[3, 0, 0], [0, 0, 1], [0, 0, 0]]);
    assert_eq!((result.accuracy, result.duplicates, &result.mistakes[0].images[..]), (0.5, 1, &[13][..]));
    assert!(held_out("new").unwrap_err().to_string().contains("\"new\" is held out"));
}
