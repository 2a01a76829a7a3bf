//! CSV that is safe to open in a spreadsheet.

/// Keeps a spreadsheet from running a cell as a formula.
pub fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.into() }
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
