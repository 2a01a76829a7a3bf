//! What holds after any run of edits.

use likeness::outline::Outline;
use proptest::prelude::*;

use super::*;

/// On a coarse grid, so that boxes often overlap or coincide.
fn any_box(random: &mut fastrand::Rng) -> Rect {
    square(random.u8(..6) as f32 * 7.3, random.u8(..3) as f32 * 7.3)
}

fn searched_job(random: &mut fastrand::Rng) -> Review {
    let mut review = labelled(&["cat", "dog"]);
    for file in &FILES[..2] {
        let finds: Vec<_> = (0..8).map(|_| (any_box(random), random.usize(..2), random.f64())).collect();
        search(&mut review, file, &finds);
    }
    // Opened anew, it has no history.
    reopened(&review)
}

fn reopened(review: &Review) -> Review {
    let json = Project::new(review, Method::Classic, None).to_json();
    Project::from_json(json.as_bytes()).unwrap().into_review()
}

/// Makes any edit. It may be refused, as when it names a deleted label.
fn make_any_edit(review: &mut Review, random: &mut fastrand::Rng) {
    let file = FILES[random.usize(..3)];
    let some: Vec<Target> = targets(review, file).into_iter().filter(|_| random.u8(..3) == 0).collect();
    let (class, other, bounds) = (random.usize(..4), random.usize(..4), any_box(random));
    let triangle =
        Outline::from(vec![vec![bounds.x0, bounds.y0, bounds.x1, bounds.y0, bounds.x0, bounds.y1]]);
    let group = random.bool().then(|| random.u32(..2));
    let edit = match (random.u8(..17), some.first().cloned()) {
        (0, _) => Edit::Accept(some),
        (1 | 2, _) => Edit::Reject(some),
        (3, _) => Edit::Relabel { targets: some, class },
        (4, Some(target)) => Edit::Move { target, to: bounds },
        (5, Some(target)) => Edit::Reshape { target, outline: triangle },
        (6, Some(target)) => Edit::Outline(vec![(target, random.bool().then_some(triangle))]),
        (7, _) => Edit::RuleOnAll { file: random.bool().then(|| file.into()), accept: random.bool() },
        (8, _) => Edit::Finish(file.into()),
        (9, _) => Edit::Reopen(file.into()),
        (10, _) => Edit::AddLabel { name: None },
        (11, _) => Edit::RenameLabel { class, name: ["cat", "dog", "fox", " "][other].into() },
        (12, _) => Edit::DeleteLabel(class),
        (13, _) => Edit::MergeLabel { class, into: other },
        (14, _) => Edit::ReorderLabel { class, to: other },
        (15, _) => {
            return drop(review.import(dataset(file, &[("cat", bounds), ("owl", any_box(random))]), group));
        }
        _ => Edit::Draw { file: file.into(), bounds, class: Some(class), outline: None },
    };
    let before = stored(review);
    if review.apply(edit, group).is_err() {
        assert_eq!(stored(review), before, "a refused edit changes nothing");
    }
}

fn stored(review: &Review) -> String {
    serde_json::to_string(&(review.labels(), Vec::from_iter(review.photos()))).unwrap()
}

/// Each photo's label names and boxes on screen, less the rejected ones.
fn on_screen(review: &Review) -> Vec<Vec<(String, Rect)>> {
    let name = |class| review.labels().list.iter().find(|label| label.id == class).unwrap().name.clone();
    let objects = |file| targets(review, file).into_iter().filter(|it| it.state != State::Rejected);
    FILES.iter().map(|file| objects(file).map(|it| (name(it.class), it.bounds)).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_edits_is_undone_and_redone(seed: u64, length in 0..40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut review = searched_job(&mut random);
        let start = (stored(&review), on_screen(&review));
        (0..length).for_each(|_| make_any_edit(&mut review, &mut random));
        let end = (stored(&review), on_screen(&review));
        while review.overview().can_undo {
            review.undo();
        }
        prop_assert_eq!((stored(&review), on_screen(&review)), start);
        while review.overview().can_redo {
            review.redo();
        }
        prop_assert_eq!((stored(&review), on_screen(&review)), end);
    }

    #[test]
    fn what_is_exported_counted_and_saved_is_what_is_shown(seed: u64, length in 0..40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut review = searched_job(&mut random);
        (0..length).for_each(|_| make_any_edit(&mut review, &mut random));
        review.set_threshold(random.f64());
        let shown = on_screen(&review);
        let plan = review.plan_export(false);
        let images = review.dataset(plan.files).images.into_iter();
        let exported = images.map(|image| image.detections.into_iter().map(|it| (it.label, it.bounds)).collect::<Vec<_>>());
        prop_assert_eq!(&exported.collect::<Vec<_>>(), &shown);
        prop_assert_eq!(plan.boxes, shown.concat().len());
        for label in review.overview().labels {
            prop_assert_eq!(label.count, shown.concat().iter().filter(|it| it.0 == label.name).count());
        }
        prop_assert_eq!(on_screen(&reopened(&review)), shown);
    }

    #[test]
    fn rejecting_a_box_brings_up_no_other(seed: u64, length in 0..20) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut review = searched_job(&mut random);
        (0..length).for_each(|_| make_any_edit(&mut review, &mut random));
        let suggested = |review: &Review| Vec::from_iter(targets(review, FILES[0]).into_iter().filter(|it| it.state == State::Suggested));
        let before = suggested(&review);
        let chosen = random.choice(targets(&review, FILES[0]));
        edit(&mut review, Edit::Reject(Vec::from_iter(chosen)));
        prop_assert!(suggested(&review).iter().all(|it| before.contains(it)));
    }

    #[test]
    fn removing_a_photo_leaves_the_history_of_the_others(seed: u64, length in 0..40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut review = searched_job(&mut random);
        let mut start = review.clone();
        (0..length).for_each(|_| make_any_edit(&mut review, &mut random));
        let gone = FILES[random.usize(..3)];
        [&mut start, &mut review].into_iter().for_each(|review| review.remove(gone));
        while review.overview().can_undo {
            review.undo();
        }
        prop_assert_eq!(stored(&review), stored(&start));
    }
}
