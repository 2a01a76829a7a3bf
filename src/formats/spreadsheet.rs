//! CSV as spreadsheets save it, and CSV that is safe to open in one.

use csv::{ReaderBuilder, StringRecord, Trim};

fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches(|start: char| start == '\'' || start.is_whitespace())
        .starts_with(['=', '+', '-', '@'])
}

/// Keeps a spreadsheet from running a cell as a formula.
pub fn as_text(cell: &str) -> String {
    if is_formula(cell) { format!("'{cell}") } else { cell.into() }
}

/// Undoes [`as_text`].
pub fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// How a table writes its numbers.
#[derive(Clone, Copy)]
pub struct Notation {
    /// The decimal mark, if it is known.
    mark: Option<char>,
}

impl Notation {
    /// As the first cell that could be read in only one way has it. Failing that, a table with commas between its
    /// cells has decimal points.
    pub fn of<'a>(separator: u8, mut cells: impl Iterator<Item = &'a str>) -> Self {
        let telling =
            |cell: &str| Self { mark: None }.number(cell).and(cell.chars().rfind(|it| ".,".contains(*it)));
        Self { mark: cells.find_map(telling).or((separator == b',').then_some('.')) }
    }

    /// Without a known mark, `1,234` and `1.234` could each be either of two numbers, and so are none.
    pub fn number(self, cell: &str) -> Option<f64> {
        let digits = cell.replace([' ', '\u{a0}', '\u{202f}', '\''], "").replace('−', "-");
        let Some(at) = digits.rfind(['.', ',']) else {
            return digits.parse().ok().filter(|it: &f64| it.is_finite());
        };
        let (whole, mark, rest) = (&digits[..at], digits.as_bytes()[at] as char, &digits[at + 1..]);
        let may_be_thousands =
            rest.len() == 3 && matches!(whole.parse::<i16>().map(i16::unsigned_abs), Ok(1..1000));
        let point = if may_be_thousands && self.mark? != mark { "" } else { "." };
        let thousands = if mark == '.' { ',' } else { '.' };
        format!("{}{point}{rest}", whole.replace(thousands, ""))
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
    }
}

/// A table from its header down.
pub struct Table<T> {
    pub separator: u8,
    pub header: StringRecord,
    pub columns: T,
    /// Without those that are empty, or the header again.
    pub rows: Vec<StringRecord>,
}

/// The header is the first row that `columns` makes sense of, and the separator the one under which there is one.
pub fn read<T>(text: &str, columns: impl Fn(&StringRecord) -> Option<T>) -> Option<Table<T>> {
    b",;\t|".iter().find_map(|&separator| {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().map_while(|row| row.ok());
        let (header, columns) = rows.find_map(|row| columns(&row).map(|columns| (row, columns)))?;
        let rows = rows.filter(|row| *row != header && !row.as_slice().is_empty()).collect();
        Some(Table { separator, header, columns, rows })
    })
}

/// Where a row stands in its file, from 1.
pub fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// A table whose rows are as long as its header.
pub fn to_csv(
    header: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header).expect("memory takes any row");
    rows.into_iter().for_each(|row| table.write_record(row).expect("rows match the header"));
    String::from_utf8(table.into_inner().expect("memory takes any row")).expect("the cells are text")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_told_from_decimals_by_the_other_cells_or_not_at_all() {
        for (separator, other, cell, number) in [
            (b',', "7", "1.200", Some(1.2)),
            (b';', "7", "1.200", None),
            (b';', "7", "1,200", None),
            (b';', "0,933", "1.200", Some(1200.0)),
            (b';', "2,5", "1,200", Some(1.2)),
            (b',', "2.5", "1,200", Some(1200.0)),
            (b';', "7", "1.200,5", Some(1200.5)),
            (b',', "7", "1,200.5", Some(1200.5)),
            (b',', "7", "1.2.3", None),
        ] {
            assert_eq!(
                Notation::of(separator, [cell, other].into_iter()).number(cell),
                number,
                "{cell} by {other}"
            );
        }
    }
}
