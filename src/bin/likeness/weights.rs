//! Where the learned model is found, and `likeness model`, which puts it there.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use likeness::features::patches::{Network, pack};
use likeness::{Error, Method};
use serde_json::json;

use crate::output::{Output, ensure_not_input, write_atomically};

const FILE_NAME: &str = "dinov2-small.bin";
const HOW_TO_INSTALL: &str = "To install the model (88 MB to download, Apache-2.0):
  curl -LO https://huggingface.co/facebook/dinov2-small/resolve/main/model.safetensors
  likeness model install model.safetensors";

/// The flag of every command that can use the model.
#[derive(clap::Args)]
pub struct Weights {
    /// The DINOv2 weights for the learned method [default: see `likeness model --help`]
    #[arg(id = "weights", long = "model", value_name = "FILE", env = "LIKENESS_MODEL")]
    file: Option<PathBuf>,
}

impl Weights {
    /// The network, if it is at hand and `method` may use it. Fails if `method` needs it and it is not.
    pub fn load(&self, method: Option<Method>) -> Result<Option<Arc<Network>>> {
        match method {
            Some(Method::Paper | Method::Classic) => Ok(None),
            Some(Method::Learned) => read(&self.require()?).map(Some),
            None => self.find().map(|path| read(&path)).transpose(),
        }
    }

    fn find(&self) -> Option<PathBuf> {
        let beside_command = std::env::current_exe().ok().map(|command| command.with_file_name(FILE_NAME));
        self.file
            .clone()
            .or_else(|| [beside_command, installed_path()].into_iter().flatten().find(|path| path.is_file()))
    }

    fn require(&self) -> Result<PathBuf> {
        self.find().with_context(|| format!("{}\n{HOW_TO_INSTALL}", Error::ModelMissing))
    }
}

fn installed_path() -> Option<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join("likeness").join(FILE_NAME))
}

fn read(path: &Path) -> Result<Arc<Network>> {
    let read = || -> Result<Network> { Ok(Network::from_bytes(&std::fs::read(path)?)?) };
    read().map(Arc::new).with_context(|| path.display().to_string())
}

#[derive(clap::Args)]
#[command(after_help = format!("{HOW_TO_INSTALL}

Commands use the file that --model or LIKENESS_MODEL names, else {FILE_NAME} beside
the command, else the installed one. They never download anything."))]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Pack the published weights to 8 bits, and put them where commands find them
    Install {
        /// The model.safetensors of facebook/dinov2-small
        published: PathBuf,
        /// Write the packed file here instead, for the package, a web site or --model
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Check the model that commands would use, and print its path
    Path(Weights),
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let path = match arguments.action {
        Action::Install { published, out } => install(&published, out)?,
        Action::Path(weights) => weights.require()?,
    };
    read(&path)?;
    output.report(&json!({ "path": path.display().to_string() }), |_| path.display().to_string())
}

fn install(published: &Path, out: Option<PathBuf>) -> Result<PathBuf> {
    let path = out.or_else(installed_path).context("there is no home folder to install in; give --out")?;
    ensure_not_input(&path, [published])?;
    let packed = || -> Result<Vec<u8>> { Ok(pack(&std::fs::read(published)?)?) };
    write_atomically(&path, &packed().with_context(|| published.display().to_string())?)?;
    Ok(path)
}
