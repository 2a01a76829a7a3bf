//! The `likeness` command: files, threads and text around the core.

mod arguments;
mod batch;
mod classify;
mod compare;
mod convert;
mod evaluate;
mod export;
mod labelled;
mod locate;
mod measure;
mod outline;
mod output;
mod transport;
mod weights;

use std::num::NonZero;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output::Output;

/// Compare, classify and locate in images. Nothing leaves this machine.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZero<usize>>,
}

#[derive(Subcommand)]
enum Command {
    /// Say how two images differ in colour and texture
    Compare(compare::Arguments),
    /// Give one image the colours of another
    #[command(alias = "recolor")]
    Recolour(compare::recolour::Arguments),
    /// Sort images by their distance from a reference
    Rank(compare::many::Rank),
    /// Give the distance between every two images
    Matrix(compare::many::Matrix),
    /// Solve an optimal transport problem exactly
    Transport(transport::Arguments),
    /// Learn classes from folders of images
    Train(classify::Train),
    /// Measure how well those classes can be learned, or how well objects are located
    Evaluate(evaluate::Arguments),
    /// Judge new images or pairs with a trained model
    Predict(classify::predict::Arguments),
    /// Find objects like a boxed example
    Locate(locate::Arguments),
    /// Find the exact shapes of objects, from boxes or points
    Outline(outline::Arguments),
    /// Write the labels of a folder of images in another format
    Convert(convert::Arguments),
    /// Measure the labelled objects in a folder
    Measure(measure::Arguments),
    /// Install or check the networks' weights
    Model(weights::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, NonZero::get)).build_global()?;
    likeness::nn::set_threads(rayon::current_num_threads());
    let output = Output { json: arguments.json };
    match arguments.command {
        Command::Compare(compare) => compare::run(compare, output),
        Command::Recolour(recolour) => compare::recolour::run(recolour, output),
        Command::Rank(rank) => compare::many::rank(rank, output),
        Command::Matrix(matrix) => compare::many::matrix(matrix, output),
        Command::Transport(transport) => transport::run(transport, output),
        Command::Train(train) => classify::train(train, output),
        Command::Evaluate(arguments) => evaluate::run(arguments, output),
        Command::Predict(predict) => classify::predict::run(predict, output),
        Command::Locate(locate) => locate::run(locate, output),
        Command::Outline(outline) => outline::run(outline, output),
        Command::Convert(convert) => convert::run(convert, output),
        Command::Measure(measure) => measure::run(measure, output),
        Command::Model(model) => weights::run(model, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "likeness", &mut script);
            output.bytes(&script)
        }
    }
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("likeness: {error:#}");
        ExitCode::FAILURE
    })
}
