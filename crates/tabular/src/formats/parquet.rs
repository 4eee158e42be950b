//! Parquet files, as pandas and R write them. A column of lists becomes several of numbers.

use crate::cells::Gatherer;
use crate::error::{Place, Result};
use crate::frame::Cells;
use crate::{Frame, MAX_COLUMNS, MAX_ROWS, Numbers};
use chrono::DateTime;
use parquet::basic::{ConvertedType, Type};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

const MILLISECONDS_PER_DAY: i64 = 86_400_000;

/// Where a column's cells go.
enum Target {
    Slot,
    /// A list's entries. The first row says how many there are.
    Slots(Option<usize>),
    Texts(Gatherer),
}

pub fn read(name: &str, bytes: Vec<u8>) -> Result<Frame> {
    let fault = |error: ParquetError| {
        Place::of(name).unreadable(format!(
            "cannot read it as Parquet with Snappy, gzip or no compression: {error}"
        ))
    };
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(fault)?;
    let metadata = file.metadata().file_metadata();
    Place::of(name).limit(metadata.num_rows() as usize, MAX_ROWS, "rows")?;
    let has =
        |kind| metadata.schema_descr().columns().iter().any(|leaf| leaf.physical_type() == kind);
    let is_single = has(Type::FLOAT) && !has(Type::DOUBLE);
    let fields = metadata.schema().get_fields();
    let target = |field: &parquet::schema::types::TypePtr| {
        use ConvertedType::{INT_8, INT_16, INT_32, INT_64, LIST, NONE, UINT_8, UINT_16};
        match (
            field.is_primitive().then(|| field.get_physical_type()),
            field.get_basic_info().converted_type(),
        ) {
            (None, LIST) => Target::Slots(None),
            (Some(Type::FLOAT | Type::DOUBLE), _) | (_, INT_8 | INT_16 | UINT_8 | UINT_16) => {
                Target::Slot
            }
            (Some(Type::INT32 | Type::INT64), NONE | INT_32 | INT_64) if !is_single => Target::Slot,
            _ => Target::Texts(Gatherer::default()),
        }
    };
    let mut targets: Vec<Target> = fields.iter().map(target).collect();

    let mut frame = Frame::new(name, 0);
    frame.block = if is_single { Numbers::Single(Vec::new()) } else { Numbers::default() };
    for row in file.get_row_iter(None).map_err(fault)? {
        frame.rows += 1;
        for ((heading, cell), target) in row.map_err(fault)?.get_column_iter().zip(&mut targets) {
            match (target, cell) {
                (Target::Slot, _) => frame.block.push(number(cell)),
                (Target::Texts(texts), _) => texts.push(&text(cell)),
                (Target::Slots(width), Field::ListInternal(list))
                    if width.is_none_or(|width| width == list.len()) =>
                {
                    *width = Some(list.len());
                    list.elements().iter().for_each(|entry| frame.block.push(number(entry)));
                }
                _ => {
                    return Err(Place::of(name)
                        .line(frame.rows)
                        .column(heading)
                        .invalid("its lists must all have one length"));
                }
            }
        }
    }

    frame.block_width = frame.block.len() / frame.rows.max(1);
    Place::of(name).limit(frame.block_width.max(fields.len()), MAX_COLUMNS, "columns")?;
    let mut slots = (0..).map(Cells::Slot);
    for (field, target) in fields.iter().zip(targets) {
        let heading = field.name();
        let columns: Vec<(String, Cells)> = match target {
            Target::Slot => [heading.into()].into_iter().zip(&mut slots).collect(),
            Target::Slots(width) => (1..=width.unwrap_or(0))
                .map(|at| format!("{heading}{at}"))
                .zip(&mut slots)
                .collect(),
            Target::Texts(texts) => vec![(heading.into(), frame.spelled(texts.finish()))],
        };
        columns
            .into_iter()
            .for_each(|(heading, cells)| frame.push(&heading, frame.columns.len() + 1, cells));
    }
    Ok(frame)
}

fn number(cell: &Field) -> f64 {
    match *cell {
        Field::Null => f64::NAN,
        Field::Double(value) => value,
        Field::Float(value) => value.into(),
        Field::Long(value) => value as f64,
        _ => cell.to_string().parse().unwrap_or(crate::cells::STRAY),
    }
}

fn text(cell: &Field) -> String {
    let date = |time: i64| {
        DateTime::from_timestamp_millis(time)
            .map_or(String::new(), |time| time.naive_utc().to_string())
    };
    match cell {
        Field::Null => String::new(),
        Field::Str(text) => text.trim().into(),
        Field::Date(days) => date(i64::from(*days) * MILLISECONDS_PER_DAY),
        Field::TimestampMillis(time) => date(*time),
        Field::TimestampMicros(time) => date(time / 1000),
        _ => cell.to_string(),
    }
}
