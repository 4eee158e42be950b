//! Commands on a user's own table.

mod condense;
mod curve;
mod evaluate;
mod learn_metric;
mod options;
mod output;
mod sample;

#[derive(Debug, clap::Subcommand)]
pub enum DataCommand {
    Evaluate(evaluate::Evaluate),
    Curve(curve::LearningCurve),
    LearnMetric(learn_metric::LearnMetric),
    Condense(condense::Condense),
    Sample(sample::Sample),
}

impl DataCommand {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Evaluate(command) => command.run(),
            Self::Curve(command) => command.run(),
            Self::LearnMetric(command) => command.run(),
            Self::Condense(command) => command.run(),
            Self::Sample(command) => command.run(),
        }
    }
}
