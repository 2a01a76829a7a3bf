//! Files that join a job: which are photos that it has already, and what the new ones are called.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::job::Review;
use super::photo::Photo;

/// If fewer files than one in this many are known from elsewhere, they are twins by chance, such as the blank first
/// frames of two videos, and not a folder that has come again.
const RAREST_RETURN: usize = 10;

/// A file that has been dropped or picked.
#[derive(Clone, Debug, Deserialize)]
pub struct Arrival {
    /// Its path, from the folder that was dropped.
    pub path: String,
    /// Its length.
    pub bytes: u64,
    /// The [`digest`] of its contents, if that is among the [`Doubts`].
    pub digest: Option<String>,
}

/// The files that may be the same, since their lengths are, and whose contents are not yet known.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Doubts<'a> {
    /// The indices of arrivals.
    pub arrivals: Vec<usize>,
    /// The paths of photos.
    pub photos: Vec<&'a str>,
}

/// What a file is known by: its XXH64 hash, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", twox_hash::XxHash64::oneshot(0, bytes))
}

/// The part of its path that an arrival must share with a photo.
type Part = fn(&str) -> &str;

const WHOLE: Part = |path| path;
const WITHIN_FOLDER: Part = |path| path.split_once('/').map_or(path, |(_, rest)| rest);
const NAME: Part = |path| path.rsplit('/').next().unwrap_or(path);
const NOTHING: Part = |_| "";

/// The surest evidence first, each with whether the contents are known to agree. A photo that went out of reach
/// before it had a digest is known by its length and path alone.
const EVIDENCE: [(Part, bool); 6] = [
    (WHOLE, true),
    (WHOLE, false),
    (WITHIN_FOLDER, true),
    (WITHIN_FOLDER, false),
    (NAME, true),
    (NOTHING, true),
];

impl Review {
    /// Which files must be read before [`admit`](Self::admit) can tell them apart.
    pub fn doubts(&self, arrivals: &[Arrival]) -> Doubts<'_> {
        let known: BTreeSet<u64> = self.photos().map(|photo| photo.bytes).collect();
        let arriving: BTreeSet<u64> = arrivals.iter().map(|arrival| arrival.bytes).collect();
        let photos = self.photos().filter(|photo| photo.digest.is_none() && arriving.contains(&photo.bytes));
        Doubts {
            arrivals: (0..arrivals.len()).filter(|&index| known.contains(&arrivals[index].bytes)).collect(),
            photos: photos.map(|photo| photo.file.as_str()).collect(),
        }
    }

    /// Adds the files that the job does not have, and gives the photo that each file is.
    pub fn admit(&mut self, arrivals: Vec<Arrival>) -> Vec<String> {
        let known = self.recognise(&arrivals);
        let mut copies = BTreeMap::new();
        let admit = |(Arrival { path, bytes, digest }, known): (Arrival, Option<usize>)| {
            if let Some(place) = known {
                return self.entries[place].photo.file.clone();
            }
            // Another photo under a known name, such as a second pasted "image.png", must not inherit its boxes.
            let mut file = path.clone();
            while self.photo(&file).is_some_and(|photo| !is_dud(photo)) {
                file =
                    numbered(&path, *copies.entry(path.clone()).and_modify(|copy| *copy += 1).or_insert(2));
            }
            self.remove(&file);
            self.restore(Photo { file: file.clone(), bytes, digest, ..Photo::default() });
            file
        };
        arrivals.into_iter().zip(known).map(admit).collect()
    }

    /// For each arrival, the place of the photo that it is. No photo is two of them.
    fn recognise(&self, arrivals: &[Arrival]) -> Vec<Option<usize>> {
        let mut known = vec![None; arrivals.len()];
        let mut is_free: Vec<bool> = self.photos().map(|photo| !is_dud(photo)).collect();
        for (part, by_contents) in EVIDENCE {
            let mut free: BTreeMap<_, VecDeque<usize>> = BTreeMap::new();
            for (place, Photo { file, bytes, digest, .. }) in self.photos().enumerate() {
                if is_free[place] && digest.is_some() == by_contents {
                    free.entry((*bytes, digest.as_deref(), part(file))).or_default().push_back(place);
                }
            }
            for (arrival, known) in arrivals.iter().zip(&mut known).filter(|(_, known)| known.is_none()) {
                let digest = arrival.digest.as_deref().filter(|_| by_contents);
                *known =
                    free.get_mut(&(arrival.bytes, digest, part(&arrival.path))).and_then(VecDeque::pop_front);
                known.iter().for_each(|&place| is_free[place] = false);
            }
        }
        if known.iter().flatten().count() * RAREST_RETURN < arrivals.len().min(self.entries.len()) {
            for (arrival, known) in arrivals.iter().zip(&mut known) {
                *known = known.filter(|&place| self.entries[place].photo.file == arrival.path);
            }
        }
        known
    }
}

/// A file that never opened, and gives way to the next of its name.
fn is_dud(photo: &Photo) -> bool {
    photo.problem.is_some() && photo.size.is_none() && photo.decided.is_empty()
}

/// `a/b.jpg` as `a/b (2).jpg`.
fn numbered(path: &str, number: u32) -> String {
    let dot = path.rfind('.').filter(|&dot| !path[dot..].contains('/'));
    let (stem, extension) = path.split_at(dot.unwrap_or(path.len()));
    format!("{stem} ({number}){extension}")
}
