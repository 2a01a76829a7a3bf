//! What the user can do, each as one step that can be undone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::history::Draft;
use super::job::{Change, Review};
use super::labels::{Label, Labels};
use super::nearby::Nearby;
use super::photo::{Decision, Mark, as_stored};
use super::shown::{Shown, State, unsettled};
use crate::order::sort_by_number;
use crate::outline::Outline;
use crate::{Error, Rect, Result};

/// A box as the user saw it. An edit passes over one that is no longer there, so it never hits another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its photo.
    pub file: String,
    /// Where it is.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its label's id.
    pub class: usize,
    /// Where it stands.
    pub state: State,
}

/// One action. Any change to a suggestion accepts it. A `class` is a label's id.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Edit {
    /// Adds a box. Without a class it gets the first label, which is made if there is none.
    Draw {
        file: String,
        #[serde(rename = "box")]
        bounds: Rect,
        class: Option<usize>,
        outline: Option<Outline>,
    },
    /// Accepts boxes.
    Accept(Vec<Target>),
    /// Rejects the boxes that a search found, and removes the others.
    Reject(Vec<Target>),
    /// Gives boxes another label.
    Relabel { targets: Vec<Target>, class: usize },
    /// Moves or resizes a box, and its outline with it.
    Move { target: Target, to: Rect },
    /// Gives boxes their outlines, or takes them away. The boxes stay as they are.
    Outline(Vec<(Target, Option<Outline>)>),
    /// Changes an outline, and its box with it.
    Reshape { target: Target, outline: Outline },
    /// Accepts or rejects what is suggested in a photo, or in all.
    RuleOnAll { file: Option<String>, accept: bool },
    /// Accepts what is suggested in a photo, and closes it to later searches.
    Finish(String),
    /// Opens a finished photo to searches again.
    Reopen(String),
    /// Adds a label, under a free name if none is given.
    AddLabel { name: Option<String> },
    /// Renames a label.
    RenameLabel { class: usize, name: String },
    /// Deletes a label and its boxes.
    DeleteLabel(usize),
    /// Gives a label's boxes to another, and deletes it.
    MergeLabel { class: usize, into: usize },
    /// Moves a label to another place in the list.
    ReorderLabel { class: usize, to: usize },
}

/// What an edit leaves to go on with.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// A box that it made or changed, as that now stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// The label that it added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<usize>,
}

impl Target {
    pub(super) fn new(file: &str, shown: &Shown) -> Self {
        Self { file: file.into(), bounds: shown.bounds, class: shown.class, state: shown.state }
    }
}

impl Review {
    /// Makes an edit. Edits of one `group` that follow each other are undone together.
    pub fn apply(&mut self, edit: Edit, group: Option<u32>) -> Result<Outcome> {
        self.record(group, |draft| draft.apply(edit))
    }
}

/// Changes the decision on the target with this index. Gives false if nothing is to be left of it.
type Revision<'a> = &'a mut dyn FnMut(usize, &mut Decision) -> bool;

impl Draft<'_> {
    fn apply(&mut self, edit: Edit) -> Result<Outcome> {
        match edit {
            Edit::Draw { file, bounds, class, outline } => self.draw(&file, bounds, class, outline),
            Edit::Accept(targets) => self.accept(&targets, |_, _| {}),
            Edit::Reject(targets) => self.reject(&targets),
            Edit::Relabel { targets, class } => {
                self.review.labels.require(class)?;
                self.accept(&targets, |_, mark| mark.class = class)
            }
            Edit::Move { target, to } => {
                let to = self.checked(&target.file, to)?;
                self.accept(&[target], |_, mark| {
                    mark.outline = mark.outline.take().map(|outline| outline.refitted(mark.bounds, to));
                    mark.bounds = to;
                })
            }
            Edit::Outline(pairs) => {
                let (targets, mut outlines): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
                self.accept(&targets, |index, mark| mark.outline = outlines[index].take().filter(has_shape))
            }
            Edit::Reshape { target, outline } => {
                let bounds =
                    outline.bounds().ok_or_else(|| Error::InvalidBox("the outline is empty".into()))?;
                let bounds = self.checked(&target.file, bounds)?;
                self.accept(&[target], |_, mark| {
                    (mark.bounds, mark.outline) = (bounds, Some(outline.clone()))
                })
            }
            Edit::RuleOnAll { file, accept } => {
                let only = file.map(|file| self.review.require(&file)).transpose()?;
                let photos = only.map_or(0..self.review.entries.len(), |photo| photo..photo + 1);
                photos.for_each(|photo| self.rule_on_suggestions(photo, accept));
                Ok(Outcome::default())
            }
            Edit::Finish(file) => self.set_done(&file, true),
            Edit::Reopen(file) => self.set_done(&file, false),
            Edit::AddLabel { name } => {
                self.add_label(name).map(|id| Outcome { class: Some(id), target: None })
            }
            Edit::RenameLabel { class, name } => self.change_labels(|labels| labels.rename(class, &name)),
            Edit::DeleteLabel(class) => self.change_labels(|labels| labels.delete(class)),
            Edit::MergeLabel { class, into } => self.change_labels(|labels| labels.merge(class, into)),
            Edit::ReorderLabel { class, to } => self.change_labels(|labels| labels.reorder(class, to)),
        }
    }

    /// The part of a box that lies in its photo.
    fn checked(&self, file: &str, bounds: Rect) -> Result<Rect> {
        let size = self.review.entries[self.review.require(file)?].photo.size;
        let [width, height] = size.map_or([f32::MAX; 2], |size| size.map(|side| side as f32));
        as_stored(bounds).clipped_to(Rect::new(0.0, 0.0, width, height))
    }

    fn draw(
        &mut self,
        file: &str,
        bounds: Rect,
        class: Option<usize>,
        outline: Option<Outline>,
    ) -> Result<Outcome> {
        let bounds = self.checked(file, bounds)?;
        let labels = &self.review.labels;
        let class = match class.and_then(|class| labels.of(class)).or(labels.list.first()) {
            Some(label) => label.id,
            None => self.add_label(None)?,
        };
        let mark = Mark { bounds, class, score: None, outline: outline.filter(has_shape) };
        self.append(self.review.require(file)?, vec![mark.into()]);
        Ok(Outcome {
            target: Some(Target { file: file.into(), bounds, class, state: State::Accepted }),
            class: None,
        })
    }

    fn accept(&mut self, targets: &[Target], mut change: impl FnMut(usize, &mut Mark)) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let labels = self.review.labels.clone();
        for (photo, chosen) in self.by_photo(targets)? {
            self.revise(photo, targets, chosen, &mut |index, decision| {
                let (bounds, class) = (decision.mark.bounds, decision.mark.class);
                change(index, &mut decision.mark);
                let is_altered = (bounds, class) != (decision.mark.bounds, decision.mark.class);
                if is_altered && (decision.imported || decision.was_suggested()) {
                    decision.origin.get_or_insert(bounds);
                }
                decision.rejected = false;
                outcome.target = labels.of(decision.mark.class).map(|label| Target {
                    file: targets[index].file.clone(),
                    bounds: decision.mark.bounds,
                    class: label.id,
                    state: State::Accepted,
                });
                true
            });
        }
        Ok(outcome)
    }

    fn reject(&mut self, targets: &[Target]) -> Result<Outcome> {
        for (photo, chosen) in self.by_photo(targets)? {
            let open = |draft: &Self| unsettled(&draft.review.entries[photo].photo, &draft.review.labels);
            let before = open(self);
            self.revise(photo, targets, chosen, &mut |_, decision| {
                (decision.rejected, decision.removed) = (true, !decision.was_suggested());
                decision.imported || decision.was_suggested()
            });
            // A box is gone for good, so the finds that it was hiding go with it.
            let found = self.review.entries[photo].photo.found.as_deref().unwrap_or_default();
            let uncovered = open(self).into_iter().filter(|index| before.binary_search(index).is_err());
            let removed =
                |index: usize| Decision { rejected: true, removed: true, ..found[index].clone().into() };
            self.append(photo, uncovered.map(removed).collect());
        }
        Ok(Outcome::default())
    }

    /// The indices of the targets, for each photo that has any.
    fn by_photo(&self, targets: &[Target]) -> Result<BTreeMap<usize, Vec<usize>>> {
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, target) in targets.iter().enumerate() {
            groups.entry(self.review.require(&target.file)?).or_default().push(index);
        }
        Ok(groups)
    }

    /// Revises the `chosen` targets, which are all in one photo. A suggestion first becomes a decision.
    fn revise(&mut self, photo: usize, targets: &[Target], chosen: Vec<usize>, revision: Revision) {
        let seen = self.review.seen(photo);
        let mut boxes: Vec<Option<Shown>> = seen.boxes().map(Some).collect();
        let nearby = Nearby::new(boxes.iter().flatten().map(|shown| shown.bounds).zip(0..));
        let (mut replaced, mut added) = (Vec::new(), Vec::new());
        for index in chosen {
            let Target { bounds, class, state, .. } = targets[index];
            let is_it = |shown: &mut Shown| {
                (shown.bounds, shown.class, shown.state) == (as_stored(bounds), class, state)
            };
            let Some(shown) = nearby.touching(bounds).find_map(|place| boxes[place].take_if(is_it)) else {
                continue;
            };
            let old = (state != State::Suggested).then(|| &seen.photo.decided[shown.index]);
            let mut decision = old.cloned().unwrap_or_else(|| decision_on(&shown));
            let decision = revision(index, &mut decision).then_some(decision);
            match old {
                None => added.extend(decision),
                Some(old) if Some(old) != decision.as_ref() => replaced.push((shown.index, decision)),
                Some(_) => {}
            }
        }
        // From the last, since a removal moves those after it.
        sort_by_number(&mut replaced, |&(at, _)| -(at as f64));
        for (at, decision) in replaced {
            self.make(Change::Splice { photo, at, count: 1, decisions: decision.into_iter().collect() });
        }
        self.append(photo, added);
    }

    pub fn append(&mut self, photo: usize, decisions: Vec<Decision>) {
        if !decisions.is_empty() {
            let at = self.review.entries[photo].photo.decided.len();
            self.make(Change::Splice { photo, at, count: 0, decisions });
        }
    }

    fn rule_on_suggestions(&mut self, photo: usize, accept: bool) {
        let rule = |shown: Shown| Decision { rejected: !accept, ..decision_on(&shown) };
        self.append(photo, self.review.seen(photo).suggestions().map(rule).collect());
    }

    fn set_done(&mut self, file: &str, done: bool) -> Result<Outcome> {
        let photo = self.review.require(file)?;
        if self.review.entries[photo].photo.done != done {
            self.rule_on_suggestions(photo, true);
            self.make(Change::Standing {
                photo,
                done,
                listed: self.review.entries[photo].photo.listed.clone(),
            });
        }
        Ok(Outcome::default())
    }

    fn add_label(&mut self, name: Option<String>) -> Result<usize> {
        let id = self.review.free_class();
        self.change_labels(|labels| {
            labels.list.push(Label { id, name: labels.free_name(), ..Label::default() });
            name.map_or(Ok(()), |name| labels.rename(id, &name))
        })?;
        Ok(id)
    }

    pub fn change_labels(&mut self, change: impl FnOnce(&mut Labels) -> Result<()>) -> Result<Outcome> {
        let mut labels = self.review.labels.clone();
        change(&mut labels)?;
        if labels != self.review.labels {
            self.make(Change::Labels(labels));
        }
        Ok(Outcome::default())
    }
}

fn decision_on(&Shown { bounds, class, score, outline, .. }: &Shown) -> Decision {
    Mark { bounds, class, score, outline: outline.cloned() }.into()
}

fn has_shape(outline: &Outline) -> bool {
    outline.bounds().is_some()
}
