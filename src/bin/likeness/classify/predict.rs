//! `likeness predict`: a trained model's answers about images, or about pairs of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use likeness::Skipped;
use likeness::classify::{Model, Reading, UNSURE_BELOW, Verdict};
use likeness::formats::predictions::{Answer, predictions_csv, read_pairs, sorted_paths};
use serde_json::json;

use crate::batch::{self, Batch};
use crate::output::{Output, ensure_not_input, ensure_writable, write_atomically};
use crate::weights::Weights;

const USAGE: &str = "\
Examples:
  likeness predict painters.model new/ --out answers.csv --sort-into sorted/
  likeness predict pairs.model --pairs pairs.csv";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// A file that `likeness train` or the page has saved
    model: PathBuf,
    /// Images or folders, or - to read their paths from standard input
    #[arg(required_unless_present = "pairs")]
    files: Vec<PathBuf>,
    /// A table of pairs in columns a and b; relative paths start from its folder
    #[arg(long, value_name = "CSV", conflicts_with = "files")]
    pairs: Option<PathBuf>,
    /// Mark answers less likely than this as unsure
    #[arg(long, value_name = "P", default_value_t = UNSURE_BELOW, value_parser = probability)]
    unsure_below: f64,
    /// Also save the answers as a table
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// Also copy the images into this new or empty folder, one subfolder for each class
    #[arg(long, value_name = "FOLDER", conflicts_with = "pairs")]
    sort_into: Option<PathBuf>,
    #[command(flatten)]
    weights: Weights,
}

fn probability(text: &str) -> Result<f64> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).context("give a number from 0 to 1")
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let model = super::open_model(&arguments.model)?;
    if let Some(folder) = arguments.sort_into.as_ref().filter(|folder| folder.exists()) {
        let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_empty, "{} is in use; --sort-into needs a new or empty folder", folder.display());
    }
    let sorted = arguments.sort_into.as_ref().map(|folder| folder.join("class"));
    arguments.out.iter().chain(&sorted).try_for_each(|path| ensure_writable(path))?;
    let ((answers, skipped), keys): (_, &[&str]) = match &arguments.pairs {
        Some(table) => (arguments.judge_pairs(&model, table)?, &["a", "b"]),
        None => (arguments.judge_images(&model)?, &["file"]),
    };
    if let Some(out) = &arguments.out {
        write_atomically(out, predictions_csv(&answers).as_bytes())?;
    }
    let record = |(names, verdict): &Answer| {
        let mut record = json!(verdict);
        keys.iter().zip(names).for_each(|(key, name)| record[key] = json!(name));
        record
    };
    let result = json!({ "predictions": answers.iter().map(record).collect::<Vec<_>>(), "skipped": skipped });
    output.report(&result, |_| for_people(&answers))
}

impl Arguments {
    fn read(&self, model: &Model, files: &[PathBuf]) -> Result<Batch<Reading>> {
        if let Some(out) = &self.out {
            ensure_not_input(out, files.iter().chain([&self.model]).chain(&self.pairs))?;
        }
        let (recipe, network) = (model.options().recipe(), self.weights.load(Some(model.options().method))?);
        batch::process_bytes(files, |_, bytes| model.read(&recipe.describe_file(bytes, network.as_deref())?))
    }

    fn judge_images(&self, model: &Model) -> Result<(Vec<Answer>, Vec<Skipped>)> {
        model.check_judges_images().context("give --pairs")?;
        let Batch { done, skipped } = self.read(model, &batch::expand(&self.files)?)?;
        let judge = |(path, image): &(PathBuf, Reading)| {
            Ok((vec![path.display().to_string()], model.judge(image, self.unsure_below)?))
        };
        let answers = done.iter().map(judge).collect::<Result<Vec<_>>>()?;
        if let Some(folder) = &self.sort_into {
            for ((source, _), path) in done.iter().zip(sorted_paths(&answers)) {
                write_atomically(&folder.join(path), &batch::read(source)?)?;
            }
        }
        Ok((answers, skipped))
    }

    /// Reads each image once. A pair with an unreadable image gets no answer.
    fn judge_pairs(&self, model: &Model, table: &Path) -> Result<(Vec<Answer>, Vec<Skipped>)> {
        let pairs = read_pairs(&batch::read(table)?).with_context(|| table.display().to_string())?;
        let path_of = |name: &String| table.parent().unwrap_or(table).join(name);
        let files: BTreeSet<PathBuf> = pairs.iter().flatten().map(path_of).collect();
        let Batch { done, mut skipped } = self.read(model, &Vec::from_iter(files))?;
        let readings = BTreeMap::from_iter(done);
        let names: BTreeMap<_, _> =
            pairs.iter().flatten().map(|name| (path_of(name).display().to_string(), name)).collect();
        for file in skipped.iter_mut().map(|skipped| &mut skipped.file) {
            *file = names.get(file).map_or(&*file, |name| name).clone();
        }
        let mut answers = Vec::new();
        for names in pairs {
            if let [Some(a), Some(b)] = names.each_ref().map(|name| readings.get(&path_of(name))) {
                answers.push((names.into(), model.judge_pair(a, b, self.unsure_below)?));
            }
        }
        ensure!(!answers.is_empty(), "no pair has two images that can be read");
        Ok((answers, skipped))
    }
}

fn for_people(answers: &[Answer]) -> String {
    let label = |verdict: &Verdict| match verdict {
        Verdict { unfamiliar: true, label, .. } => format!("{label} (unsure: like no class)"),
        Verdict { unsure: true, label, .. } => format!("{label} (unsure)"),
        Verdict { label, .. } => label.clone(),
    };
    let width = answers.iter().map(|(_, verdict)| label(verdict).chars().count()).max().unwrap_or(0);
    let line = |(names, verdict): &Answer| {
        format!("{:.2}  {:width$}  {}\n", verdict.score, label(verdict), names.join("  "))
    };
    answers.iter().map(line).collect()
}
