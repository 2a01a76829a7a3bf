//! A plot with labelled axes.

use crate::drawing::{Anchor, Drawing, Ink};
use crate::{Point, Rect};

pub const LABEL_SIZE: f32 = 11.0;

pub struct Axis<'a> {
    pub label: &'a str,
    pub low: f64,
    pub high: f64,
}

impl Axis<'_> {
    fn share(&self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)) as f32
    }

    /// Round values at least `spacing` apart on an axis of `length`, with their labels.
    fn ticks(&self, length: f32, spacing: f32) -> impl Iterator<Item = (f64, String)> {
        let least = (self.high - self.low) * f64::from(spacing / length);
        let power = libm::exp10(libm::log10(least).floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * power);
        let decimals = (-libm::log10(step * 1.001).floor()).max(0.0) as usize;
        let multiples = (self.low / step).ceil() as i32..=(self.high / step).floor() as i32;
        multiples
            .map(move |multiple| f64::from(multiple) * step)
            .map(move |value| (value, format!("{value:.decimals$}").replace('-', "−")))
    }
}

pub struct Plot<'a> {
    pub drawing: Drawing,
    /// Where the data goes.
    pub frame: Rect,
    x: Axis<'a>,
    y: Axis<'a>,
}

impl<'a> Plot<'a> {
    /// Room for the title, ticks and labels: left and right together, then top and bottom.
    pub const MARGINS: [f32; 2] = [66.0, 68.0];

    /// An empty plot whose data area is `width` by `height`.
    pub fn new(title: &str, [width, height]: [f32; 2], x: Axis<'a>, y: Axis<'a>) -> Self {
        let drawing = Drawing::new(
            format!("{title}: {}", x.label),
            width + Self::MARGINS[0],
            height + Self::MARGINS[1],
        );
        let frame = Rect::new(54.0, 26.0, 54.0 + width, 26.0 + height);
        let mut plot = Self { drawing, frame, x, y };
        plot.draw_axes(title);
        plot
    }

    pub fn at(&self, x: f64, y: f64) -> Point {
        let frame = self.frame;
        Point::new(frame.x0 + self.x.share(x) * frame.width(), frame.y1 - self.y.share(y) * frame.height())
    }

    /// The box between two corners, in the data's units.
    pub fn between(&self, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Rect {
        Rect::around([self.at(x0, y0), self.at(x1, y1)]).unwrap_or_default()
    }

    fn draw_axes(&mut self, title: &str) {
        let Rect { x0, y0, x1, y1 } = self.frame;
        for (value, label) in self.x.ticks(x1 - x0, 40.0).collect::<Vec<_>>() {
            let x = self.at(value, 0.0).x;
            self.drawing.line([Point::new(x, y0), Point::new(x, y1)], Ink::Grid, 0.7);
            self.drawing.text(label, Point::new(x, y1 + 19.0), LABEL_SIZE, Anchor::Middle, Ink::Muted);
        }
        for (value, label) in self.y.ticks(y1 - y0, 24.0).collect::<Vec<_>>() {
            let y = self.at(0.0, value).y;
            self.drawing.line([Point::new(x0, y), Point::new(x1, y)], Ink::Grid, 0.7);
            self.drawing.text(label, Point::new(x0 - 6.0, y + 4.0), LABEL_SIZE, Anchor::End, Ink::Muted);
        }
        let centre = self.frame.centre();
        self.drawing.text(title, Point::new(x0, 15.0), 12.0, Anchor::Start, Ink::Text);
        self.drawing.text(
            self.x.label,
            Point::new(centre.x, y1 + 36.0),
            LABEL_SIZE,
            Anchor::Middle,
            Ink::Muted,
        );
        self.drawing.text(self.y.label, Point::new(12.0, centre.y), LABEL_SIZE, Anchor::Upwards, Ink::Muted);
    }
}
