//! Everything that reaches the terminal. Nothing here panics, and users' text stays text.

use common::{Error, Observer, Result, Spelling};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

/// Prints results. A reader that has gone away, such as `head`, is no reason to stop.
pub fn say(text: impl Display) {
    if let Err(error) = print(io::stdout(), text)
        && error.kind() != ErrorKind::BrokenPipe
    {
        remark(format_args!("error: cannot write to standard output: {error}"));
        std::process::exit(2);
    }
}

/// Prints to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: impl Display) {
    print(io::stderr(), text).ok();
}

/// Prints a warning to standard error.
pub fn warn(warning: impl Display) {
    remark(format_args!("warning: {warning}"));
}

fn print(mut stream: impl Write, text: impl Display) -> io::Result<()> {
    let lines: String = text.to_string().split('\n').map(|line| visible(line) + "\n").collect();
    stream.write_all(lines.as_bytes())
}

/// The text on one line, with what a terminal would obey spelt as in TOML and JSON: `\u001b`.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() && c != '\t') || reorders_text {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Prints the libraries' warnings, and on a terminal a progress bar, which goes when this is dropped.
pub struct Terminal {
    bar: ProgressBar,
}

impl Terminal {
    /// The bar's resolution, finer than any terminal is wide.
    const STEPS: u64 = 1000;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix} {elapsed} [{wide_bar}] {msg:24}")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::new(Self::STEPS).with_style(style);
        Self { bar: bar.with_finish(ProgressFinish::AndClear) }
    }

    /// Prints a report as JSON or as text, in place of the progress bar.
    pub fn report(self, report: &(impl serde::Serialize + Display), json: bool) -> Result<()> {
        drop(self);
        if json {
            say(serde_json::to_string_pretty(report).map_err(Error::unusable)?)
        } else {
            say(report)
        }
        Ok(())
    }
}

impl Observer for Terminal {
    fn progress(&self, task: &str, done: f64, total: f64) {
        if self.bar.is_hidden() {
            return;
        }
        let task = visible(task);
        if self.bar.prefix() != task {
            self.bar.reset_elapsed();
            self.bar.set_prefix(task);
            self.bar.set_position(0);
            self.bar.set_message("");
            // A task that cannot count its steps still shows the time go by.
            self.bar.enable_steady_tick(Duration::from_millis(500));
        }
        let seconds_left = self.bar.elapsed().as_secs_f64() * (total - done) / done;
        if let Ok(time) = Duration::try_from_secs_f64(seconds_left) {
            self.bar.set_position((Self::STEPS as f64 * done / total) as u64);
            self.bar.set_message(format!("about {} left", HumanDuration(time)));
        }
    }

    fn spelling(&self) -> Spelling {
        crate::flags::as_flags
    }

    fn warning(&self, message: &str) {
        // Suspending a bar draws it afterwards, even one that has not begun.
        if self.bar.prefix().is_empty() {
            warn(message);
        } else {
            self.bar.suspend(|| warn(message));
        }
    }
}
