//! `likeness recolour`: give one image the colours of another.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use likeness::formats::comparison::recoloured;
use likeness::raster::Stored;
use serde_json::json;

use super::pair::Pair;
use super::{extension, share};
use crate::batch;
use crate::output::{Output, write_atomically};

const USAGE: &str = "\
Boxes and masks choose the pixels that define the change. All of A is recoloured.

Examples:
  likeness recolour photo.jpg sunset.jpg --out warm.jpg
  likeness recolour photo.jpg sunset.jpg --strength 0.6 --out sunset.cube";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    #[command(flatten)]
    pair: Pair,
    /// A .png or .jpg for A in B's colours, or a .cube for the look-up table
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How far to go, from 0 to 1
    #[arg(long, default_value_t = 1.0, value_parser = share)]
    strength: f64,
}

pub fn run(Arguments { pair, out, strength }: Arguments, output: Output) -> Result<ExitCode> {
    pair.check_output(&out)?;
    let [a, b] = pair.open()?;
    let original = Stored::read(&batch::read(&pair.a)?, usize::MAX)?;
    write_atomically(&out, &recoloured([&a, &b], original, strength as f32, extension(&out), usize::MAX)?)?;
    let out = out.display().to_string();
    output.report(&json!({ "out": out }), |_| format!("Wrote {out}"))
}
