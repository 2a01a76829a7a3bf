//! How good the search is, by the user's own decisions.

use serde::Serialize;

use super::job::Review;
use super::nearby::Nearby;
use super::photo::Mark;
use super::shown::{SAME_OBJECT_IOU, Seen, Shown};

/// The search's record on finished photos that it had not learned from when it searched them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// How many such photos there are.
    pub photos: usize,
    /// The boxes that it found in them, from the threshold on.
    pub found: usize,
    /// The objects that the user has left in them.
    pub objects: usize,
    /// The finds that are on one of those, with its label. Over `found` this is precision, and over `objects` recall.
    pub right: usize,
}

impl Review {
    pub(super) fn quality(&self) -> Quality {
        let mut quality = Quality::default();
        for seen in self.all_seen().filter(|seen| seen.photo.done && seen.photo.unseen) {
            let mut objects: Vec<Option<Shown>> = seen.accepted().map(Some).collect();
            let nearby = Nearby::new(objects.iter().flatten().map(|object| object.bounds).zip(0..));
            quality.photos += 1;
            quality.objects += objects.len();
            let finds =
                seen.photo.found.iter().flatten().take_while(|find| find.score >= Some(self.threshold));
            for find in finds.filter(|find| self.labels.place(find.class).is_some()) {
                let taken = nearby
                    .touching(find.bounds)
                    .find_map(|index| objects[index].take_if(|it| self.is_on(find, it)));
                quality.found += 1;
                quality.right += usize::from(taken.is_some());
            }
        }
        quality
    }

    fn is_on(&self, find: &Mark, object: &Shown) -> bool {
        find.bounds.overlap(object.bounds) >= SAME_OBJECT_IOU
            && self.labels.of(find.class).is_some_and(|label| label.id == object.class)
    }

    /// A photo's accepted boxes, each with the best score that the last search gave its place and label. A low one
    /// marks a box that may be wrong. In a photo that was never searched, they have none.
    pub(super) fn checked<'a>(&'a self, seen: Seen<'a>) -> impl Iterator<Item = Shown<'a>> {
        let found = seen.photo.found.as_ref();
        let nearby = Nearby::new(found.into_iter().flatten().map(|find| find.bounds).zip(0..));
        seen.accepted().map(move |object| {
            let support = found.map(|found| {
                let finds = nearby.touching(object.bounds).map(|index| &found[index]);
                finds
                    .filter(|find| self.is_on(find, &object))
                    .filter_map(|find| find.score)
                    .fold(0.0, f64::max)
            });
            Shown { score: support, ..object }
        })
    }
}
