//! An object's size, direction and colour.
//!
//! All but the length and width come from the pixels that the outline covers, by the definitions of scikit-image's
//! `regionprops`.

use std::f64::consts::SQRT_2;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Mask, Outline, Run};
use crate::{Error, Picture, Result};

/// The real length of a pixel. Projects hold this, so it is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// How many units it is long.
    pub length: f64,
    /// Such as `mm`.
    pub unit: String,
}

impl Default for Scale {
    fn default() -> Self {
        Self { length: 1.0, unit: "px".into() }
    }
}

impl Scale {
    /// The side of a pixel, in units.
    fn pixel(&self) -> Result<f64> {
        let is_valid = self.length > 0.0 && self.length.is_finite();
        is_valid
            .then_some(self.length)
            .ok_or_else(|| Error::InvalidInput("scale: a length must be above 0".into()))
    }
}

impl FromStr for Scale {
    type Err = Error;

    /// Reads a line of known length: `240px=10mm`.
    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let (pixels, real) = text.split_once('=')?;
            let (length, unit) = real.split_at(real.trim_end().trim_end_matches(char::is_alphabetic).len());
            let pixels: f64 = pixels.trim().trim_end_matches("px").trim().parse().ok()?;
            let length = length.trim().parse::<f64>().ok()?.max(0.0) / pixels;
            Some(Self { length, unit: unit.trim().into() })
        };
        let scale = read().filter(|scale| !scale.unit.is_empty());
        let scale = scale
            .ok_or_else(|| Error::InvalidInput(format!("a scale is like 240px=10mm, not \"{text}\"")))?;
        scale.pixel().map(|_| scale)
    }
}

/// What is measured of one object. Numbers have six significant digits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Without the holes, in square units.
    pub area: f64,
    /// Round the holes too, through the centres of the outermost pixels.
    pub perimeter: f64,
    /// The longer side of the smallest turned box: what callipers would read.
    pub length: f64,
    /// Its shorter side.
    pub width: f64,
    /// The axes of the ellipse that has the object's second moments, the longer first.
    pub axes: [f64; 2],
    /// Of the longer axis, in degrees anticlockwise from level, from 0 up to 180.
    pub angle: f64,
    /// The centroid, in pixels whatever the unit.
    pub centre: [f64; 2],
    /// The mean red, green and blue, in 0..255. A pixel counts by its alpha.
    pub colour: [f64; 3],
    /// The unit of the lengths.
    pub unit: String,
}

/// Measures the part of an outline that lies in the picture. There is nothing to say if it covers no pixel.
pub fn measure(picture: &Picture, outline: &Outline, scale: &Scale) -> Result<Option<Measurement>> {
    if !outline.polygons.iter().flatten().all(|vertex| vertex.x.is_finite() && vertex.y.is_finite()) {
        return Err(Error::InvalidInput("an outline has a vertex that is not a finite number".into()));
    }
    let (pixel, mask) = (scale.pixel()?, outline.mask(picture.width(), picture.height()));
    let (Some(bounds), count) = (outline.bounds(), mask.area() as f64) else { return Ok(None) };
    let is_whole = bounds.intersection(picture.bounds()) == bounds;
    let corners = if is_whole { outline.oriented_box() } else { mask.outline().oriented_box() };
    let Some([a, b, c, _]) = corners.filter(|_| count > 0.0) else { return Ok(None) };
    let sides = [b - a, c - b].map(|side| f64::from(side.length()));
    let (centre, [xx, yy, xy]) = moments(&mask);
    let spread = libm::hypot(xx - yy, 2.0 * xy);
    let angle = libm::atan2(-2.0 * xy, xx - yy).to_degrees() / 2.0;
    Ok(Some(Measurement {
        area: rounded(count * pixel * pixel),
        perimeter: rounded(perimeter(&mask) * pixel),
        length: rounded(sides[0].max(sides[1]) * pixel),
        width: rounded(sides[0].min(sides[1]) * pixel),
        axes: [spread, -spread].map(|spread| rounded((8.0 * (xx + yy + spread).max(0.0)).sqrt() * pixel)),
        angle: rounded((angle + 180.0) % 180.0) % 180.0,
        centre: centre.map(rounded),
        colour: mean_colour(picture, &mask).map(rounded),
        unit: scale.unit.clone(),
    }))
}

fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().expect("numbers read back")
}

/// The centroid, and the variances and covariance of the pixels' centres.
fn moments(mask: &Mask) -> ([f64; 2], [f64; 3]) {
    let mean = |term: &dyn Fn(f64, f64, f64) -> f64| {
        let weighted = |run: &Run| {
            let (length, middle) = (f64::from(run.bottom - run.top), f64::from(run.top + run.bottom) / 2.0);
            length * term(f64::from(run.x) + 0.5, middle, length)
        };
        mask.runs().iter().map(weighted).sum::<f64>() / mask.area() as f64
    };
    let [cx, cy] = [mean(&|x, _, _| x), mean(&|_, y, _| y)];
    let xx = mean(&|x, _, _| (x - cx) * (x - cx));
    let yy = mean(&|_, y, length| (y - cy) * (y - cy) + (length * length - 1.0) / 12.0);
    ([cx, cy], [xx, yy, mean(&|x, y, _| (x - cx) * (y - cy))])
}

/// Benkrid and Crookes's estimate: each border pixel adds a length that depends on where its like lie around it.
fn perimeter(mask: &Mask) -> f64 {
    let pixel = |(x, y): (i32, i32)| Run { x: x as u32, top: y as u32, bottom: y as u32 + 1 };
    let border =
        Mask::from_runs(mask.borders().concat().into_iter().map(|crack| pixel(crack.inside())).collect());
    let length = |(x, y): (u32, u32)| {
        let holds =
            |&&(dx, dy): &&(i32, i32)| border.contains(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        let neighbours = [[(1, 0), (0, 1), (-1, 0), (0, -1)], [(1, 1), (1, -1), (-1, 1), (-1, -1)]];
        match neighbours.map(|steps| steps.iter().filter(holds).count()) {
            [2 | 3, 0..=2] => 1.0,
            [0, 2] | [1, 3] => SQRT_2,
            [1, 1 | 2] => (1.0 + SQRT_2) / 2.0,
            _ => 0.0,
        }
    };
    border.pixels().map(length).sum()
}

fn mean_colour(picture: &Picture, mask: &Mask) -> [f64; 3] {
    let (mut sums, mut weight) = ([0; 3], 0);
    for (x, y) in mask.pixels() {
        let [colours @ .., alpha] = picture.pixel(x as usize, y as usize).map(u64::from);
        sums.iter_mut().zip(colours).for_each(|(sum, level)| *sum += level * alpha);
        weight += alpha;
    }
    sums.map(|sum| sum as f64 / weight.max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_are_read_as_people_type_them() {
        for text in ["240px=0.5µm", "240 px = 0.5 µm ", "240=5e-1µm"] {
            assert_eq!(text.parse(), Ok(Scale { length: 0.5 / 240.0, unit: "µm".into() }));
        }
        for text in ["240", "240px=10", "0px=1mm", "-2px=-1mm", "px=mm", "NaNpx=1mm"] {
            assert_eq!(text.parse::<Scale>().unwrap_err().code(), "invalid_input", "{text}");
        }
    }
}
