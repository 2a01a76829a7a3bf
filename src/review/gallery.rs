//! Which photos and boxes to look at, and in what order.

use serde::Deserialize;

use super::edit::Target;
use super::job::Review;
use super::shown::{Seen, Shown, State, Status};
use crate::order::sort_by_number;

/// An order of photos.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// As they were added.
    #[default]
    Name,
    /// The best score first.
    Best,
    /// The score that is nearest the threshold first.
    Doubt,
    /// The most objects first.
    Count,
    /// By the label of the first box.
    Label,
    /// By [`Status`].
    Status,
}

/// Which photos to list.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Filter {
    /// Only those that stand so.
    pub status: Option<Status>,
    /// Only those that hold this label.
    pub class: Option<usize>,
    /// In this order.
    #[serde(default)]
    pub order: Order,
}

impl Review {
    /// The paths of the photos that pass a filter.
    pub fn gallery(&self, Filter { status, class, order }: Filter) -> Vec<&str> {
        let mut photos: Vec<Seen> = (self.all_seen())
            .filter(|seen| status.is_none_or(|status| seen.status() == status))
            .filter(|seen| class.is_none_or(|class| seen.objects().any(|object| object.class == class)))
            .collect();
        sort_by_number(&mut photos, |&seen| self.rank(seen, order));
        photos.into_iter().map(|seen| seen.photo.file.as_str()).collect()
    }

    /// Smaller comes first.
    fn rank(&self, seen: Seen, order: Order) -> f64 {
        match order {
            Order::Name => 0.0,
            Order::Best => {
                -seen.accepted().chain(seen.candidates()).map(|it| it.confidence()).fold(0.0, f64::max)
            }
            Order::Doubt => {
                seen.candidates().map(|it| (it.confidence() - self.threshold).abs()).fold(1.0, f64::min)
            }
            Order::Count => -(seen.objects().count() as f64),
            Order::Label => {
                let first = seen.objects().next().and_then(|object| self.labels.place(object.class));
                first.map_or(f64::MAX, |place| place as f64)
            }
            Order::Status => f64::from(seen.status() as u8),
        }
    }

    /// The boxes of all photos that stand so, with their scores, the least certain first: `count` of them after the
    /// first `skip`, and how many there are in all. An accepted box's score is the last search's opinion of it.
    pub fn least_certain(
        &self,
        state: State,
        class: Option<usize>,
        skip: usize,
        count: usize,
    ) -> (Vec<(Target, Option<f64>)>, usize) {
        let mut boxes: Vec<(&str, Shown)> = Vec::new();
        for seen in self.all_seen() {
            let standing: Vec<Shown> = match state {
                State::Accepted => self.checked(seen).collect(),
                _ => seen.boxes().filter(|shown| shown.state == state).collect(),
            };
            let wanted = standing.into_iter().filter(|shown| class.is_none_or(|class| shown.class == class));
            boxes.extend(wanted.map(|shown| (seen.photo.file.as_str(), shown)));
        }
        // Of rejected boxes, those that the search liked best are in most doubt.
        let sign = if state == State::Rejected { -1.0 } else { 1.0 };
        sort_by_number(&mut boxes, |(_, shown)| sign * shown.confidence());
        let page = boxes.iter().skip(skip).take(count);
        (page.map(|(file, shown)| (Target::new(file, shown), shown.score)).collect(), boxes.len())
    }
}
