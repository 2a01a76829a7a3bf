//! Older model files give their old answers. Damaged ones give an error or a working model, and never a panic.

use std::sync::LazyLock;

use super::*;
use crate::images::fuzz::fuzz;

const HEADER: usize = 16;

static OPTIONS: LazyLock<[TrainOptions; 4]> = LazyLock::new(|| {
    let small = |options| TrainOptions { bins: 2, ..options };
    [
        TrainOptions::default(),
        small(paper(Kind::Images, Descriptor::Dfield, Learner::Nearest)),
        small(paper(Kind::Pairs, Descriptor::Dflow, Learner::Svm)),
        small(paper(Kind::Pairs, Descriptor::Concat, Learner::Nearest)),
    ]
});

fn file(options: TrainOptions) -> Vec<u8> {
    Model::train(&Collection::new(classes(options, &[2, 2])).unwrap(), options).unwrap().to_bytes()
}

/// `version-1/` holds models that 0.1.0 trained on brick and grass against cat and coffee, and the answers that it gave.
#[test]
fn models_of_version_1_give_the_same_answers_and_can_be_added_to() {
    type Answers = std::collections::BTreeMap<String, Vec<(Vec<String>, String, f64, bool)>>;
    let stored = |name: &str| {
        std::fs::read(format!("{}/tests/rust/classify/version-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let network = network();
    for (name, answers) in serde_json::from_slice::<Answers>(&stored("answers.json")).unwrap() {
        let model = Model::from_bytes(&stored(&format!("{name}.model"))).unwrap();
        if model.options().method == Method::Learned && network.is_none() {
            continue;
        }
        let describe =
            |file: &str| model.options().recipe().describe_file(&sample(file), network.as_ref()).unwrap();
        for (files, label, score, unsure) in answers {
            let verdict = match &files
                .iter()
                .map(|file| model.read(&describe(file)).unwrap())
                .collect::<Vec<_>>()[..]
            {
                [first, second] => model.judge_pair(first, second, UNSURE_BELOW),
                alone => model.judge(&alone[0], UNSURE_BELOW),
            };
            assert_eq!(verdict, Ok(Verdict { label, score, unsure, unfamiliar: false }), "{name} {files:?}");
        }
        assert!(Model::from_bytes(&model.to_bytes()).unwrap() == model);
        if model.options().kind == Kind::Images {
            let added = vec![("space".into(), vec![describe("astronaut.jpg"), describe("retouched.jpg")])];
            let corrected = model.corrected(&Collection::extra(added).unwrap(), &[]).unwrap();
            let labels = ["brick.jpg", "cat.jpg", "astronaut.jpg"]
                .map(|file| answer(&corrected, &describe(file)).label);
            assert_eq!(labels, ["grey", "colour", "space"], "{name}");
        }
    }
}

#[test]
fn each_kind_of_damage_has_its_code() {
    let file = file(OPTIONS[0]);
    assert_eq!(Model::from_bytes(&file).unwrap().to_bytes(), file);
    let changed = |at: usize| [&file[..at], &[file[at] ^ 2], &file[at + 1..]].concat();
    for (bytes, code) in [
        (Vec::new(), "damaged_model"),
        (file[..12].to_vec(), "damaged_model"),
        (file[..file.len() - 1].to_vec(), "damaged_model"),
        (changed(500), "damaged_model"),
        (changed(9), "newer_version"),
    ] {
        assert_eq!(Model::from_bytes(&bytes).unwrap_err().code(), code);
    }
}

#[test]
fn mutated_models_with_a_right_checksum_do_not_panic() {
    static IMAGES: LazyLock<Vec<Description>> =
        LazyLock::new(|| OPTIONS[..2].iter().flat_map(|&options| described(options, 2, 7..8)).collect());
    static START: LazyLock<Vec<u8>> = LazyLock::new(|| file(OPTIONS[0])[..HEADER - 4].to_vec());
    fuzz(&OPTIONS.map(|options| file(options)[HEADER..].to_vec()), |body| {
        let sealed = [&START[..], &crc32fast::hash(body).to_le_bytes(), body].concat();
        let Ok(model) = Model::from_bytes(&sealed) else { return };
        for reading in IMAGES.iter().flat_map(|image| model.read(image)) {
            for verdict in
                model.judge(&reading, 0.5).into_iter().chain(model.judge_pair(&reading, &reading, 0.5))
            {
                assert!((0.0..=1.0).contains(&verdict.score));
            }
        }
    });
}
