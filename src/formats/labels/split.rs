//! The sides of a data set's split: which one an image is on, and which one a new image goes to.

use super::names::{holds_images, words};

/// One side of a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Train,
    Val,
    Test,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Train, Self::Val, Self::Test];

    pub fn name(self) -> &'static str {
        ["train", "val", "test"][self as usize]
    }

    /// The side that a word such as `Valid` or `train2017` is.
    pub fn of_word(word: &str) -> Option<Self> {
        match &*word.trim_end_matches(char::is_numeric).to_lowercase() {
            "train" | "training" => Some(Self::Train),
            "val" | "valid" | "validation" => Some(Self::Val),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }

    /// The side that a folder such as `val` or `obj_train_data` holds. `train_station` holds none.
    pub fn of_folder(folder: &str) -> Option<Self> {
        let is_filler = |word: &str| holds_images(word) || matches!(word, "obj" | "data" | "set" | "dev");
        let mut words = words(folder).filter(|word| !is_filler(word) && word.parse::<u32>().is_err());
        Self::of_word(words.next()?).filter(|_| words.next().is_none())
    }

    /// The side that a file's stem such as `instances_val2017` names.
    pub fn of_stem(stem: &str) -> Option<Self> {
        let mut sides = words(stem).filter_map(Self::of_word);
        sides.next().filter(|_| sides.next().is_none())
    }

    /// The innermost of a path's folders that is a side, by its place among them.
    pub fn among(folders: &[&str]) -> Option<(usize, Self)> {
        folders.iter().enumerate().rev().find_map(|(place, folder)| Some((place, Self::of_folder(folder)?)))
    }
}

/// Deals images out to training and validation. Each choice depends only on those before it, so an image that is
/// added later moves no other.
pub(super) struct Dealer {
    pub share: f64,
    /// How many images are on the two sides already.
    pub train: usize,
    pub val: usize,
}

impl Dealer {
    pub fn next_side(&mut self) -> Side {
        let wanted = ((self.train + self.val + 1) as f64 * self.share).round().max(self.share.ceil());
        if self.train > 0 && (self.val as f64) < wanted {
            self.val += 1;
            Side::Val
        } else {
            self.train += 1;
            Side::Train
        }
    }
}
