//! The command line: one module for each command.

mod check;
mod claims;
mod data;
mod merge;
mod plot;
mod reproduce;
mod run;
mod setup;
mod table;
mod theory;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Measures the finite-sample risk of the k-nearest-neighbour classifier.
#[derive(Debug, Parser)]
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

#[derive(Debug, Subcommand)]
enum Command {
    Reproduce(reproduce::Reproduce),
    Run(run::Run),
    Theory(theory::Theory),
    Check(check::Check),
    Plot(plot::Plot),
    Table(table::Table),
    Merge(merge::Merge),
    Claims(claims::Claims),
    #[command(flatten)]
    Data(Box<data::DataCommand>),
    #[command(flatten)]
    Setup(setup::SetupCommand),
}

impl Cli {
    /// Carries out the command, and gives its exit status. An error stands for 2.
    pub fn run(self) -> Result<u8> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
        match self.command {
            Command::Reproduce(command) => command.run()?,
            Command::Run(command) => command.run()?,
            Command::Theory(command) => command.run()?,
            Command::Plot(command) => command.run()?,
            Command::Table(command) => command.run()?,
            Command::Merge(command) => command.run()?,
            Command::Check(command) => return command.run(),
            Command::Claims(command) => command.run()?,
            Command::Data(command) => command.run()?,
            Command::Setup(command) => command.run()?,
        }
        Ok(0)
    }
}
