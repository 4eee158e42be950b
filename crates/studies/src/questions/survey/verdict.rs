//! How measurements become verdicts.

use crate::questions::prelude::*;

/// A claim of the survey. `place` is its equation or topic.
pub fn claim(place: &str, stated: &str, measured: String, margin: String, status: Status) -> Claim {
    let source =
        format!("Devroye and Wagner{}{place}", if place.starts_with('(') { " " } else { ": " });
    Claim::new(&source, stated, measured, margin, status)
}

/// The verdict on a limit, which a trend that ends at `last` can show but not prove.
pub fn illustrated_if<T>(shown: bool, last: &SampleRow<T>) -> Status {
    Status::illustrated_if(shown && last.is_large())
}

pub fn standard_errors(margin: f64) -> String {
    let side = if margin < 0.0 { " against" } else { "" };
    match margin.abs() {
        f64::INFINITY => "no sampling error".into(),
        size @ 10.0.. => format!("{size:.0} standard errors{side}"),
        size => format!("{size:.1} standard errors{side}"),
    }
}

/// By how many standard errors `first` exceeds `last`, however the two are correlated.
pub fn fall(first: Estimate, last: Estimate) -> f64 {
    Estimate { std_error: first.std_error + last.std_error, ..first }.sigmas_above(last.value)
}

/// The item with the least score, and that score. There must be an item.
pub fn least<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f64) -> (T, f64) {
    let scored = items.into_iter().map(|item| (item, score(item)));
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a study has at least one row")
}

/// An estimate, or just its value if every replicate gave the same.
pub fn shown(estimate: Estimate) -> String {
    if estimate.std_error < 1e-14 { short(estimate.value) } else { estimate.to_string() }
}

/// The verdict on convergence with probability one: the worst of the growing samples must come twice
/// as near to the limit. `distance` is a row's largest, and `side` says from what.
pub fn every_sample_converges<T>(
    place: &str,
    stated: &str,
    trends: Vec<SampleTrend<T>>,
    distance: fn(&SampleRow<T>) -> f64,
    side: &str,
) -> Claim {
    let shrinkage = |trend: SampleTrend<T>| distance(trend.first) / distance(trend.last);
    let (SampleTrend { first, last, .. }, factor) =
        least(trends, |trend| shrinkage(trend).min(f64::INFINITY));
    let measured = format!(
        "For {}, the worst of {} growing samples is {} {side} at m = {}, and {} at m = {}",
        first.trend_label(),
        first.samples().len(),
        short(distance(first)),
        first.m,
        short(distance(last)),
        last.m
    );
    let margin = if factor.is_finite() {
        format!("a factor of {}", short(factor))
    } else {
        "nothing is left".into()
    };
    claim(
        place,
        stated,
        measured,
        margin,
        illustrated_if(distance(first) > 2.0 * distance(last), last),
    )
}
