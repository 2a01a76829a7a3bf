//! A labelling job, as the page drives it.

mod properties;

use likeness::dataset::{Annotation, Dataset, LabelledImage};
use likeness::formats::project::Project;
use likeness::review::{Arrival, Edit, Finding, Labels, Mark, Review, State, Status, Target, digest};
use likeness::{Method, Rect};

const FILES: [&str; 3] = ["set/a.jpg", "set/b.jpg", "set/c.jpg"];

fn square(x: f32, y: f32) -> Rect {
    Rect::new(x, y, x + 20.0, y + 20.0)
}

fn arrival(path: &str, contents: &str) -> Arrival {
    Arrival { path: path.into(), bytes: contents.len() as u64, digest: Some(digest(contents.as_bytes())) }
}

/// Three photos of 200 x 200 pixels, with no labels.
fn job() -> Review {
    let mut review = Review::new(Labels::default(), 0.5);
    review.admit(FILES.iter().map(|file| arrival(file, file)).collect());
    for file in FILES {
        review.note(Finding { file: file.into(), size: Some([200, 200]), ..Finding::default() });
    }
    review
}

fn labelled(names: &[&str]) -> Review {
    let mut review = job();
    names.iter().for_each(|&name| edit(&mut review, Edit::AddLabel { name: Some(name.into()) }));
    review
}

fn edit(review: &mut Review, edit: Edit) {
    review.apply(edit, None).unwrap();
}

fn draw(review: &mut Review, bounds: Rect, class: usize) {
    edit(review, Edit::Draw { file: FILES[0].into(), bounds, class: Some(class), outline: None });
}

fn search(review: &mut Review, file: &str, finds: &[(Rect, usize, f64)]) {
    let mark = |&(bounds, class, score)| Mark { bounds, class, score: Some(score), outline: None };
    review.note(Finding {
        file: file.into(),
        found: Some(finds.iter().map(mark).collect()),
        ..Finding::default()
    });
}

fn targets(review: &Review, file: &str) -> Vec<Target> {
    let boxes = review.view(file).unwrap().boxes;
    boxes
        .iter()
        .map(|it| Target { file: file.into(), bounds: it.bounds, class: it.class, state: it.state })
        .collect()
}

fn first(review: &Review) -> Target {
    targets(review, FILES[0]).remove(0)
}

/// The labels and boxes that an export of the first photo holds.
fn exported(review: &Review) -> Vec<(String, Rect)> {
    let image = review.dataset([FILES[0]]).images.remove(0);
    image.detections.into_iter().map(|it| (it.label, it.bounds)).collect()
}

fn dataset(file: &str, boxes: &[(&str, Rect)]) -> Dataset {
    let annotation =
        |&(label, bounds): &(&str, Rect)| Annotation { bounds, label: label.into(), ..Annotation::default() };
    let detections = boxes.iter().map(annotation).collect();
    let image =
        LabelledImage { file: file.into(), width: 200, height: 200, detections, ..LabelledImage::default() };
    Dataset { labels: vec!["cat".into(), "dog".into()], images: vec![image], ..Dataset::default() }
}

fn names(review: &Review) -> Vec<&str> {
    review.labels().list.iter().map(|label| label.name.as_str()).collect()
}

#[test]
fn a_removed_box_uncovers_no_suggestion() {
    for is_imported in [false, true] {
        let mut review = labelled(&["cat", "dog"]);
        match is_imported {
            true => assert_eq!(review.import(dataset(FILES[0], &[("cat", square(10.0, 10.0))]), None), Ok(1)),
            false => draw(&mut review, square(10.0, 10.0), 0),
        }
        let finds = [(square(11.0, 10.0), 0, 0.9), (square(10.0, 12.0), 1, 0.6)];
        search(&mut review, FILES[0], &finds);
        let target = first(&review);
        edit(&mut review, Edit::Reject(vec![target]));
        assert_eq!(targets(&review, FILES[0]), []);
        search(&mut review, FILES[0], &[(square(12.0, 11.0), 0, 0.8)]);
        assert_eq!(exported(&review), []);
        assert!(review.examples().is_empty(), "a removed box is no look-alike");
    }
}

#[test]
fn a_box_that_is_removed_before_any_search_can_be_found() {
    let mut review = labelled(&["cat"]);
    draw(&mut review, square(10.0, 10.0), 0);
    let target = first(&review);
    edit(&mut review, Edit::Reject(vec![target]));
    search(&mut review, FILES[0], &[(square(10.0, 10.0), 0, 0.9)]);
    assert_eq!(first(&review).state, State::Suggested);
}

#[test]
fn a_suggestion_that_is_relabelled_and_then_rejected_is_gone() {
    let mut review = labelled(&["cat", "dog"]);
    search(&mut review, FILES[0], &[(square(10.0, 10.0), 0, 0.9)]);
    let relabel = Edit::Relabel { targets: vec![first(&review)], class: 1 };
    let target = review.apply(relabel, None).unwrap().target.unwrap();
    edit(&mut review, Edit::Reject(vec![target]));
    assert_eq!(exported(&review), []);
    search(&mut review, FILES[0], &[(square(11.0, 10.0), 0, 0.8)]);
    assert_eq!(exported(&review), []);
}

#[test]
fn accepting_one_of_a_crowd_leaves_its_neighbours() {
    let mut review = labelled(&["cell"]);
    search(&mut review, FILES[0], &[(square(10.0, 10.0), 0, 0.9), (square(15.0, 10.0), 0, 0.8)]);
    let target = first(&review);
    edit(&mut review, Edit::Accept(vec![target]));
    assert_eq!(review.overview().labels[0].count, 2);
}

#[test]
fn a_ruling_on_a_box_that_has_gone_hits_no_other() {
    let mut review = labelled(&["cat"]);
    search(&mut review, FILES[0], &[(square(10.0, 10.0), 0, 0.9)]);
    let seen = first(&review);
    search(&mut review, FILES[0], &[(square(90.0, 10.0), 0, 0.9)]);
    edit(&mut review, Edit::Reject(vec![seen]));
    assert_eq!(first(&review).state, State::Suggested);
}

#[test]
fn edits_stand_when_the_labels_are_imported_again() {
    let mut review = job();
    let labels = dataset(
        FILES[0],
        &[("cat", square(0.0, 0.0)), ("cat", square(50.0, 0.0)), ("dog", square(99.0, 0.0))],
    );
    assert_eq!(review.import(labels.clone(), None), Ok(3));
    let [moved, deleted, _] = targets(&review, FILES[0]).try_into().unwrap();
    edit(&mut review, Edit::Move { target: moved, to: square(0.0, 100.0) });
    edit(&mut review, Edit::Reject(vec![deleted]));
    edit(&mut review, Edit::RenameLabel { class: 0, name: "lynx".into() });
    edit(&mut review, Edit::DeleteLabel(1));
    let saved = Project::new(&review, Method::Classic, None).to_json();
    for mut review in [review, Project::from_json(saved.as_bytes()).unwrap().into_review()] {
        assert_eq!(review.import(labels.clone(), None), Ok(0));
        assert_eq!(exported(&review), [("lynx".into(), square(0.0, 100.0))]);
        // More photos of the same data set join the renamed label, and do not bring back the deleted one.
        assert_eq!(review.import(dataset(FILES[1], &[("cat", square(0.0, 0.0))]), None), Ok(1));
        assert_eq!(names(&review), ["lynx"]);
    }
}

#[test]
fn a_photo_that_is_listed_or_finished_with_no_boxes_is_reviewed_background() {
    let mut review = job();
    review.import(dataset(FILES[0], &[]), None).unwrap();
    edit(&mut review, Edit::Finish(FILES[1].into()));
    assert_eq!(review.plan_export(true).files, FILES[..2]);
    assert_eq!(review.view(FILES[2]).unwrap().status, Status::Waiting);
    assert_eq!(review.unsearched(1), [FILES[2]]);
}

#[test]
fn labels_are_merged_reordered_deleted_and_undone_with_their_boxes() {
    let mut review = labelled(&["cat", "dog", "fox"]);
    draw(&mut review, square(0.0, 0.0), 0);
    search(&mut review, FILES[0], &[(square(50.0, 0.0), 1, 0.9), (square(99.0, 0.0), 2, 0.8)]);
    let labels_of = |review: &Review| exported(review).into_iter().map(|it| it.0).collect::<Vec<_>>();
    edit(&mut review, Edit::MergeLabel { class: 1, into: 2 });
    assert_eq!(labels_of(&review), ["cat", "fox", "fox"]);
    edit(&mut review, Edit::ReorderLabel { class: 2, to: 0 });
    assert_eq!(review.dataset([]).labels, ["fox", "cat"]);
    edit(&mut review, Edit::DeleteLabel(2));
    edit(&mut review, Edit::AddLabel { name: None });
    assert_eq!(labels_of(&review), ["cat"], "a new label does not inherit a deleted one's boxes");
    let clash = review.apply(Edit::RenameLabel { class: 0, name: " object ".into() }, None);
    assert!(clash.unwrap_err().to_string().contains("already a label called object"));
    (0..4).for_each(|_| drop(review.undo()));
    assert_eq!(labels_of(&review), ["cat", "dog", "fox"]);
}

#[test]
fn photos_are_known_by_their_contents() {
    let mut review = job();
    let copy = FILES.map(|file| arrival(&file.replace("set/", "copy/deeper/"), file));
    assert_eq!(review.admit(copy.into()), FILES);
    assert_eq!(review.admit(vec![arrival("renamed.jpg", FILES[1])]), [FILES[1]]);
    assert_eq!(review.admit(vec![arrival(FILES[0], "different")]), ["set/a (2).jpg"]);
    assert_eq!(review.admit(vec![arrival(FILES[0], "different")]), ["set/a (2).jpg"]);
    assert_eq!(review.photos().count(), 4);

    let frames = |video: &str| {
        let frame = |number| arrival(&format!("{video}/{number}.png"), &video.repeat(number));
        (0..20).map(frame).collect()
    };
    review.admit(frames("one"));
    assert_eq!(review.admit(frames("two"))[0], "two/0.png", "two videos start with the same blank frame");
}

#[test]
fn only_files_of_a_known_length_are_in_doubt() {
    let mut review = Review::default();
    let unread = |path: &str, bytes| Arrival { path: path.into(), bytes, digest: None };
    review.admit(vec![unread("a.bmp", 5), unread("b.bmp", 6)]);
    let doubts = review.doubts(&[unread("c.bmp", 7), unread("d.bmp", 6)]);
    assert_eq!((doubts.arrivals, doubts.photos), (vec![1], vec!["b.bmp"]));
}

#[test]
fn a_search_learns_first_from_what_it_got_most_wrong() {
    let mut review = labelled(&["cat"]);
    draw(&mut review, square(0.0, 0.0), 0);
    let finds: Vec<_> =
        (0..8).map(|i| (square(22.0 * i as f32, 50.0), 0, 0.55 + 0.05 * f64::from(i))).collect();
    search(&mut review, FILES[1], &finds);
    edit(&mut review, Edit::RuleOnAll { file: Some(FILES[1].into()), accept: true });
    // The first is badly placed on the drawn box, and the second is a look-alike.
    search(&mut review, FILES[0], &[(square(10.0, 0.0), 0, 0.9), (square(99.0, 99.0), 0, 0.8)]);
    edit(&mut review, Edit::RuleOnAll { file: None, accept: false });
    let chosen: Vec<_> = review.examples().iter().map(|it| (it.bounds, it.negative)).collect();
    let expected = [square(0.0, 0.0)].into_iter().chain(finds[..5].iter().map(|find| find.0));
    assert_eq!(chosen, Vec::from_iter(expected.map(|it| (it, false)).chain([(square(99.0, 99.0), true)])));
}

#[test]
fn finished_photos_are_learned_whole_and_judge_the_search_that_had_not_seen_them() {
    let mut review = labelled(&["cat", "dog"]);
    draw(&mut review, square(0.0, 0.0), 0);
    let finds = [(square(0.0, 0.0), 0, 0.9), (square(50.0, 0.0), 0, 0.8), (square(99.0, 0.0), 0, 0.7)];
    FILES.iter().for_each(|file| search(&mut review, file, &finds));
    let [_, wrong, dog] = targets(&review, FILES[1]).try_into().unwrap();
    edit(&mut review, Edit::Reject(vec![wrong]));
    edit(&mut review, Edit::Relabel { targets: vec![dog], class: 1 });
    let before = review.overview().decisions;
    edit(&mut review, Edit::Finish(FILES[1].into()));
    assert_ne!(review.overview().decisions, before);

    let training = review.training();
    assert_eq!(
        Vec::from_iter(training.labelled.iter().map(|(file, objects)| (*file, objects.len()))),
        [(FILES[1], 3)]
    );
    assert_eq!(Vec::from_iter(training.examples.iter().map(|example| example.file)), [FILES[0]]);
    // The first photo held the example, so it says nothing of the search.
    edit(&mut review, Edit::Finish(FILES[0].into()));
    let quality = review.overview().quality;
    assert_eq!([quality.photos, quality.found, quality.objects, quality.right], [1, 3, 2, 1]);
    let (doubtful, _) = review.least_certain(State::Accepted, None, 0, 1);
    assert_eq!((doubtful[0].0.class, doubtful[0].1), (1, Some(0.0)), "the search saw no dog there");
}
