//! The command line: one module for each command.

mod check;
mod claims;
mod data;
mod init;
mod merge;
mod plot;
mod reproduce;
mod run;
mod table;
mod templates;
mod theory;

use crate::terminal::say;
use clap::{CommandFactory, Parser, Subcommand};
use common::{Error, Result};

/// Measures the finite-sample risk of the k-nearest-neighbour classifier.
#[derive(Parser)]
#[command(
    name = "repro",
    version,
    after_help = "Example:\n  repro init fourier && repro run fourier.toml"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Reproduce(reproduce::ReproduceCommand),
    Run(run::RunCommand),
    Theory(theory::TheoryCommand),
    Check(check::CheckCommand),
    Plot(plot::PlotCommand),
    Table(table::TableCommand),
    Merge(merge::MergeCommand),
    Claims(claims::ClaimsCommand),
    Fit(data::fit::FitCommand),
    Predict(data::predict::PredictCommand),
    Evaluate(data::evaluate::EvaluateCommand),
    Curve(data::curve::CurveCommand),
    LearnMetric(data::learn_metric::LearnMetricCommand),
    Condense(data::condense::CondenseCommand),
    Sample(data::sample::SampleCommand),
    Init(init::InitCommand),

    /// Print the JSON Schema of experiment files, which gives editors completion
    #[command(after_help = "Example:\n  repro schema > repro.schema.json")]
    Schema,

    /// Print a script that makes a shell complete repro's commands
    #[command(after_help = "Example:\n  source <(repro completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    /// Carries out the command, and gives its exit status. An error stands for 2.
    pub fn run(self) -> Result<u8> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .use_current_thread()
            .build_global()
            .map_err(Error::unusable)?;
        match self.command {
            Command::Reproduce(command) => command.run()?,
            Command::Run(command) => command.run()?,
            Command::Theory(command) => command.run()?,
            Command::Plot(command) => command.run()?,
            Command::Table(command) => command.run()?,
            Command::Merge(command) => command.run()?,
            Command::Check(command) => return command.run(),
            Command::Claims(command) => command.run()?,
            Command::Fit(command) => command.run()?,
            Command::Predict(command) => command.run()?,
            Command::Evaluate(command) => command.run()?,
            Command::Curve(command) => command.run()?,
            Command::LearnMetric(command) => command.run()?,
            Command::Condense(command) => command.run()?,
            Command::Sample(command) => command.run()?,
            Command::Init(command) => command.run()?,
            Command::Schema => say(format_args!("{:#}", studies::schema())),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "repro", &mut script);
                say(String::from_utf8_lossy(&script));
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_an_example() {
        let mut cli = Cli::command();
        assert!(cli.render_long_help().to_string().contains("Example"));
        for command in cli.get_subcommands_mut().filter(|command| command.get_name() != "help") {
            let call = format!("repro {}", command.get_name());
            for help in [command.render_help(), command.render_long_help()] {
                let help = help.to_string();
                let example = help.split_once("Example").map(|(_, example)| example);
                assert!(example.is_some_and(|text| text.contains(&call)), "{call} has no example");
            }
        }
    }
}
