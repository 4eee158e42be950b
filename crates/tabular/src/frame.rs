//! Named, typed columns, apart from any file format.

use crate::cells::{Kind, Meaning, Notation, Texts, category, clean, numerals};
use crate::error::{Place, Result, quoted};
use crate::{MAX_COLUMNS, MAX_ROWS, Numbers};
use std::borrow::Cow;
use std::ops::Range;

/// Columns of numbers, dates and categories, any of whose cells may be missing.
///
/// Plain numbers are kept in one block, so a wide table of them becomes rows without a copy.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub(crate) name: String,
    pub(crate) rows: usize,
    pub(crate) columns: Vec<Column>,
    pub(crate) block: Numbers,
    pub(crate) block_width: usize,
    pub(crate) notation: Notation,
    /// The line of each row in a file that has lines.
    pub(crate) lines: Vec<usize>,
    /// The rows whose cells do not match the columns, and how.
    pub(crate) broken: Vec<(usize, String)>,
    pub(crate) records: Option<Records>,
    /// What the user should know about how it was read.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// Its heading, or "column 3" without one.
    pub name: String,
    pub has_heading: bool,
    /// Its place in the file, from 1.
    pub number: usize,
    pub cells: Cells,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// This column of the block.
    Slot(usize),
    Spelled(Texts, Meaning),
}

/// A table's rows as they were written.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub(crate) text: String,
    pub(crate) header: Option<Range<usize>>,
    pub(crate) spans: Vec<Range<usize>>,
}

impl Records {
    /// The header, if there is one, and then these rows, without their line ends.
    pub fn with_header(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &str> {
        let spans = self.header.iter().chain(rows.into_iter().map(|row| &self.spans[row]));
        spans.map(|span| &self.text[span.clone()])
    }
}

impl Frame {
    /// A frame without columns. Messages call it by its `name`.
    pub fn new(name: &str, rows: usize) -> Self {
        Self { name: name.into(), rows, ..Self::default() }
    }

    /// Adds a column for each of the `names`, from `numbers` that are given row by row.
    ///
    /// A column whose name is empty is known by its place. The first block is moved, not copied.
    pub fn with_numbers(mut self, names: &[impl AsRef<str>], numbers: Numbers) -> Result<Self> {
        self.check_size(numbers.len(), names.len())?;
        let (old, new) = (self.block_width, names.len());
        self.block = if old == 0 {
            numbers
        } else {
            let cell = |row, slot| match slot < old {
                true => self.block.get(row * old + slot),
                false => numbers.get(row * new + slot - old),
            };
            let cells =
                (0..self.rows).flat_map(|row| (0..old + new).map(move |slot| cell(row, slot)));
            Numbers::Double(cells.collect())
        };
        self.block_width += new;
        for (name, slot) in names.iter().zip(old..) {
            self.push(name.as_ref(), self.columns.len() + 1, Cells::Slot(slot));
        }
        Ok(self)
    }

    /// Adds a column of texts, which are typed as those of a file are. An empty one is missing.
    pub fn with_texts(
        mut self,
        name: &str,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        let texts = Texts::of(cells).renamed(|text| clean(text).into());
        self.check_size(texts.codes.len(), 1)?;
        self.push(name, self.columns.len() + 1, self.spelled(texts));
        Ok(self)
    }

    /// Adds a column of categories, even if they are written as numbers. An empty one is missing.
    pub fn with_categories(
        self,
        name: &str,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        let mut frame = self.with_texts(name, cells)?;
        frame.make_categorical(frame.columns.len() - 1);
        Ok(frame)
    }

    /// Moves the last column to an earlier `place`, counting from 0.
    pub fn move_last_column(&mut self, place: usize) {
        let moved = self.columns.get_mut(place..).filter(|moved| !moved.is_empty());
        moved.into_iter().for_each(|moved| moved.rotate_right(1));
        for (column, number) in self.columns.iter_mut().zip(1..).skip(place) {
            column.number = number;
            if !column.has_heading {
                column.name = format!("column {number}");
            }
        }
    }

    /// The name and kind of each column.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, Kind)> {
        self.columns.iter().enumerate().map(|(at, column)| (column.name.as_str(), self.kind(at)))
    }

    fn check_size(&self, cells: usize, columns: usize) -> Result<()> {
        self.place().limit(self.rows, MAX_ROWS, "rows")?;
        self.place().limit(self.columns.len() + columns, MAX_COLUMNS, "columns")?;
        match cells == self.rows * columns {
            true => Ok(()),
            false => Err(self.place().invalid(format!(
                "{cells} values do not fill {} rows of {columns} column(s)",
                self.rows
            ))),
        }
    }

    pub(crate) fn spelled(&self, texts: Texts) -> Cells {
        let meaning = Meaning::of(&texts, self.notation);
        Cells::Spelled(texts, meaning)
    }

    pub(crate) fn push(&mut self, heading: &str, number: usize, cells: Cells) {
        let name = match heading {
            "" => format!("column {number}"),
            _ if self.named(heading).is_some() => format!("{heading} (column {number})"),
            _ => heading.into(),
        };
        self.columns.push(Column { name, has_heading: !heading.is_empty(), number, cells });
    }

    pub(crate) fn has_header(&self) -> bool {
        self.columns.iter().any(|column| column.has_heading)
    }

    pub(crate) fn kind(&self, column: usize) -> Kind {
        match &self.columns[column].cells {
            Cells::Slot(_) => Kind::Numbers,
            Cells::Spelled(_, meaning) => meaning.kind,
        }
    }

    /// A cell's value. It is NaN if the cell is missing, and infinite if it is no number or date.
    #[inline]
    pub(crate) fn value(&self, column: usize, row: usize) -> f64 {
        match &self.columns[column].cells {
            Cells::Slot(slot) => self.block.get(row * self.block_width + slot),
            Cells::Spelled(texts, meaning) => meaning.values[texts.codes[row] as usize],
        }
    }

    /// A number that equal cells of a column share. A missing cell has none.
    #[inline]
    pub(crate) fn key(&self, column: usize, row: usize) -> Option<u64> {
        let value = Some(self.value(column, row)).filter(|value| !value.is_nan())?;
        match &self.columns[column].cells {
            Cells::Slot(_) => Some(value.to_bits()),
            Cells::Spelled(texts, _) => Some(texts.codes[row].into()),
        }
    }

    pub(crate) fn text(&self, column: usize, row: usize) -> Cow<'_, str> {
        match (&self.columns[column].cells, self.value(column, row)) {
            (Cells::Spelled(texts, _), _) => texts.names[texts.codes[row] as usize].as_str().into(),
            (_, value) if value.is_nan() => "".into(),
            (_, value) if matches!(self.block, Numbers::Single(_)) => {
                (value as f32).to_string().into()
            }
            (_, value) => value.to_string().into(),
        }
    }

    /// A column's cells as the names of categories, missing ones included.
    pub(crate) fn categories(&self, column: usize) -> Texts {
        match &self.columns[column].cells {
            Cells::Slot(_) => Texts::of((0..self.rows).map(|row| self.text(column, row))),
            Cells::Spelled(texts, _) => texts.renamed(category),
        }
    }

    pub(crate) fn make_categorical(&mut self, column: usize) {
        let texts = self.categories(column);
        let meaning =
            Meaning { kind: Kind::Categories, doubt: None, ..Meaning::of(&texts, self.notation) };
        self.columns[column].cells = Cells::Spelled(texts, meaning);
    }

    /// Empties the cells that hold a code. Each is `VALUE`, or `COLUMN=VALUE` for one column.
    pub(crate) fn mark_missing(&mut self, codes: &[String]) {
        for code in codes {
            let scoped =
                code.rsplit_once('=').and_then(|(name, text)| Some((self.find(name).ok()?, text)));
            let (columns, text) = scoped
                .map_or((0..self.columns.len(), code.as_str()), |(at, text)| (at..at + 1, text));
            let value = numerals::value(text);
            for column in columns {
                match &self.columns[column].cells {
                    &Cells::Slot(slot) => {
                        let is_single = matches!(self.block, Numbers::Single(_));
                        let value = value
                            .map(|value| if is_single { f64::from(value as f32) } else { value });
                        for at in (slot..self.block.len()).step_by(self.block_width) {
                            if Some(self.block.get(at)) == value {
                                self.block.set(at, f64::NAN);
                            }
                        }
                    }
                    Cells::Spelled(texts, _) => {
                        let is_code = |cell: &str| {
                            cell == text || (value.is_some() && numerals::value(cell) == value)
                        };
                        if texts.names.iter().any(|cell| is_code(cell)) {
                            let texts =
                                texts.renamed(|cell| if is_code(cell) { "" } else { cell }.into());
                            self.columns[column].cells = self.spelled(texts);
                        }
                    }
                }
            }
        }
    }

    /// The column with exactly this name.
    pub(crate) fn named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The only column with this name in any case, unless one has it exactly.
    pub(crate) fn loosely_named(&self, name: &str) -> Option<usize> {
        self.named(name).or_else(|| {
            let name = name.to_lowercase();
            let mut alike =
                (0..self.columns.len()).filter(|&at| self.columns[at].name.to_lowercase() == name);
            alike.next().filter(|_| alike.next().is_none())
        })
    }

    /// The column that the user means by a name or, failing that, a number.
    pub(crate) fn find(&self, wanted: &str) -> Result<usize> {
        let wanted = wanted.trim();
        let numbered =
            || self.columns.iter().position(|column| wanted.parse() == Ok(column.number));
        self.loosely_named(wanted).or_else(numbered).ok_or_else(|| self.lacks(wanted))
    }

    /// The columns in lists such as `a,b`. A name may itself hold a comma.
    pub(crate) fn find_all(&self, lists: &[String]) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for list in lists {
            let each = |_| list.split(',').map(|name| self.find(name)).collect();
            found.extend(self.find(list).map(|column| vec![column]).or_else(each)?);
        }
        Ok(found)
    }

    pub(crate) fn lacks(&self, wanted: &str) -> crate::Error {
        let names = self.columns.iter().map(|column| column.name.as_str());
        let nearest = names.min_by_key(|name| strsim::levenshtein(name, wanted)).unwrap_or("");
        self.place().invalid(format!(
            "it has no column {}; the nearest name is {}",
            quoted(wanted),
            quoted(nearest)
        ))
    }

    /// The line of a row or, in a table without lines, its number.
    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines.get(row).copied().unwrap_or(row + 1)
    }

    pub(crate) fn place(&self) -> Place {
        Place::of(&self.name)
    }

    pub(crate) fn place_of_column(&self, column: usize) -> Place {
        self.place().column(&self.columns[column].name)
    }

    pub(crate) fn place_of_cell(&self, column: usize, row: usize) -> Place {
        self.place_of_column(column).line(self.line(row))
    }
}
