//! The three plots of one channel: both histograms, the DFlow and the DField.

use std::ops::Range;

use super::axes::{Axis, LABEL_SIZE, Plot};
use crate::drawing::{Anchor, Drawing, Ink};
use crate::features::channels::Channel;
use crate::features::lab;
use crate::flow::ChannelFlow;
use crate::{Point, Rect};

const AREA: [f32; 2] = [274.0, 140.0];
/// Bins at either end with less mass than this are left off the axes.
const VISIBLE_MASS: f64 = 1e-4;

/// The histograms, the flow matrix and the field of a channel.
pub fn plots(flow: &ChannelFlow) -> [Drawing; 3] {
    let occupied = |bin: &usize| flow.a[*bin].max(flow.b[*bin]) >= VISIBLE_MASS;
    let (count, bins) = (flow.centres.len(), 0..flow.centres.len());
    let (first, last) = (bins.clone().find(occupied).unwrap_or(0), bins.clone().rfind(occupied).unwrap_or(0));
    let view = View {
        flow,
        bins: first.saturating_sub(1)..count.min(last + 2),
        half: (flow.centres[1] - flow.centres[0]) / 2.0,
    };
    [view.histograms(), view.matrix(), view.field()]
}

/// A channel's name for people.
pub fn heading(channel: Channel) -> &'static str {
    ["Lightness", "Green to red", "Blue to yellow", "Entropy", "Local contrast"][channel as usize]
}

struct View<'a> {
    flow: &'a ChannelFlow,
    bins: Range<usize>,
    /// Half a bin's width.
    half: f64,
}

impl View<'_> {
    fn axis<'a>(&self, label: &'a str) -> Axis<'a> {
        Axis { label, low: self.edges(self.bins.start)[0], high: self.edges(self.bins.end - 1)[1] }
    }

    fn edges(&self, bin: usize) -> [f64; 2] {
        [self.flow.centres[bin] - self.half, self.flow.centres[bin] + self.half]
    }

    fn label(&self, suffix: &str) -> String {
        format!("{}{suffix}", ["L", "a", "b", "Entropy (bits)", "Deviation of L"][self.flow.name as usize])
    }

    fn histograms(&self) -> Drawing {
        let (label, peak) =
            (self.label(""), self.flow.a.iter().chain(&self.flow.b).copied().fold(0.0, f64::max));
        let mut plot = Plot::new(
            "Histograms",
            AREA,
            self.axis(&label),
            Axis { label: "% of pixels", low: 0.0, high: 105.0 * peak },
        );
        for (masses, name, ink, inset) in
            [(&self.flow.a, "A", Ink::First, 48.0), (&self.flow.b, "B", Ink::Second, 10.0)]
        {
            let steps = self
                .bins
                .clone()
                .flat_map(|bin| self.edges(bin).map(|edge| plot.at(edge, 100.0 * masses[bin])));
            let (steps, Rect { x0, x1, y1, .. }) = (steps.collect::<Vec<_>>(), plot.frame);
            plot.drawing.fill([&steps[..], &[Point::new(x1, y1), Point::new(x0, y1)]].concat(), ink, 0.2);
            plot.drawing.line(steps, ink, 1.5);
            plot.drawing.rectangle(Rect::about(Point::new(x1 - inset - 9.0, 11.0), 9.0, 9.0), ink, 1.0);
            plot.drawing.text(name, Point::new(x1 - inset, 15.0), LABEL_SIZE, Anchor::Start, Ink::Text);
        }
        self.finish(plot)
    }

    fn matrix(&self) -> Drawing {
        let (from, to) = (self.label(" in A"), self.label(" in B"));
        let mut plot = Plot::new("DFlow: where each bin goes", AREA, self.axis(&from), self.axis(&to));
        let Rect { x0, y0, x1, y1 } = plot.frame;
        plot.drawing.line([Point::new(x0, y1), Point::new(x1, y0)], Ink::Muted, 0.6);
        let heaviest = self.flow.flow.iter().map(|entry| entry.mass).fold(0.0, f64::max);
        for entry in self
            .flow
            .flow
            .iter()
            .filter(|entry| self.bins.contains(&entry.from) && self.bins.contains(&entry.to))
        {
            let ([left, right], [bottom, top]) = (self.edges(entry.from), self.edges(entry.to));
            let cell = plot.between([left, bottom], [right, top]);
            let cell = Rect::about(cell.centre(), cell.width().max(2.0), cell.height().max(2.0));
            plot.drawing.rectangle(cell, Ink::Text, 0.06 + 0.9 * (entry.mass / heaviest).sqrt() as f32);
        }
        self.finish(plot)
    }

    fn field(&self) -> Drawing {
        let label = self.label(" in A");
        let reach =
            1.1 * self.flow.field.iter().map(|work| work.abs()).fold(self.flow.name.range() * 1e-4, f64::max);
        let y = Axis { label: "mass × shift", low: -reach, high: reach };
        let mut plot = Plot::new("DField: which way, how much", AREA, self.axis(&label), y);
        for bin in self.bins.clone() {
            let (centre, half) = (self.flow.centres[bin], 0.85 * self.half);
            let bar = plot.between([centre - half, 0.0], [centre + half, self.flow.field[bin]]);
            plot.drawing.rectangle(bar, Ink::Muted, 0.9);
        }
        let (Rect { x0, x1, .. }, zero) = (plot.frame, plot.at(0.0, 0.0).y);
        plot.drawing.line([Point::new(x0, zero), Point::new(x1, zero)], Ink::Muted, 0.8);
        self.finish(plot)
    }

    /// Lays the colours that the bins stand for along the horizontal axis.
    fn finish(&self, mut plot: Plot) -> Drawing {
        for bin in self.bins.clone().step_by(self.bins.len().div_ceil(64)) {
            let value = self.flow.centres[bin] as f32;
            let colour = match self.flow.name {
                Channel::L => [value, 0.0, 0.0],
                Channel::A => [65.0, value, 0.0],
                Channel::B => [65.0, 0.0, value],
                Channel::Entropy | Channel::Contrast => break,
            };
            // Each strip runs to the end and is covered by the next, so that no seams show.
            let (left, Rect { x1, y1, .. }) = (plot.at(self.edges(bin)[0], 0.0).x, plot.frame);
            plot.drawing.rectangle(
                Rect::new(left, y1 + 2.0, x1, y1 + 6.0),
                Ink::Exact(lab::to_bytes(colour)),
                1.0,
            );
        }
        plot.drawing
    }
}
