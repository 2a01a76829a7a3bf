//! `likeness rank` and `likeness matrix`: distances among many images.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use likeness::Skipped;
use likeness::flow::{self, Digest, Standing};
use likeness::formats::distances::{matrix_csv, ranking_csv};
use serde::Serialize;

use super::pair::Side;
use super::{Measure, extension};
use crate::batch;
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};

const RANK_USAGE: &str = "\
Examples:
  likeness rank reference.jpg photos/
  likeness rank golden.png renders/ --fail-above 0.02 --out ranking.csv";

const MATRIX_USAGE: &str = "\
Example:
  likeness matrix photos/ --out distances.csv";

/// For people, a matrix of more images than this is too wide to print.
const MOST_PRINTED: usize = 16;

#[derive(clap::Args)]
#[command(after_help = RANK_USAGE)]
pub struct Rank {
    /// The image to measure from
    reference: PathBuf,
    #[command(flatten)]
    many: Many,
}

#[derive(clap::Args)]
#[command(after_help = MATRIX_USAGE)]
pub struct Matrix {
    #[command(flatten)]
    many: Many,
}

#[derive(clap::Args)]
struct Many {
    /// Images or folders, or - to read their paths from standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    measure: Measure,
    /// Also save the result as a .csv file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Many {
    /// The names and digests of the readable files, and the rest.
    fn analyse(&self, files: &[PathBuf]) -> Result<(Vec<String>, Vec<Digest>, Vec<Skipped>)> {
        if let Some(out) = &self.out {
            ensure!(
                extension(out).eq_ignore_ascii_case("csv"),
                "--out must be a .csv file; for JSON, use --json"
            );
            ensure_not_input(out, files)?;
            ensure_writable(out)?;
        }
        let batch = batch::process_bytes(files, |_, bytes| Digest::decode(bytes, self.measure.bins))?;
        let (names, digests) =
            batch.done.into_iter().map(|(path, digest)| (path.display().to_string(), digest)).unzip();
        Ok((names, digests, batch.skipped))
    }

    fn save(&self, csv: impl FnOnce() -> String) -> Result<()> {
        self.out.as_ref().map_or(Ok(()), |out| write_atomically(out, csv().as_bytes()))
    }
}

#[derive(Serialize)]
struct Ranking<'a> {
    images: Vec<Ranked<'a>>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Ranked<'a> {
    file: &'a str,
    #[serde(flatten)]
    standing: &'a Standing,
}

pub fn rank(Rank { reference, many }: Rank, output: Output) -> Result<ExitCode> {
    let reference = Side::read(&reference, None, None)?.digest(many.measure.bins)?;
    let (files, digests, skipped) = many.analyse(&batch::expand(&many.files)?)?;
    let standings = flow::rank(&reference, &digests);
    many.save(|| ranking_csv(&files, &standings))?;
    let unread = skipped.len();
    let images = files.iter().zip(&standings).map(|(file, standing)| Ranked { file, standing }).collect();
    output.report(&Ranking { images, skipped }, |ranking| {
        let mut sorted: Vec<&Ranked> = ranking.images.iter().collect();
        sorted.sort_by_key(|image| image.standing.rank);
        sorted.iter().map(|image| format!("{:.4}  {}\n", image.standing.distance, image.file)).collect()
    })?;
    many.measure.verdict(standings.iter().map(|standing| standing.distance).fold(0.0, f64::max), unread)
}

#[derive(Serialize)]
struct Distances {
    files: Vec<String>,
    distances: Vec<Vec<f64>>,
    skipped: Vec<Skipped>,
}

pub fn matrix(Matrix { many }: Matrix, output: Output) -> Result<ExitCode> {
    let paths = batch::expand(&many.files)?;
    flow::check_matrix_size(paths.len())?;
    let (files, digests, skipped) = many.analyse(&paths)?;
    let result = Distances { files, distances: flow::distance_matrix(&digests), skipped };
    many.save(|| matrix_csv(&result.files, &result.distances))?;
    output.report(&result, for_people)?;
    many.measure.verdict(result.distances.iter().flatten().copied().fold(0.0, f64::max), result.skipped.len())
}

/// The whole matrix if it is small, or else each image's nearest other.
fn for_people(Distances { files, distances, .. }: &Distances) -> String {
    let line = |(index, row): (usize, &Vec<f64>)| {
        if files.len() <= MOST_PRINTED {
            return format!(
                "{} {}\n",
                row.iter().map(|distance| format!("{distance:.4} ")).collect::<String>(),
                files[index]
            );
        }
        let others = (0..files.len()).filter(|&other| other != index);
        let nearest = others.min_by(|&first, &second| row[first].total_cmp(&row[second])).unwrap_or(index);
        format!("{:.4}  {} is nearest to {}\n", row[nearest], files[index], files[nearest])
    };
    distances.iter().enumerate().map(line).collect()
}
