//! Commands on a user's own table.

mod condense;
mod curve;
mod evaluate;
mod fit;
mod learn_metric;
mod options;
mod output;
mod predict;
mod sample;

#[derive(Debug, clap::Subcommand)]
pub enum DataCommand {
    Fit(fit::Fit),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Curve(curve::LearningCurve),
    LearnMetric(learn_metric::LearnMetric),
    Condense(condense::Condense),
    Sample(sample::Sample),
}

impl DataCommand {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Fit(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Curve(command) => command.run(),
            Self::LearnMetric(command) => command.run(),
            Self::Condense(command) => command.run(),
            Self::Sample(command) => command.run(),
        }
    }
}
