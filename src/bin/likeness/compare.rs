//! `likeness compare`: how two images differ.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use likeness::Rect;
use likeness::flow::{CompareOptions, Comparison, DEFAULT_BINS, Selection, Subject, compare};

use crate::batch;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The first image
    a: PathBuf,
    /// The second image
    b: PathBuf,
    /// Use only this part of A
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    box_a: Option<Rect>,
    /// Use only this part of B
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    box_b: Option<Rect>,
    /// Bins in each channel
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BINS)]
    bins: usize,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let subject = |path: &Path, bounds| {
        Subject::new(&batch::open(path)?, Selection { bounds, mask: None })
            .with_context(|| path.display().to_string())
    };
    let (a, b) =
        rayon::join(|| subject(&arguments.a, arguments.box_a), || subject(&arguments.b, arguments.box_b));
    output.report(&compare(&a?, &b?, &CompareOptions { bins: arguments.bins })?, for_people)
}

fn for_people(comparison: &Comparison) -> String {
    let mut text = format!(
        "{}\nDistance {:.4}\n\nchannel   distance     shift\n",
        comparison.summary, comparison.distance
    );
    for channel in &comparison.channels {
        let _ =
            writeln!(text, "{:<8}{:>10.3}{:>+10.3}", channel.name.name(), channel.distance, channel.shift);
    }
    text
}
