//! A report as Python gets it.

use common::{Error, Result};
use serde::Serialize;

/// A report's text and its JSON.
pub type Shown = (String, String);

pub fn shown(report: &(impl ToString + Serialize)) -> Result<Shown> {
    Ok((report.to_string(), json(report)?))
}

pub fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::unusable)
}
