//! The `repro` command. It is a library so that the Python package can hold it too.

mod commands;
mod flags;
mod terminal;

use clap::Parser;
use std::ffi::OsString;

/// The exit status for bad input.
const REFUSED: u8 = 2;

/// Carries out a command line, whose first word is the program's name, and gives the exit status.
///
/// It sets up the process's threads and may end the process, so a program calls it only once.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let complaint = match commands::Cli::try_parse_from(arguments).map(commands::Cli::run) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => format!("error: {}", error.worded(flags::as_flags)),
        // A usage error quotes the user's arguments.
        Err(usage) if usage.use_stderr() => usage.to_string(),
        Err(help) => help.exit(),
    };
    terminal::remark(complaint.trim_end());
    REFUSED
}
