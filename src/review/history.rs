//! Undo and redo.

use serde::Serialize;

use super::job::{Change, Review, Step};
use crate::Result;

/// More than an hour of steady work.
const MOST_STEPS: usize = 2000;

/// What an undo or a redo changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Travel {
    /// The photo, if it changed only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// An edit under way.
pub(super) struct Draft<'a> {
    pub review: &'a mut Review,
    reversals: Vec<Change>,
}

impl Draft<'_> {
    pub fn make(&mut self, change: Change) {
        self.reversals.push(self.review.make(change));
    }
}

impl Review {
    /// Runs `edit` as one step. If it fails, nothing has changed.
    pub(super) fn record<T>(
        &mut self,
        group: Option<u32>,
        edit: impl FnOnce(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        let mut draft = Draft { review: self, reversals: Vec::new() };
        let result = edit(&mut draft);
        let mut changes = draft.reversals;
        if result.is_err() {
            self.reverse(changes);
        } else if !changes.is_empty() {
            match self.past.last_mut() {
                Some(last) if group.is_some() && last.group == group => last.changes.append(&mut changes),
                _ => self.past.push(Step { changes, group }),
            }
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
            self.future.clear();
        }
        result
    }

    /// Takes back the last step, if there is one.
    pub fn undo(&mut self) -> Travel {
        let Some(step) = self.past.pop() else { return Travel::default() };
        let (back, travel) = self.travel(step);
        self.future.push(back);
        travel
    }

    /// Makes the last step that was undone again, if there is one.
    pub fn redo(&mut self) -> Travel {
        let Some(step) = self.future.pop() else { return Travel::default() };
        let (back, travel) = self.travel(step);
        self.past.push(back);
        travel
    }

    fn travel(&mut self, Step { changes, .. }: Step) -> (Step, Travel) {
        let mut photos = changes.iter().filter_map(|change| match *change {
            Change::Splice { photo, .. } | Change::Standing { photo, .. } => Some(photo),
            Change::Labels(_) => None,
        });
        let only = photos.next().filter(|&first| photos.all(|other| other == first));
        let file = only.map(|place| self.entries[place].photo.file.clone());
        (Step { changes: self.reverse(changes), group: None }, Travel { file })
    }

    fn reverse(&mut self, reversals: Vec<Change>) -> Vec<Change> {
        reversals.into_iter().rev().map(|change| self.make(change)).collect()
    }
}
