//! An image reduced to the little that is needed to compare it with any number of others.

use serde::{Deserialize, Serialize};

use super::{Profile, Selection, Subject, Traits, describe};
use crate::Result;
use crate::raster::{Span, Stored, Window};

/// An image's measurements on every scale that it may share with another. Only a deep image has more than one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    span: Option<Span>,
    scales: Vec<Scale>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Scale {
    window: Option<Window>,
    profile: Profile,
    traits: Traits,
}

impl Digest {
    /// Measures the selected part of an image that `selection` has read, with `bins` bins in each channel.
    pub fn of(image: Stored, selection: Selection, bins: usize) -> Result<Self> {
        let span = image.span();
        let windows = span.map_or(vec![None], |span| span.windows().into_iter().map(Some).collect());
        let measure = |(image, window): (Stored, Option<Window>)| {
            let subject = Subject::through(window, image, selection)?;
            Ok(Scale { window, profile: Profile::of(&subject, bins)?, traits: Traits::of(&subject.picture) })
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
        self.beside(other).profile.distance(&other.beside(self).profile)
    }

    /// The summary that it gives, with this image as A.
    pub fn summary(&self, other: &Self) -> String {
        let (a, b) = (self.beside(other), other.beside(self));
        describe([&a.traits, &b.traits], &a.profile.flows(&b.profile), a.profile.distance(&b.profile))
    }

    fn beside(&self, other: &Self) -> &Scale {
        let shared = self.span.map(|span| span.window_beside(other.span));
        self.scales.iter().find(|scale| scale.window == shared).unwrap_or(&self.scales[0])
    }
}
