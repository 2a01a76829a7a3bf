//! Which image a label file speaks of. Its paths come from another machine or another layout, so they are compared
//! from their ends, without letter case. A tie is never guessed, and nor is a namesake in another folder.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::names::{is_absolute, outer_folders, relative_path, split_extension, split_folder, words};
use super::sheet::Names;
use super::split::Side;
use super::uploads;

/// Words that say what kind of file a folder holds, not which: `train_images` and `train_labels` are one folder.
const KINDS: [&str; 17] = [
    "images",
    "image",
    "imgs",
    "img",
    "jpegimages",
    "labels",
    "label",
    "labeltxt",
    "annotations",
    "annotation",
    "anns",
    "masks",
    "mask",
    "instances",
    "segmentationclass",
    "segmentationobject",
    "imagesets",
];
/// Names that people give to the one folder of their images or labels. Two of these do not tell images apart.
const VAGUE: [&str; 16] = [
    "data", "dataset", "photos", "pictures", "frames", "jpg", "png", "raw", "input", "default", "xml", "txt",
    "json", "yolo", "voc", "coco",
];

/// Gives text in Unicode's composed form, NFC. macOS stores an accent apart from its letter.
pub(crate) type Compose = fn(&str) -> String;

/// How well a path fits an image: whether the image's path has all its folders, how many they share from the inside
/// out, and whether the extension agrees.
pub(super) type Fit = (bool, usize, bool);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Match {
    One(usize, Fit),
    Tie(usize, usize),
    /// This image has the name, but lies in another folder.
    Elsewhere(usize),
    None,
}

/// A path as it is compared.
#[derive(Default)]
struct Path {
    /// From the inside out, less the [`KINDS`].
    folders: Vec<String>,
    name: String,
    /// Whether its innermost folder lies within one of the [`KINDS`], where layouts mirror each other.
    is_mirrored: bool,
}

impl Path {
    fn new(file: &str, compose: Compose) -> Self {
        let path = relative_path(file).to_lowercase();
        let path = if path.is_ascii() { path } else { compose(&path) };
        let mut parts = path.rsplit('/');
        let mut path = Self { name: parts.next().unwrap_or_default().into(), ..Self::default() };
        for part in parts {
            let is_kind = |word: &&str| KINDS.contains(word);
            let folder = match words(part).any(|word| is_kind(&word)) {
                true => words(part).filter(|word| !is_kind(word)).collect::<Vec<_>>().join("_"),
                false => part.into(),
            };
            path.is_mirrored |= folder.is_empty() && !path.folders.is_empty();
            path.folders.extend(Some(folder).filter(|folder| !matches!(&**folder, "" | "_")));
        }
        path
    }

    fn stem(&self) -> &str {
        split_extension(&self.name).0
    }
}

/// Of some images, the two with the fewest folders.
type Shallowest = [Option<usize>; 2];

/// The images that labels can belong to. Each look-up takes a time that does not grow with their number.
pub(super) struct Index<'a> {
    files: Vec<&'a str>,
    paths: Vec<Path>,
    /// The images by their paths as given, with and without the extension.
    exact: HashMap<&'a str, Option<usize>>,
    /// A trie: from node 0 by an image's name, and then by its folders from the inside out.
    edges: HashMap<(usize, String), usize>,
    nodes: Vec<Shallowest>,
    /// The images by the node of their name and by each folder that they lie in, for ties.
    within: OnceCell<HashMap<(usize, &'a str), Shallowest>>,
    /// How many outer folders hold every image.
    common: usize,
    /// The innermost folders of the images, and those that labels name.
    image_folders: HashSet<String>,
    label_folders: HashSet<String>,
    compose: Compose,
}

impl<'a> Index<'a> {
    pub fn new(files: Vec<&'a str>, compose: Compose) -> Self {
        let paths: Vec<Path> = files.iter().map(|file| Path::new(file, compose)).collect();
        let outer = |path: &Path| {
            path.folders.iter().rev().zip(paths[0].folders.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let (mut exact, mut edges, mut nodes) = (HashMap::new(), HashMap::new(), vec![[None; 2]]);
        for (image, (file, path)) in files.iter().zip(&paths).enumerate() {
            for key in [file, split_extension(file).0] {
                exact
                    .entry(key)
                    .and_modify(|known: &mut Option<usize>| *known = known.filter(|&it| it == image))
                    .or_insert(Some(image));
            }
            for key in keys(path) {
                let mut node = 0;
                for step in std::iter::once(&key).chain(&path.folders) {
                    let next = *edges.entry((node, step.clone())).or_insert(nodes.len());
                    nodes.resize(nodes.len().max(next + 1), [None; 2]);
                    admit(&mut nodes[next], image, &paths);
                    if let Some(side) = Side::of_folder(step).filter(|_| node != 0) {
                        edges.entry((node, side_key(side))).or_insert(next);
                    }
                    node = next;
                }
            }
        }
        Self {
            common: paths.iter().map(outer).min().unwrap_or(0),
            image_folders: paths.iter().filter_map(|path| path.folders.first().cloned()).collect(),
            label_folders: HashSet::new(),
            within: OnceCell::new(),
            files,
            paths,
            exact,
            edges,
            nodes,
            compose,
        }
    }

    /// Notes the folder that a sheet names. Labels that know an image's folder do not mean it by another.
    pub fn expect(&mut self, names: &Names) {
        if let Some((folder, _)) =
            names.own.as_ref().or(names.written.as_ref()).map(|name| split_folder(name))
        {
            self.label_folders
                .extend(Path::new(&format!("{folder}_"), self.compose).folders.into_iter().next());
        }
    }

    /// The image of a sheet in the label file `file`.
    pub fn find(&self, file: &str, Names { own, written }: &Names) -> Match {
        let by_name = || written.as_ref().map_or(Match::None, |name| self.named(file, name, own.is_none()));
        let Some(own) = own else { return by_name() };
        // Photos are often renamed along with their label files, which leaves the name inside stale.
        match self.by_own_path(own) {
            Match::One(image, _) if written.as_ref().is_some_and(|name| self.denies(file, name, image)) => {
                Match::Elsewhere(image)
            }
            Match::None => by_name(),
            tie @ Match::Tie(..) => Some(by_name()).filter(|it| matches!(it, Match::One(..))).unwrap_or(tie),
            found => found,
        }
    }

    fn exactly(&self, path: &str) -> Option<Match> {
        Some(Match::One((*self.exact.get(path)?)?, (true, usize::MAX, true)))
    }

    fn by_own_path(&self, file: &str) -> Match {
        let stem = split_extension(file).0;
        let by_trainers_rule = || {
            let (before, after) = stem.rsplit_once("labels/")?;
            self.exactly(&format!("{before}images/{after}"))
        };
        self.exactly(stem).or_else(by_trainers_rule).unwrap_or_else(|| {
            let location = Path::new(file, self.compose);
            let (folder, name) = split_folder(stem);
            let spelt = |name: &str| Path::new(&format!("{folder}{name}"), self.compose);
            let found = uploads::spellings(name).into_iter().find_map(|name| {
                let wanted = spelt(&name);
                let root = self.root(&wanted.name).or_else(|| self.root(&uploads::key(&wanted.name)))?;
                Some(self.choose(file, root, &wanted, &location, wanted.is_mirrored))
            });
            found.unwrap_or(Match::None)
        })
    }

    fn named(&self, file: &str, name: &str, is_trusted: bool) -> Match {
        let found = uploads::spellings(name).into_iter().find_map(|name| {
            if let Some(found) =
                outer_folders(file).find_map(|folder| self.exactly(&format!("{folder}{name}")))
            {
                return Some(found);
            }
            let wanted = Path::new(&name, self.compose);
            let keys = [wanted.name.as_str(), wanted.stem(), &uploads::key(&wanted.name)];
            let root = keys.iter().find_map(|key| self.root(key))?;
            let location = Path::new(file, self.compose);
            Some(self.choose(file, root, &wanted, &location, is_trusted && !is_absolute(&name)))
        });
        found.unwrap_or(Match::None)
    }

    fn root(&self, name: &str) -> Option<usize> {
        self.step(0, name)
    }

    fn step(&self, node: usize, key: &str) -> Option<usize> {
        self.edges.get(&(node, key.into())).copied()
    }

    /// Picks among the images of one name. Where `is_strict`, the wanted folder must be the image's.
    fn choose(&self, file: &str, root: usize, wanted: &Path, location: &Path, is_strict: bool) -> Match {
        let (mut node, mut depth) = (root, 0);
        while let Some(next) = wanted.folders.get(depth).and_then(|folder| self.step(node, folder)) {
            (node, depth) = (next, depth + 1);
        }
        let shared = depth;
        // The label file's own name and place say more: `val/labels.json`, or `instances_val2017.json`.
        let side = Side::of_stem(location.stem()).map(side_key);
        for hint in [location.stem()]
            .into_iter()
            .chain(side.as_deref())
            .chain(location.folders.iter().map(|it| &**it))
        {
            if let Some(next) = self.step(node, hint).filter(|_| shared == wanted.folders.len()) {
                (node, depth) = (next, depth + 1);
            }
        }
        let is_whole = |image: usize| depth + self.common >= self.paths[image].folders.len();
        let image = match self.nodes[node] {
            [Some(first), Some(second)] if !is_whole(first) || is_whole(second) => {
                let agrees =
                    |&image: &usize| self.paths[image].folders.starts_with(&wanted.folders[..shared]);
                match self.nearest(file, root).filter(agrees) {
                    Some(image) => image,
                    None if [first, second]
                        .iter()
                        .all(|&it| self.conflicts(it, wanted, location, is_strict)) =>
                    {
                        first
                    }
                    None => return Match::Tie(first, second),
                }
            }
            [first, _] => first.expect("a node is made for an image"),
        };
        if self.conflicts(image, wanted, location, is_strict) {
            return Match::Elsewhere(image);
        }
        let path = &self.paths[image];
        let is_covered = wanted.folders.iter().all(|folder| path.folders.contains(folder));
        Match::One(image, (is_covered, depth, path.name == wanted.name))
    }

    /// The one image of a name that shares more outer folders with the label file than any other.
    fn nearest(&self, file: &str, root: usize) -> Option<usize> {
        let within = self.within.get_or_init(|| {
            let mut within = HashMap::new();
            for (image, (file, path)) in self.files.iter().zip(&self.paths).enumerate() {
                for root in keys(path).filter_map(|key| self.root(&key)) {
                    outer_folders(file).for_each(|folder| {
                        admit(within.entry((root, folder)).or_default(), image, &self.paths)
                    });
                }
            }
            within
        });
        let [first, second] = *outer_folders(file).find_map(|folder| within.get(&(root, folder)))?;
        first.filter(|_| second.is_none())
    }

    /// Whether the labels are for a namesake of this image in another folder.
    fn conflicts(&self, image: usize, wanted: &Path, location: &Path, is_strict: bool) -> bool {
        let folders = &self.paths[image].folders;
        let said = if wanted.folders.is_empty() { &location.folders } else { &wanted.folders };
        let only_said: Vec<&String> = said.iter().filter(|folder| !folders.contains(folder)).collect();
        let mut only_had = folders.iter().filter(|folder| !said.contains(folder));
        let is_denied = |had: &String| {
            only_said.iter().any(|said| are_numbered_apart(said, had) || are_sides_apart(said, had))
                || (wanted.folders.is_empty() && are_numbered_apart(location.stem(), had))
        };
        if only_had.any(is_denied) {
            return true;
        }
        let Some(said) = wanted.folders.first().filter(|said| !folders.contains(said)) else { return false };
        // A folder that holds the label file too is the data set's, whatever it was once called.
        let had =
            folders.first().filter(|had| !wanted.folders.contains(had) && !location.folders.contains(had));
        let is_telling = |folder: &str| !VAGUE.contains(&folder);
        self.image_folders.contains(said)
            || had.is_some_and(|had| {
                self.label_folders.contains(had) || (is_strict && is_telling(said) && is_telling(had))
            })
    }

    /// Whether the path inside a file that is named after `image` is that of another in a numbered row of folders.
    fn denies(&self, file: &str, written: &str, image: usize) -> bool {
        let Some(had) = self.paths[image].folders.first() else { return false };
        Path::new(written, self.compose).folders.first().is_some_and(|said| are_numbered_apart(said, had))
            && !Path::new(file, self.compose).folders.contains(had)
    }
}

/// The names that an image answers to.
fn keys(path: &Path) -> impl Iterator<Item = String> {
    let mut keys = vec![path.name.clone(), path.stem().into()];
    keys.dedup();
    let uploaded: Vec<String> =
        keys.iter().map(|key| uploads::key(key)).filter(|key| !keys.contains(key)).collect();
    keys.into_iter().chain(uploaded)
}

/// No folder has this name.
fn side_key(side: Side) -> String {
    format!("/{}", side.name())
}

fn admit(shallowest: &mut Shallowest, image: usize, paths: &[Path]) {
    let is_deeper =
        |other: Option<usize>| other.is_none_or(|it| paths[it].folders.len() > paths[image].folders.len());
    match *shallowest {
        [first, second] if first == Some(image) || second == Some(image) => {}
        [first, _] if is_deeper(first) => *shallowest = [Some(image), first],
        [first, second] if is_deeper(second) => *shallowest = [first, Some(image)],
        _ => {}
    }
}

/// As `video1` and `video2` are.
fn are_numbered_apart(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.replace(char::is_numeric, "");
    a != b && [a, b].iter().all(|name| name.contains(char::is_numeric)) && letters(a) == letters(b)
}

fn are_sides_apart(a: &str, b: &str) -> bool {
    Side::of_folder(a).zip(Side::of_folder(b)).is_some_and(|(a, b)| a != b)
}
