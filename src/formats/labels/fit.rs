//! From a file's numbers to an image's pixels.

use super::sheet::{Sheet, Units};
use super::{Annotation, LabelledImage, is_label, rounded};
use crate::dataset::Part;
use crate::outline::Outline;
use crate::{Error, Point, Rect, Result};

/// How far the shape of a resized image may be from that of the one that was labelled.
const ASPECT_TOLERANCE: f32 = 0.02;

impl Sheet {
    /// Brings the objects into the pixels of `image`, which may have been resized since it was labelled. Gives the
    /// label of each one that has no place there, and why.
    pub fn fit_to(&mut self, image: &LabelledImage) -> Result<Vec<(String, Error)>> {
        let (width, height) = (image.width as f32, image.height as f32);
        let (across, down) = match self.units {
            Units::Shares => (width, height),
            Units::Pixels(None) => (1.0, 1.0),
            Units::Pixels(Some([x, y])) if (width / x * y / height - 1.0).abs() < ASPECT_TOLERANCE => {
                (width / x, height / y)
            }
            Units::Pixels(Some([x, y])) => {
                let why =
                    format!("the labels are for a {x} x {y} image, but upright it is {width} x {height}");
                return Err(Error::InvalidInput(why));
            }
        };
        // Then the numbers in the file are not this image's, and an export writes new ones.
        let is_resized = matches!(self.units, Units::Pixels(_)) && (across, down) != (1.0, 1.0);
        self.kept.0.retain(|record| !is_resized || record.part != Part::Other);
        let mut misfits = Vec::new();
        self.objects.retain_mut(|object| {
            let settled = settle(object, across, down, image);
            if !is_resized {
                object.mark_as_read();
            }
            settled.map_err(|error| misfits.push((object.label.clone(), error))).is_ok()
        });
        self.objects.shrink_to_fit();
        Ok(misfits)
    }
}

/// Scales an object, rounds it as JSON would, and clips its box.
fn settle(object: &mut Annotation, across: f32, down: f32, image: &LabelledImage) -> Result<()> {
    if !is_label(&object.label) {
        return Err(Error::InvalidInput("its label is not one line of text".into()));
    }
    let edges = <[f64; 4]>::from(object.bounds.scaled(across, down)).map(|edge| edge as f32);
    object.bounds = Rect::from(edges).clipped_to(image.bounds())?;
    if let Some(Outline { polygons }) = &mut object.outline {
        // An outline may pass the image's edge, but filling one takes time by its length.
        let place = |value: f32, side: usize| {
            rounded(value.into(), 2).clamp(-(side as f64), 2.0 * side as f64) as f32
        };
        for point in polygons.iter_mut().flatten() {
            *point = Point::new(place(point.x * across, image.width), place(point.y * down, image.height));
        }
    }
    Ok(())
}
