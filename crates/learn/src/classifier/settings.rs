//! The choices that make a classifier, and the candidates for those that are left open.

use super::vote::{MAX_KRIGED, VoteKind};
use crate::metric::MAX_METRIC_COLUMNS;
use crate::{Criterion, DataError, check_limit};
use serde::{Deserialize, Serialize};

/// A table with this many columns, and this many numbers in all, is taken for embeddings. They get
/// one Euclidean view, since a second would double the time and memory of each prediction.
const EMBEDDING_COLUMNS: usize = 128;
const EMBEDDING_NUMBERS: usize = 1 << 20;

/// What to fix. Whatever is `None` is chosen from the rows.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Settings {
    /// How the columns are made alike.
    #[arg(id = "scale", long)]
    pub scaling: Option<Scaling>,
    /// How much of the metric is learned.
    #[arg(long, value_name = "KIND")]
    pub metric: Option<Learning>,
    /// The exponent of the distance, from 1 to ∞.
    #[arg(long, value_parser = crate::options::parse_exponent)]
    pub p: Option<f64>,
    /// How neighbours are weighed.
    #[arg(id = "votes", long, value_name = "KIND")]
    pub vote: Option<VoteKind>,
    /// The number of neighbours, or all the rows if they are fewer.
    #[arg(long, value_parser = crate::options::parse_count)]
    pub k: Option<usize>,
    /// What the decisions are for. By default they make the fewest errors.
    #[arg(skip)]
    pub criterion: Criterion,
    /// Whether to hold no rows out where nothing is left to choose. That is far quicker, but leaves
    /// no error to quote, and the votes' shares as the probabilities.
    #[arg(skip)]
    pub skip_trial: bool,
}

/// How the columns are made alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// They keep their units.
    None,
    /// Each is divided by its standard deviation.
    Standard,
    /// Each is replaced by its ranks, so that no skew or outlier matters.
    Ranks,
    /// Each row is divided by its length, so that rows are compared by their angle.
    Cosine,
}

impl Scaling {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::None, Self::Standard, Self::Ranks, Self::Cosine];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Standard => "standard",
            Self::Ranks => "ranks",
            Self::Cosine => "cosine",
        }
    }
}

/// How much of the metric is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Learning {
    /// Nothing.
    Plain,
    /// A weight for each column.
    Weights,
    /// The matrix of [`learn_metric`](crate::learn_metric).
    Matrix,
}

impl Learning {
    /// Every one.
    pub const ALL: [Self; 3] = [Self::Plain, Self::Weights, Self::Matrix];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Weights => "weights",
            Self::Matrix => "matrix",
        }
    }
}

/// One way to measure distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    /// How the columns are made alike.
    pub scaling: Scaling,
    /// How much of the metric is learned.
    pub metric: Learning,
    /// The exponent.
    #[serde(deserialize_with = "infinite_if_null")]
    pub p: f64,
}

/// JSON has no infinity, and writes it as null.
fn infinite_if_null<'a, D: serde::Deserializer<'a>>(from: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or(f64::INFINITY))
}

/// Each vote is tried under each distance.
pub(super) struct Candidates {
    pub viewpoints: Vec<Viewpoint>,
    /// Each vote with its k. The first does best on most tables.
    pub votes: Vec<(VoteKind, usize)>,
    /// Whether only one of the distances may be kept.
    pub is_exclusive: bool,
}

impl Candidates {
    pub fn new(settings: &Settings, rows: usize, columns: usize) -> Result<Self, DataError> {
        let is_exclusive = columns >= EMBEDDING_COLUMNS && rows * columns >= EMBEDDING_NUMBERS;
        // The first suits smooth boundaries at any angle, and the second what trees are good at.
        let usual = match is_exclusive {
            false => [
                (Scaling::Standard, Learning::Matrix, 2.0),
                (Scaling::Ranks, Learning::Weights, 1.0),
            ],
            true => [
                (Scaling::Standard, Learning::Matrix, 2.0),
                (Scaling::Cosine, Learning::Matrix, 2.0),
            ],
        };
        let widest =
            if columns > MAX_METRIC_COLUMNS { Learning::Weights } else { Learning::Matrix };
        let fixed = |(scaling, metric, p)| Viewpoint {
            scaling: settings.scaling.unwrap_or(scaling),
            metric: settings.metric.unwrap_or(if metric == Learning::Matrix {
                widest
            } else {
                metric
            }),
            p: settings.p.unwrap_or(p),
        };
        let mut viewpoints = Vec::from(usual.map(fixed));
        viewpoints.dedup_by_key(|viewpoint| (viewpoint.scaling, viewpoint.metric));
        if viewpoints.iter().any(|viewpoint| viewpoint.metric == Learning::Matrix) {
            check_limit("columns", columns, MAX_METRIC_COLUMNS)?;
        }

        let ladder = |vote, ks: &[usize]| ks.iter().map(|&k| (vote, k)).collect();
        let mut votes: Vec<(VoteKind, usize)> = match (settings.vote, settings.k) {
            (_, Some(0)) => return Err(DataError::OutOfRange { name: "k", value: 0, most: rows }),
            (Some(vote), Some(k)) => vec![(vote, k)],
            (None, Some(k)) if k > MAX_KRIGED => vec![(VoteKind::Linear, k)],
            (None, Some(k)) => vec![(VoteKind::Kriging, k), (VoteKind::Linear, k)],
            (Some(VoteKind::Equal), None) => ladder(VoteKind::Equal, &[9, 1, 3, 5, 15, 31, 63]),
            (Some(VoteKind::Linear), None) => ladder(VoteKind::Linear, &[16, 4, 8, 32, 64]),
            (Some(VoteKind::Kriging), None) => ladder(VoteKind::Kriging, &[32]),
            (None, None) => {
                vec![(VoteKind::Kriging, 32), (VoteKind::Linear, 8), (VoteKind::Linear, 64)]
            }
        };
        if settings.criterion != Criterion::Error
            && settings.k.is_none()
            && settings.vote != Some(VoteKind::Kriging)
        {
            // A costly class may be decided on a chance of a percent, which takes many rows to see.
            votes.push((settings.vote.unwrap_or(VoteKind::Linear), 255));
        }
        if votes[0].0 == VoteKind::Kriging {
            check_limit("neighbours for kriging", votes[0].1, MAX_KRIGED)?;
        }
        votes.iter_mut().for_each(|(_, k)| *k = rows.min(*k));
        let is_new = |at: &usize| !votes[..*at].contains(&votes[*at]);
        let votes = (0..votes.len()).filter(is_new).map(|at| votes[at]).collect();
        Ok(Self { viewpoints, votes, is_exclusive })
    }

    /// The number of pairs of a distance and a vote.
    pub fn count(&self) -> usize {
        self.viewpoints.len() * self.votes.len()
    }
}
