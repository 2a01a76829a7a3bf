//! Where the networks' weights are found, and `likeness model`, which puts them there.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use likeness::nn::sam2::Segmenter;
use likeness::nn::{Model, pack};
use likeness::{Error, Method, Network};
use serde_json::json;

use crate::output::{Output, ensure_not_input, write_atomically};

/// The flag of every command that can use the learned method.
#[derive(clap::Args)]
pub struct Weights {
    /// The DINOv2 weights for the learned method [default: see `likeness model --help`]
    #[arg(id = "weights", long = "model", value_name = "FILE", env = "LIKENESS_MODEL")]
    file: Option<PathBuf>,
}

impl Weights {
    /// The network, if it is at hand and `method` may use it. Fails if `method` needs it and it is not.
    pub fn load(&self, method: Option<Method>) -> Result<Option<Arc<Network>>> {
        let path = match method {
            Some(Method::Paper | Method::Classic) => None,
            Some(Method::Learned) => Some(require(Model::Dinov2, &self.file)?),
            None => find(Model::Dinov2, &self.file),
        };
        path.map(|path| read(&path, Network::from_bytes).map(Arc::new)).transpose()
    }
}

/// The flag of every command that can outline objects.
#[derive(clap::Args)]
pub struct OutlineWeights {
    /// The SAM 2.1 weights for outlines [default: see `likeness model --help`]
    #[arg(
        id = "outline_weights",
        long = "outline-model",
        value_name = "FILE",
        env = "LIKENESS_OUTLINE_MODEL"
    )]
    file: Option<PathBuf>,
}

impl OutlineWeights {
    /// The network. Fails, and says how to get it, if it is not at hand.
    pub fn require(&self) -> Result<Arc<Segmenter>> {
        read(&require(Model::Sam2, &self.file)?, Segmenter::from_bytes).map(Arc::new)
    }
}

/// Its name at Hugging Face, which its packed file has too.
fn repository(model: Model) -> &'static str {
    match model {
        Model::Dinov2 => "dinov2-small",
        Model::Sam2 => "sam2.1-hiera-tiny",
    }
}

fn how_to_install(model: Model) -> String {
    let (purpose, megabytes) = match model {
        Model::Dinov2 => ("the learned method", 88),
        Model::Sam2 => ("outlines", 156),
    };
    format!(
        "To install {} for {purpose} ({megabytes} MB to download, Apache-2.0):
  curl -LO https://huggingface.co/facebook/{}/resolve/main/model.safetensors
  likeness model install model.safetensors",
        model.name(),
        repository(model),
    )
}

fn file_name(model: Model) -> String {
    format!("{}.bin", repository(model))
}

fn installed_path(model: Model) -> Option<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join("likeness").join(file_name(model)))
}

fn find(model: Model, named: &Option<PathBuf>) -> Option<PathBuf> {
    let beside_command = std::env::current_exe().ok().map(|command| command.with_file_name(file_name(model)));
    let mut places = [beside_command, installed_path(model)].into_iter().flatten();
    named.clone().or_else(|| places.find(|path| path.is_file()))
}

fn require(model: Model, named: &Option<PathBuf>) -> Result<PathBuf> {
    let missing = if model == Model::Sam2 { Error::SegmenterMissing } else { Error::ModelMissing };
    find(model, named).with_context(|| format!("{missing}\n{}", how_to_install(model)))
}

fn read<T>(path: &Path, parse: fn(&[u8]) -> likeness::Result<T>) -> Result<T> {
    let read = || -> Result<T> { Ok(parse(&std::fs::read(path)?)?) };
    read().with_context(|| path.display().to_string())
}

#[derive(clap::Args)]
#[command(after_help = format!("{}

{}

Commands use the file that --model or --outline-model names, else the packed file beside
the command, else the installed one. They never download anything.",
    how_to_install(Model::Dinov2), how_to_install(Model::Sam2)))]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Pack published weights to 8 bits, and put them where commands find them
    Install {
        /// The model.safetensors of facebook/dinov2-small or facebook/sam2.1-hiera-tiny
        published: PathBuf,
        /// Write the packed file here instead, for the package, a web site or --model
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Check the model that commands would use, and print its path
    Path {
        /// The model for outlines, rather than the learned method's
        #[arg(long)]
        outlines: bool,
        #[command(flatten)]
        weights: Weights,
        #[command(flatten)]
        outline_weights: OutlineWeights,
    },
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let path = match arguments.action {
        Action::Install { published, out } => install(&published, out)?,
        Action::Path { outlines: true, outline_weights, .. } => {
            outline_weights.require()?;
            require(Model::Sam2, &outline_weights.file)?
        }
        Action::Path { weights, .. } => {
            weights.load(Some(Method::Learned))?;
            require(Model::Dinov2, &weights.file)?
        }
    };
    output.report(&json!({ "path": path.display().to_string() }), |_| path.display().to_string())
}

fn install(published: &Path, out: Option<PathBuf>) -> Result<PathBuf> {
    let (model, packed) = read(published, pack)?;
    let path =
        out.or_else(|| installed_path(model)).context("there is no home folder to install in; give --out")?;
    ensure_not_input(&path, [published])?;
    write_atomically(&path, &packed)?;
    Ok(path)
}
