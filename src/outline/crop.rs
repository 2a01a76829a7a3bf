//! Which part of an image the network is shown, and how large.
//!
//! Crops lie on a lattice: a few sizes, each at fixed steps. Neighbours of one size then share a crop, and yet an
//! object's crop depends on nothing but its own box.

use crate::Rect;
use crate::nn::sam2::SIDE_STEP;

/// An object `n` pixels long is shown this many times √`n` long: small ones are enlarged the most, but show no more
/// detail for being as long as large ones.
const ENLARGEMENT: f32 = 22.0;
/// Longer than this, an object is outlined no better.
const LONGEST_OBJECT: f32 = 384.0;
/// Shorter objects are treated as this long.
const SHORTEST_OBJECT: f32 = 4.0;
/// A more slender box is stretched across to about this proportion, or it would be only a logit or two wide.
const MOST_SLENDER: f32 = 4.0;
/// The network sees at least this much on each side of an object, in encoded pixels.
const MARGIN: f32 = 24.0;
/// The least distance between crops of one size, likewise.
const LEAST_STEP: f32 = 32.0;
/// A smaller crop shows the network too little to go by.
const SMALLEST_CROP: usize = 256;
/// The longer side of a whole image or view: the network's own.
const OVERVIEW: f32 = 1024.0;
/// A small image is enlarged by no more than this for its overview.
const OVERVIEW_ZOOM: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    pub region: Rect,
    /// The width and height that it is encoded at.
    pub size: [usize; 2],
}

impl Crop {
    /// The crop for the object in a box.
    pub fn around(object: Rect, image: Rect) -> Self {
        let length = size_class(longer_side(object).max(SHORTEST_OBJECT));
        let shown = (ENLARGEMENT * length.sqrt()).min(LONGEST_OBJECT);
        let side =
            ((shown + 2.0 * MARGIN + LEAST_STEP) as usize).next_multiple_of(SIDE_STEP).max(SMALLEST_CROP);
        let step = side as f32 - shown - 2.0 * MARGIN;
        let lattice = |own: f32| {
            let zoom = shown / length.min(MOST_SLENDER * size_class(own.max(SHORTEST_OBJECT)));
            Lattice { side: side as f32 / zoom, step: step / zoom, zoom }
        };
        Self::on([object.width(), object.height()].map(lattice), object, image)
    }

    /// The crop in which clicks are first read: the whole image, or one that holds a much smaller view of it.
    pub fn overview(view: Rect, image: Rect) -> Self {
        let length = size_class(longer_side(view)).max(OVERVIEW / OVERVIEW_ZOOM / 1.5);
        let side = (1.5 * length).min(longer_side(image));
        // A slightly closer look is not worth a second encoding.
        if side * 1.5 > longer_side(image) || longer_side(image) * OVERVIEW_ZOOM <= OVERVIEW {
            let side = longer_side(image);
            let zoom = (OVERVIEW / side).min(OVERVIEW_ZOOM.max(SMALLEST_CROP as f32 / side));
            return Self::on([Lattice { side, step: side, zoom }; 2], image, image);
        }
        let zoom = (OVERVIEW / side).min(OVERVIEW_ZOOM);
        Self::on([Lattice { side, step: side - length, zoom }; 2], view, image)
    }

    /// Of the crops on a lattice across and one down, the one most nearly centred on a box, moved into the image.
    fn on([across, down]: [Lattice; 2], bounds: Rect, image: Rect) -> Self {
        let ((x0, x1, width), (y0, y1, height)) =
            (across.place(bounds.centre().x, image.x1), down.place(bounds.centre().y, image.y1));
        Self { region: Rect::new(x0, y0, x1, y1), size: [width, height] }
    }

    /// Encoded pixels to one of the image's, along the axis that has fewer.
    pub fn zoom(self) -> f32 {
        (self.size[0] as f32 / self.region.width()).min(self.size[1] as f32 / self.region.height())
    }
}

/// Crops along one axis: how long they are and how far apart, in the image's pixels, and how much they enlarge.
#[derive(Clone, Copy)]
struct Lattice {
    side: f32,
    step: f32,
    zoom: f32,
}

impl Lattice {
    /// The ends of the crop nearest to `centre`, within `0..limit`, and its encoded length.
    fn place(self, centre: f32, limit: f32) -> (f32, f32, usize) {
        let length = self.side.min(limit);
        let start = (((centre - self.side / 2.0) / self.step).round() * self.step).clamp(0.0, limit - length);
        let steps = (length * self.zoom / SIDE_STEP as f32).round().max(1.0);
        (start, (start + length).min(limit), steps as usize * SIDE_STEP)
    }
}

fn longer_side(rect: Rect) -> f32 {
    rect.width().max(rect.height())
}

/// The next power of √2.
fn size_class(length: f32) -> f32 {
    libm::exp2f((2.0 * libm::log2f(length)).ceil() / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crop_holds_its_box_lies_in_the_image_and_is_never_vast() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let [width, height] = [(); 2].map(|()| libm::exp2f(14.0 * random.f32()).ceil());
            let [(x0, x1), (y0, y1)] = [width, height].map(|side| {
                let length = side * random.f32().powi(4).max(1e-4);
                let start = (side - length) * random.f32();
                (start, (start + length).min(side))
            });
            let (image, bounds) = (Rect::new(0.0, 0.0, width, height), Rect::new(x0, y0, x1, y1));
            for Crop { region, size } in [Crop::around(bounds, image), Crop::overview(bounds, image)] {
                assert_eq!(region.grown(1.001).intersection(bounds), bounds, "{image:?}");
                assert_eq!(region.intersection(image), region);
                assert!(size.iter().all(|side| (32..=1024).contains(side) && side % 32 == 0));
            }
        }
    }

    #[test]
    fn touching_neighbours_share_crops() {
        let cell = |i: usize| [i % 20, i / 20].map(|place| 10.0 * place as f32);
        let crop = |[x, y]: [f32; 2]| {
            Crop::around(Rect::new(x, y, x + 10.0, y + 10.0), Rect::new(0., 0., 200., 200.))
        };
        let crops: Vec<Crop> = (0..400).map(cell).map(crop).collect();
        assert!((0..400).filter(|&i| !crops[..i].contains(&crops[i])).count() <= 100);
    }
}
