//! An image reduced to the little that is needed to compare it with any number of others.

use serde::{Deserialize, Serialize};

use super::{Profile, Selection, Subject};
use crate::Result;
use crate::raster::{Span, Stored, Window};

/// An image's measurements on every scale that it may share with another. Only a deep image has more than one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    span: Option<Span>,
    scales: Vec<(Option<Window>, Profile)>,
}

impl Digest {
    /// Measures the selected part of an image that `selection` has read, with `bins` bins in each channel.
    pub fn of(image: Stored, selection: Selection, bins: usize) -> Result<Self> {
        let span = image.span();
        let windows = span.map_or(vec![None], |span| span.windows().into_iter().map(Some).collect());
        let measure = |(image, window): (Stored, Option<Window>)| {
            Ok((window, Profile::of(&Subject::through(window, image, selection)?, bins)?))
        };
        let scales =
            std::iter::repeat_n(image, windows.len()).zip(windows).map(measure).collect::<Result<_>>()?;
        Ok(Self { span, scales })
    }

    /// Measures all of an image file.
    pub fn decode(bytes: &[u8], bins: usize) -> Result<Self> {
        Self::of(Selection::default().read(bytes)?, Selection::default(), bins)
    }

    /// The distance that [`super::compare`] gives.
    pub fn distance(&self, other: &Self) -> f64 {
        self.beside(other).distance(other.beside(self))
    }

    pub(super) fn beside(&self, other: &Self) -> &Profile {
        let shared = self.span.map(|span| span.window_beside(other.span));
        &self.scales.iter().find(|(window, _)| *window == shared).unwrap_or(&self.scales[0]).1
    }
}
