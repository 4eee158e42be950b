//! `repro init`.

use super::templates::{TEMPLATES, Template};
use crate::terminal::say;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use common::files::write_atomically;
use common::{Result, ensure};
use std::fs;

const SCHEMA_FILE: &str = "repro.schema.json";

/// Write a commented experiment file, or a Slurm script, into the current folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro init gaussian && repro run gaussian.toml")]
pub struct InitCommand {
    /// A kind of problem, a study, `finding` or `slurm`
    #[arg(default_value = "fourier", value_parser = template_parser())]
    template: &'static Template,

    /// Describe the templates, and write nothing
    #[arg(long)]
    list: bool,
}

fn template_parser() -> impl TypedValueParser<Value = &'static Template> {
    PossibleValuesParser::new(TEMPLATES.iter().map(|template| template.name)).try_map(|name| {
        TEMPLATES.iter().find(|template| template.name == name).ok_or("there is no such template")
    })
}

impl InitCommand {
    pub fn run(self) -> Result<()> {
        if self.list {
            TEMPLATES.iter().for_each(|each| say(format_args!("{:17}{}", each.name, each.about)));
            return Ok(());
        }
        let Template { name, text, .. } = self.template;
        if text.starts_with("#!") {
            let file = format!("{name}.sh");
            create(&file, text)?;
            #[cfg(unix)]
            common::OrCannot::or_cannot(make_executable(&file), "write", file.as_ref())?;
            say(format_args!("Wrote {file}. Edit it, then: ./{file} FILE SHARDS"));
        } else {
            let file = format!("{name}.toml");
            create(&file, &format!("#:schema ./{SCHEMA_FILE}\n{text}"))?;
            if is_free(SCHEMA_FILE) {
                create(SCHEMA_FILE, &format!("{:#}\n", studies::schema()))?;
            }
            say(format_args!("Wrote {file}. Edit it, then: repro run {file}"));
        }
        Ok(())
    }
}

/// Whether nothing has this name, not even a link that leads nowhere.
fn is_free(name: &str) -> bool {
    fs::symlink_metadata(name).is_err()
}

fn create(name: &str, text: &str) -> Result<()> {
    ensure!(is_free(name), "{name} exists already; rename or remove it first");
    write_atomically(name.as_ref(), text.as_bytes())
}

/// Lets whoever may read a file run it.
#[cfg(unix)]
fn make_executable(name: &str) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(name)?.permissions().mode();
    fs::set_permissions(name, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}
