//! Data sets into a job and out of it. What the user has not edited leaves as it came.

use std::collections::BTreeSet;

use serde::Serialize;

use super::history::Draft;
use super::job::{Change, Review};
use super::labels::Label;
use super::nearby::Nearby;
use super::photo::{Decision, Listing, Mark, as_stored};
use super::shown::{Shown, State, Status};
use crate::dataset::{Annotation, Dataset, Kept, LabelledImage};
use crate::{Rect, Result};

/// An imported box is one that the photo has had if they overlap by this much...
const REPEAT_IOU: f32 = 0.9;
/// ...or if no edge is further off than formats that hold whole pixels would put it.
const REPEAT_PIXELS: f32 = 1.0;

/// Which photos an export holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExportPlan<'a> {
    /// Their paths.
    pub files: Vec<&'a str>,
    /// Their boxes.
    pub boxes: usize,
    /// How many of those are suggestions.
    pub unreviewed: usize,
    /// How many of the photos have been neither searched nor looked at.
    pub unsearched: usize,
}

impl Review {
    /// Takes in a data set's boxes as accepted ones, and gives how many were new. A box that the job has had is
    /// passed over, whatever the user has done with it since. Images that are not in the job are passed over too.
    pub fn import(&mut self, dataset: Dataset, group: Option<u32>) -> Result<usize> {
        self.record(group, |draft| draft.import(dataset))
    }

    /// The photos to export. An unreadable one is never exported as one that holds nothing.
    pub fn plan_export(&self, reviewed_only: bool) -> ExportPlan<'_> {
        let mut plan = ExportPlan::default();
        for seen in self.all_seen() {
            let is_wanted = match seen.status() {
                Status::Skipped => seen.accepted().next().is_some(),
                status => status == Status::Done || !reviewed_only,
            };
            if is_wanted {
                plan.files.push(&seen.photo.file);
                plan.boxes += seen.objects().count();
                plan.unreviewed += seen.suggestions().count();
                plan.unsearched += usize::from(seen.status() == Status::Waiting);
            }
        }
        plan
    }

    /// These photos with their accepted and suggested boxes, less those whose size is not known.
    pub fn dataset<'a>(&self, files: impl IntoIterator<Item = &'a str>) -> Dataset {
        let list = &self.labels.list;
        let described = list.iter().filter(|label| !label.kept.is_empty());
        Dataset {
            labels: list.iter().map(|label| label.name.clone()).collect(),
            classes: described.map(|label| (label.name.clone(), label.kept.clone())).collect(),
            images: files.into_iter().filter_map(|file| self.image(self.place(file)?)).collect(),
            kept: self.labels.kept.clone(),
        }
    }

    fn image(&self, place: usize) -> Option<LabelledImage> {
        let seen = self.seen(place);
        let [width, height] = seen.photo.size?.map(|side| side as usize);
        let annotation = |Shown { bounds, class, state, score, outline, index, .. }: Shown| {
            let kept = match state {
                State::Suggested => Kept::default(),
                _ => seen.photo.decided[index].kept.clone(),
            };
            let label = self.labels.of(class)?.name.clone();
            Some(Annotation { bounds, label, score, outline: outline.cloned(), kept })
        };
        let kept = seen.photo.listed.clone().unwrap_or_default().kept;
        let detections = seen.objects().filter_map(annotation).collect();
        Some(LabelledImage { file: seen.photo.file.clone(), width, height, detections, kept })
    }
}

impl Draft<'_> {
    fn import(&mut self, Dataset { labels: names, mut classes, images, kept }: Dataset) -> Result<usize> {
        let mut news = Vec::new();
        for LabelledImage { file, detections, kept, .. } in images {
            let Some(photo) = self.review.place(&file) else { continue };
            let record = &self.review.entries[photo].photo;
            let is_first = record.listed.is_none();
            let is_background = detections.is_empty() && record.decided.is_empty();
            let boxes = unrepeated(detections, &record.decided);
            if is_first {
                let done = record.done || is_background;
                self.make(Change::Standing { photo, done, listed: Some(Listing { kept }) });
            }
            if is_first || !boxes.is_empty() {
                news.push((photo, boxes));
            }
        }
        if news.is_empty() {
            return Ok(0);
        }

        let mut labels = self.review.labels.clone();
        labels.kept.absorb(kept);
        let used: BTreeSet<&str> =
            news.iter().flat_map(|(_, boxes)| boxes).map(|annotation| annotation.label.as_str()).collect();
        let mut free_class = None;
        for name in names.iter().map(String::as_str).chain(used.iter().copied()) {
            let place = match labels.called(name) {
                Some(place) => place,
                None if !used.contains(name) && labels.deleted.iter().any(|deleted| deleted == name) => {
                    continue;
                }
                None => {
                    let id =
                        *free_class.insert(free_class.map_or_else(|| self.review.free_class(), |id| id + 1));
                    labels.list.push(Label { id, name: name.into(), ..Label::default() });
                    labels.list.len() - 1
                }
            };
            let label = &mut labels.list[place];
            if !label.aliases.iter().any(|alias| alias == name) {
                label.aliases.push(name.into());
            }
            // A label that was merged into another gave up its id.
            if label.aliases[0] == name {
                label.kept.absorb(classes.remove(name).unwrap_or_default());
            }
        }
        if labels != self.review.labels {
            self.make(Change::Labels(labels));
        }

        let mut added = 0;
        for (photo, boxes) in news {
            let labels = &self.review.labels;
            let decision = |Annotation { bounds, label, score, outline, kept }| {
                let mark = Mark {
                    bounds: as_stored(bounds),
                    class: labels.list[labels.called(&label)?].id,
                    score,
                    outline,
                };
                Some(Decision { imported: true, kept, ..mark.into() })
            };
            added += boxes.len();
            self.append(photo, boxes.into_iter().filter_map(decision).collect());
        }
        Ok(added)
    }
}

/// The boxes that repeat no decision, where it is or where it was. One decision answers for one box.
fn unrepeated(boxes: Vec<Annotation>, decided: &[Decision]) -> Vec<Annotation> {
    let places = |decision: &Decision| [decision.mark.bounds, decision.first_bounds()];
    // A rejected suggestion was the search's mistake, and has no say against a file.
    let standing = decided.iter().enumerate().filter(|(_, it)| it.imported || it.is_accepted());
    let nearby = Nearby::new(standing.flat_map(|(index, it)| places(it).map(|place| (place, index))));
    let mut is_taken = vec![false; decided.len()];
    let mut boxes: Vec<Option<Annotation>> = boxes.into_iter().map(Some).collect();
    // Exact repeats go first, so that a near one does not take the decision that they need.
    for is_repeat in [|a, b| a == as_stored(b), is_nearly_same] {
        for slot in &mut boxes {
            slot.take_if(|Annotation { bounds, .. }| {
                let fits = |&index: &usize| {
                    !is_taken[index] && places(&decided[index]).iter().any(|&it| is_repeat(it, *bounds))
                };
                let taken = nearby.touching(*bounds).find(fits);
                taken.inspect(|&index| is_taken[index] = true).is_some()
            });
        }
    }
    boxes.into_iter().flatten().collect()
}

fn is_nearly_same(a: Rect, b: Rect) -> bool {
    let gaps = [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1];
    a.overlap(b) > REPEAT_IOU || gaps.iter().all(|gap| gap.abs() <= REPEAT_PIXELS)
}
