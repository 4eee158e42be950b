//! The `repro` command.

mod commands;
mod terminal;

use clap::Parser;
use std::process::ExitCode;

/// The exit status for bad input.
const REFUSED: u8 = 2;

fn main() -> ExitCode {
    let complaint = match commands::Cli::try_parse().map(commands::Cli::run) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => format!("error: {error:#}"),
        // A usage error quotes the user's arguments.
        Err(usage) if usage.use_stderr() => usage.to_string(),
        Err(help) => help.exit(),
    };
    terminal::remark(complaint.trim_end());
    ExitCode::from(REFUSED)
}
