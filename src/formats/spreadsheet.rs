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

/// A number with a point or a comma for its decimals. `1,234` could be either of two, so it is none.
pub fn number(cell: &str) -> Option<f64> {
    let mut digits = cell.replace([' ', '\u{a0}', '\u{202f}', '\''], "").replace('−', "-");
    if let Some((whole, rest)) = digits.rsplit_once(',') {
        let may_be_thousands = rest.len() == 3 && matches!(whole.parse::<i32>().map(i32::abs), Ok(1..1000));
        digits = match rest.contains('.') {
            true => digits.replace(',', ""),
            false if may_be_thousands => return None,
            false => format!("{}.{rest}", whole.replace('.', "")),
        };
    }
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The first row that `columns` makes sense of, what it made of it, and the rows below that are neither empty nor
/// that header again. The separator is the one under which there is such a row.
pub fn read<T>(
    text: &str,
    columns: impl Fn(&StringRecord) -> Option<T>,
) -> Option<(StringRecord, T, impl Iterator<Item = StringRecord>)> {
    b",;\t|".iter().find_map(|&separator| {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().map_while(|row| row.ok());
        let (header, columns) = rows.find_map(|row| columns(&row).map(|columns| (row, columns)))?;
        Some((header.clone(), columns, rows.filter(move |row| *row != header && !row.as_slice().is_empty())))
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
