//! `likeness compare`, and the commands that are built on it.

pub mod many;
mod pair;
pub mod recolour;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use likeness::flow::{self, CompareOptions, Comparison, Space, Swatch, Tiles, compare};
use likeness::formats::comparison::Export;
use likeness::transport::Metric;

use self::pair::Pair;
use crate::output::{Output, write_atomically};

const USAGE: &str = "\
Examples:
  likeness compare before.jpg after.jpg
  likeness compare a.jpg b.jpg --box-a 0,0,200,100 --joint lab --json
  likeness compare a.jpg b.jpg --export heat --out heat.png
  likeness compare expected.png actual.png --mask clock.png --fail-above 0.01";

const OVER_THE_LIMIT: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    #[command(flatten)]
    pair: Pair,
    #[command(flatten)]
    measure: Measure,
    /// Also solve the flow between joint histograms
    #[arg(long, value_name = "SPACE", num_args = 0..=1, default_missing_value = "lab")]
    joint: Option<Space>,
    /// What a joint move costs; under euclidean, colours that both images have stay put
    #[arg(long, value_name = "METRIC", default_value = "sqeuclidean")]
    joint_metric: Metric,
    /// The most bins in a joint histogram
    #[arg(long, value_name = "N", default_value_t = flow::DEFAULT_JOINT_BINS, value_parser = within(flow::JOINT_BINS))]
    joint_bins: usize,
    /// Also compare tile by tile, with N tiles along the longer side
    #[arg(long, value_name = "N", value_parser = within(flow::TILES))]
    tiles: Option<usize>,
    /// Also save a figure or a table
    #[arg(long, value_name = "WHAT", requires = "out")]
    export: Option<Export>,
    /// Where to save it; the extension sets the format
    #[arg(long, value_name = "FILE", requires = "export")]
    out: Option<PathBuf>,
}

/// The options of every command that gives distances.
#[derive(clap::Args)]
struct Measure {
    /// Bins in each channel
    #[arg(long, value_name = "N", default_value_t = flow::DEFAULT_BINS, value_parser = within(flow::BINS))]
    bins: usize,
    /// Exit with status 3 if a distance, which lies in 0..1, is over this, and with 1 if an image cannot be read
    #[arg(long, value_name = "DISTANCE", value_parser = share)]
    fail_above: Option<f64>,
}

impl Measure {
    /// An image that could not be read has not passed the check.
    fn verdict(&self, largest: f64, unread: usize) -> Result<ExitCode> {
        let Some(limit) = self.fail_above else { return Ok(ExitCode::SUCCESS) };
        if largest > limit {
            eprintln!("likeness: a distance of {largest:.6} is over the limit of {limit}");
            return Ok(ExitCode::from(OVER_THE_LIMIT));
        }
        ensure!(unread == 0, "{unread} of the images could not be read, and so cannot pass --fail-above");
        Ok(ExitCode::SUCCESS)
    }
}

fn within(range: std::ops::RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    (*range.start() as u64..=*range.end() as u64).into()
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let Arguments { pair, measure, joint, joint_metric, joint_bins, tiles, export, out } = arguments;
    out.iter().try_for_each(|out| pair.check_output(out))?;
    let [a, b] = pair.open()?;
    let options = CompareOptions { bins: measure.bins, joint, joint_metric, joint_bins, tiles };
    if let Some((export, out)) = export.zip(out) {
        write_atomically(&out, &export.write(&a, &b, &options, extension(&out))?)?;
    }
    let comparison = compare(&a, &b, &options)?;
    output.report(&comparison, for_people)?;
    measure.verdict(comparison.distance, 0)
}

fn for_people(comparison: &Comparison) -> String {
    let mut lines = vec![comparison.summary.clone(), format!("Distance {:.4}", comparison.distance)];
    lines.push("\nchannel   distance     shift".into());
    for flow in &comparison.channels {
        lines.push(format!("{:<8}{:>10.3}{:>+10.3}", flow.name.name(), flow.distance, flow.shift));
    }
    if let Some(joint) = &comparison.joint {
        lines.push(format!("\nJoint distance {:.2}", joint.distance));
        lines.extend(joint.swatches.iter().map(Swatch::caption));
    }
    if let Some(Tiles { rows }) = &comparison.tiles {
        let cell = |tile: &Option<f64>| {
            tile.map_or("    -".into(), |distance| format!("{:>5.0}", 1000.0 * distance))
        };
        lines.push("\nDistance of each tile, in thousandths".into());
        lines.extend(rows.iter().map(|row| row.iter().map(cell).collect::<String>()));
    }
    lines.join("\n")
}
