//! Damaged model files give an error or a working model, and never a panic.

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
        (changed(8), "newer_version"),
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
