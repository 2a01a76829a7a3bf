//! The two images of `compare` and `recolour`, with their boxes and masks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use likeness::Rect;
use likeness::flow::{Selection, Subject};

use crate::batch;
use crate::output::ensure_not_input;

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
            || subject(&self.a, self.box_a, self.mask_a.as_deref().or(self.mask.as_deref())),
            || subject(&self.b, self.box_b, self.mask_b.as_deref().or(self.mask.as_deref())),
        );
        Ok([a?, b?])
    }

    pub fn ensure_not_overwritten_by(&self, out: &Path) -> Result<()> {
        let masks = [&self.mask, &self.mask_a, &self.mask_b].into_iter().flatten();
        ensure_not_input(out, masks.chain([&self.a, &self.b]))
    }
}

pub fn subject(path: &Path, bounds: Option<Rect>, mask: Option<&Path>) -> Result<Subject> {
    let subject = match (bounds, mask.map(batch::open).transpose()?) {
        (None, None) => Subject::decode(&batch::read(path)?),
        (bounds, mask) => Subject::new(&batch::open(path)?, Selection { bounds, mask: mask.as_ref() }),
    };
    subject.with_context(|| path.display().to_string())
}
