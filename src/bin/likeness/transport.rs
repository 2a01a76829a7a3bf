//! `likeness transport`: the solver on its own.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use likeness::formats::problem;
use likeness::transport::{Cost, Metric, Solution, solve};
use serde::Serialize;

use crate::output::Output;

const USAGE: &str = r#"A problem has points and a metric, euclidean or (the default) sqeuclidean:
  {"source": {"points": [[0, 0], [1, 0]], "mass": [1, 1]},
   "target": {"points": [[0, 1]], "mass": [1]}, "metric": "euclidean"}
or a cost matrix, in which null forbids a move:
  {"source": {"mass": [1, 1]}, "target": {"mass": [1, 1]}, "cost": [[3, 1], [2, null]]}

Example:
  likeness transport problem.json --json"#;

/// People are shown this many moves.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// A JSON file, or - for standard input
    problem: PathBuf,
}

#[derive(Serialize)]
struct Timed {
    #[serde(flatten)]
    solution: Solution,
    seconds: f64,
    /// Said aloud, since the metric may have been left to its default.
    #[serde(skip)]
    measure: &'static str,
}

pub fn run(Arguments { problem }: Arguments, output: Output) -> Result<ExitCode> {
    output.report(&solve_file(&problem).with_context(|| problem.display().to_string())?, for_people)
}

fn solve_file(path: &Path) -> Result<Timed> {
    let input: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    input.take(problem::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let problem = problem::read(&bytes)?;
    let measure = match problem.cost {
        Cost::Metric(Metric::Euclidean) => "distance",
        Cost::Metric(Metric::SqEuclidean) => "squared distance",
        Cost::Matrix(_) => "the matrix",
    };
    let start = Instant::now();
    Ok(Timed { solution: solve(&problem)?, seconds: start.elapsed().as_secs_f64(), measure })
}

fn for_people(Timed { solution: Solution { cost, plan, .. }, measure, .. }: &Timed) -> String {
    let mut lines = vec![format!("Cost {cost}, by {measure}\n\n  from      to      mass")];
    lines.extend(
        plan.iter()
            .take(MOST_SHOWN)
            .map(|entry| format!("{:>6}{:>8}{:>10.6}", entry.from, entry.to, entry.mass)),
    );
    if plan.len() > MOST_SHOWN {
        lines.push(format!("and {} more, which --json gives", plan.len() - MOST_SHOWN));
    }
    lines.join("\n")
}
