//! The built-in font, so that a figure looks the same everywhere.
//!
//! Only its outlines and its map of characters are read: a whole-font parser would add 15 KB to the download.

use ab_glyph_rasterizer::{Rasterizer, point};
use ttf_parser::{GlyphId, OutlineBuilder, RawFace, Tag, cff, cmap};

use crate::Point;

/// A subset of Inter; its licence is beside it.
const FILE: &[u8] = include_bytes!("inter.otf");
const UNITS_PER_EM: f32 = 2816.0;

pub struct Font {
    outlines: cff::Table<'static>,
    characters: cmap::Subtable4<'static>,
}

impl Font {
    pub fn built_in() -> Self {
        let parse = || {
            let table = |name| RawFace::parse(FILE, 0).ok()?.table(Tag::from_bytes(name));
            let cmap::Format::SegmentMappingToDeltaValues(characters) =
                cmap::Table::parse(table(b"cmap")?)?.subtables.get(0)?.format
            else {
                return None;
            };
            Some(Self { outlines: cff::Table::parse(table(b"CFF ")?)?, characters })
        };
        parse().expect("the built-in font is valid")
    }

    /// The length of a line of text whose em is `size` pixels.
    pub fn length(&self, text: &str, size: f32) -> f32 {
        text.chars().map(|letter| self.advance(letter)).sum::<f32>() * size / UNITS_PER_EM
    }

    /// Fills in a line of text, from `start` on its baseline.
    pub fn write(&self, text: &str, size: f32, start: Point, coverage: &mut Rasterizer) {
        let mut pen = Pen {
            coverage,
            origin: start,
            scale: size / UNITS_PER_EM,
            at: point(0.0, 0.0),
            first: point(0.0, 0.0),
        };
        for letter in text.chars() {
            // A space has no outline.
            self.outlines.outline(self.glyph(letter), &mut pen).ok();
            pen.origin.x += self.advance(letter) * pen.scale;
        }
    }

    fn glyph(&self, letter: char) -> GlyphId {
        self.characters.glyph_index(letter.into()).unwrap_or_default()
    }

    fn advance(&self, letter: char) -> f32 {
        self.outlines.glyph_width(self.glyph(letter)).unwrap_or_default().into()
    }
}

/// Traces outlines, whose y points up, onto pixels.
struct Pen<'a> {
    coverage: &'a mut Rasterizer,
    origin: Point,
    scale: f32,
    at: ab_glyph_rasterizer::Point,
    first: ab_glyph_rasterizer::Point,
}

impl Pen<'_> {
    fn place(&self, x: f32, y: f32) -> ab_glyph_rasterizer::Point {
        point(self.origin.x + x * self.scale, self.origin.y - y * self.scale)
    }

    /// Goes to a point, and gives the one that it left.
    fn step(&mut self, x: f32, y: f32) -> ab_glyph_rasterizer::Point {
        let to = self.place(x, y);
        std::mem::replace(&mut self.at, to)
    }
}

impl OutlineBuilder for Pen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.step(x, y);
        self.first = self.at;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let from = self.step(x, y);
        self.coverage.draw_line(from, self.at);
    }

    fn quad_to(&mut self, _: f32, _: f32, _: f32, _: f32) {
        unreachable!("CFF outlines are cubic");
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let from = self.step(x, y);
        self.coverage.draw_cubic(from, self.place(x1, y1), self.place(x2, y2), self.at);
    }

    fn close(&mut self) {
        self.coverage.draw_line(self.at, self.first);
    }
}
