//! The job itself: its photos, and what searches and decoders report of them, which is no part of the history.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::labels::Labels;
use super::photo::{Decision, Listing, Mark, Photo, as_stored};
use super::shown::{Entry, PhotoView, Seen};
use crate::order::sort_by_number;
use crate::{Error, Rect, Result};

/// A labelling job.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub(super) labels: Labels,
    pub(super) threshold: f64,
    /// In the order in which they were added.
    pub(super) entries: Vec<Entry>,
    places: BTreeMap<String, usize>,
    /// Each step holds the changes that take it back.
    pub(super) past: Vec<Step>,
    pub(super) future: Vec<Step>,
    /// Boxes that a search has refused as examples.
    pub(super) unusable: Vec<(String, Rect)>,
    changed: BTreeSet<usize>,
}

/// What one undo takes back.
#[derive(Clone, Debug, Default)]
pub(super) struct Step {
    pub changes: Vec<Change>,
    /// Edits of one group that follow each other are one step.
    pub group: Option<u32>,
}

/// The least that the user can change. Photos are named by their places.
#[derive(Clone, Debug)]
pub(super) enum Change {
    /// Puts `decisions` where `count` were.
    Splice {
        photo: usize,
        at: usize,
        count: usize,
        decisions: Vec<Decision>,
    },
    Standing {
        photo: usize,
        done: bool,
        listed: Option<Listing>,
    },
    Labels(Labels),
}

/// What has been learned of a photo by opening or searching it. Whatever is absent stays as it was.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Finding {
    /// The photo's path.
    pub file: String,
    /// Its upright width and height, which shows that it can be read.
    pub size: Option<[u32; 2]>,
    /// Why it cannot be read.
    pub problem: Option<String>,
    /// The [`digest`](super::digest) of its file.
    pub digest: Option<String>,
    /// What a search found, in place of what the last one did.
    pub found: Option<Vec<Mark>>,
    /// The number of that search.
    pub pass: Option<u32>,
}

impl Review {
    /// A job with these labels and no photos.
    pub fn new(labels: Labels, threshold: f64) -> Self {
        Self { labels, threshold, ..Self::default() }
    }

    /// The labels, as they are stored.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The least score of a suggestion.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Sets the least score of a suggestion.
    pub fn set_threshold(&mut self, threshold: f64) {
        self.threshold = threshold;
    }

    /// Every photo's record, in order.
    pub fn photos(&self) -> impl Iterator<Item = &Photo> {
        self.entries.iter().map(|entry| &entry.photo)
    }

    /// One photo's record.
    pub fn photo(&self, file: &str) -> Option<&Photo> {
        self.place(file).map(|place| &self.entries[place].photo)
    }

    /// What there is to show of a photo.
    pub fn view(&self, file: &str) -> Option<PhotoView<'_>> {
        self.place(file).map(|place| self.seen(place).view())
    }

    /// Adds a stored record, or puts it in the place of the one with its path.
    pub fn restore(&mut self, mut photo: Photo) {
        photo.found.iter_mut().for_each(|found| tidy(found));
        let place = *self.places.entry(photo.file.clone()).or_insert(self.entries.len());
        if place == self.entries.len() {
            self.entries.push(Entry::default());
        }
        *self.photo_mut(place) = photo;
    }

    /// Takes note of a finding, unless its photo has left the job.
    pub fn note(&mut self, Finding { file, size, problem, digest, mut found, pass }: Finding) {
        let Some(place) = self.place(&file) else { return };
        let photo = self.photo_mut(place);
        if size.is_some() || problem.is_some() {
            photo.problem = problem;
        }
        found.iter_mut().for_each(|found| tidy(found));
        if found.is_some() {
            photo.unseen = photo.decided.is_empty() && !photo.done;
        }
        photo.size = size.or(photo.size);
        photo.digest = digest.or(photo.digest.take());
        photo.found = found.or(photo.found.take());
        photo.pass = pass.or(photo.pass);
    }

    /// Takes a photo out of the job, and out of the history.
    pub fn remove(&mut self, file: &str) {
        let Some(gone) = self.places.remove(file) else { return };
        self.entries.remove(gone);
        let moved = |place: usize| place - usize::from(place > gone);
        self.places.values_mut().for_each(|place| *place = moved(*place));
        self.changed =
            self.changed.iter().filter(|&&place| place != gone).map(|&place| moved(place)).collect();
        for steps in [&mut self.past, &mut self.future] {
            steps.retain_mut(|step| {
                step.changes.retain_mut(|change| match change {
                    Change::Splice { photo, .. } | Change::Standing { photo, .. } => {
                        std::mem::replace(photo, moved(*photo)) != gone
                    }
                    Change::Labels(_) => true,
                });
                !step.changes.is_empty()
            });
        }
    }

    /// The photos whose records have changed since this was last called, in order.
    pub fn take_changed(&mut self) -> Vec<&Photo> {
        let changed = std::mem::take(&mut self.changed);
        changed.into_iter().map(|place| &self.entries[place].photo).collect()
    }

    pub(super) fn place(&self, file: &str) -> Option<usize> {
        self.places.get(file).copied()
    }

    pub(super) fn require(&self, file: &str) -> Result<usize> {
        self.place(file).ok_or_else(|| Error::InvalidInput(format!("there is no photo called {file}")))
    }

    pub(super) fn seen(&self, place: usize) -> Seen<'_> {
        Seen::new(&self.entries[place], &self.labels, self.threshold)
    }

    pub(super) fn all_seen(&self) -> impl Iterator<Item = Seen<'_>> {
        (0..self.entries.len()).map(|place| self.seen(place))
    }

    fn photo_mut(&mut self, place: usize) -> &mut Photo {
        self.changed.insert(place);
        self.entries[place].open.take();
        &mut self.entries[place].photo
    }

    /// Makes a change, and gives the one that takes it back.
    pub(super) fn make(&mut self, change: Change) -> Change {
        use std::mem::replace;
        match change {
            Change::Splice { photo, at, count, decisions } => {
                let added = decisions.len();
                let old = self.photo_mut(photo).decided.splice(at..at + count, decisions).collect();
                Change::Splice { photo, at, count: added, decisions: old }
            }
            Change::Standing { photo, done, listed } => {
                let old = self.photo_mut(photo);
                Change::Standing {
                    photo,
                    done: replace(&mut old.done, done),
                    listed: replace(&mut old.listed, listed),
                }
            }
            Change::Labels(labels) => {
                self.entries.iter_mut().for_each(|entry| drop(entry.open.take()));
                Change::Labels(replace(&mut self.labels, labels))
            }
        }
    }

    /// An id that no label has, and no box of a deleted one.
    pub(super) fn free_class(&self) -> usize {
        let labels = self.labels.list.iter().flat_map(|label| label.merged.iter().copied().chain([label.id]));
        let found = self.photos().flat_map(|photo| photo.found.iter().flatten());
        let decided = self.photos().flat_map(|photo| photo.decided.iter().map(|decision| &decision.mark));
        labels.chain(found.chain(decided).map(|mark| mark.class)).max().map_or(0, |class| class + 1)
    }
}

fn tidy(found: &mut [Mark]) {
    found.iter_mut().for_each(|mark| mark.bounds = as_stored(mark.bounds));
    sort_by_number(found, |mark| -mark.score.unwrap_or(1.0));
}
