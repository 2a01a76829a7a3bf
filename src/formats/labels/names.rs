//! Names for exported files: safe on every system, inside the export's folder, and never the same twice.

use std::collections::BTreeMap;

/// A path with no root, drive or `..`, and none of the characters that Windows forbids.
pub fn relative_path(file: &str) -> String {
    let parts: Vec<String> =
        file.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).map(safe_name).collect();
    if parts.is_empty() { "_".into() } else { parts.join("/") }
}

/// One folder's or file's name.
pub(crate) fn safe_name(name: &str) -> String {
    if name.chars().all(|character| matches!(character, '.' | ' ')) {
        return "_".into();
    }
    name.replace(|character: char| character.is_control() || r#"/\<>:"|?*"#.contains(character), "_")
}

/// `a/b.jpg` as `a/b` and `.jpg`.
pub(crate) fn split_extension(path: &str) -> (&str, &str) {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    path.split_at(path.rfind('.').filter(|&dot| dot > name).unwrap_or(path.len()))
}

/// `a/b.jpg` as `a/` and `b.jpg`.
pub(super) fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(['/', '\\']).map_or(0, |slash| slash + 1))
}

/// `a/b/c.txt` gives `a/b/`, `a/` and the empty path.
pub(super) fn outer_folders(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/').map(|(slash, _)| &file[..=slash]).chain([""])
}

/// Whether a path starts from a root, a drive or a scheme.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(":/") || path.contains(":\\")
}

/// The runs of letters and digits in a name.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a folder's name says that it holds a data set's images, as `images` does beside `labels`.
pub(super) fn holds_images(folder: &str) -> bool {
    ["images", "JPEGImages"].iter().any(|name| folder.eq_ignore_ascii_case(name))
}

/// For each image, the path of its label file less the extension. Images that differ only in their
/// extensions keep them, so that `a.jpg` and `a.png` get `a.jpg.txt` and `a.png.txt`.
pub(super) fn stems<'a>(files: impl Iterator<Item = &'a str>) -> Vec<String> {
    let paths: Vec<String> = files.map(relative_path).collect();
    let key = |path: &str| split_extension(path).0.to_lowercase();
    let mut uses = BTreeMap::new();
    for path in &paths {
        *uses.entry(key(path)).or_insert(0) += 1;
    }
    distinct(
        paths.iter().map(|path| if uses[&key(path)] > 1 { path } else { split_extension(path).0 }.into()),
    )
}

/// Numbers the names that a file system without letter case would take for an earlier one.
pub(crate) fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    // With each name, the last number that it was given.
    let mut taken = BTreeMap::new();
    let claim = |name: String| {
        let (key, mut suffix) = (name.to_lowercase(), String::new());
        while taken.contains_key(&format!("{key}{suffix}")) {
            let number = taken.entry(key.clone()).or_insert(1);
            *number += 1;
            suffix = format!("~{number}");
        }
        taken.insert(key + &suffix, 1);
        name + &suffix
    };
    names.map(claim).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn stems_are_distinct_and_stay_inside(files in prop::collection::vec(r"[aA./\\:~2]{0,6}", 0..12)) {
            let stems = stems(files.iter().map(String::as_str));
            let folded: BTreeSet<_> = stems.iter().map(|stem| stem.to_lowercase()).collect();
            prop_assert_eq!(folded.len(), files.len());
            for stem in &stems {
                prop_assert!(stem.split('/').all(|part| !matches!(part, "" | "..") && !part.contains([':', '\\'])), "{}", stem);
            }
        }
    }
}
