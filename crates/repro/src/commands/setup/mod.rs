//! Commands that help to write and submit experiments.

mod init;
mod templates;

use super::Cli;
use crate::terminal::say;
use anyhow::Result;
use clap::CommandFactory;

#[derive(Debug, clap::Subcommand)]
pub enum SetupCommand {
    Init(init::Init),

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

impl SetupCommand {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Init(command) => command.run()?,
            Self::Schema => say(format_args!("{:#}", studies::schema())),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "repro", &mut script);
                say(String::from_utf8(script)?);
            }
        }
        Ok(())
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
