//! What a table's rows are made of, so that later tables can give rows of the same kind.

use crate::cells::numerals::Mark;
use crate::error::{Result, quoted};
use crate::frame::Cells;
use crate::labels::Labels;
use crate::{Encoding, Frame, Groups, Kind, Layout, Roles, Rows, screen};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A table's columns and classes. A saved model holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The name of the column of classes.
    pub label: String,
    /// The name of each class.
    pub classes: Vec<String>,
    /// How the other columns become points.
    pub encoding: Encoding,
    /// The name of the column of groups.
    pub group: Option<String>,
    /// More ways to write "no value".
    pub missing: Vec<String>,
    /// The columns whose odd values are known to be real.
    pub(crate) kept: Vec<String>,
    /// How the table was taken where there were two ways. A few later rows might not show it.
    #[serde(default)]
    decimal_comma: Option<bool>,
    #[serde(default)]
    day_first: Option<bool>,
    has_header: bool,
    /// For tables without a header: the number of columns, and the places of the label and the sources.
    width: usize,
    label_place: usize,
    places: Vec<usize>,
}

/// Rows to classify.
#[derive(Clone, Debug)]
pub struct NewTable {
    /// The rows.
    pub rows: Rows,
    /// The schema's classes, and then any that only this table has.
    pub classes: Vec<String>,
    /// The class of each row that has one.
    pub labels: Vec<Option<usize>>,
    /// Its groups, if it has the schema's column of them.
    pub groups: Option<Groups>,
}

impl NewTable {
    /// Whether any row has a label to be scored against.
    pub fn is_labelled(&self) -> bool {
        self.labels.iter().any(Option::is_some)
    }
}

impl Schema {
    /// A schema that is yet to get its classes and encoding.
    pub(crate) fn of(
        frame: &Frame,
        label: usize,
        columns: &[usize],
        kept: &[usize],
        roles: &Roles,
    ) -> Self {
        let name = |column: &usize| frame.columns[*column].name.clone();
        let notations = columns.iter().filter_map(|&column| match &frame.columns[column].cells {
            Cells::Spelled(_, meaning) if meaning.kind != Kind::Categories => {
                Some(meaning.notation)
            }
            _ => None,
        });
        Self {
            decimal_comma: notations
                .clone()
                .find_map(|notation| notation.mark)
                .map(|mark| mark == Mark::Comma),
            day_first: notations.clone().find_map(|notation| notation.day_first),
            label: name(&label),
            classes: Vec::new(),
            group: None,
            encoding: Encoding::of_numbers(&[]),
            missing: roles.missing.clone(),
            kept: kept.iter().map(name).collect(),
            has_header: frame.has_header(),
            width: frame.columns.len(),
            label_place: label,
            places: columns.to_vec(),
        }
    }

    /// Reads another file, whose numbers and dates are written as the first one's were, and encodes it.
    pub fn read(&self, path: &Path, layout: &Layout, drop_incomplete: bool) -> Result<NewTable> {
        let layout = Layout {
            decimal_comma: layout.decimal_comma.or(self.decimal_comma),
            day_first: layout.day_first.or(self.day_first),
            ..layout.clone()
        };
        self.apply(crate::read(path, &layout)?, drop_incomplete)
    }

    /// Encodes another frame, with or without labels. Its missing cells are filled from the first.
    ///
    /// Columns are matched by name or, if either frame has no header, by place.
    pub fn apply(&self, mut frame: Frame, drop_incomplete: bool) -> Result<NewTable> {
        if self.encoding.dimension() == 0
            || self.encoding.summaries.len() != self.encoding.dimension()
            || self.places.len() != self.encoding.sources.len()
            || self.places.iter().chain([&self.label_place]).any(|&place| place >= self.width)
        {
            return Err(frame.place().invalid("the saved description of its columns is damaged"));
        } else if frame.rows == 0 {
            return Err(frame.place().invalid("it has no rows of data"));
        }
        frame.mark_missing(&self.missing);
        let (columns, label) = self.match_columns(&frame)?;
        let mut classes = self.classes.clone();
        let labels = label.map(|column| {
            Labels::read(&frame, column, |name, _| classes.iter().any(|class| class == name))
        });

        let group = self.group.as_ref().and_then(|name| Some((name, frame.loosely_named(name)?)));
        let groups = group.map(|(name, column)| (name, screen::group_names(&mut frame, column)));

        let all = (0..frame.rows).collect();
        let mut rows = self.encoding.encode(frame, &columns, all, drop_incomplete)?;
        let mut own = self.encoding.clone();
        own.summarise(&rows.points);
        screen::ask_about_codes(&rows, &self.encoding, &own.summaries, &self.kept)?;
        self.encoding.fill(&mut rows);

        let mut of_row = vec![None; rows.indices.len()];
        if let Some(labels) = labels {
            let (names, own_classes) = labels.among(&rows.indices);
            crate::Place::of(&rows.name).column(&self.label).limit(
                names.len(),
                crate::MAX_CLASSES,
                "classes",
            )?;
            let class_of = |name: String| {
                classes.iter().position(|class| *class == name).unwrap_or_else(|| {
                    classes.push(name);
                    classes.len() - 1
                })
            };
            let numbers: Vec<usize> = names.into_iter().map(class_of).collect();
            let labelled = of_row
                .iter_mut()
                .zip(&rows.indices)
                .filter(|(_, row)| labels.of_row[**row].is_some());
            labelled.zip(own_classes).for_each(|((label, _), class)| *label = Some(numbers[class]));
        }
        if let unknown @ [first, ..] = &classes[self.classes.len()..] {
            let (name, count, first) = (&rows.name, unknown.len(), quoted(first));
            rows.notes.push(format!("{name} has {count} label(s) that the first table lacks, such as {first}; their rows count as errors"));
        }
        let groups = groups.map(|(column, names)| Groups::of(column, &names, &rows));
        Ok(NewTable { rows, classes, labels: of_row, groups })
    }

    /// The columns of the sources, and of the labels if there is one.
    fn match_columns(&self, frame: &Frame) -> Result<(Vec<usize>, Option<usize>)> {
        let width = frame.columns.len();
        if self.has_header && frame.has_header() {
            let find = |name| frame.loosely_named(name).ok_or_else(|| frame.lacks(name));
            let columns: Vec<usize> =
                self.encoding.columns().into_iter().map(find).collect::<Result<_>>()?;
            let label = frame.loosely_named(&self.label).filter(|label| !columns.contains(label));
            Ok((columns, label))
        } else if width == self.width {
            Ok((self.places.clone(), Some(self.label_place)))
        } else if width + 1 == self.width {
            Ok((
                self.places
                    .iter()
                    .map(|&place| place - usize::from(place > self.label_place))
                    .collect(),
                None,
            ))
        } else if width == self.places.len() {
            Ok(((0..width).collect(), None))
        } else {
            Err(frame.place().invalid(format!("it has {width} columns, and not {}", self.width)))
        }
    }
}
