//! Adding to a model without the images that it first learned from.

use super::*;

fn labels(model: &Model, classes: impl IntoIterator<Item = usize>) -> Vec<String> {
    classes
        .into_iter()
        .map(|class| answer(model, &described(model.options(), class, 40..41)[0]).label)
        .collect()
}

fn reopened(options: TrainOptions) -> Model {
    let model = Model::train(&Collection::new(classes(options, &[5, 5, 5])).unwrap(), options).unwrap();
    Model::from_bytes(&model.to_bytes()).unwrap()
}

#[test]
fn corrections_add_to_what_was_known() {
    let of_words =
        [Learner::Nearest, Learner::Svm].map(|learner| paper(Kind::Images, Descriptor::Dfield, learner));
    for options in [TrainOptions::default()].into_iter().chain(of_words) {
        let added = Collection::extra(vec![("0".into(), described(options, 0, 9..10))]).unwrap();
        assert_eq!(
            labels(&reopened(options).corrected(&added, &[]).unwrap(), 0..3),
            ["0", "1", "2"],
            "{options:?}"
        );
    }
}

#[test]
fn a_corrected_model_answers_as_one_that_learned_all_at_once() {
    let options = TrainOptions::default();
    let mut all = classes(options, &[5, 5, 5]);
    let moved = all[0].1.pop().unwrap();
    all[1].1.push(moved.clone());
    all.push(("new".into(), described(options, 4, 0..3)));
    let added = Collection::extra(vec![("1".into(), vec![moved]), all[3].clone()]).unwrap();
    let corrected = reopened(options).corrected(&added, &[]).unwrap();
    let at_once = Model::train(&Collection::new(all).unwrap(), options).unwrap();
    for image in (0..6).flat_map(|class| described(options, class, 40..41)) {
        let [own, expected] = [&corrected, &at_once].map(|model| answer(model, &image));
        assert_eq!((own.label, own.unfamiliar), (expected.label, expected.unfamiliar));
        assert!((own.score - expected.score).abs() < 1e-3);
    }
}

#[test]
fn classes_are_renamed_merged_and_removed() {
    let (model, none) = (reopened(TrainOptions::default()), Collection::extra(Vec::new()).unwrap());
    let renamed =
        |old: &str, new: Option<&str>| model.corrected(&none, &[(old.into(), new.map(String::from))]);
    assert_eq!(labels(&renamed("0", Some("fine")).unwrap(), 0..3), ["fine", "1", "2"]);
    assert_eq!(labels(&renamed("0", Some("2")).unwrap(), 0..3), ["2", "1", "2"]);
    assert_eq!(renamed("1", None).unwrap().classes(), ["0", "2"]);
    assert!(renamed("9", None).unwrap_err().to_string().contains("no class \"9\""));
}
