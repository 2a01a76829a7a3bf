//! The decisions that a search learns from.

use std::hash::Hasher;

use serde::Serialize;

use super::job::Review;
use super::nearby::Nearby;
use super::photo::Decision;
use super::shown::{Seen, Shown, State};
use crate::Rect;
use crate::order::sort_by_number;
use crate::outline::Outline;

/// For each label, of each sign: those that a person can take in, and that the `paper` method has time for.
const FEW_EXAMPLES: usize = 6;
/// Learning takes about as long for each photo as a search does, so these bound the wait for the first result.
const MOST_EXAMPLES: usize = 30;
const MOST_LABELLED: usize = 50;
/// A rejected box that shares this much with an accepted one was badly placed, and is no look-alike.
const MISPLACED_SHARE: f32 = 0.3;

/// A decision that a search is to learn from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChosenExample<'a> {
    /// Its photo.
    pub file: &'a str,
    /// Where it is.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its label's id.
    pub class: usize,
    /// Whether it shows what not to find.
    pub negative: bool,
    /// What in the box is the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<&'a Outline>,
}

/// All that a detector is to learn from.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Training<'a> {
    /// Photos in which whatever has no box is background, with their objects and look-alikes.
    pub labelled: Vec<(&'a str, Vec<ChosenExample<'a>>)>,
    /// Decisions in other photos.
    pub examples: Vec<ChosenExample<'a>>,
}

impl Review {
    /// The best few decisions of each label: first those that show the object, then the look-alikes.
    pub fn examples(&self) -> Vec<ChosenExample<'_>> {
        self.best_examples(FEW_EXAMPLES, |_| true)
    }

    /// The finished and imported photos that the search got most wrong, and the best decisions in all others.
    pub fn training(&self) -> Training<'_> {
        let is_whole =
            |seen: &Seen| (seen.photo.done || seen.photo.listed.is_some()) && seen.photo.problem.is_none();
        let mut whole: Vec<Seen> = self.all_seen().filter(is_whole).collect();
        sort_by_number(&mut whole, |seen| -seen.photo.decided.iter().map(surprise).sum::<f64>());
        whole.truncate(MOST_LABELLED);
        let labelled =
            whole.iter().map(|&seen| (seen.photo.file.as_str(), teachable(seen).map(|it| it.1).collect()));
        let examples =
            self.best_examples(MOST_EXAMPLES, |file| whole.iter().all(|seen| seen.photo.file != file));
        Training { labelled: labelled.collect(), examples }
    }

    pub(super) fn fingerprint(&self) -> String {
        let mut hasher = twox_hash::XxHash64::default();
        for seen in self.all_seen().filter(|seen| seen.photo.done || !seen.photo.decided.is_empty()) {
            hasher.write(seen.photo.file.as_bytes());
            hasher.write_u8(seen.photo.done.into());
            for Shown { bounds: Rect { x0, y0, x1, y1 }, class, state, .. } in seen.decisions() {
                hasher.write(bytemuck::bytes_of(&[x0, y0, x1, y1, class as f32, f32::from(state as u8)]));
            }
        }
        format!("{:016x}", hasher.finish())
    }

    fn best_examples(&self, most: usize, is_wanted: impl Fn(&str) -> bool) -> Vec<ChosenExample<'_>> {
        let mut groups = vec![Vec::new(); 2 * self.labels.list.len()];
        for seen in self.all_seen().filter(|seen| is_wanted(&seen.photo.file)) {
            for (turn, (index, example)) in teachable(seen).enumerate() {
                let ChosenExample { file, bounds, class, negative, .. } = example;
                let Some(place) = self.labels.place(class) else { continue };
                let best: &mut Vec<(_, _)> =
                    &mut groups[usize::from(negative) * self.labels.list.len() + place];
                // Among equals, whole objects come first, and each photo gives one box before any gives two.
                let rank = (-surprise(&seen.photo.decided[index]), is_cut_off(bounds, seen.photo.size), turn);
                let at = best.partition_point(|(other, _)| *other <= rank);
                if at == most || self.unusable.iter().any(|it| it.0 == file && it.1 == bounds) {
                    continue;
                }
                best.insert(at, (rank, example));
                best.truncate(most);
            }
        }
        groups.into_iter().flatten().map(|(_, example)| example).collect()
    }

    /// Passes over a box that a search has found too plain or too small to learn from.
    pub fn refuse_example(&mut self, file: String, bounds: Rect) {
        self.unusable.push((file, bounds));
    }
}

/// A photo's objects and look-alikes, each with its place among the decisions.
fn teachable(seen: Seen<'_>) -> impl Iterator<Item = (usize, ChosenExample<'_>)> {
    let mut objects = None;
    let is_worth = move |shown: &Shown| {
        shown.state == State::Accepted || {
            let (accepted, nearby) = objects.get_or_insert_with(|| {
                let accepted: Vec<Shown> = seen.accepted().collect();
                let nearby = Nearby::new(accepted.iter().map(|object| object.bounds).zip(0..));
                (accepted, nearby)
            });
            !nearby.touching(shown.bounds).any(|index| is_misplaced(shown, &accepted[index]))
        }
    };
    seen.decisions().filter(is_worth).map(move |Shown { bounds, class, state, outline, index, .. }| {
        let (file, negative) = (seen.photo.file.as_str(), state == State::Rejected);
        (index, ChosenExample { file, bounds, class, negative, outline })
    })
}

/// How wrong the search was about a box, which is how much there is to learn from it.
fn surprise(decision: &Decision) -> f64 {
    match decision.mark.score {
        Some(score) if decision.rejected => score,
        Some(score) if decision.origin.is_none() => 1.0 - score,
        Some(_) => 1.0,
        // The search missed it altogether.
        None => 2.0,
    }
}

/// Whether a box reaches the photo's border, give or take the pixel that formats round by.
fn is_cut_off(bounds: Rect, size: Option<[u32; 2]>) -> bool {
    let [width, height] = size.unwrap_or([u32::MAX; 2]).map(|side| side as f32);
    [bounds.x0, bounds.y0, width - bounds.x1, height - bounds.y1].iter().any(|&gap| gap <= 1.0)
}

fn is_misplaced(rejected: &Shown, object: &Shown) -> bool {
    let smaller = rejected.bounds.area().min(object.bounds.area());
    rejected.class == object.class
        && rejected.bounds.intersection(object.bounds).area() > MISPLACED_SHARE * smaller
}
