//! The names that Label Studio gives to images, which reach all of its exports.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::names::split_folder;

/// Where it serves the files of its local storage.
pub(super) const LOCAL_FILES: &str = "/data/local-files/?d=";

/// The paths that a name may stand for, the likeliest first.
pub(super) fn spellings(name: &str) -> Vec<Cow<'_, str>> {
    let path = if let Some((_, path)) = name.split_once(LOCAL_FILES) {
        path
    } else if name.contains("/data/upload/") {
        split_folder(name).1
    } else if name.contains("://") {
        name.split('?').next().unwrap_or(name)
    } else {
        name
    };
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    // An upload's name starts with eight hexadecimal digits, and has lost its folder.
    let uploaded = split_folder(&decoded).1.split_at_checked(8).and_then(|(digits, rest)| {
        let rest = rest.strip_prefix('-').or(rest.strip_prefix("__"))?;
        digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then(|| Cow::from(rest.to_string()))
    });
    let mut spellings =
        if path.len() < name.len() { vec![decoded, path.into()] } else { vec![path.into(), decoded] };
    spellings.dedup();
    spellings.extend(uploaded);
    spellings
}

/// What becomes of a file's name when it is uploaded.
pub(super) fn key(name: &str) -> String {
    name.replace(' ', "_").replace(|it: char| !it.is_alphanumeric() && !"-_.".contains(it), "")
}
