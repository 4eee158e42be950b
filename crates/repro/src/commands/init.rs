//! `repro init`.

use super::templates::{TEMPLATES, Template};
use crate::terminal::say;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use common::{OrCannot, Result, ensure};
use std::io::{self, ErrorKind, Write};

const SCHEMA_FILE: &str = "repro.schema.json";

/// Write a commented experiment file, or a Slurm script, into the current folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro init gaussian && repro run gaussian.toml")]
pub struct Init {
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

impl Init {
    pub fn run(self) -> Result<()> {
        if self.list {
            TEMPLATES.iter().for_each(|each| say(format_args!("{:17}{}", each.name, each.about)));
            return Ok(());
        }
        let Template { name, text, .. } = self.template;
        let is_script = self.template.is_script();
        let (file, text, next) = match is_script {
            true => (format!("{name}.sh"), (*text).into(), format!("./{name}.sh FILE SHARDS")),
            false => (
                format!("{name}.toml"),
                format!("#:schema ./{SCHEMA_FILE}\n{text}"),
                format!("repro run {name}.toml"),
            ),
        };
        ensure!(
            create(&file, &text, is_script)?,
            "{file} exists already; rename or remove it first"
        );
        if !is_script {
            create(SCHEMA_FILE, &format!("{:#}\n", studies::schema()), false)?;
        }
        say(format_args!("Wrote {file}. Edit it, then: {next}"));
        Ok(())
    }
}

/// Writes a whole file into the current folder, unless the name is taken. Says whether it did.
fn create(name: &str, text: &str, is_executable: bool) -> Result<bool> {
    let write = || -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(match is_executable {
            true => 0o777,
            false => 0o666,
        }));
        let mut file = builder.tempfile_in(".")?;
        file.write_all(text.as_bytes())?;
        file.persist_noclobber(name)?;
        Ok(())
    };
    match write() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        result => result.map(|()| true).or_cannot("write", name.as_ref()),
    }
}
