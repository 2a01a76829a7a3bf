//! Cropping and resizing.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::Picture;
use crate::Rect;
use crate::plane::Plane;

impl Picture {
    /// The part of the image in `region` at the given size. Each pixel counts by its alpha, so colours
    /// under transparency never show. A region outside the image gives transparent pixels.
    pub fn resample(&self, region: Rect, width: usize, height: usize) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let region = region.intersection(self.bounds());
        if region.area() == 0.0 {
            return Self { pixels: Plane::filled(width, height, [0; 4]) };
        }
        // The result shows whether alpha matters, and is quicker to scan than the source.
        let plain = self.filtered(region, width, height);
        if plain.is_opaque() {
            return plain;
        }
        let reach = Rect::about(
            region.centre(),
            region.width() * (1.0 + 2.0 / width as f32) + 4.0,
            region.height() * (1.0 + 2.0 / height as f32) + 4.0,
        );
        let Rect { x0, y0, x1, y1 } = reach.intersection(self.bounds());
        let [left, top, right, bottom] = [x0, y0, x1.ceil(), y1.ceil()].map(|edge| edge as usize);
        let weighted =
            Self::from_fn(right.min(self.width()) - left, bottom.min(self.height()) - top, |x, y| {
                times_alpha(self.pixel(left + x, top + y))
            });
        let (x, y) = (left as f32, top as f32);
        let mut result = weighted.filtered(
            Rect::new(region.x0 - x, region.y0 - y, region.x1 - x, region.y1 - y),
            width,
            height,
        );
        result.pixels.values.iter_mut().for_each(|[colours @ .., alpha]| divide_by_alpha(colours, *alpha));
        result
    }

    /// A tent filter on each channel alone, in integers. The library's own handling of alpha rounds
    /// differently from target to target.
    fn filtered(&self, region: Rect, width: usize, height: usize) -> Self {
        let [x0, y0] = [region.x0, region.y0].map(f64::from);
        // Past 16 million pixels a side, an `f32` edge can be rounded out of the image.
        let (x1, y1) =
            (f64::from(region.x1).min(self.width() as f64), f64::from(region.y1).min(self.height() as f64));
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::Bilinear))
            .crop(x0, y0, x1 - x0, y1 - y0)
            .use_alpha(false);
        let mut pixels = Plane::filled(width, height, [0; 4]);
        let source =
            TypedImageRef::<U8x4>::from_buffer(self.width() as u32, self.height() as u32, self.rgba());
        let target = TypedImage::from_buffer(width as u32, height as u32, pixels.values.as_flattened_mut());
        Resizer::new()
            .resize_typed(&source.expect("sizes agree"), &mut target.expect("sizes agree"), &options)
            .expect("the region lies in the image");
        Self { pixels }
    }

    /// The part of the image in `region`, with both sides multiplied by `scale` and rounded.
    pub fn resample_by(&self, region: Rect, scale: f32) -> Self {
        let side = |length: f32| (length * scale).round() as usize;
        self.resample(region, side(region.width()), side(region.height()))
    }

    /// A copy whose longer side is at most `longest`. Small images are not enlarged.
    pub fn fit(&self, longest: usize) -> Self {
        let scale = longest as f32 / self.width().max(self.height()) as f32;
        if scale < 1.0 { self.resample_by(self.bounds(), scale) } else { self.clone() }
    }
}

fn times_alpha([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    [red, green, blue, 255].map(|level| ((u16::from(level) * u16::from(alpha) + 127) / 255) as u8)
}

/// Undoes the multiplication of a pixel's colours by its alpha.
pub(super) fn divide_by_alpha(colours: &mut [u8], alpha: u8) {
    if let 1..=254 = alpha {
        let factor = 255.0 / f32::from(alpha);
        colours.iter_mut().for_each(|level| *level = (f32::from(*level) * factor + 0.5) as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_under_transparency_never_show() {
        let half_hidden =
            |hidden| Picture::from_fn(60, 40, |x, y| if x + y < 50 { [200, 0, 90, 255] } else { hidden });
        for (width, height) in [(7, 5), (40, 30), (100, 90)] {
            let [green, black] = [[0, 255, 0, 0], [0; 4]]
                .map(|hidden| half_hidden(hidden).resample(Rect::new(10.5, 3.0, 50.5, 33.0), width, height));
            assert_eq!(green, black);
            let mut solid = green.pixels.values.iter().filter(|pixel| pixel[3] > 100).peekable();
            assert!(
                solid.peek().is_some() && solid.all(|pixel| pixel[0].abs_diff(200) <= 3 && pixel[1] == 0)
            );
        }
    }

    #[test]
    fn a_ramp_is_sampled_at_pixel_centres_with_or_without_alpha() {
        for alpha in [255, 254] {
            let ramp = Picture::from_fn(100, 80, |x, y| [2 * x as u8, 3 * y as u8, 0, alpha]);
            let small = ramp.resample(Rect::new(20.5, 10.5, 60.5, 50.5), 10, 4);
            assert_eq!([small.pixel(0, 0), small.pixel(9, 3)], [[44, 45, 0, alpha], [116, 135, 0, alpha]]);
        }
    }

    #[test]
    fn a_region_outside_the_image_is_transparent() {
        let white = Picture::from_fn(5, 5, |_, _| [255; 4]);
        assert_eq!(white.resample(Rect::new(7.0, 0.0, 9.0, 2.0), 1, 1).rgba(), [0; 4]);
    }
}
