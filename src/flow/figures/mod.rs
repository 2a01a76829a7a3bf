//! Figures of a comparison: single plots for a page, and whole sheets for a file.

mod axes;
mod channel;
mod plane;

pub use channel::{heading, plots};
pub use plane::colour_plane;

use super::maps::{HeatMaps, ramp};
use super::{CompareOptions, Comparison, DEFAULT_TILES, JointFlow, Space, Subject, compare};
use crate::drawing::{Anchor, Drawing, Ink};
use crate::{Point, Rect, Result};

const MARGIN: f32 = 20.0;
/// Where a sheet's content starts, under its title.
const TOP: f32 = 56.0;

/// A sheet that can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// The histograms, DFlow and DField of each channel.
    Channels,
    /// The joint DField on the colour plane, and the largest flows.
    Colours,
    /// How far each pixel's bin moves.
    Heat,
    /// How much each tile changed, for aligned images.
    Tiles,
}

impl Figure {
    /// Compares the subjects, with a joint flow or tiles if this figure needs them, and draws the result.
    pub fn draw(self, a: &Subject, b: &Subject, options: &CompareOptions) -> Result<Drawing> {
        let joint = matches!(self, Self::Colours | Self::Heat).then(|| options.joint.unwrap_or(Space::Lab));
        let tiles = (self == Self::Tiles).then(|| options.tiles.unwrap_or(DEFAULT_TILES));
        let comparison = compare(a, b, &CompareOptions { joint, tiles, ..*options })?;
        Ok(match (self, &comparison.joint, &comparison.tiles) {
            (Self::Colours, Some(joint), _) => colours(&comparison, joint),
            (_, Some(joint), _) => maps(&comparison, HeatMaps::of_moves([a, b], joint)),
            (_, _, Some(tiles)) => maps(&comparison, HeatMaps::of_tiles([a, b], tiles)),
            _ => channels(&comparison),
        })
    }
}

fn sheet(comparison: &Comparison, width: f32, height: f32) -> Drawing {
    let mut sheet = Drawing::new(&comparison.summary, width + 2.0 * MARGIN, TOP + height + MARGIN);
    let title = format!("{} Distance {:.4}.", comparison.summary, comparison.distance);
    sheet.text(title, Point::new(MARGIN, 34.0), 15.0, Anchor::Start, Ink::Text);
    sheet
}

fn channels(comparison: &Comparison) -> Drawing {
    let rows = comparison.channels.each_ref().map(plots);
    let (width, height) = (rows[0][0].width, rows[0][0].height + 34.0);
    let mut sheet = sheet(comparison, 3.0 * width, 5.0 * height);
    for (row, (plots, flow)) in rows.into_iter().zip(&comparison.channels).enumerate() {
        let top = TOP + row as f32 * height;
        let title =
            format!("{}: distance {:.2}, mean shift {:+.2}", heading(flow.name), flow.distance, flow.shift);
        sheet.text(title, Point::new(MARGIN, top + 18.0), 13.0, Anchor::Start, Ink::Text);
        for (column, plot) in plots.into_iter().enumerate() {
            sheet.place(plot, Point::new(MARGIN + column as f32 * width, top + 28.0));
        }
    }
    sheet
}

fn colours(comparison: &Comparison, joint: &JointFlow) -> Drawing {
    let plane = colour_plane(joint);
    let (mut sheet, left) = (sheet(comparison, 980.0, plane.height), plane.width + 3.0 * MARGIN);
    sheet.place(plane, Point::new(MARGIN, TOP));
    let title = if joint.swatches.is_empty() { "No colour moved noticeably" } else { "The largest flows" };
    sheet.text(title, Point::new(left, TOP + 15.0), 12.0, Anchor::Start, Ink::Text);
    for (row, swatch) in joint.swatches.iter().enumerate() {
        let at = |x: f32| Point::new(left + x, TOP + 52.0 + 56.0 * row as f32);
        for (colour, x) in [(swatch.from, 22.0), (swatch.to, 102.0)] {
            sheet.rectangle(Rect::about(at(x), 44.0, 44.0), Ink::Grid, 1.0);
            sheet.rectangle(Rect::about(at(x), 42.0, 42.0), Ink::Exact(colour), 1.0);
        }
        sheet.arrow(at(51.0), at(74.0), Ink::Muted, 1.3);
        sheet.text(swatch.caption(), at(140.0) + Point::new(0.0, 4.0), 13.0, Anchor::Start, Ink::Text);
    }
    sheet
}

fn maps(comparison: &Comparison, maps: HeatMaps) -> Drawing {
    const SIDE: f32 = 480.0;
    let sizes = maps.pictures.each_ref().map(|map| {
        let scale = SIDE / map.width().max(map.height()) as f32;
        [map.width(), map.height()].map(|side| (side as f32 * scale).ceil())
    });
    let bottom = TOP + 20.0 + sizes[0][1].max(sizes[1][1]);
    let mut sheet = sheet(comparison, 2.0 * SIDE + MARGIN, bottom - TOP + 62.0);
    sheet.place(legend(&maps), Point::new(MARGIN, bottom + 12.0));
    for (side, (picture, [width, height])) in maps.pictures.into_iter().zip(sizes).enumerate() {
        let left = MARGIN + side as f32 * (SIDE + MARGIN);
        sheet.text(["A", "B"][side], Point::new(left, TOP + 12.0), 13.0, Anchor::Start, Ink::Text);
        sheet.picture(picture, Rect::new(left, TOP + 20.0, left + width, TOP + 20.0 + height));
    }
    sheet
}

/// The scale of a pair of heat maps.
pub fn legend(maps: &HeatMaps) -> Drawing {
    const WIDTH: f32 = 320.0;
    let mut legend = Drawing::new(format!("{}: 0 to {}", maps.label, maps.top), WIDTH, 46.0);
    for step in (0..64).map(|step| step as f32 / 64.0) {
        legend.rectangle(Rect::new(step * WIDTH, 19.0, WIDTH, 29.0), Ink::Exact(ramp(step)), 1.0);
    }
    legend.text(maps.label, Point::new(0.0, 12.0), 12.0, Anchor::Start, Ink::Text);
    legend.text("0", Point::new(0.0, 43.0), axes::LABEL_SIZE, Anchor::Start, Ink::Muted);
    legend.text(maps.top.to_string(), Point::new(WIDTH, 43.0), axes::LABEL_SIZE, Anchor::End, Ink::Muted);
    legend
}
