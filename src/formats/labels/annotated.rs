//! Boxes and their captions, painted on a copy of a picture.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Annotation;
use crate::drawing::{Anchor, Drawing, Ink};
use crate::{Picture, Point, Rect};

const COLOURS: [[u8; 3]; 6] =
    [[53, 224, 194], [255, 183, 64], [255, 128, 191], [125, 185, 255], [199, 232, 84], [196, 160, 255]];
/// A drawing is painted at twice its size.
const SCALE: f32 = 0.5;

/// The picture over white, with each box in the colour of its place in `labels`.
pub fn annotated(picture: &Picture, boxes: &[Annotation], labels: &[String]) -> Picture {
    let sheet = picture.bounds().scaled(SCALE, SCALE);
    let mut drawing = Drawing::new("", sheet.width(), sheet.height());
    drawing.picture(picture.clone(), sheet);
    let size = (sheet.width().max(sheet.height()) / 50.0).max(7.0);
    // The best box goes on top.
    for Annotation { bounds, label, score, .. } in boxes.iter().rev() {
        let ink =
            Ink::Exact(COLOURS[labels.iter().position(|known| known == label).unwrap_or(0) % COLOURS.len()]);
        let Rect { x0, y0, x1, y1 } = bounds.scaled(SCALE, SCALE);
        drawing.line([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]].map(Point::from), ink, size / 5.0);

        let label = in_ascii(label);
        let caption = score.map_or(label.clone(), |score| format!("{label} {score:.2}"));
        let (width, height) = ((caption.chars().count() as f32 * 0.55 + 0.8) * size, 1.5 * size);
        let (left, top) = ((x0 - size / 10.0).min(sheet.x1 - width).max(0.0), (y0 - height).max(0.0));
        drawing.rectangle(Rect::new(left, top, left + width, top + height), ink, 1.0);
        drawing.text(
            caption,
            Point::new(left + width / 2.0, top + 1.1 * size),
            size,
            Anchor::Middle,
            Ink::Text,
        );
    }
    drawing.to_picture()
}

/// The built-in font has no other letters.
fn in_ascii(text: &str) -> String {
    let letters = text.nfd().filter(|&letter| !is_combining_mark(letter));
    letters.map(|letter| if letter.is_ascii() { letter } else { '?' }).collect()
}
