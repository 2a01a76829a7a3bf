//! Figures made of polygons, lines, text and pictures. Each is described once and written as SVG or painted as PNG.

mod font;
mod paint;
mod svg;

use crate::{Picture, Point, Rect};

/// A colour. Those with a role carry it as a class in SVG, so that a page can restyle them for its theme.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ink {
    Text,
    Muted,
    Grid,
    First,
    Second,
    Exact([u8; 3]),
}

impl Ink {
    fn rgb(self) -> [u8; 3] {
        match self {
            Self::Text => [0x1d, 0x21, 0x23],
            Self::Muted => [0x5d, 0x64, 0x67],
            Self::Grid => [0xe0, 0xdd, 0xd6],
            Self::First => [0x0b, 0x6e, 0x63],
            Self::Second => [0xb4, 0x53, 0x09],
            Self::Exact(rgb) => rgb,
        }
    }
}

/// A colour as `#rrggbb`.
pub(crate) fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Which part of a text sits at its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upwards.
    Upwards,
}

#[derive(Clone, Debug)]
enum Mark {
    Fill { corners: Vec<Point>, ink: Ink, opacity: f32 },
    Line { points: Vec<Point>, ink: Ink, width: f32 },
    Text { text: String, at: Point, size: f32, anchor: Anchor, ink: Ink },
    Picture { picture: Picture, bounds: Rect },
    Part { drawing: Drawing, at: Point },
}

/// A figure, in CSS pixels from its top-left corner.
#[derive(Clone, Debug)]
pub struct Drawing {
    title: String,
    pub(crate) width: f32,
    pub(crate) height: f32,
    marks: Vec<Mark>,
}

impl Drawing {
    /// An empty figure. Screen readers speak the title.
    pub(crate) fn new(title: impl Into<String>, width: f32, height: f32) -> Self {
        Self { title: title.into(), width, height, marks: Vec::new() }
    }

    pub(crate) fn fill(&mut self, corners: Vec<Point>, ink: Ink, opacity: f32) {
        self.marks.push(Mark::Fill { corners, ink, opacity });
    }

    pub(crate) fn rectangle(&mut self, Rect { x0, y0, x1, y1 }: Rect, ink: Ink, opacity: f32) {
        self.fill([[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(Point::from).into(), ink, opacity);
    }

    pub(crate) fn disc(&mut self, centre: Point, radius: f32, ink: Ink) {
        let on_rim = |step: u8| {
            let (sine, cosine) = libm::sincosf(f32::from(step) * std::f32::consts::TAU / 24.0);
            centre + Point::new(cosine, sine) * radius
        };
        self.fill((0..24).map(on_rim).collect(), ink, 1.0);
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Point>>, ink: Ink, width: f32) {
        self.marks.push(Mark::Line { points: points.into(), ink, width });
    }

    /// A line with a head, or nothing if it is too short to show one.
    pub(crate) fn arrow(&mut self, from: Point, to: Point, ink: Ink, width: f32) {
        let (length, head) = ((to - from).length(), 3.0 + 2.5 * width);
        if length > head {
            let along = (to - from) * (head / length);
            let (neck, across) = (to - along, Point::new(along.y, -along.x) * 0.45);
            self.line([from, neck], ink, width);
            self.fill(vec![to, neck + across, neck - across], ink, 1.0);
        }
    }

    /// Writes on the baseline at `at`. The painted font has ASCII, × and −.
    pub(crate) fn text(&mut self, text: impl Into<String>, at: Point, size: f32, anchor: Anchor, ink: Ink) {
        self.marks.push(Mark::Text { text: text.into(), at, size, anchor, ink });
    }

    pub(crate) fn picture(&mut self, picture: Picture, bounds: Rect) {
        self.marks.push(Mark::Picture { picture, bounds });
    }

    /// Puts another figure's top-left corner at `at`.
    pub(crate) fn place(&mut self, drawing: Self, at: Point) {
        self.marks.push(Mark::Part { drawing, at });
    }
}
