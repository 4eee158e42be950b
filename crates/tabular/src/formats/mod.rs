//! The readers: one file for each format.

mod arff;
mod excel;
mod numpy;
mod parquet;
mod text;

use crate::error::{Place, Result};
use crate::{Frame, Records};
use std::io::Read;
use std::path::Path;

/// The largest file, before and after it is unzipped.
const MAX_BYTES: usize = 2 << 30;
/// The encoding is told from this many bytes, from the first that is not ASCII.
const ENCODING_SAMPLE: usize = 1 << 16;

/// Formats that are not read, by their first bytes.
const FOREIGN: [(&[u8], &str); 18] = [
    (b"\x89HDF", "an HDF5 file"),
    (b"ARROW1", "a Feather or Arrow file"),
    (b"FEA1", "a Feather file"),
    (b"SQLite format 3", "an SQLite database"),
    (b"MATLAB ", "a MATLAB file"),
    (b"RDX", "an R data file"),
    (b"X\n\0\0", "an R data file"),
    (b"$FL2", "an SPSS file"),
    (b"<stata_dta>", "a Stata file"),
    (b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", "a SAS file"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
    (b"\x93NUMPY", "one NumPy array, where numpy.savez(FILE, X=X, y=y) is needed"),
    (b"BZh9", "compressed with bzip2"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard"),
    (b"%PDF", "a PDF document"),
    (b"Obj\x01", "an Avro file"),
];

/// How a file is laid out, where the user knows better than the reader can tell.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// The character between cells.
    pub delimiter: Option<u8>,
    /// Whether 1,234 is a decimal, and 1.234 over a thousand.
    pub decimal_comma: Option<bool>,
    /// Whether 01/02/2024 is in February.
    pub day_first: Option<bool>,
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// Whether words such as NA keep their spelling among numbers, as they must to be labels.
    pub keep_missing_words: bool,
    /// Whether to keep the [`Records`], so that rows can be written out as they came.
    pub keep_records: bool,
}

/// Reads a table in any format, which is told from its content. `-` is standard input.
pub fn read(path: &Path, layout: &Layout) -> Result<Frame> {
    let name = name_of(path);
    let bytes = read_bytes(path)?;
    if let Some((_, format)) = FOREIGN.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(refusal(&name, format));
    }
    let mut frame = match &bytes[..] {
        [b'P', b'A', b'R', b'1', 0x15, ..] => parquet::read(&name, bytes)?,
        [b'P', b'K', 3, 4, ..] if numpy::is_npz(&bytes) => numpy::read(&name, &bytes)?,
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            excel::read(&name, &bytes, layout)?
        }
        _ => match decode(bytes) {
            text if arff::is_arff(&text) => arff::read(&name, text, layout)?,
            text => text::read(&name, text, layout)?,
        },
    };
    if layout.keep_records && frame.records.is_none() {
        frame.records = Some(records_of(&frame));
    }
    Ok(frame)
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    read_bytes(path).map(decode)
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let place = Place::of(&name_of(path));
    let fault = |error| place.clone().unreadable(format!("cannot read it: {error}"));
    let check = |size: usize| place.clone().limit(size.div_ceil(1 << 20), MAX_BYTES >> 20, "MiB");
    let drain = |source: &mut dyn Read, size: usize| {
        check(size)?;
        let mut bytes = Vec::with_capacity(size + 1);
        source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(fault)?;
        check(bytes.len()).map(|()| bytes)
    };
    let bytes = if path == Path::new("-") {
        drain(&mut std::io::stdin(), 0)?
    } else {
        let mut file = std::fs::File::open(path).map_err(fault)?;
        let size = file.metadata().map_err(fault)?.len();
        drain(&mut file, size as usize)?
    };
    match bytes[..] {
        [0x1f, 0x8b, ..] => drain(&mut flate2::read::MultiGzDecoder::new(&bytes[..]), 0),
        _ => Ok(bytes),
    }
}

fn decode(bytes: Vec<u8>) -> String {
    let sample = encoding_rs::Encoding::ascii_valid_up_to(&bytes) + ENCODING_SAMPLE;
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample.min(bytes.len())], false);
    // The hint of a Western country makes Windows-1252 win where a few letters cannot tell.
    match detector.guess(Some(b"fr"), chardetng::Utf8Detection::Allow).decode(&bytes).0 {
        std::borrow::Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("the decoder borrows only UTF-8")
        }
        text => text.into_owned(),
    }
}

/// Names a `format` that is not read.
fn refusal(name: &str, format: &str) -> crate::Error {
    Place::of(name)
        .unreadable(format!("it is {format}; save the table as CSV, Excel, Parquet, ARFF or .npz"))
}

/// Rows of cells as CSV.
fn to_csv(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Records {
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
fn records_of(frame: &Frame) -> Records {
    let header = frame
        .columns
        .iter()
        .map(|column| if column.has_heading { column.name.as_str() } else { "" }.into());
    let row =
        |row| (0..frame.columns.len()).map(|column| frame.text(column, row)).collect::<Vec<_>>();
    let mut records = to_csv([header.collect()].into_iter().chain((0..frame.rows).map(row)));
    records.header = Some(records.spans.remove(0));
    records
}
