//! The rows of a table that the nearest-neighbour rule needs.

use super::ranking::{Member, Ranking};
use super::{Criterion, DataError, Dataset, Geometry, HeldOut, Rules, Steps, predict};
use common::Observer;
use knn::condense::{hart, selective, wilson};
use knn::{Ties, Vote};

/// Which rows to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Enough rows for 1-NN to classify all the others rightly.
    Hart,
    /// The fewest rows such that each row is nearer to a kept one than to any of another class.
    Selective,
    /// The rows that their three nearest neighbours, outside their own group, do not outvote.
    Wilson,
}

/// The kept rows. Rows and labels are numbered as they were given.
#[derive(Clone, Debug, PartialEq)]
pub struct Condensed {
    /// The rows, in order.
    pub kept: Vec<usize>,
    /// For the selective subset, the fewest rows that one could have.
    pub fewest_possible: Option<usize>,
    /// The classes that the method would have removed, and that are kept whole instead.
    pub spared: Vec<usize>,
    /// Each k that the kept rows are enough for, and their error on the whole table.
    pub errors: Vec<(usize, f64)>,
}

/// Chooses rows, and tries the `rules` with them.
pub fn condense(
    data: &Dataset,
    geometry: &Geometry,
    method: Method,
    rules: &Rules,
    observer: &dyn Observer,
) -> Result<Condensed, DataError> {
    geometry.check_fits(data)?;
    observer.progress("choosing rows", 0.0, 1.0);
    let (space, points, labels) = (geometry.space(), geometry.apply(data.points()), data.labels());
    let (mut kept, fewest_possible) = match method {
        Method::Hart => (hart(space, &points, labels), None),
        Method::Wilson if data.groups().is_some() => {
            (edit_by_other_groups(data, geometry, observer)?, None)
        }
        Method::Wilson => (wilson(space, &points, labels), None),
        Method::Selective => {
            selective(space, &points, labels).map(|found| (found.kept, Some(found.lower_bound)))?
        }
    };
    observer.proceed()?;
    let mut is_lost = vec![true; data.classes()];
    kept.iter().for_each(|&row| is_lost[labels[row]] = false);
    kept.extend((0..data.rows()).filter(|&row| is_lost[labels[row]]));
    kept.sort_unstable();

    let mut ks = rules.ks.clone();
    ks.retain(|&k| k <= kept.len());
    ks.sort_unstable();
    ks.dedup();
    let mut errors = Vec::new();
    if !ks.is_empty() {
        let truths: Vec<_> = labels.iter().map(|&class| Some(data.given_label(class))).collect();
        let (reference, rules) = (data.subset(kept.iter().copied()), Rules { ks, ..*rules });
        let found = predict(
            &reference,
            geometry,
            (&rules, &Criterion::Error),
            (data.points(), &truths),
            observer,
        )?;
        let mean = |errors: Vec<f64>| errors.iter().sum::<f64>() / errors.len() as f64;
        errors.extend(rules.ks.into_iter().zip(found.errors.into_iter().map(mean)));
    }
    let mut kept: Vec<usize> = kept.into_iter().map(|row| data.given_row(row)).collect();
    kept.sort_unstable();
    let spared = (0..data.classes())
        .filter(|&class| is_lost[class])
        .map(|class| data.given_label(class))
        .collect();
    Ok(Condensed { kept, fewest_possible, spared, errors })
}

fn edit_by_other_groups(
    data: &Dataset,
    geometry: &Geometry,
    observer: &dyn Observer,
) -> Result<Vec<usize>, DataError> {
    let vote = Vote::majority(3, Ties::Random);
    let stays = |row: Member, ranking: &Ranking| {
        let mut chances = vec![0.0; data.classes()];
        ranking.near.decide(&vote, &mut chances);
        chances[row.class as usize] > 0.0
    };
    let (mut kept, steps) = (Vec::new(), Steps::new(observer, "choosing rows", data.rows()));
    let collect = |row: Member, stays: bool| kept.extend(stays.then_some(row.row as usize));
    HeldOut::each(data, geometry.clone()).rank(
        data,
        (vote.weights().len(), 0),
        &steps,
        stays,
        collect,
    )?;
    Ok(kept)
}
