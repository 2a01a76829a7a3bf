//! Everyday names for Lab colours, and for changes between them.

/// The words for a rise and a fall along each axis of a joint histogram.
pub const DIRECTIONS: [[&str; 2]; 5] = [
    ["lighter", "darker"],
    ["redder", "greener"],
    ["yellower", "bluer"],
    ["more textured", "less textured"],
    ["higher in local contrast", "lower in local contrast"],
];

/// "green became brown", or "green became darker" where both ends have one name.
pub fn change_in_words(from: &[f64], to: &[f64]) -> String {
    let (old, new) = (name(from), name(to));
    let steps = from.iter().zip(to).map(|(from, to)| to - from).enumerate();
    let (axis, step) =
        steps.max_by(|first, second| first.1.abs().total_cmp(&second.1.abs())).unwrap_or_default();
    let direction = DIRECTIONS[axis][usize::from(step < 0.0)];
    match (old == new, axis >= 3) {
        (true, _) => format!("{old} became {direction}"),
        (false, true) => format!("{old} became {new} and {direction}"),
        (false, false) => format!("{old} became {new}"),
    }
}

fn name(colour: &[f64]) -> String {
    let (lightness, chroma) = (colour[0], libm::hypot(colour[1], colour[2]));
    let hue = libm::atan2(-colour[2], -colour[1]).to_degrees() + 180.0;
    let base = match (lightness, chroma, hue) {
        (..12.0, ..14.0, _) => return "black".into(),
        (90.0.., ..7.0, _) => return "white".into(),
        (_, ..7.0, _) => "grey",
        (62.0.., _, ..40.0 | 335.0..) => return "pink".into(),
        (_, _, ..35.0 | 350.0..) | (_, 40.0.., ..48.0) => "red",
        (50.0.., 45.0.., ..78.0) => "orange",
        (72.0.., ..32.0, ..105.0) => return "beige".into(),
        (65.0.., 32.0.., 78.0..108.0) => return "yellow".into(),
        (56.0.., _, ..92.0) => return "tan".into(),
        (_, _, ..92.0) => "brown",
        (_, _, ..112.0) => "olive",
        (_, _, ..175.0) => "green",
        (_, _, ..220.0) => "teal",
        (_, _, ..298.0) | (_, 70.0.., ..310.0) => "blue",
        _ => "purple",
    };
    match lightness {
        ..30.0 => format!("dark {base}"),
        72.0.. => format!("light {base}"),
        _ => base.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Picture;
    use crate::features::lab;

    #[test]
    fn css_colours_get_their_own_names() {
        let colours: [(&str, [u8; 3]); 12] = [
            ("red", [255, 0, 0]),
            ("green", [0, 128, 0]),
            ("blue", [0, 0, 255]),
            ("yellow", [255, 255, 0]),
            ("orange", [255, 140, 0]),
            ("brown", [139, 69, 19]),
            ("pink", [255, 192, 203]),
            ("purple", [128, 0, 128]),
            ("teal", [0, 128, 128]),
            ("olive", [128, 128, 0]),
            ("grey", [128, 128, 128]),
            ("light blue", [135, 206, 235]),
        ];
        for (expected, [red, green, blue]) in colours {
            let planes = lab::planes(&Picture::from_fn(1, 1, |_, _| [red, green, blue, 255]));
            let named = name(&planes.map(|plane| f64::from(plane.values[0])));
            assert!(named.ends_with(expected), "{expected} was called {named}");
        }
    }
}
