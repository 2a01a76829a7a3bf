//! Boxes and their captions, painted on a copy of a picture.

use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};
use likeness::Picture;
use likeness::formats::labels::Annotation;

type Colour = [u8; 4];

const COLOURS: [Colour; 6] = [
    [53, 224, 194, 255],
    [255, 183, 64, 255],
    [255, 128, 191, 255],
    [125, 185, 255, 255],
    [199, 232, 84, 255],
    [196, 160, 255, 255],
];
const INK: Colour = [0, 0, 0, 255];
const GLYPH: usize = 8;

struct Canvas {
    pixels: Vec<Colour>,
    width: usize,
    /// The side of one dot of a letter, which grows with the picture.
    dot: usize,
}

pub fn annotated(picture: &Picture, boxes: &[Annotation], labels: &[String]) -> Picture {
    let (width, height) = (picture.width(), picture.height());
    let mut canvas =
        Canvas { pixels: picture.rgba().as_chunks().0.to_vec(), width, dot: 1 + width.max(height) / 900 };
    // The best box goes on top.
    for Annotation { bounds, label, score } in boxes.iter().rev() {
        let colour = COLOURS[labels.iter().position(|known| known == label).unwrap_or(0) % COLOURS.len()];
        let edges = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|edge| edge.round() as usize);
        canvas.outline(edges, colour);
        canvas.caption(edges[0], edges[1], &format!("{label} {:.2}", score.unwrap_or(1.0)), colour);
    }
    Picture::from_fn(width, height, |x, y| canvas.pixels[y * width + x])
}

impl Canvas {
    fn fill(&mut self, x: usize, y: usize, width: usize, height: usize, colour: Colour) {
        for row in self.pixels.chunks_mut(self.width).skip(y).take(height) {
            row.iter_mut().skip(x).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    fn outline(&mut self, [x0, y0, x1, y1]: [usize; 4], colour: Colour) {
        let line = 2 * self.dot;
        self.fill(x0, y0, x1 - x0, line, colour);
        self.fill(x0, y1.saturating_sub(line), x1 - x0, line, colour);
        self.fill(x0, y0, line, y1 - y0, colour);
        self.fill(x1.saturating_sub(line), y0, line, y1 - y0, colour);
    }

    /// Writes on a tag that stands on `bottom`, or hangs from the picture's top if there is no room.
    fn caption(&mut self, left: usize, bottom: usize, text: &str, colour: Colour) {
        let dot = self.dot;
        let (width, height) = ((GLYPH * text.chars().count() + 4) * dot, (GLYPH + 4) * dot);
        let (left, top) = (left.min(self.width.saturating_sub(width)), bottom.saturating_sub(height));
        self.fill(left, top, width, height, colour);
        for (place, letter) in text.chars().enumerate() {
            let glyph = BASIC_FONTS.get(letter).or(LATIN_FONTS.get(letter)).or(BASIC_FONTS.get('?'));
            for (y, bits) in glyph.into_iter().flatten().enumerate() {
                for x in (0..GLYPH).filter(|x| bits >> x & 1 == 1) {
                    self.fill(left + (2 + GLYPH * place + x) * dot, top + (2 + y) * dot, dot, dot, INK);
                }
            }
        }
    }
}
