//! The distance and the votes that a user asks for, which are the same for every table command.

use crate::options::{Counts, parse_counts, parse_exponent, vote_parser};
use crate::{Distance, Learning, Scaling};
use knn::rules::NamedRule;

/// What to fix. The classifier chooses the rest from the rows, and an estimate takes the usual.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Settings {
    /// Numbers of neighbours, such as 1,3,5 or 1-25
    #[arg(long, value_name = "LIST", value_parser = parse_counts)]
    pub k: Option<Counts>,

    /// How the neighbours vote [default: equal, but fit chooses]
    #[arg(long, value_name = "RULE", value_parser = vote_parser())]
    pub votes: Option<NamedRule>,

    /// How the columns are made alike [default: standard, but fit chooses]
    #[arg(long)]
    pub scale: Option<Scaling>,

    /// What is learned: plain, weights, matrix, or the JSON that learn-metric printed [default: plain, but fit chooses]
    #[arg(long, value_name = "KIND|FILE", value_parser = Learning::parse)]
    pub metric: Option<Learning>,

    /// The exponent of the norm, from 1 to inf [default: 2, but fit chooses]
    #[arg(long, value_parser = parse_exponent)]
    pub p: Option<f64>,

    /// Whether the classifier holds no rows out where nothing is left to choose. That is far quicker,
    /// but leaves no error to quote, and the votes' shares as the probabilities.
    #[arg(skip)]
    pub skip_trial: bool,
}

impl Settings {
    /// The distance that is asked for, and is otherwise as `usual`. A saved matrix has its own scales.
    pub fn distance(&self, usual: Distance) -> Distance {
        let metric = self.metric.clone().unwrap_or(usual.metric);
        let scaling = match metric {
            Learning::Saved(_) => Scaling::None,
            _ => self.scale.unwrap_or(usual.scaling),
        };
        Distance { scaling, metric, p: self.p.unwrap_or(usual.p) }
    }
}
