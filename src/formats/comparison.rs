//! A comparison or a recolouring as a file. The command and the package both come here, so they write the same bytes.

use serde::Deserialize;

use super::distances::{bins_csv, flows_csv};
use crate::flow::figures::Figure;
use crate::flow::{CompareOptions, Lut, Subject, compare};
use crate::raster::Stored;
use crate::{Error, Result};

const JPEG_QUALITY: u8 = 95;

/// What of a comparison to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Export {
    /// SVG or PNG: the histograms, DFlow and DField of each channel
    Channels,
    /// SVG or PNG: the joint DField on the colour plane, and the largest flows
    Colours,
    /// SVG or PNG: how far each pixel's bin moves
    Heat,
    /// SVG or PNG: how much each tile changed, for aligned images
    Tiles,
    /// CSV: each bin's centre, masses and DField
    Bins,
    /// CSV: each entry of the DFlows
    Flows,
}

impl Export {
    /// The file's bytes. `format` is its extension, in any case.
    pub fn write(self, a: &Subject, b: &Subject, options: &CompareOptions, format: &str) -> Result<Vec<u8>> {
        let figure = match self {
            Self::Channels => Figure::Channels,
            Self::Colours => Figure::Colours,
            Self::Heat => Figure::Heat,
            Self::Tiles => Figure::Tiles,
            Self::Bins | Self::Flows if !format.eq_ignore_ascii_case("csv") => {
                return refuse("numbers are", "csv", format);
            }
            Self::Bins => return Ok(bins_csv(&compare(a, b, options)?.channels).into()),
            Self::Flows => return Ok(flows_csv(&compare(a, b, options)?.channels).into()),
        };
        match format.to_lowercase().as_str() {
            "svg" => Ok(figure.draw(a, b, options)?.to_svg().into()),
            "png" => Ok(figure.draw(a, b, options)?.to_picture().to_png()),
            _ => refuse("a figure is", "svg or png", format),
        }
    }
}

/// A in B's colours as `png` or `jpeg`, no longer than `longest`, or else the table for that as `cube`.
///
/// `original` is all of A's image. Editors apply a table to the samples as they are stored, so the table and the image
/// are both in its colour space.
pub fn recoloured(
    [a, b]: [&Subject; 2],
    mut original: Stored,
    strength: f32,
    format: &str,
    longest: usize,
) -> Result<Vec<u8>> {
    let format = format.to_lowercase();
    if !["png", "jpg", "jpeg", "cube"].contains(&format.as_str()) {
        return refuse("a recolouring is", "png, jpeg or cube", &format);
    }
    let space = if format == "cube" || !original.is_steep() { original.take_space() } else { None };
    let lut = Lut::between_in(space.as_ref(), a, b).weakened(strength)?;
    if format == "cube" {
        return Ok(lut.to_cube().into());
    }
    let window = a.span.map(|span| span.window_beside(b.span));
    let picture = lut.apply(&original.develop(window).picture.fit(longest));
    if format == "png" {
        Ok(picture.to_png_in(space.as_ref()))
    } else {
        picture.to_jpeg_in(space.as_ref(), JPEG_QUALITY)
    }
}

fn refuse<T>(subject: &str, formats: &str, format: &str) -> Result<T> {
    Err(Error::InvalidInput(format!("{subject} saved as {formats}, not as {format:?}")))
}
