//! The `[figure.NAME]` tables.

use crate::{Checked, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How one figure is drawn. Any text may hold formulas between dollar signs, such as `$R_m - R^*$`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [figure.NAME] table")]
pub struct FigureStyle {
    /// The heading. "" leaves it out.
    pub title: Option<String>,
    /// The heading of each panel, in order.
    pub panel_titles: Vec<String>,
    /// What the horizontal axis is called.
    pub x_label: Option<String>,
    /// What the vertical axis is called.
    pub y_label: Option<String>,
    /// How the horizontal axis is spaced.
    pub x_scale: Option<AxisScale>,
    /// How the vertical axis is spaced.
    pub y_scale: Option<AxisScale>,
    /// The two ends of the horizontal axis.
    pub x_range: Option<Vec<f64>>,
    /// The two ends of the vertical axis.
    pub y_range: Option<Vec<f64>>,
    /// The curves to keep, each by a part of its name, such as "k = 5".
    pub series: Vec<String>,
    /// New words for the legend, such as `{ "m = 100" = "small" }`.
    pub labels: BTreeMap<String, String>,
}

/// How an axis is spaced.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AxisScale {
    /// Evenly.
    Linear,
    /// By ratios.
    Log,
}

impl FigureStyle {
    pub(super) fn check(&self, key: &str) -> Checked<()> {
        for (axis, range, scale) in
            [("x", &self.x_range, self.x_scale), ("y", &self.y_range, self.y_scale)]
        {
            let Some(range) = range else { continue };
            let key = format!("{key}.{axis}_range");
            require!(
                range.len() == 2 && range[0] < range[1],
                key,
                "give two ends, the lower first"
            );
            require!(
                scale != Some(AxisScale::Log) || range[0] > 0.0,
                key,
                "a log axis must start above 0"
            );
        }
        Ok(())
    }
}
