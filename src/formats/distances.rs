//! The numbers of Compare as CSV.

use super::spreadsheet::{as_text, to_csv};
use crate::flow::{ChannelFlow, Standing};
use crate::order::sort_by_number;

/// A row for each bin of each channel: its centre, both masses and the DField.
pub fn bins_csv(channels: &[ChannelFlow]) -> String {
    let rows = channels.iter().flat_map(|flow| {
        (0..flow.centres.len())
            .map(move |bin| row(flow, [flow.centres[bin], flow.a[bin], flow.b[bin], flow.field[bin]]))
    });
    to_csv(["channel", "centre", "a", "b", "field"], rows)
}

/// A row for each entry of each channel's DFlow, between bin centres.
pub fn flows_csv(channels: &[ChannelFlow]) -> String {
    let rows = channels.iter().flat_map(|flow| {
        flow.flow
            .iter()
            .map(move |entry| row(flow, [flow.centres[entry.from], flow.centres[entry.to], entry.mass]))
    });
    to_csv(["channel", "from", "to", "mass"], rows)
}

fn row<const N: usize>(flow: &ChannelFlow, numbers: [f64; N]) -> Vec<String> {
    std::iter::once(flow.name.name().into()).chain(numbers.map(|number| number.to_string())).collect()
}

/// A row for each image, nearest first.
pub fn ranking_csv(files: &[String], standings: &[Standing]) -> String {
    let mut sorted: Vec<_> = files.iter().zip(standings).collect();
    sort_by_number(&mut sorted, |(_, standing)| standing.rank as f64);
    let rows = sorted.into_iter().map(|(file, Standing { rank, distance, summary })| {
        vec![rank.to_string(), as_text(file), distance.to_string(), as_text(summary)]
    });
    to_csv(["rank", "file", "distance", "summary"], rows)
}

/// A square table, with the files along its top and left edges.
pub fn matrix_csv(files: &[String], distances: impl IntoIterator<Item = impl AsRef<[f64]>>) -> String {
    let names = || files.iter().map(|file| as_text(file));
    let rows = names().zip(distances).map(|(name, row)| {
        std::iter::once(name).chain(row.as_ref().iter().map(|distance| format!("{distance:.6}"))).collect()
    });
    to_csv(std::iter::once("file".into()).chain(names()), rows)
}
