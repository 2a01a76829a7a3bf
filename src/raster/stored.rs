//! An image as its file holds it, and the steps from there to a [`Picture`].

use image::metadata::Orientation;
use moxcms::ColorProfile;

use super::colour::{self, ColourSpace, Layout};
use super::depth::Samples;
use super::resize::divide_by_alpha;
use super::{Picture, Span, Window, orient};
use crate::plane::Plane;

/// An image's size as it is stored, and how it is turned.
pub(super) type Shape = ([usize; 2], Orientation);

/// A decoded image whose samples still have their own depth, colour space and orientation.
#[derive(Clone)]
pub struct Stored {
    pub(super) size: [usize; 2],
    /// The size in the file, which is larger if the codec has reduced the image.
    pub(super) full_size: [usize; 2],
    pub(super) layout: Layout,
    pub(super) samples: Samples,
    /// Opacity, if the layout has none of its own.
    pub(super) alpha: Option<Vec<u8>>,
    /// Whether the colours are multiplied by that opacity.
    pub(super) premultiplied: bool,
    /// Whether 0 is white.
    pub(super) inverted: bool,
    pub(super) profile: Option<ColorProfile>,
    pub(super) orientation: Orientation,
}

/// An image that may have been made smaller while it was decoded.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub picture: Picture,
    /// The width of the full-size, upright image.
    pub width: usize,
    /// Its height.
    pub height: usize,
}

impl Stored {
    /// Upright sRGB at full size, until the codec says otherwise.
    pub(super) fn new(size: [usize; 2], layout: Layout, samples: Samples) -> Self {
        Self {
            size,
            full_size: size,
            layout,
            samples,
            alpha: None,
            premultiplied: false,
            inverted: false,
            profile: None,
            orientation: Orientation::NoTransforms,
        }
    }

    /// The width and height of the full-size, upright image.
    pub fn size(&self) -> [usize; 2] {
        orient::upright_size(self.full_size, self.orientation)
    }

    /// The values that the samples take, if they are deep and the file does not say which is white.
    pub fn span(&self) -> Option<Span> {
        self.samples.span()
    }

    /// Takes the RGB space of the samples, unless it is sRGB. They are then developed as they are.
    pub fn take_space(&mut self) -> Option<ColourSpace> {
        let profile = self.profile.as_ref().filter(|_| matches!(self.layout, Layout::Rgb | Layout::Rgba))?;
        let space = ColourSpace::of(profile)?;
        self.profile = None;
        Some(space)
    }

    /// Whether the samples are linear or HDR, and so cannot be kept in 8 bits as they are.
    pub fn is_steep(&self) -> bool {
        self.profile.as_ref().is_some_and(colour::is_steep)
    }

    /// The image in upright, 8-bit sRGB. Deep samples go through `window`, or else through their own.
    pub fn develop(mut self, window: Option<Window>) -> Reduced {
        let [width, height] = self.size();
        let curve = self.profile.as_mut().and_then(colour::take_steep_curve);
        let mut samples = self.samples.into_bytes(window, curve.as_deref(), self.layout);
        if self.inverted {
            samples.iter_mut().for_each(|level| *level = !*level);
        }
        if let Some(alpha) = self.alpha.as_ref().filter(|_| self.premultiplied) {
            let pixels = samples.chunks_exact_mut(self.layout.channels());
            pixels.zip(alpha).for_each(|(colours, &alpha)| divide_by_alpha(colours, alpha));
        }
        let mut pixels = colour::to_srgb(samples, self.layout, self.profile.as_ref());
        pixels.iter_mut().zip(self.alpha.iter().flatten()).for_each(|(pixel, &alpha)| pixel[3] = alpha);
        let pixels = orient::upright(Plane::new(self.size[0], self.size[1], pixels), self.orientation);
        Reduced { picture: Picture { pixels }, width, height }
    }
}

impl From<Picture> for Stored {
    fn from(Picture { pixels }: Picture) -> Self {
        Self::new([pixels.width, pixels.height], Layout::Rgba, Samples::Bytes(pixels.values.into_flattened()))
    }
}
