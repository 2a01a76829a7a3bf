//! Counts as a table: a row for each image, a column for each label, and totals.

use super::spreadsheet::{as_text, to_csv};
use crate::locate::Counts;

/// The columns are `file`, each label and `total`. The last row is `total`.
pub fn to_table(images: &[(String, Counts)]) -> String {
    let totals = Counts::sum(images.iter().map(|(_, counts)| counts));
    let row = |name: &str, counts: &Counts| {
        let numbers = totals.0.keys().map(|label| counts.0.get(label).copied().unwrap_or(0));
        [as_text(name)]
            .into_iter()
            .chain(numbers.chain([counts.total()]).map(|number| number.to_string()))
            .collect()
    };
    let header = ["file".into()]
        .into_iter()
        .chain(totals.0.keys().map(|label| as_text(label)))
        .chain(["total".into()]);
    let rows = images.iter().map(|(file, counts)| row(file, counts));
    to_csv(header, rows.chain([row("total", &totals)]))
}
