//! Answers for single rows: new ones, or the table's own as they are held out.

use super::dataset::check_points;
use super::jury::Jury;
use super::ranking::{Member, Ranker, Ranking};
use super::{Criterion, DataError, Dataset, Geometry, HeldOut, Rules, Steps};
use common::Observer;

/// The nearest rows that are named for each row. Their agreement with it also breaks ties in doubt.
const NEAREST_SHOWN: usize = 5;

/// What the rules say about new points, with a list for each rule by ascending k.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// The label decided for each point.
    pub labels: Vec<Vec<u16>>,
    /// The chance of an error at each point that has a true label.
    pub errors: Vec<Vec<f64>>,
}

/// Classifies new points by the table. `truths` holds any of their labels, numbered as the table's were.
pub fn predict(
    data: &Dataset,
    geometry: &Geometry,
    (rules, criterion): (&Rules, &Criterion),
    (points, truths): (&[f64], &[Option<usize>]),
    observer: &dyn Observer,
) -> Result<Predictions, DataError> {
    geometry.check_fits(data)?;
    check_points(data.dimension(), points)?;
    let jury = Jury::new(data, rules, criterion, data.rows())?;
    let mut class_of = vec![0; data.classes()];
    (0..data.classes()).for_each(|class| class_of[data.given_label(class)] = class);
    let steps = Steps::new(observer, "classifying new rows", points.len() / data.dimension());
    let answers = Ranker::new(data, geometry).rank_points(
        &geometry.apply(points),
        jury.depth(),
        |at, ranking| {
            let ballot = jury.ballot(ranking);
            let truth = truths.get(at).copied().flatten().and_then(|label| class_of.get(label));
            let answer = |rule| {
                (
                    data.given_label(ballot.decided(rule)) as u16,
                    truth.map_or(1.0, |&truth| ballot.error(rule, truth)),
                )
            };
            steps.advance().map(|()| Vec::from_iter((0..jury.ks.len()).map(answer)))
        },
    )?;
    let labelled = || answers.iter().zip(truths).filter(|(_, truth)| truth.is_some());
    Ok(Predictions {
        labels: (0..jury.ks.len())
            .map(|rule| answers.iter().map(|answer| answer[rule].0).collect())
            .collect(),
        errors: (0..jury.ks.len())
            .map(|rule| labelled().map(|(answer, _)| answer[rule].1).collect())
            .collect(),
    })
}

/// What the other rows say about one. Rows and labels are numbered as they were given.
#[derive(Clone, Debug, PartialEq)]
pub struct RowAnswer {
    /// The row.
    pub row: usize,
    /// The label that is decided for it.
    pub decided: usize,
    /// The probability of each label.
    pub probabilities: Vec<f64>,
    /// The nearest rows outside its group.
    pub nearest: Vec<usize>,
}

/// The answers of the first rule, from the row whose own label is the least probable.
pub fn answer_each_row(
    data: &Dataset,
    held_out: &HeldOut,
    (rules, criterion): (&Rules, &Criterion),
    observer: &dyn Observer,
) -> Result<Vec<RowAnswer>, DataError> {
    let jury = Jury::new(data, rules, criterion, data.fewest_others())?;
    let answer = |row: Member, ranking: &Ranking| {
        let (shares, mut probabilities) =
            (ranking.near.probabilities(&*jury.rules[0]), vec![0.0; data.classes()]);
        shares
            .iter()
            .enumerate()
            .for_each(|(class, share)| probabilities[data.given_label(class)] = *share);
        let nearest = ranking.members.iter().take(NEAREST_SHOWN);
        let support = (
            shares[row.class as usize],
            nearest.clone().filter(|other| other.class == row.class).count(),
        );
        let nearest = nearest.map(|other| data.given_row(other.row as usize)).collect();
        let decided = data.given_label(jury.ballot(ranking).decided(0));
        (
            support,
            RowAnswer { row: data.given_row(row.row as usize), decided, probabilities, nearest },
        )
    };
    let (mut answers, steps) =
        (Vec::new(), Steps::new(observer, "answering for each row", held_out.rows()));
    held_out.rank(data, (jury.depth().max(NEAREST_SHOWN), 0), &steps, answer, |_, answer| {
        answers.push(answer)
    })?;
    answers.sort_by(|(a, first), (b, second)| {
        a.0.total_cmp(&b.0).then((a.1, first.row).cmp(&(b.1, second.row)))
    });
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}
