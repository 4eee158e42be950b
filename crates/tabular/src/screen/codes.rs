//! Numbers such as −999 that stand for "no value", and would set their column's scale.

use crate::encoding::{Coding, Summary};
use crate::error::{Place, Result, argument};
use crate::{Encoding, Rows};

/// A code lies at least this many times the range of the other values away from them.
const REMOTENESS: f64 = 2.0;

/// Whether programs and people write a number in place of a missing one. An honest outlier is not.
fn is_code(value: f64) -> bool {
    let size = value.abs();
    let digits = || size.to_string().replace('.', "");
    let is_repeated = |digit| {
        let digits = digits();
        let run = digits.trim_start_matches(digit).len();
        // 999, 99.9, 9998, and the −999.25 of well logs.
        digits.len() >= 2
            && (run == 0
                || (digits.len() >= 3 && ["7", "8", "25"].contains(&&digits[digits.len() - run..])))
    };
    let type_limits =
        [32767.0, 32768.0, 65535.0, 2_147_483_647.0, 2_147_483_648.0, 4_294_967_295.0];
    size >= 1e20
        || type_limits.contains(&size)
        || (size >= 99.0
            && (is_repeated('9') || (size >= 777.0 && (is_repeated('8') || is_repeated('7')))))
        || (value <= -100.0 && digits().trim_end_matches('0') == "1")
}

/// Stops if a feature of these rows, which `summaries` describe, holds a code far from its other
/// values. Those include the reference rows' that the `encoding` knows.
pub fn ask_about_codes(
    rows: &Rows,
    encoding: &Encoding,
    summaries: &[Summary],
    kept: &[String],
) -> Result<()> {
    let (width, owners) = (encoding.dimension(), encoding.owners());
    let mut found: Vec<(&str, f64, usize)> = Vec::new();
    for (feature, summary) in summaries.iter().enumerate() {
        let source = &encoding.sources[owners[feature]];
        if source.coding != Coding::Numbers
            || kept.contains(&source.name)
            || !(is_code(summary.least) || is_code(summary.most))
        {
            continue;
        }
        let values = (feature..rows.points.len()).step_by(width).map(|at| rows.points.get(at));
        let known = encoding.summaries[feature];
        let reference =
            [known.least, known.mean, known.most].into_iter().filter(|_| known != *summary);
        let mut sorted: Vec<f64> =
            values.clone().chain(reference).filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        let Some((first, last)) = sorted
            .iter()
            .position(|value| !is_code(*value))
            .zip(sorted.iter().rposition(|value| !is_code(*value)))
        else {
            continue;
        };
        let (least, most) = (sorted[first], sorted[last]);
        let reach = REMOTENESS * (most - least);
        // Two values are a code and something, or just two values.
        let is_remote = |value: &&f64| {
            last - first >= 2
                && (**value < least - reach
                    || **value > most + reach
                    || (**value < 0.0 && least >= 0.0))
        };
        for &code in sorted[..first].iter().chain(&sorted[last + 1..]).filter(is_remote) {
            found.extend(
                values
                    .clone()
                    .position(|value| value == code)
                    .map(|row| (source.name.as_str(), code, row)),
            );
        }
    }

    let Some(&(column, code, row)) = found.first() else { return Ok(()) };
    let spelt = |code: f64| if code.abs() < 1e15 { code.to_string() } else { format!("{code:e}") };
    // A code above zero may be an honest value in another column.
    let flag = |&(column, code, _): &(&str, f64, usize)| match code <= -999.0 {
        true => format!("--missing={}", spelt(code)),
        false => format!("--missing {}", argument(&format!("{column}={}", spelt(code)))),
    };
    let mut flags: Vec<String> = found.iter().map(flag).collect();
    flags.sort_unstable();
    flags.dedup();
    let mut columns: Vec<&str> = found.iter().map(|found| found.0).collect();
    columns.dedup();
    Err(Place::of(&rows.name).line(rows.lines[row]).column(column).ambiguous(format!(
        "{} is far from the other values, and looks like a code for a missing one; give {} --drop-incomplete to \
         leave such rows out, or the same without --drop-incomplete to fill them in, or --keep {} if it is real",
        spelt(code),
        flags.join(" "),
        argument(&columns.join(","))
    )))
}
