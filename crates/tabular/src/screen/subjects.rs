//! Columns that look like a subject's key, whose rows would vouch for each other.

use super::Screen;
use super::leaks::has_word;
use crate::Frame;
use crate::cells::{Kind, Texts};
use crate::error::{Result, argument};
use crate::labels::Labels;
use std::collections::{HashMap, HashSet};

/// Words for a subject. So is a bare "id", but that may name a few shops or sites.
const TITLES: [&str; 15] = [
    "subject",
    "subj",
    "patient",
    "participant",
    "speaker",
    "writer",
    "person",
    "individual",
    "user",
    "customer",
    "animal",
    "donor",
    "session",
    "recording",
    "specimen",
];
/// A column with fewer values is a category, unless its heading says otherwise.
const FEWEST_SUBJECTS: usize = 8;
/// Where fewer than this share of the rows repeat a key, grouping them changes little.
const LEAST_REPEATS: f64 = 0.1;
/// A key fixes the class if its rows disagree at most this often, as a share of what chance gives.
const IMPURITY: f64 = 0.1;
/// The share of the other columns' variance that a key explains, where its rows are much alike.
const ALIKE: f64 = 0.5;
/// The share that is enough where the keys come in blocks of one size, as in a planned study.
const ALIKE_IN_BLOCKS: f64 = 0.15;
/// That share is averaged over at most this many columns.
const COLUMNS_COMPARED: usize = 50;
/// A column of plain whole numbers must show a key's pattern within this many rows.
const FIRST_LOOK: usize = 300;

impl Screen<'_> {
    /// Stops at the first column, used or not, that looks like a subject's key.
    pub fn ask_about_subjects(&self, features: &[usize]) -> Result<()> {
        let frame = self.frame;
        for column in
            (0..frame.columns.len()).filter(|at| *at != self.label && !self.kept.contains(at))
        {
            let heading = &frame.columns[column].name;
            let is_plain = frame.kind(column) == Kind::Numbers
                && features.contains(&column)
                && !is_titled(heading);
            if (is_plain && !self.starts_like_a_key(column)) || !self.is_discrete(column) {
                continue;
            }
            let (keys, are_stems) = keys_of(frame, column);
            if let Some(evidence) = self.evidence(column, &keys, features, is_plain, are_stems) {
                return Err(frame.place_of_column(column).ambiguous(format!(
                    "it looks like a subject's key, since {evidence}, and a row is easily classified by its own \
                     subject's others; give --group {} to hold each subject out whole, or --independent if new \
                     rows will be like these",
                    argument(heading)
                )));
            }
        }
        Ok(())
    }

    /// Whether the first rows come in blocks of a value, or agree in class wherever they repeat one.
    fn starts_like_a_key(&self, column: usize) -> bool {
        let first: Vec<(u64, usize)> = self.cells(column).take(FIRST_LOOK).collect();
        let different = first.iter().map(|cell| cell.0).collect::<HashSet<_>>().len();
        let conflicts = first.iter().collect::<HashSet<_>>().len() - different;
        first.chunk_by(|a, b| a.0 == b.0).count() == different
            || (different >= FEWEST_SUBJECTS && conflicts as f64 <= IMPURITY * different as f64)
    }

    /// Why these keys look like those of subjects, if they do.
    fn evidence(
        &self,
        column: usize,
        keys: &Texts,
        features: &[usize],
        is_plain: bool,
        are_stems: bool,
    ) -> Option<String> {
        let is_present = |row: &&usize| self.frame.key(column, **row).is_some();
        let mut members = vec![Vec::new(); keys.names.len()];
        self.rows
            .iter()
            .filter(is_present)
            .for_each(|&row| members[keys.codes[row] as usize].push(row));
        members.retain(|rows| !rows.is_empty());
        let (count, rows) = (members.len(), members.iter().map(Vec::len).sum::<usize>());
        let heading = &self.frame.columns[column].name;
        let is_titled = is_titled(heading);
        if ((rows - count) as f64) < LEAST_REPEATS * rows as f64
            || count < if is_titled && has_word(heading, &TITLES) { 3 } else { FEWEST_SUBJECTS }
        {
            return None;
        }

        let class = |row: &usize| self.labels.of_row[*row];
        let disagreement = |rows: &[usize]| {
            let mut counts = HashMap::<_, usize>::new();
            rows.iter().for_each(|row| *counts.entry(class(row)).or_default() += 1);
            // The chance that two of the rows differ, times the number of rows but one.
            (rows.len() * rows.len() - counts.values().map(|count| count * count).sum::<usize>())
                as f64
                / rows.len() as f64
        };
        let by_chance = disagreement(&members.concat()) * (rows - count) as f64 / rows as f64;
        let within: f64 = members.iter().map(|rows| disagreement(rows)).sum();
        let classes = self.rows.iter().map(class).collect::<HashSet<_>>().len();
        // With fewer than ten disagreements expected, luck could give none.
        let fixes_class =
            by_chance >= 10.0 && within <= IMPURITY * by_chance && count >= 2 * classes;
        let is_in_blocks =
            members.iter().all(|rows| rows[rows.len() - 1] - rows[0] < 2 * rows.len());
        let is_planned = is_in_blocks && members.iter().all(|rows| rows.len() == members[0].len());
        let alike = || self.explained_share(&members, features, column);

        let about = format!(
            "{count} values{} over {rows} rows",
            if are_stems { ", without their last numbers," } else { "" }
        );
        if fixes_class
            && (!is_plain
                || self.is_unordered(column, &mut members.clone())
                || (is_in_blocks && alike() > ALIKE))
        {
            Some(format!("each of its {about} has nearly always one class"))
        } else if is_titled && !are_stems {
            Some(format!("it is named so, and repeats {about}"))
        } else {
            let needed = if is_planned { ALIKE_IN_BLOCKS } else { ALIKE };
            ((is_planned || !is_plain) && alike() > needed)
                .then(|| format!("the rows that share each of its {about} are much alike"))
        }
    }

    /// Whether the class changes often from one value to the next, as it would not along a measurement.
    fn is_unordered(&self, column: usize, members: &mut [Vec<usize>]) -> bool {
        members.sort_by(|a, b| {
            self.frame.value(column, a[0]).total_cmp(&self.frame.value(column, b[0]))
        });
        let changes = members
            .windows(2)
            .filter(|pair| self.labels.of_row[pair[0][0]] != self.labels.of_row[pair[1][0]])
            .count();
        4 * changes > members.len() && changes > 2 * self.labels.names.len()
    }

    /// The mean share of the other numeric columns' variance that lies between these groups of rows.
    fn explained_share(&self, members: &[Vec<usize>], features: &[usize], key: usize) -> f64 {
        let share = |&column: &usize| {
            // The sum of squared deviations, and its degrees of freedom.
            let scatter = |rows: &[usize]| {
                let values: Vec<f64> = rows
                    .iter()
                    .map(|&row| self.frame.value(column, row))
                    .filter(|value| value.is_finite())
                    .collect();
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                (
                    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>(),
                    values.len().saturating_sub(1) as f64,
                )
            };
            let within = members
                .iter()
                .map(|rows| scatter(rows))
                .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            let whole = scatter(&members.concat());
            Some(1.0 - (within.0 / within.1) / (whole.0 / whole.1))
                .filter(|share| share.is_finite())
        };
        let others = features
            .iter()
            .filter(|&&column| column != key && self.frame.kind(column) == Kind::Numbers);
        let shares: Vec<f64> = others.filter_map(share).take(COLUMNS_COMPARED).collect();
        if shares.len() < 2 { 0.0 } else { shares.iter().sum::<f64>() / shares.len() as f64 }
    }
}

/// Whether a heading is such as "subject", "Patient no." or "user_id", and not "patient_age".
fn is_titled(heading: &str) -> bool {
    let is_filler = |word: &String| {
        TITLES.contains(&word.as_str())
            || ["no", "nr", "num", "number", "code", "name", "key"].contains(&word.as_str())
    };
    has_word(heading, &["id"])
        || (has_word(heading, &TITLES) && crate::cells::words(heading).iter().all(is_filler))
}

/// A column's keys, and whether they are stems: where every row has its own name, such as `S01_3`,
/// the subject is what stands before the last number.
fn keys_of(frame: &Frame, column: usize) -> (Texts, bool) {
    let whole = frame.categories(column);
    let stem = |name: &str| {
        let (stem, last) = name.rsplit_once(['_', '-', ' ', '/', '#'])?;
        last.contains(|c: char| c.is_ascii_digit()).then(|| stem.to_owned())
    };
    if whole.names.len() == frame.rows && frame.kind(column) == Kind::Categories {
        let stems = whole.renamed(|name| stem(name).unwrap_or(name.into()));
        if (2..=frame.rows / 2).contains(&stems.names.len()) {
            return (stems, true);
        }
    }
    (whole, false)
}

/// The groups that a column names. The rows that lack a name might be any one subject's, and form a group.
pub fn group_names(frame: &mut Frame, column: usize) -> Labels {
    let (keys, are_stems) = keys_of(frame, column);
    if are_stems {
        let (place, example) =
            (frame.place_of_column(column), crate::error::quoted(&keys.names[0]));
        frame.notes.push(format!("{place}: no two rows share a name, so they are grouped without its last part, as in {example}"));
    }
    Labels {
        of_row: keys.codes.iter().map(|&code| Some(code as usize)).collect(),
        names: keys.names,
    }
}
