//! `repro sample`.

use super::destination::Destination;
use crate::terminal::Terminal;
use common::{Error, Observer, OrCannot, Result, Value, ensure};
use experiment::{Case, Experiment};
use learn::options::parse_count;
use rayon::prelude::*;
use sim::Sample;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use tabular::MAX_ROWS;

/// The rows that are drawn at a time. A longer table starts with the rows of a shorter one.
const BLOCK: usize = 4096;
/// The numbers that are kept between the audit and the writing: 256 MiB. The rest are drawn twice.
const HELD_NUMBERS: usize = 1 << 25;

/// Draw a labelled table from an experiment's problem, where the truth is known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  repro sample plane.toml --rows 5000 | repro curve -")]
pub struct SampleCommand {
    /// An experiment file
    file: PathBuf,

    /// How many rows to draw
    #[arg(long, value_name = "N", value_parser = parse_count)]
    rows: usize,

    /// The seed [default: the file's]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Which problem of a sweep, from 1
    #[arg(long, value_name = "I", value_parser = parse_count)]
    case: Option<usize>,

    /// Where to write the table [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

impl SampleCommand {
    pub fn run(self) -> Result<()> {
        ensure!(self.rows <= MAX_ROWS, "{} rows are past the limit of {MAX_ROWS}", self.rows);
        let experiment = Experiment::load(&self.file)?;
        let problem = &*self.case(&experiment.cases)?.problem;
        let seed = self.seed.unwrap_or(experiment.seed);
        let draw =
            |number| problem.sample(BLOCK, &mut sim::stream(seed, &[(number * BLOCK) as u64]));
        // A negative density can come to light at any row, so all are drawn before one is written.
        let most_held = HELD_NUMBERS / (BLOCK * (problem.dimension() + 1));
        let numbers = (0..self.rows.div_ceil(BLOCK)).into_par_iter();
        let held: Vec<_> = numbers.map(|at| Some(draw(at)).filter(|_| at < most_held)).collect();
        let refusal =
            |fault| Error::unusable(format!("cannot sample {}: {fault}", self.file.display()));
        problem.audit().map_err(refusal)?;
        let terminal = Terminal::new();
        let count = held.len();
        // A bar would tear the rows if both went to the terminal.
        let is_shown = self.out.is_some() || !io::stdout().is_terminal();
        let blocks = held.into_iter().enumerate().map(|(at, held)| {
            if is_shown && count > 1 {
                terminal.progress("writing rows", at as f64, count as f64);
            }
            held.unwrap_or_else(|| draw(at))
        });
        let fill = |file: &mut dyn Write| write_rows(file, problem.dimension(), blocks, self.rows);
        if let Some(path) = &self.out {
            return Destination::new(path, self.force, &[&self.file])?.write(fill);
        }
        let mut output = io::BufWriter::new(io::stdout().lock());
        match fill(&mut output).and_then(|()| output.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.or_cannot("write to", "standard output".as_ref()),
        }
    }

    fn case<'a>(&self, cases: &'a [Case]) -> Result<&'a Case> {
        let number = self.case.or((cases.len() == 1).then_some(1));
        if let Some(case) = number.and_then(|number| cases.get(number - 1)) {
            return Ok(case);
        }
        let line = |(case, number): (&Case, usize)| format!("\n  --case {number}  {}", case.label);
        let choices: String = cases.iter().zip(1..).take(20).map(line).collect();
        let file = self.file.display();
        Err(Error::unusable(format!("{file} has {} problem(s); choose one:{choices}", cases.len())))
    }
}

/// Writes the columns x1 … xn and the class, counted from 1.
fn write_rows(
    file: &mut dyn Write,
    dimension: usize,
    blocks: impl Iterator<Item = Sample>,
    rows: usize,
) -> io::Result<()> {
    (1..=dimension).try_for_each(|axis| write!(file, "x{axis},"))?;
    writeln!(file, "class")?;
    for (sample, start) in blocks.zip((0..).step_by(BLOCK)) {
        let drawn = sample.points.chunks_exact(dimension).zip(sample.labels);
        for (point, label) in drawn.take(rows - start) {
            point.iter().try_for_each(|&x| write!(file, "{},", Value::from(x)))?;
            writeln!(file, "{}", label + 1)?;
        }
    }
    Ok(())
}
