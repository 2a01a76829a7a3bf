//! What a photo's boxes come to: which finds are still open, what is on screen, and the photo's status.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::labels::Labels;
use super::nearby::Nearby;
use super::photo::{Decision, Mark, Photo};
use crate::Rect;
use crate::outline::Outline;

/// Boxes that overlap by this much are on one object, as detectors are scored.
pub(super) const SAME_OBJECT_IOU: f32 = 0.5;
/// A find that holds this much of an accepted object...
const SWALLOWED_SHARE: f32 = 0.8;
/// ...and is at most this many times as large has merged it with its neighbours.
const MOST_MERGED: f32 = 5.0;

/// Where a box stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// A search found it, above the threshold, and the user has not ruled on it.
    Suggested,
    /// It was drawn, imported or accepted.
    Accepted,
    /// A search found it, and it is wrong.
    Rejected,
}

/// Where a photo stands, in the order of the attention that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has suggestions.
    Review,
    /// The user has had a say, and nothing is suggested.
    Done,
    /// A search found nothing.
    Empty,
    /// It has not been searched.
    Waiting,
    /// It cannot be read.
    Skipped,
}

/// A box on screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shown<'a> {
    /// Where it is.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its label's id.
    pub class: usize,
    /// Whether it has been ruled on, and how.
    pub state: State,
    /// Absent for a box that a person drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The object's exact shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<&'a Outline>,
    /// Whether rejecting it removes it, since no search suggested it.
    pub removable: bool,
    /// Its place in the photo's `found` if it is suggested, and otherwise in `decided`.
    #[serde(skip)]
    pub(super) index: usize,
}

/// All that there is to show of one photo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PhotoView<'a> {
    /// Its path.
    pub file: &'a str,
    /// Its upright width and height, once it has been opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<&'a str>,
    /// Whether the user has finished with it.
    pub done: bool,
    /// Where it stands.
    pub status: Status,
    /// The decisions, and then the suggestions, best first.
    pub boxes: Vec<Shown<'a>>,
}

/// A photo's record, and what has been worked out from it.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub photo: Photo,
    /// The places in `found` that no decision settles. Cleared at every change to the photo or the labels.
    pub open: OnceCell<Vec<usize>>,
}

/// A photo under the job's labels and threshold.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub photo: &'a Photo,
    open: &'a [usize],
    labels: &'a Labels,
    threshold: f64,
}

impl<'a> Seen<'a> {
    pub fn new(Entry { photo, open }: &'a Entry, labels: &'a Labels, threshold: f64) -> Self {
        let open = if photo.done { &[] } else { open.get_or_init(|| unsettled(photo, labels)).as_slice() };
        Self { photo, open, labels, threshold }
    }

    fn show(self, mark: &'a Mark, state: State, removable: bool, index: usize) -> Option<Shown<'a>> {
        let Mark { bounds, class, score, ref outline } = *mark;
        let class = self.labels.of(class)?.id;
        Some(Shown { bounds, class, state, score, outline: outline.as_ref(), removable, index })
    }

    /// What the search found and the user has not ruled on, at any score, best first.
    pub fn candidates(self) -> impl Iterator<Item = Shown<'a>> {
        let found = self.photo.found.as_deref().unwrap_or_default();
        self.open.iter().filter_map(move |&index| self.show(&found[index], State::Suggested, false, index))
    }

    pub fn suggestions(self) -> impl Iterator<Item = Shown<'a>> {
        self.candidates().take_while(move |candidate| candidate.confidence() >= self.threshold)
    }

    pub fn decisions(self) -> impl Iterator<Item = Shown<'a>> {
        let standing = self.photo.decided.iter().enumerate().filter(|(_, decision)| !decision.removed);
        standing.filter_map(move |(index, decision)| {
            let state = if decision.rejected { State::Rejected } else { State::Accepted };
            self.show(&decision.mark, state, !decision.was_suggested(), index)
        })
    }

    pub fn accepted(self) -> impl Iterator<Item = Shown<'a>> {
        self.decisions().filter(|shown| shown.state == State::Accepted)
    }

    pub fn boxes(self) -> impl Iterator<Item = Shown<'a>> {
        self.decisions().chain(self.suggestions())
    }

    /// The boxes that are counted and exported.
    pub fn objects(self) -> impl Iterator<Item = Shown<'a>> {
        self.accepted().chain(self.suggestions())
    }

    pub fn status(self) -> Status {
        match self.photo {
            Photo { problem: Some(_), .. } => Status::Skipped,
            _ if self.suggestions().next().is_some() => Status::Review,
            Photo { done, decided, .. } if *done || !decided.is_empty() => Status::Done,
            Photo { found: Some(_), .. } => Status::Empty,
            _ => Status::Waiting,
        }
    }

    pub fn view(self) -> PhotoView<'a> {
        let Photo { file, size, problem, done, .. } = self.photo;
        let (status, boxes) = (self.status(), self.boxes().collect());
        PhotoView { file, size: *size, problem: problem.as_deref(), done: *done, status, boxes }
    }
}

impl Shown<'_> {
    /// A person's box is certain.
    pub(super) fn confidence(&self) -> f64 {
        self.score.unwrap_or(1.0)
    }
}

/// The places in `found` that no decision settles.
pub(super) fn unsettled(photo: &Photo, labels: &Labels) -> Vec<usize> {
    let found = photo.found.as_deref().unwrap_or_default();
    let mut is_open = vec![true; found.len()];
    if !found.is_empty() && !photo.decided.is_empty() {
        let finds = Nearby::new(found.iter().map(|mark| mark.bounds).zip(0..));
        for decision in photo.decided.iter().filter(|decision| labels.place(decision.mark.class).is_some()) {
            let (first, now) = (decision.first_bounds(), decision.mark.bounds);
            let is_twin =
                |&index: &usize| found[index].bounds == first && found[index].score == decision.mark.score;
            // A ruling on one of these very finds says nothing of its neighbours, which in a crowd it may overlap.
            let twin = finds.touching(first).filter(is_twin).find(|&index| is_open[index]);
            let places = match twin {
                Some(_) => [(first != now).then_some(now), None],
                None => [Some(now), decision.origin],
            };
            for place in places.into_iter().flatten() {
                for index in finds.touching(place) {
                    is_open[index] &= !settles(decision, place, &found[index], labels);
                }
            }
            twin.into_iter().for_each(|index| is_open[index] = false);
        }
    }
    (0..found.len()).filter(|&index| is_open[index]).collect()
}

/// Whether a decision, which is or was at `place`, has already answered a find.
fn settles(decision: &Decision, place: Rect, find: &Mark, labels: &Labels) -> bool {
    let is_same_label = labels.place(decision.mark.class) == labels.place(find.class);
    if place.overlap(find.bounds) >= SAME_OBJECT_IOU {
        // That a thing is no cup leaves open whether it is a bowl.
        return is_same_label || decision.is_accepted() || decision.origin.is_some();
    }
    let shared = place.intersection(find.bounds).area();
    let is_swallowed = shared > SWALLOWED_SHARE * place.area() && shared * MOST_MERGED > find.bounds.area();
    is_same_label && decision.is_accepted() && place == decision.mark.bounds && is_swallowed
}
