//! `likeness evaluate`, whose first word says which tool is measured.

use std::process::ExitCode;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::output::Output;
use crate::{classify, locate};

pub enum Arguments {
    /// `images` or `pairs`, which is one of its own arguments.
    Classify(classify::evaluate::Arguments),
    Locate(locate::evaluate::Arguments),
}

pub fn run(arguments: Arguments, output: Output) -> anyhow::Result<ExitCode> {
    match arguments {
        Arguments::Classify(arguments) => classify::evaluate::run(arguments, output),
        Arguments::Locate(arguments) => locate::evaluate::run(arguments, output),
    }
}

impl Args for Arguments {
    fn augment_args(command: Command) -> Command {
        let locate = locate::evaluate::Arguments::augment_args(Command::new("locate"));
        classify::evaluate::Arguments::augment_args(command)
            .subcommand(locate.about("Score a search against a folder's own labels"))
            .subcommand_negates_reqs(true)
            .args_conflicts_with_subcommands(true)
            .disable_help_subcommand(true)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Arguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        match matches.subcommand() {
            Some((_, matches)) => FromArgMatches::from_arg_matches(matches).map(Self::Locate),
            None => FromArgMatches::from_arg_matches(matches).map(Self::Classify),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
