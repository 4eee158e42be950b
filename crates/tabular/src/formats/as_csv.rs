//! Rows that did not come as text, written as CSV.

use crate::{Frame, Records};

/// Rows of cells as CSV.
pub fn to_csv(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Records {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut spans = Vec::new();
    for row in rows {
        let start = writer.get_ref().len();
        let cells = row.into_iter().map(|cell| cell.as_ref().replace(['\r', '\n'], " "));
        writer
            .write_record(cells)
            .and_then(|()| Ok(writer.flush()?))
            .expect("memory takes rows of one width");
        spans.push(start..writer.get_ref().len() - 1);
    }
    let bytes = writer.into_inner().unwrap_or_default();
    Records { text: String::from_utf8(bytes).unwrap_or_default(), header: None, spans }
}

/// The rows of a table that did not come as text.
pub fn records_of(frame: &Frame) -> Records {
    let header = frame
        .columns
        .iter()
        .map(|column| if column.has_heading { column.name.as_str() } else { "" }.into());
    let row = |row| Vec::from_iter((0..frame.columns.len()).map(|column| frame.text(column, row)));
    let mut records = to_csv([header.collect()].into_iter().chain((0..frame.rows).map(row)));
    records.header = Some(records.spans.remove(0));
    records
}
