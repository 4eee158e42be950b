//! What a classifier says of new rows.

use super::assessment::Answer;
use super::vote::Voters;
use super::{Assessment, Classifier};
use crate::dataset::check_rows;
use crate::{Bounded, DataError};
use common::Observer;
use knn::{Neighbourhood, Rows};

/// A row that took part in a decision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decider {
    /// Its [number](super::Examples::numbers).
    pub row: usize,
    /// Its class.
    pub label: usize,
    /// Its share of the vote. All the shares sum to 1, and some may be negative.
    pub weight: f64,
}

/// Examples, each with its weight. One may come more than once.
type Ballot = Vec<(usize, f64)>;

impl Classifier {
    /// The probability of each class, for one row after another.
    pub fn probabilities(
        &self,
        rows: &Rows,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, DataError> {
        let classes = self.classes();
        let mut probabilities = vec![0.0; rows.len() * classes];
        self.poll(rows, observer, |row, ballots| {
            let shares = &mut probabilities[row * classes..][..classes];
            for &(example, weight) in ballots.iter().flatten() {
                shares[self.examples.labels[example]] += weight;
            }
            self.recipe.calibration.apply(shares);
        })?;
        Ok(probabilities)
    }

    /// For each row, the `count` examples with the most weight in its vote, heaviest first.
    pub fn deciders(
        &self,
        rows: &Rows,
        count: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Decider>>, DataError> {
        let mut lists = Vec::with_capacity(rows.len());
        self.poll(rows, observer, |_, ballots| {
            let mut ballot = ballots.concat();
            ballot.sort_by_key(|(example, _)| *example);
            let merge = |votes: &[(usize, f64)]| Decider {
                row: self.examples.numbers[votes[0].0],
                label: self.examples.labels[votes[0].0],
                weight: votes.iter().map(|(_, weight)| weight).sum(),
            };
            let mut deciders: Vec<_> = ballot.chunk_by(|a, b| a.0 == b.0).map(merge).collect();
            deciders.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            lists.push(deciders[..count.min(deciders.len())].to_vec());
        })?;
        Ok(lists)
    }

    /// Scores the [`probabilities`](Self::probabilities) of new rows against any `truths` that they
    /// have. A class that the classifier does not know has a label past its own.
    pub fn assess(
        &self,
        probabilities: &[f64],
        truths: &[Option<usize>],
        groups: Option<&[usize]>,
    ) -> Option<Assessment> {
        let rows = probabilities.chunks_exact(self.classes()).zip(truths);
        let answer = |(probabilities, truth): (_, &Option<usize>)| {
            Some(Answer { truth: (*truth)?, probabilities })
        };
        let answers: Vec<_> = rows.filter_map(answer).collect();
        let labelled = |groups: &[usize]| {
            Vec::from_iter(
                groups.iter().zip(truths).filter_map(|(group, truth)| truth.and(Some(*group))),
            )
        };
        let groups = groups.map(labelled);
        (!answers.is_empty()).then(|| {
            Assessment::new(&answers, &self.losses, groups.as_deref(), Bounded::of_new_rows)
        })
    }

    /// Whether more of these rows are among the examples than chance explains, so that their error
    /// would flatter. A new row meets its twin about as often as an example does.
    pub fn has_seen(&self, rows: &Rows) -> bool {
        // Fewer seen rows than this share move an error by little.
        const NEGLIGIBLE: f64 = 0.02;
        // Standard errors, at which chance gives a false alarm about once in 30,000 tables.
        const SURPRISE: f64 = 4.0;
        let mut ours = row_hashes(&self.examples.rows);
        ours.sort_unstable();
        let twins = ours.chunk_by(|a, b| a == b).map(<[_]>::len).filter(|size| *size > 1);
        let (examples, count) = (ours.len() as f64, rows.len() as f64);
        // Twins come in pairs, so they are worth half as many trials.
        let chance =
            Bounded::of_trials(twins.sum::<usize>() as f64 / examples, examples / 2.0, SURPRISE);
        let seen = row_hashes(rows).iter().filter(|hash| ours.binary_search(hash).is_ok()).count();
        let spread = (chance.value * (1.0 - chance.value) / count).sqrt();
        let most =
            if chance.value > 0.0 { chance.high + SURPRISE * spread } else { SURPRISE / examples };
        seen > 1 && seen as f64 / count > most + NEGLIGIBLE
    }

    /// Hands each row in turn to `count`, with the ballot of each panel.
    fn poll(
        &self,
        rows: &Rows,
        observer: &dyn Observer,
        mut count: impl FnMut(usize, &[Ballot]),
    ) -> Result<(), DataError> {
        if rows.width() != self.examples.rows.width() {
            return Err(DataError::Shape);
        }
        check_rows(rows)?;
        let (mut done, mut ballots) = (0, Vec::new());
        for run in rows.runs() {
            observer.progress("predict", done as f64, rows.len() as f64);
            let run = Rows::new(run.width(), run.to_vec());
            let of_panels = (0..self.views.len()).map(|panel| self.ballots(panel, &run, observer));
            let mut of_panels = of_panels.collect::<Result<Vec<_>, _>>()?;
            for row in 0..run.len() {
                ballots.clear();
                ballots.extend(of_panels.iter_mut().map(|all| std::mem::take(&mut all[row])));
                count(done + row, &ballots);
            }
            done += run.len();
        }
        Ok(())
    }

    fn ballots(
        &self,
        panel: usize,
        rows: &Rows,
        observer: &dyn Observer,
    ) -> Result<Vec<Ballot>, DataError> {
        let ((images, model), panel) = (&self.views[panel], &self.recipe.panels[panel]);
        let (queries, p) = (panel.images(rows), panel.viewpoint.p);
        let ballot = |_, near: &Neighbourhood| {
            observer.proceed()?;
            let mut ballot: Ballot = near.neighbours.iter().map(|near| (near.index, 0.0)).collect();
            let voters = Voters { query: near.query, neighbours: near.neighbours, rows: images, p };
            for vote in &panel.votes {
                let weights = vote.vote.weights(&voters, vote.k);
                ballot
                    .iter_mut()
                    .zip(weights)
                    .for_each(|((_, sum), own)| *sum += vote.weight * own);
            }
            Ok(ballot)
        };
        let depth = panel.votes.iter().map(|vote| vote.k).max().unwrap_or(1);
        model.try_around(queries.as_slice(), &[], depth, ballot)
    }
}

/// Single precision lets a row keep its hash when it is saved again.
fn row_hashes(rows: &Rows) -> Vec<u64> {
    let (mut hashes, mut bytes) = (Vec::with_capacity(rows.len()), vec![[0; 4]; rows.width()]);
    rows.for_each(|_, point| {
        bytes.iter_mut().zip(point).for_each(|(bytes, x)| *bytes = (*x as f32).to_le_bytes());
        hashes.push(xxhash_rust::xxh3::xxh3_64(bytes.as_flattened()));
    });
    hashes
}
