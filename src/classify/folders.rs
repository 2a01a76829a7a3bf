//! The classes that a tree of folders stands for.

use std::collections::BTreeSet;

use serde::Serialize;

const TRAINING: [&str; 3] = ["train", "training", "trainset"];
const HELD_OUT: [&str; 8] = ["test", "testing", "testset", "val", "valid", "validation", "dev", "eval"];
/// Names that say only that a folder holds images.
const VAGUE: [&str; 12] = [
    "images",
    "image",
    "imgs",
    "img",
    "photos",
    "pictures",
    "pics",
    "jpg",
    "jpeg",
    "png",
    "jpegimages",
    "data",
];

/// What an image's folders say of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// Its class.
    pub label: String,
    /// Whether it is in a folder for testing or validation.
    pub held_out: bool,
    /// Whether the label is a name such as `images`, for want of a better one.
    pub vague: bool,
}

/// The class of each image, from its path with `/` between the names. One that is in no class's folder has none.
///
/// Classes are the folders at the first level where the paths part, or else the one that holds them all. Folders such
/// as `train` and `test`, above the classes or within them, are a split and not classes.
///
/// ```
/// let placed = likeness::classify::place_in_classes(&["set/train/cat/1.jpg", "set/train/dog/1.jpg", "set/val/dog/2.jpg"]);
/// let last = placed[2].as_ref().unwrap();
/// assert_eq!((last.label.as_str(), last.held_out), ("dog", true));
/// ```
pub fn place_in_classes(paths: &[impl AsRef<str>]) -> Vec<Option<Placement>> {
    let folders: Vec<Vec<&str>> = (paths.iter().map(AsRef::as_ref))
        .map(|path| path.rsplit_once('/').map_or(Vec::new(), |(folder, _)| folder.split('/').collect()))
        .collect();
    let split = split_level(&folders).map(|level| without_split(&folders, level));
    split
        .filter(|placed| placed.iter().flatten().any(|own| !own.vague))
        .unwrap_or_else(|| by_folder(&folders))
}

/// Whether a folder is held out, if its name is that of a split: `val`, `Test set`, `seg_train`, `train2017`.
fn role(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let mut words = name.split(|character: char| !character.is_alphabetic());
    words.find_map(|word| {
        HELD_OUT.contains(&word).then_some(true).or(TRAINING.contains(&word).then_some(false))
    })
}

fn is_vague(name: &str) -> bool {
    VAGUE.contains(&name.to_lowercase().as_str())
}

fn names_at<'a>(folders: &[Vec<&'a str>], level: usize) -> BTreeSet<&'a str> {
    folders.iter().filter_map(|folder| folder.get(level).copied()).collect()
}

/// How many folders all the paths start with.
fn shared_levels(folders: &[Vec<&str>]) -> usize {
    let shallowest = folders.iter().map(Vec::len).filter(|&depth| depth > 0).min().unwrap_or(0);
    (0..shallowest).take_while(|&level| names_at(folders, level).len() == 1).count()
}

/// A level with both sides of a split, or else with one side that holds the classes. Trains can be a class, too.
fn split_level(folders: &[Vec<&str>]) -> Option<usize> {
    let holds_folders =
        |level: usize| folders.iter().any(|folder| folder.len() > level + 1 && role(folder[level]).is_some());
    let has_both = |&level: &usize| {
        let roles: BTreeSet<Option<bool>> = names_at(folders, level).into_iter().map(role).collect();
        roles.contains(&Some(true))
            && roles.contains(&Some(false))
            && (roles.len() == 2 || holds_folders(level) || level > shared_levels(folders))
    };
    let deepest = folders.iter().map(Vec::len).max()?;
    (0..deepest)
        .find(has_both)
        .or_else(|| (0..shared_levels(folders)).rev().find(|&level| holds_folders(level)))
}

fn without_split(folders: &[Vec<&str>], level: usize) -> Vec<Option<Placement>> {
    let above_classes = level <= shared_levels(folders);
    let rest = |folder: &Vec<&str>| -> Vec<usize> {
        let in_split = |at: &usize| *at == level || *at == level + 1 && folder[*at] == folder[level];
        match folder.get(level).map(|name| role(name)) {
            Some(Some(_)) => (0..folder.len()).filter(|at| !in_split(at)).collect(),
            // Beside the splits lie such things as images to predict.
            Some(None) if above_classes => Vec::new(),
            _ => (0..folder.len()).collect(),
        }
    };
    let plain: Vec<Vec<&str>> =
        folders.iter().map(|folder| rest(folder).into_iter().map(|at| folder[at]).collect()).collect();
    let held_out = |folder: &Vec<&str>| folder.get(level).and_then(|name| role(name)) == Some(true);
    let placed = by_folder(&plain).into_iter().zip(folders);
    placed.map(|(own, folder)| own.map(|own| Placement { held_out: held_out(folder), ..own })).collect()
}

fn by_folder(folders: &[Vec<&str>]) -> Vec<Option<Placement>> {
    let shared = shared_levels(folders);
    let parted = shared == 0 || names_at(folders, shared).len() > 1;
    let place = |folder: &Vec<&str>| {
        let label = if parted {
            folder.get(shared)?
        } else {
            let above = folder.get(..shared)?;
            above.iter().rfind(|name| !is_vague(name)).or(above.last())?
        };
        Some(Placement { label: (*label).into(), held_out: false, vague: is_vague(label) })
    };
    folders.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_that_people_use() {
        // A star marks what is held out, a question mark a vague name, and a dash an image in no class.
        for (folders, expected) in [
            ("set/cat set/dog/old set", "cat dog -"),
            ("monet/images", "monet"),
            ("monet/images lautrec/images", "monet lautrec"),
            ("images", "images?"),
            ("cats cats/more", "cats cats"),
            (
                "a.zip/set/train/cat a.zip/set/train/dog a.zip/set/Test/dog a.zip/set/val/cat",
                "cat dog dog* cat*",
            ),
            ("cat/train cat/test dog/train dog/extra", "cat cat* dog dog"),
            (
                "seg_train/seg_train/sea seg_train/seg_train/hill seg_test/seg_test/sea seg_pred/seg_pred",
                "sea hill sea* -",
            ),
            ("set/train/cat set/train/dog set/test", "cat dog -"),
            ("test/train/cat test/train/dog test/val/dog", "cat dog dog*"),
            ("test/cat test/dog", "cat* dog*"),
            ("cats/train cats/test", "cats cats*"),
            ("train car test", "train car test"),
            ("train/steam train/diesel car", "train train car"),
            ("train/images", "train"),
        ] {
            let paths: Vec<String> = folders.split(' ').map(|folder| format!("{folder}/1.jpg")).collect();
            let mark = |on: bool, mark: &'static str| if on { mark } else { "" };
            let shown =
                |own: Placement| format!("{}{}{}", own.label, mark(own.held_out, "*"), mark(own.vague, "?"));
            let placed: Vec<String> =
                place_in_classes(&paths).into_iter().map(|own| own.map_or("-".into(), shown)).collect();
            assert_eq!(placed.join(" "), expected, "{folders}");
        }
        assert_eq!(place_in_classes(&["1.jpg"]), [None]);
    }
}
