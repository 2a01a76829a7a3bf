//! The job at a glance.

use serde::Serialize;

use super::examples::ChosenExample;
use super::job::Review;
use super::quality::Quality;
use super::shown::Status;

/// Fine enough to set a threshold by.
const SCORE_BINS: usize = 40;

/// A label, and how many objects have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelCount<'a> {
    /// What boxes call it.
    pub id: usize,
    /// What people call it.
    pub name: &'a str,
    /// Its accepted and suggested boxes, in all photos.
    pub count: usize,
}

/// Totals over all photos.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overview<'a> {
    /// In their order.
    pub labels: Vec<LabelCount<'a>>,
    /// What the next search learns from.
    pub examples: Vec<ChosenExample<'a>>,
    /// A hash of every decision, which tells whether there is anything new to learn.
    pub decisions: String,
    /// How good the search has been.
    pub quality: Quality,
    /// The boxes that await a decision.
    pub suggestions: usize,
    /// The photos that hold them.
    pub to_review: usize,
    /// The accepted boxes that have no outline.
    pub unoutlined: usize,
    /// The accepted and suggested boxes that have one.
    pub outlined: usize,
    /// How many undecided finds there are in each equal step of score from 0 to 1.
    pub scores: Vec<usize>,
    /// Each photo that cannot be read, and why.
    pub skipped: Vec<(&'a str, &'a str)>,
    /// Whether there is a step to undo.
    pub can_undo: bool,
    /// Whether there is a step to redo.
    pub can_redo: bool,
}

impl Review {
    /// Totals over all photos.
    pub fn overview(&self) -> Overview<'_> {
        let labels =
            self.labels.list.iter().map(|label| LabelCount { id: label.id, name: &label.name, count: 0 });
        let mut overview = Overview {
            labels: labels.collect(),
            examples: self.examples(),
            decisions: self.fingerprint(),
            quality: self.quality(),
            scores: vec![0; SCORE_BINS],
            can_undo: !self.past.is_empty(),
            can_redo: !self.future.is_empty(),
            ..Overview::default()
        };
        for seen in self.all_seen() {
            for object in seen.objects() {
                self.labels
                    .place(object.class)
                    .into_iter()
                    .for_each(|place| overview.labels[place].count += 1);
                overview.outlined += usize::from(object.outline.is_some());
            }
            for candidate in seen.candidates() {
                overview.scores
                    [((candidate.confidence() * SCORE_BINS as f64) as usize).min(SCORE_BINS - 1)] += 1;
            }
            overview.suggestions += seen.suggestions().count();
            overview.to_review += usize::from(seen.status() == Status::Review);
            overview.unoutlined += seen.accepted().filter(|object| object.outline.is_none()).count();
            overview.skipped.extend(seen.photo.problem.as_deref().map(|why| (seen.photo.file.as_str(), why)));
        }
        overview
    }

    /// The photos that the search with this number has yet to cover, those never searched first.
    pub fn unsearched(&self, pass: u32) -> Vec<&str> {
        let waiting = |searched: bool| {
            self.photos().filter(move |photo| {
                !photo.done && photo.pass != Some(pass) && photo.found.is_some() == searched
            })
        };
        waiting(false).chain(waiting(true)).map(|photo| photo.file.as_str()).collect()
    }
}
