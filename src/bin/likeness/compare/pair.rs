//! The two images of `compare` and `recolour`, with their boxes and masks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use likeness::flow::{Digest, Selection, Subject};
use likeness::raster::{Span, Stored};
use likeness::{Picture, Rect};

use crate::batch;
use crate::output::{ensure_not_input, ensure_writable};

#[derive(clap::Args)]
pub struct Pair {
    /// The first image
    pub a: PathBuf,
    /// The second image
    pub b: PathBuf,
    /// Use only this part of A
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    box_a: Option<Rect>,
    /// Use only this part of B
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    box_b: Option<Rect>,
    /// Ignore the pixels of both images that this one marks: white on black, or paint on transparency
    #[arg(long, value_name = "IMAGE")]
    mask: Option<PathBuf>,
    /// A mask for A alone
    #[arg(long, value_name = "IMAGE", conflicts_with = "mask")]
    mask_a: Option<PathBuf>,
    /// A mask for B alone
    #[arg(long, value_name = "IMAGE", conflicts_with = "mask")]
    mask_b: Option<PathBuf>,
}

impl Pair {
    pub fn open(&self) -> Result<[Subject; 2]> {
        let (a, b) = rayon::join(
            || Side::read(&self.a, self.box_a, self.mask_a.as_deref().or(self.mask.as_deref())),
            || Side::read(&self.b, self.box_b, self.mask_b.as_deref().or(self.mask.as_deref())),
        );
        let (a, b) = (a?, b?);
        let spans = [a.image.span(), b.image.span()];
        let (a, b) = rayon::join(|| a.beside(spans[1]), || b.beside(spans[0]));
        Ok([a?, b?])
    }

    pub fn check_output(&self, out: &Path) -> Result<()> {
        let masks = [&self.mask, &self.mask_a, &self.mask_b].into_iter().flatten();
        ensure_not_input(out, masks.chain([&self.a, &self.b])).and_then(|()| ensure_writable(out))
    }
}

/// An image file, and which of its pixels count.
pub struct Side<'a> {
    path: &'a Path,
    image: Stored,
    bounds: Option<Rect>,
    mask: Option<Picture>,
}

impl<'a> Side<'a> {
    pub fn read(path: &'a Path, bounds: Option<Rect>, mask: Option<&Path>) -> Result<Self> {
        let mask = mask.map(batch::open).transpose().context("the mask")?;
        let image = Selection { bounds, mask: mask.as_ref() }.read(&batch::read(path)?);
        Ok(Self { path, image: image.with_context(|| path.display().to_string())?, bounds, mask })
    }

    fn beside(self, other: Option<Span>) -> Result<Subject> {
        let selection = Selection { bounds: self.bounds, mask: self.mask.as_ref() };
        Subject::of(self.image, other, selection).with_context(|| self.path.display().to_string())
    }

    pub fn digest(self, bins: usize) -> Result<Digest> {
        let selection = Selection { bounds: self.bounds, mask: self.mask.as_ref() };
        Digest::of(self.image, selection, bins).with_context(|| self.path.display().to_string())
    }
}
