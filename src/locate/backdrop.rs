//! Transparency, turned into a plain backdrop against which the visible pixels have a clear outline.

use std::borrow::Cow;

use crate::{Error, Picture, Point, Rect, Result};

/// The picture with nothing transparent in it. Fails if nothing else is.
pub fn flattened(picture: &Picture) -> Result<Cow<'_, Picture>> {
    if picture.is_opaque() {
        return Ok(Cow::Borrowed(picture));
    }
    visible(picture, picture.bounds()).ok_or(Error::NoVisiblePixels)?;
    Ok(Cow::Owned(on_backdrop(picture, picture.bounds())))
}

/// The part of the picture in `region`, which may reach outside it, over black, grey or white.
pub fn on_backdrop(picture: &Picture, region: Rect) -> Picture {
    let backdrop = contrasting(picture);
    Picture::from_fn(region.width() as usize, region.height() as usize, |x, y| {
        let at = Point::new(region.x0 + x as f32, region.y0 + y as f32);
        let pixel =
            if picture.bounds().contains(at) { picture.pixel(at.x as usize, at.y as usize) } else { [0; 4] };
        let [red, green, blue, alpha] = pixel.map(u32::from);
        let over = |value: u32| ((value * alpha + backdrop * (255 - alpha) + 127) / 255) as u8;
        [over(red), over(green), over(blue), u8::MAX]
    })
}

/// The box around the pixels that are not wholly transparent.
pub fn visible(picture: &Picture, within: Rect) -> Option<Rect> {
    let rows = within.y0 as usize..within.y1.ceil() as usize;
    let ends = rows.flat_map(|y| {
        let mut seen =
            (within.x0 as usize..within.x1.ceil() as usize).filter(move |&x| picture.pixel(x, y)[3] > 0);
        let ends = seen.next().map(|first| [(first, y), (seen.next_back().unwrap_or(first) + 1, y + 1)]);
        ends.into_iter().flatten()
    });
    Rect::around(ends.map(|(x, y)| Point::new(x as f32, y as f32)))
}

/// The grey level that fewest visible pixels are near.
fn contrasting(picture: &Picture) -> u32 {
    let small = picture.fit(64);
    let contrast = |level: &u32| -> u32 {
        let against = |pixel: &[u8; 4]| {
            pixel[..3].iter().map(|&value| level.abs_diff(value.into())).max().unwrap_or(0).min(110)
        };
        small.pixels.values.iter().map(|pixel| u32::from(pixel[3]) * against(pixel)).sum()
    };
    [0, 255, 128].into_iter().max_by_key(contrast).expect("there are three")
}
