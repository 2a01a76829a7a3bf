//! Label Studio's tasks. Places are in percent of the image's size, and a box turns about its top-left corner.
//!
//! New tasks hold predictions, under the names of its template for object detection, `image` and `label`, and with
//! addresses in its local file storage.

mod brush;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::json::{Json, Object, list};

/// The kinds of region that have a box. A type is one of these, with or without `labels` after it.
const KINDS: [&str; 4] = ["rectangle", "polygon", "ellipse", "brush"];

/// Which list of a task holds the result that counts, and where: a person's latest, or else a model's.
fn chosen(task: &Object) -> Option<(&'static str, usize)> {
    let stands = |json: &Json| json.object().has("result") && !json.object().get("was_cancelled").is_true();
    let latest = |key| Some((key, task.get(key).list().iter().rposition(stands)?));
    ["annotations", "completions", "predictions"].into_iter().find_map(latest)
}

/// A task with other regions in the result that counts.
fn with_result(mut task: Object, regions: String) -> String {
    if let Some((key, at)) = chosen(&task) {
        let mut items: Vec<String> = task.get(key).list().iter().map(|item| item.0.into()).collect();
        let mut item = Json(&items[at]).object();
        item.put("result", regions);
        items[at] = item.to_string();
        task.put(key, list(items));
    }
    task.compact()
}

/// The key that holds a region's labels, and the first of them.
fn label(value: &Object) -> Option<(String, String)> {
    let mut lists = value.entries().filter(|(key, _)| key.ends_with("labels"));
    lists.find_map(|(key, labels)| Some((key.into(), labels.list().first()?.text()?.trim().into())))
}
