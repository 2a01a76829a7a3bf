//! Cropping and resizing.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::Picture;
use crate::Rect;
use crate::plane::Plane;

impl Picture {
    /// The part of the image in `region`, which must overlap it, at the given size.
    pub fn resample(&self, region: Rect, width: usize, height: usize) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let region = region.intersection(self.bounds());
        let [x0, y0, x1, y1] = [region.x0, region.y0, region.x1, region.y1].map(f64::from);
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::Bilinear))
            .crop(x0, y0, x1 - x0, y1 - y0)
            .use_alpha(!self.is_opaque());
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
