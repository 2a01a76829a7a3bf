//! The part of an image that is compared, brought to the working size and measured.

use serde::Serialize;

use crate::features::channels::Channels;
use crate::plane::Plane;
use crate::raster::{Reduced, Span, Stored, Window};
use crate::{Error, Picture, Rect, Result};

/// An image's full size, and the part of it that was compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Size {
    /// The width in pixels.
    pub width: usize,
    /// The height in pixels.
    pub height: usize,
    /// The box that was compared.
    #[serde(rename = "box")]
    pub bounds: Rect,
}

/// Larger regions are scaled down to this many pixels, so that texture means the same in a 1-megapixel and a
/// 50-megapixel photo of one scene.
const WORKING_PIXELS: f32 = 512.0 * 384.0;
/// Enough that the last step down, not the decoder's own, sets the sharpness.
const LEAST_DECODED_PIXELS: usize = 3 * WORKING_PIXELS as usize;

/// Which pixels of an image count. By default all do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// Only this box counts, widened to whole pixels.
    pub bounds: Option<Rect>,
    /// An image of the same shape that marks the pixels to ignore: white on black, or paint on transparency.
    pub mask: Option<&'a Picture>,
}

impl Selection<'_> {
    /// Reads an image file for this selection. For all of a large JPEG, that is several times quicker than in full.
    pub fn read(self, bytes: &[u8]) -> Result<Stored> {
        let whole = self.bounds.is_none() && self.mask.is_none();
        Stored::read(bytes, if whole { LEAST_DECODED_PIXELS } else { usize::MAX })
    }
}

/// An image made ready for any number of comparisons.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(crate) size: Size,
    /// The selected box at the working size, with ignored pixels transparent.
    pub(crate) picture: Picture,
    pub(crate) channels: Channels,
    pub(crate) span: Option<Span>,
}

impl Subject {
    /// Measures the selected part of `picture`. Fails if none of it is visible.
    pub fn new(picture: &Picture, selection: Selection) -> Result<Self> {
        let whole = picture.bounds();
        let Rect { x0, y0, x1, y1 } = selection.bounds.unwrap_or(whole).clipped_to(whole)?;
        let bounds = Rect::new(x0.floor(), y0.floor(), x1.ceil(), y1.ceil());
        let working = if bounds == whole && selection.mask.is_none() {
            shrink(picture)?
        } else {
            shrink(&cut_out(picture, bounds, selection.mask)?)?
        };
        let size = Size { width: picture.width(), height: picture.height(), bounds };
        Ok(Self { size, channels: Channels::of(&working), picture: working, span: None })
    }

    /// Measures all of an image file. Deep images that are compared with each other need [`Self::of`].
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::of(Selection::default().read(bytes)?, None, Selection::default())
    }

    /// Measures an image that `selection` has read, on one scale with another image, whose span is `other`.
    pub fn of(image: Stored, other: Option<Span>, selection: Selection) -> Result<Self> {
        let window = image.span().map(|span| span.window_beside(other));
        Self::through(window, image, selection)
    }

    pub(super) fn through(window: Option<Window>, image: Stored, selection: Selection) -> Result<Self> {
        let span = image.span();
        let Reduced { picture, width, height } = image.develop(window);
        let mut subject = Self { span, ..Self::new(&picture, selection)? };
        if picture.width() < width {
            subject.size = Size { width, height, bounds: Rect::new(0.0, 0.0, width as f32, height as f32) };
        }
        Ok(subject)
    }

    /// The five channels at the working size.
    pub fn channels(&self) -> &Channels {
        &self.channels
    }
}

/// Cutting comes before scaling, so that nothing outside the box or under the mask bleeds in.
fn cut_out(picture: &Picture, bounds: Rect, mask: Option<&Picture>) -> Result<Picture> {
    let size = [picture.width(), picture.height()];
    let ignored = mask.map(|mask| marked(mask, size)).transpose()?;
    Ok(Picture::from_fn(bounds.width() as usize, bounds.height() as usize, |x, y| {
        let (x, y) = (x + bounds.x0 as usize, y + bounds.y0 as usize);
        let hidden = ignored.as_ref().is_some_and(|marks| is_marked(marks, [x, y], size));
        if hidden { [0; 4] } else { picture.pixel(x, y) }
    }))
}

/// One mask that ignores what any of `masks` does, in an image of `size`.
pub fn union_of_masks(masks: &[&Picture], size: [usize; 2]) -> Result<Picture> {
    let marks = masks.iter().map(|mask| marked(mask, size)).collect::<Result<Vec<_>>>()?;
    let finest = marks.iter().map(|marks| [marks.width, marks.height]).max().unwrap_or([1, 1]);
    let ignored = |x, y| marks.iter().any(|marks| is_marked(marks, [x, y], finest));
    Ok(Picture::from_fn(finest[0], finest[1], |x, y| if ignored(x, y) { [255; 4] } else { [0, 0, 0, 255] }))
}

fn is_marked(marks: &Plane<bool>, [x, y]: [usize; 2], [width, height]: [usize; 2]) -> bool {
    let scaled =
        |at: usize, from: usize, to: usize| ((2 * at as u64 + 1) * to as u64 / (2 * from as u64)) as usize;
    marks[(scaled(x, width, marks.width), scaled(y, height, marks.height))]
}

/// The pixels of `mask` that pass half of its strongest mark, so that masks of 0 and 1 work like those of 0 and 255.
fn marked(mask: &Picture, [width, height]: [usize; 2]) -> Result<Plane<bool>> {
    let (own, wanted) = (mask.bounds(), Rect::new(0.0, 0.0, width as f32, height as f32));
    let misfit = (own.x1 * wanted.y1 - own.y1 * wanted.x1).abs();
    if misfit > wanted.x1 + wanted.y1 {
        return Err(Error::InvalidInput(format!(
            "the mask is {} x {}, which is not the shape of the {} x {} image",
            own.x1, own.y1, wanted.x1, wanted.y1
        )));
    }
    let marks = if mask.is_opaque() {
        mask.pixels.map(|&[red, green, blue, _]| red.max(green).max(blue))
    } else {
        mask.pixels.map(|pixel| pixel[3])
    };
    let half = marks.values.iter().max().map_or(0, |strongest| strongest / 2);
    Ok(marks.map(|&mark| mark > half))
}

fn shrink(picture: &Picture) -> Result<Picture> {
    let scale = (WORKING_PIXELS / picture.bounds().area()).sqrt();
    let is_visible = |picture: &Picture| picture.pixels.values.iter().any(|pixel| pixel[3] > 0);
    if !is_visible(picture) {
        return Err(Error::NoVisiblePixels);
    }
    if scale >= 1.0 {
        return Ok(picture.clone());
    }
    let mut small = picture.resample_by(picture.bounds(), scale);
    if !is_visible(&small) {
        keep_specks(picture, &mut small);
    }
    Ok(small)
}

/// Averaging rounds a few lone pixels away to nothing. This carries them over one by one.
fn keep_specks(picture: &Picture, small: &mut Picture) {
    let scaled = |at: usize, from: usize, to: usize| (at as u64 * to as u64 / from as u64) as usize;
    for (index, &pixel) in picture.pixels.values.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
        let x = scaled(index % picture.width(), picture.width(), small.width());
        let y = scaled(index / picture.width(), picture.height(), small.height());
        small.pixels[(x, y)] = pixel;
    }
}
