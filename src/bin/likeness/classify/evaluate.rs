//! `likeness evaluate`: how well a folder's classes can be learned.

use std::process::ExitCode;

use anyhow::Result;
use likeness::classify::{Collection, Evaluation, Mistake, Protocol, evaluate, evaluate_on};
use likeness::{Method, Skipped};
use serde::Serialize;

use super::folders::{Described, describe};
use super::{Lesson, conflicts, copies_note};
use crate::output::Output;

const USAGE: &str = "\
Examples:
  likeness evaluate images paintings/
  likeness evaluate pairs paintings/ --method paper --protocol leave-one-out";

const MOST_PRINTED_MISTAKES: usize = 10;

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub struct Arguments {
    /// What is held out [default: the folder's own test or val, or else folds]
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    lesson: Lesson,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    evaluation: Evaluation,
    /// What the mistakes' indices refer to.
    files: Vec<String>,
    conflicts: Vec<Vec<String>>,
    skipped: Vec<Skipped>,
}

pub fn run(Arguments { protocol, lesson }: Arguments, output: Output) -> Result<ExitCode> {
    protocol.unwrap_or_default().check(lesson.options(lesson.method.unwrap_or(Method::Classic)))?;
    let [classes, held_out] = lesson.classes()?;
    lesson.check(&classes)?;
    let (options, network) = lesson.prepare()?;
    let Described { classes, mut files, mut skipped } =
        describe(classes, options.recipe(), network.as_deref())?;
    let images = Collection::new(classes)?;
    let evaluation = if protocol.is_some() || held_out.is_empty() {
        evaluate(&images, options, protocol.unwrap_or_default())?
    } else {
        let test = describe(held_out, options.recipe(), network.as_deref())?;
        files.extend(test.files);
        skipped.extend(test.skipped);
        evaluate_on(&images, &Collection::extra(test.classes)?, options)?
    };
    output.report(&Report { evaluation, conflicts: conflicts(&images, &files), files, skipped }, for_people)
}

fn for_people(Report { evaluation, files, .. }: &Report) -> String {
    let Evaluation { accuracy, interval: [low, high], chance, mistakes, .. } = evaluation;
    let [accuracy, low, high, chance] = [accuracy, low, high, chance].map(|share| 100.0 * share);
    let mut text = format!(
        "Balanced accuracy {accuracy:.1}% (95% interval {low:.1} to {high:.1}); chance is {chance:.1}%\n"
    );
    if evaluation.protocol == Protocol::Split {
        text += "This is on the images that the folder holds out.\n";
    }
    if evaluation.optimistic {
        text += "This is optimistic: the model had seen the images that it was tried on.\n";
    }
    text += &copies_note(evaluation.duplicates);
    text += &confusion_table(evaluation);
    if !mistakes.is_empty() {
        text += &format!("\nMisjudged: {}. The surest:\n", mistakes.len());
    }
    for Mistake { images, label, score, .. } in mistakes.iter().take(MOST_PRINTED_MISTAKES) {
        let names: Vec<&str> = images.iter().map(|&image| files[image].as_str()).collect();
        text += &format!("{score:.2}  {label}  {}\n", names.join("  "));
    }
    text
}

fn confusion_table(Evaluation { labels, confusion, .. }: &Evaluation) -> String {
    let corner = "true \\ said";
    let margin = labels.iter().map(|label| label.chars().count()).fold(corner.len(), usize::max);
    let line = |head: &str, cells: Vec<String>| {
        let padded = cells
            .iter()
            .zip(labels)
            .map(|(cell, label)| format!("  {cell:>0$}", label.chars().count().max(5)));
        format!("{head:margin$}{}\n", padded.collect::<String>())
    };
    let rows = labels
        .iter()
        .zip(confusion)
        .map(|(label, row)| line(label, row.iter().map(usize::to_string).collect()));
    format!("\n{}{}", line(corner, labels.clone()), rows.collect::<String>())
}
