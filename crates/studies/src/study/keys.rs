//! The keys that name a row.

use super::Setting;
use super::address::NamedMetric;
use super::simulation::Trace;
use experiment::Experiment;
use results::table::Columns;

/// Adds key columns to a table.
pub trait Keys<R>: Sized {
    /// Adds the swept parameters.
    fn case<'a>(self, experiment: &Experiment, of: &impl Fn(R) -> &'a Setting) -> Self;
    /// Adds the swept parameters and the rule's name.
    fn rule<'a>(self, experiment: &Experiment, of: impl Fn(R) -> &'a Setting) -> Self;
    /// Adds the swept parameters, the rule's name if there are several, and k.
    fn setting<'a>(self, experiment: &Experiment, of: impl Fn(R) -> &'a Setting) -> Self;
    /// Adds p and the weights.
    fn metric<'a>(self, of: impl Fn(R) -> &'a NamedMetric) -> Self;
    /// Adds the setting and the metric.
    fn trace<'a>(self, experiment: &Experiment, of: impl Fn(R) -> &'a Trace<'a>) -> Self {
        self.setting(experiment, |row| of(row).setting).metric(|row| of(row).named)
    }
}

impl<R: Copy> Keys<R> for Columns<R> {
    fn case<'a>(self, experiment: &Experiment, of: &impl Fn(R) -> &'a Setting) -> Self {
        experiment.swept.iter().enumerate().fold(self, |table, (at, name)| {
            table.key(name, |row| of(row).case.parameters[at].clone())
        })
    }

    fn rule<'a>(self, experiment: &Experiment, of: impl Fn(R) -> &'a Setting) -> Self {
        self.case(experiment, &of).key("rule", |row| of(row).rule.name.as_str())
    }

    fn setting<'a>(self, experiment: &Experiment, of: impl Fn(R) -> &'a Setting) -> Self {
        let table = if experiment.compares_rules() {
            self.rule(experiment, &of)
        } else {
            self.case(experiment, &of)
        };
        table.key("k", |row| of(row).rule.k.label())
    }

    fn metric<'a>(self, of: impl Fn(R) -> &'a NamedMetric) -> Self {
        self.key("p", |row| of(row).p).key("weights", |row| of(row).weights.as_str())
    }
}
