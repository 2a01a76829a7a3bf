//! Where an export's files go. The export's folder stands for the data set's root, so that a file which came from
//! under the root goes back to its place, and a new one goes where trainers look for it.

use std::collections::{BTreeMap, HashMap};

use super::names::{holds_images, is_absolute, relative_path, split_extension, split_folder, stems};
use super::split::Side;
use super::{Dataset, Entry, LabelledImage};
use crate::dataset::{Origin, Part};
use crate::order::sort_by_number;

/// The root of some files, with its last slash: the folder that was dropped, or the one within it that holds
/// `images` or `train`.
pub(super) fn root_of<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> &'a str {
    let shared = |a: &'a str, b: &'a str| {
        let alike = a.split_inclusive('/').zip(b.split_inclusive('/')).take_while(|(a, b)| a == b);
        &a[..alike.map(|(folder, _)| folder.len()).sum()]
    };
    let common = paths.clone().map(|path| split_folder(path).0).reduce(shared).unwrap_or_default();
    let is_inner = |folder: &str| holds_images(folder) || Side::of_folder(folder).is_some();
    let holds_inner = |root: &&str| {
        paths
            .clone()
            .any(|path| path[root.len()..].split_once('/').is_some_and(|(folder, _)| is_inner(folder)))
    };
    let outer = || common.match_indices('/').map(|(slash, _)| &common[..=slash]);
    let is_outer = |root: &&str| !root.rsplit('/').nth(1).is_some_and(is_inner);
    let dropped = if is_absolute(common) { outer().next_back() } else { outer().next() };
    outer().rev().filter(is_outer).find(holds_inner).or(dropped).unwrap_or_default()
}

/// A dataset, with its images named from its root.
pub(super) struct Layout<'a> {
    pub dataset: &'a Dataset,
    root: String,
    /// An image outside the root keeps its whole path.
    pub names: Vec<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(dataset: &'a Dataset, root: Option<&str>) -> Self {
        let files = || dataset.images.iter().map(|image| image.file.as_str());
        let found = || {
            // Labels that came apart from their images know nothing of the root.
            let roots =
                || dataset.kept.parts(Part::Root).map(|root| &*root.file).filter(|root| !root.is_empty());
            match roots().min_by_key(|root| root.len()) {
                Some(outer) if roots().all(|root| root.starts_with(outer)) => outer,
                _ if files().any(is_absolute) => "",
                _ => root_of(files().chain(roots())),
            }
        };
        let mut root = root.unwrap_or_else(found).to_string();
        if !root.is_empty() && !root.ends_with(['/', '\\']) {
            root.push('/');
        }
        Self { dataset, names: files().map(|file| file.strip_prefix(&root).unwrap_or(file)).collect(), root }
    }

    pub fn images(&self) -> impl Iterator<Item = (&'a LabelledImage, &'a str)> {
        self.dataset.images.iter().zip(self.names.iter().copied())
    }

    /// The place in the export of a file that came from under the root.
    pub fn place_of(&self, file: &str) -> Option<String> {
        file.strip_prefix(&self.root).filter(|rest| !rest.is_empty() && !is_absolute(rest)).map(relative_path)
    }

    /// The side that each image is on: as its labels said, or else as its folder does.
    pub fn sides(&self) -> Vec<Option<Side>> {
        let side = |(image, name): (&LabelledImage, &str)| {
            let said = image.kept.parts(Part::Side).find_map(|record| Side::of_word(&record.text));
            said.or_else(|| side_folder(&name.split(['/', '\\']).collect::<Vec<_>>()).map(|(_, side)| side))
        };
        self.images().map(side).collect()
    }

    /// The path of each image's own label file: where it was, or where those of its neighbours were, or else in the
    /// folder that `standard` gives for the image's.
    pub fn label_paths(
        &self,
        format: Origin,
        extension: &str,
        standard: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let kept = |image: &LabelledImage| self.place_of(&image.kept.get(format, Part::Image)?.file);
        let kept: Vec<Option<String>> = self.dataset.images.iter().map(kept).collect();
        if kept.iter().all(Option::is_some) {
            return kept.into_iter().flatten().collect();
        }
        let names: Vec<String> = self.names.iter().map(|name| relative_path(name)).collect();
        let mut folders = HashMap::new();
        for (name, path) in names.iter().zip(&kept).filter_map(|(name, path)| Some((name, path.as_ref()?))) {
            folders.entry(split_folder(name).0).or_insert_with(|| split_folder(path).0.to_string());
        }
        let moved: Vec<String> = (names.iter().map(|name| split_folder(name)))
            .map(|(folder, name)| folders.entry(folder).or_insert_with(|| standard(folder)).clone() + name)
            .collect();
        let stems = stems(moved.iter().map(String::as_str));
        kept.into_iter().zip(stems).map(|(kept, stem)| kept.unwrap_or(stem + extension)).collect()
    }

    /// The lists of images that came with labels in `format`. A new image joins its folder's list for training.
    pub fn kept_lists(&self, format: Origin) -> Vec<Entry> {
        let mut lists: BTreeMap<&str, Vec<(u32, String)>> = BTreeMap::new();
        let mut models = HashMap::new();
        for (image, name) in self.images() {
            for record in image.kept.all(format, Part::Listed) {
                lists.entry(&record.file).or_default().push((record.place, record.text.to_string()));
                if Side::of_stem(split_folder(&record.file).1) == Some(Side::Train) {
                    models.entry(split_folder(name).0).or_insert((record, split_folder(name).1));
                }
            }
        }
        for (_, name) in self.images().filter(|(image, _)| image.kept.is_empty()) {
            let (folder, name) = split_folder(name);
            let Some(&(model, its_name)) = models.get(folder) else { continue };
            let name = if model.text.ends_with(its_name) { name } else { split_extension(name).0 };
            lists
                .entry(&model.file)
                .or_default()
                .push((u32::MAX, format!("{}{name}", split_folder(&model.text).0)));
        }
        let list = |(file, mut lines): (&str, Vec<(u32, String)>)| {
            sort_by_number(&mut lines, |line| line.0);
            Some(Entry::text(self.place_of(file)?, lines.into_iter().map(|(_, line)| line + "\n").collect()))
        };
        lists.into_iter().filter_map(list).collect()
    }

    /// The names of the images on each side that has any. Those on none are for training.
    pub fn lists(&self, lines: &[String]) -> Vec<(Side, String)> {
        let sides = self.sides();
        let list = |side: Side| {
            let on_side = lines.iter().zip(&sides).filter(|(_, its)| its.unwrap_or(Side::Train) == side);
            Some((side, on_side.map(|(line, _)| format!("{line}\n")).collect::<String>()))
                .filter(|it| !it.1.is_empty())
        };
        Side::ALL.into_iter().filter_map(list).collect()
    }
}

/// Which part of a path is the folder of a side: one of the first two, or one next to `images`. Any other is only a word.
pub(super) fn side_folder(parts: &[&str]) -> Option<(usize, Side)> {
    let folders = &parts[..parts.len().saturating_sub(1)];
    let is_inner =
        |at: usize| folders[at.saturating_sub(1)..].iter().take(3).any(|folder| holds_images(folder));
    Side::among(folders).filter(|&(at, _)| (at <= 1 && !folders[0].is_empty()) || is_inner(at))
}

/// A folder, with the last `images` in it replaced by `kind`, or else put inside `kind`.
pub(super) fn mirrored(folder: &str, kind: &str) -> String {
    let mut parts: Vec<&str> = folder.split('/').collect();
    match parts.iter().rposition(|part| holds_images(part)) {
        Some(at) => parts[at] = kind,
        None => parts.insert(0, kind),
    }
    parts.join("/")
}
