//! A [`Drawing`] as SVG text.

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;

use super::{Anchor, Drawing, Ink, Mark, hex};
use crate::Point;

impl Drawing {
    /// The figure as an SVG document on white.
    pub fn to_svg(&self) -> String {
        let (width, height, title, marks) = (self.width, self.height, escape(&self.title), self.elements());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Inter, system-ui, sans-serif\">\n\
             <title>{title}</title>\n<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{marks}</svg>\n"
        )
    }

    fn elements(&self) -> String {
        self.marks.iter().map(|mark| element(mark) + "\n").collect()
    }
}

fn element(mark: &Mark) -> String {
    match mark {
        Mark::Fill { corners, ink, opacity } => {
            format!(r#"<polygon points="{}" {} opacity="{opacity:.2}"/>"#, list(corners), paint("fill", *ink))
        }
        Mark::Line { points, ink, width } => format!(
            r#"<polyline points="{}" fill="none" {} stroke-width="{width:.1}" stroke-linejoin="round"/>"#,
            list(points),
            paint("stroke", *ink)
        ),
        Mark::Text { text, at: Point { x, y }, size, anchor, ink } => {
            let (side, turn) = match anchor {
                Anchor::Start => ("start", ""),
                Anchor::Middle => ("middle", ""),
                Anchor::End => ("end", ""),
                Anchor::Upwards => ("middle", " rotate(-90)"),
            };
            format!(
                r#"<text transform="translate({x:.1} {y:.1}){turn}" font-size="{size}" text-anchor="{side}" {}>{}</text>"#,
                paint("fill", *ink),
                escape(text)
            )
        }
        Mark::Picture { picture, bounds } => format!(
            r#"<image x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" preserveAspectRatio="none" href="data:image/png;base64,{}"/>"#,
            bounds.x0,
            bounds.y0,
            bounds.width(),
            bounds.height(),
            BASE64_STANDARD.encode(picture.to_png())
        ),
        Mark::Part { drawing, at: Point { x, y } } => {
            format!("<g transform=\"translate({x:.1} {y:.1})\">\n{}</g>", drawing.elements())
        }
    }
}

fn list(points: &[Point]) -> String {
    points.iter().map(|Point { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn paint(property: &str, ink: Ink) -> String {
    let role = match ink {
        Ink::Text => "text",
        Ink::Muted => "muted",
        Ink::Grid => "grid",
        Ink::First => "first",
        Ink::Second => "second",
        Ink::Exact(rgb) => return format!(r#"{property}="{}""#, hex(rgb)),
    };
    format!(r#"{property}="{}" class="{role}-{property}""#, hex(ink.rgb()))
}
