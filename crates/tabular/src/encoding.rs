//! How a frame's columns become the coordinates of points.

use crate::cells::Kind;
use crate::error::{Result, argument, quoted};
use crate::frame::Cells;
use crate::{Error, Frame, MAX_MAGNITUDE, Numbers, Records};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Only a column's commonest categories get a coordinate. Rarer ones seldom meet a neighbour's.
const MOST_CATEGORIES: usize = 100;
/// The most coordinates, with each category counted.
const MAX_FEATURES: usize = 10_000;
/// The most numbers in all the points: 8 GiB.
const MAX_NUMBERS: usize = 1 << 30;

/// How columns become coordinates, or *features*. It is made from the reference rows alone.
///
/// A number or date is one feature. Categories get a feature each, which is 1 in their rows and
/// otherwise 0; two of them share one. A missing cell takes its features' means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub(crate) sources: Vec<Source>,
    /// What the reference rows hold in each feature.
    pub(crate) summaries: Vec<Summary>,
}

/// A column that gives features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub name: String,
    #[serde(flatten)]
    pub coding: Coding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Coding {
    Numbers,
    Dates,
    Categories { categories: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub least: f64,
    pub mean: f64,
    pub most: f64,
}

/// A frame's rows as points.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The name of the file or frame.
    pub name: String,
    /// The features, one row after another. All are finite.
    pub points: Numbers,
    /// The index of each row in the frame.
    pub indices: Vec<usize>,
    /// The line of each row or, in a table without lines, its number from 1.
    pub lines: Vec<usize>,
    /// The number of the frame's rows that were left out.
    pub dropped: usize,
    /// Each column whose missing cells were filled in, and how many it had.
    pub filled: Vec<(String, usize)>,
    /// What the user should know about how the table was read.
    pub notes: Vec<String>,
    /// The frame's rows as they were written, if they were [kept](crate::Layout::keep_records).
    pub records: Option<Records>,
}

impl Source {
    /// The way to encode a column, going by these rows.
    pub fn of(frame: &Frame, column: usize, rows: &[usize]) -> Self {
        let coding = match frame.kind(column) {
            Kind::Numbers => Coding::Numbers,
            Kind::Dates => Coding::Dates,
            Kind::Categories => {
                let texts = frame.categories(column);
                let mut counts: Vec<(usize, String)> =
                    texts.names.into_iter().map(|name| (0, name)).collect();
                for &row in rows.iter().filter(|&&row| !frame.value(column, row).is_nan()) {
                    counts[texts.codes[row] as usize].0 += 1;
                }
                counts.sort_unstable_by(|a, b| b.0.cmp(&a.0).then(a.1.cmp(&b.1)));
                let common =
                    counts.into_iter().take_while(|(count, _)| *count > 0).take(MOST_CATEGORIES);
                let mut categories: Vec<String> = common.map(|(_, name)| name).collect();
                categories.sort_unstable();
                Coding::Categories { categories }
            }
        };
        Self { name: frame.columns[column].name.clone(), coding }
    }

    /// The categories that have a feature.
    fn indicated(&self) -> Option<&[String]> {
        let Coding::Categories { categories } = &self.coding else { return None };
        Some(&categories[usize::from(categories.len() == 2)..])
    }

    pub fn width(&self) -> usize {
        self.indicated().map_or(1, <[_]>::len)
    }
}

impl Encoding {
    /// Takes these columns as plain numbers. It is yet to be fitted by a [`Table`](crate::Table).
    pub fn of_numbers(columns: &[String]) -> Self {
        let source = |name: &String| Source { name: name.clone(), coding: Coding::Numbers };
        Self { sources: columns.iter().map(source).collect(), summaries: Vec::new() }
    }

    /// The names of the columns that it uses.
    pub fn columns(&self) -> Vec<&str> {
        self.sources.iter().map(|source| source.name.as_str()).collect()
    }

    /// The number of features that each of those columns gives.
    pub fn widths(&self) -> Vec<usize> {
        self.sources.iter().map(Source::width).collect()
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        self.sources.iter().map(Source::width).sum()
    }

    /// The names of the features, such as `height` and `soil=sand`.
    pub fn features(&self) -> Vec<String> {
        let names = |source: &Source| match source.indicated() {
            Some(categories) => {
                categories.iter().map(|name| format!("{}={name}", source.name)).collect()
            }
            None => vec![source.name.clone()],
        };
        self.sources.iter().flat_map(names).collect()
    }

    /// A frame's features, less their means in the reference rows, where those are known.
    ///
    /// Columns are matched by name or, without a header, by place. `missing` is as in [`Roles`](crate::Roles).
    pub fn centred(&self, mut frame: Frame, missing: &[String]) -> Result<Vec<f64>> {
        frame.mark_missing(missing);
        let (width, wanted) = (frame.columns.len(), self.sources.len());
        let find = |name| frame.loosely_named(name).ok_or_else(|| frame.lacks(name));
        let columns: Vec<usize> = match frame.has_header() {
            true => self.columns().into_iter().map(find).collect::<Result<_>>()?,
            false if width == wanted => (0..width).collect(),
            false => {
                return Err(frame
                    .place()
                    .invalid(format!("it has {width} columns, and not {wanted}")));
            }
        };
        let (place, all) = (frame.place(), (0..frame.rows).collect());
        let mut points = self.encode(frame, &columns, all, false)?.points.into_doubles();
        for point in points.chunks_exact_mut(self.dimension()) {
            for (value, summary) in point.iter_mut().zip(&self.summaries) {
                *value = if value.is_nan() { 0.0 } else { *value - summary.mean };
            }
        }
        match points.iter().position(|value| value.is_nan()) {
            Some(at) => Err(place
                .line(at / self.dimension() + 1)
                .invalid("a cell is missing, and the metric's file has no mean to fill it with")),
            None => Ok(points),
        }
    }

    /// The source of each feature.
    pub(crate) fn owners(&self) -> Vec<usize> {
        self.sources
            .iter()
            .enumerate()
            .flat_map(|(at, source)| std::iter::repeat_n(at, source.width()))
            .collect()
    }

    /// Encodes these ascending `rows`, with the sources in these `columns`. Missing cells stay NaN.
    pub(crate) fn encode(
        &self,
        mut frame: Frame,
        columns: &[usize],
        mut rows: Vec<usize>,
        drop_incomplete: bool,
    ) -> Result<Rows> {
        let width = self.dimension();
        frame.place().limit(width, MAX_FEATURES, "features, with each category counted")?;
        frame.place().limit(
            width * rows.len(),
            MAX_NUMBERS,
            "numbers, with each category counted",
        )?;
        for (source, &column) in self.sources.iter().zip(columns) {
            check_reading(&mut frame, source, column)?;
        }
        let mut points = self.gather(&mut frame, columns, &rows);

        let (owners, mut kept, mut first_fault) = (self.owners(), Vec::new(), None);
        let is_unusable =
            |value: &f64| value.abs() > MAX_MAGNITUDE || (drop_incomplete && value.is_nan());
        points.for_each_row(width, |at, point| {
            let broken = frame.broken.binary_search_by_key(&rows[at], |(row, _)| *row);
            match (broken, point.iter().position(is_unusable)) {
                (Err(_), None) => kept.push(at),
                _ if first_fault.is_some() => {}
                (Ok(broken), _) => {
                    let message = format!(
                        "{}, or drop such rows with --drop-incomplete",
                        frame.broken[broken].1
                    );
                    first_fault = Some(frame.place().line(frame.line(rows[at])).invalid(message));
                }
                (_, Some(feature)) => {
                    first_fault =
                        Some(bad_cell(&frame, columns[owners[feature]], rows[at], point[feature]))
                }
            }
        });
        match first_fault {
            Some(fault) if !drop_incomplete => return Err(fault),
            Some(fault) if kept.is_empty() => {
                return Err(fault
                    .place
                    .invalid("this row is incomplete, and so is every other; give --ignore"));
            }
            Some(Error { place, .. }) => frame.notes.push(format!(
                "dropped {} incomplete row(s), the first at {place}",
                rows.len() - kept.len()
            )),
            None => {}
        }
        points.retain(width, &kept, &Vec::from_iter(0..width));
        rows = kept.into_iter().map(|at| rows[at]).collect();
        let lines = rows.iter().map(|&row| frame.line(row)).collect();
        let Frame { name, notes, records, rows: all, .. } = frame;
        Ok(Rows {
            name,
            points,
            dropped: all - rows.len(),
            indices: rows,
            lines,
            filled: Vec::new(),
            notes,
            records,
        })
    }

    /// The features as they stand. Where they are a part of the frame's block, that is moved.
    fn gather(&self, frame: &mut Frame, columns: &[usize], rows: &[usize]) -> Numbers {
        let slot = |(source, &column): (&Source, &usize)| match (
            &source.coding,
            &frame.columns[column].cells,
        ) {
            (Coding::Numbers, Cells::Slot(slot)) => Some(*slot),
            _ => None,
        };
        let slots: Option<Vec<usize>> = self.sources.iter().zip(columns).map(slot).collect();
        if let Some(slots) = slots.filter(|slots| slots.is_sorted_by(|a, b| a < b)) {
            frame.block.retain(frame.block_width, rows, &slots);
            return std::mem::take(&mut frame.block);
        }

        let width = self.dimension();
        let (mut points, mut start) = (vec![0.0; width * rows.len()], 0);
        for (source, &column) in self.sources.iter().zip(columns) {
            let cells = points
                .chunks_exact_mut(width)
                .map(|point| &mut point[start..start + source.width()])
                .zip(rows);
            if let Coding::Categories { categories } = &source.coding {
                let (texts, known) = (
                    frame.categories(column),
                    HashMap::<_, _>::from_iter(categories.iter().zip(0..)),
                );
                let places: Vec<Option<usize>> =
                    texts.names.iter().map(|name| known.get(name).copied()).collect();
                for (features, &row) in cells {
                    match (places[texts.codes[row] as usize], categories.len()) {
                        _ if frame.value(column, row).is_nan() => features.fill(f64::NAN),
                        // A new category is equally far from all the known ones.
                        (place, 2) => features[0] = place.map_or(0.5, |place| place as f64),
                        (place, _) => place.into_iter().for_each(|place| features[place] = 1.0),
                    }
                }
            } else {
                cells.for_each(|(features, &row)| features[0] = frame.value(column, row));
            }
            start += source.width();
        }
        Numbers::Double(points)
    }

    /// Takes each feature's range and mean from these points.
    pub(crate) fn summarise(&mut self, points: &Numbers) {
        let width = self.dimension();
        let (mut least, mut most) = (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        points.for_each_row(width, |_, point| {
            for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(point) {
                (*least, *most) = (
                    if value < *least { value } else { *least },
                    if value > *most { value } else { *most },
                );
            }
        });
        // Whole steps across the range add up exactly, so the order of the rows changes no bit.
        const STEPS: f64 = (1_u64 << 39) as f64;
        let scales: Vec<f64> = least
            .iter()
            .zip(&most)
            .map(|(least, most)| STEPS / (most - least).max(1e-290))
            .collect();
        let (mut sums, mut counts) = (vec![0_i64; width], vec![0_i64; width]);
        points.for_each_row(width, |_, point| {
            for (feature, value) in point.iter().enumerate() {
                sums[feature] += ((value - least[feature]) * scales[feature] + 0.5) as i64;
                counts[feature] += i64::from(!value.is_nan());
            }
        });
        let summary = |at: usize| match counts[at] {
            0 => Summary { least: 0.0, mean: 0.0, most: 0.0 },
            count => Summary {
                least: least[at],
                mean: least[at] + sums[at] as f64 / count as f64 / scales[at],
                most: most[at],
            },
        };
        self.summaries = (0..width).map(summary).collect();
    }

    /// Fills in the missing cells, and counts them.
    pub(crate) fn fill(&self, rows: &mut Rows) {
        let (width, owners) = (self.dimension(), self.owners());
        let mut counts = vec![0; self.sources.len()];
        let mut gapped = Vec::new();
        rows.points.for_each_row(width, |row, point| {
            // Without an early exit, this vectorises.
            gapped
                .extend(point.iter().fold(false, |any, value| any | value.is_nan()).then_some(row));
        });
        for at in gapped.into_iter().flat_map(|row| row * width..(row + 1) * width) {
            if rows.points.get(at).is_nan() {
                rows.points.set(at, self.summaries[at % width].mean);
                counts[owners[at % width]] += 1;
            }
        }
        let gaps = self.sources.iter().zip(counts).filter(|(_, count)| *count > 0);
        rows.filled =
            gaps.map(|(source, count)| (source.name.clone(), count / source.width())).collect();
    }
}

/// Refuses a column that can be read in two ways, or is not of its source's kind.
fn check_reading(frame: &mut Frame, source: &Source, column: usize) -> Result<()> {
    let has_values = || (0..frame.rows).any(|row| !frame.value(column, row).is_nan());
    match (&source.coding, frame.kind(column)) {
        (Coding::Categories { .. }, _) => return Ok(()),
        (Coding::Dates, Kind::Numbers | Kind::Categories) | (Coding::Numbers, Kind::Dates)
            if has_values() =>
        {
            return Err(frame
                .place_of_column(column)
                .invalid("it holds dates in only one of the two tables"));
        }
        _ => {}
    }
    if let Cells::Spelled(texts, meaning) = &frame.columns[column].cells
        && let Some(doubt) = &meaning.doubt
    {
        let row = texts.codes.iter().position(|&code| code as usize == doubt.text);
        let question = frame.place_of_cell(column, row.unwrap_or(0)).ambiguous(&doubt.message);
        if !doubt.is_settled {
            return Err(question);
        }
        frame.notes.push(question.to_string());
    }
    Ok(())
}

/// Why a cell with this `value` cannot be used.
fn bad_cell(frame: &Frame, column: usize, row: usize, value: f64) -> Error {
    let text = match frame.columns[column].cells {
        Cells::Slot(_) => format!("{value:e}"),
        Cells::Spelled(..) => frame.text(column, row).into_owned(),
    };
    let cause = match (text.parse::<f64>(), frame.kind(column)) {
        (Ok(value), _) if value.is_finite() => {
            format!("{text} is past the limit of {MAX_MAGNITUDE:e}")
        }
        (_, Kind::Dates) => format!("{} is not a date", quoted(&text)),
        _ => format!("{} is not a finite number", quoted(&text)),
    };
    let (code, name) = (argument(&text), argument(&frame.columns[column].name));
    frame.place_of_cell(column, row).invalid(format!(
        "{cause}; mend it, or give --missing={code} to fill it in, --drop-incomplete to drop its row, \
         or --ignore {name} or --categorical {name} for the whole column"
    ))
}
