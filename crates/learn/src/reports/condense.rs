//! The rows that the nearest-neighbour rule needs.

use super::text::{aligned, quoted, rate};
use super::{Input, Report};
use crate::{CondensingMethod, Criterion, NewRows, Rules, Transform};
use common::{Observer, Result, ensure};
use serde_json::json;

impl Input {
    /// Chooses rows, and tries them on the whole table. It finds their indices in the frame, in order.
    pub fn condense(
        &self,
        method: CondensingMethod,
        observer: &dyn Observer,
    ) -> Result<Report<Vec<usize>>> {
        let Self { data, table, .. } = self;
        let names = &table.schema.classes;
        let transform = Transform::fit(&self.distance, data)?;
        let (mut kept, fewest_possible) = method.choose(data, &transform, observer)?;
        observer.proceed()?;
        ensure!(!kept.is_empty(), "every row is outvoted by its neighbours, so none would be kept");
        let chosen = data.subset(&kept).label_sizes();
        kept.extend((0..data.rows()).filter(|&row| chosen[data.label_of(row)] == 0));
        kept.sort_unstable();
        let reference = data.subset(&kept);

        let mut ks = self.settings.k.clone().unwrap_or(vec![1]);
        ks.retain(|&k| k <= kept.len().min(data.fewest_others()));
        let mut errors = Vec::new();
        let mut cells = Vec::new();
        if !ks.is_empty() {
            let rules =
                Rules::new(data, self.settings.votes.unwrap_or_default(), &ks, Criterion::Error)?;
            let truths = &Vec::from_iter((0..data.rows()).map(|row| Some(data.label_of(row))));
            let whole = NewRows { points: data.points(), truths, groups: None };
            let answers = whole.classify(&reference, &transform, &rules, observer)?;
            for (k, error) in
                rules.ks.iter().zip(answers.iter().filter_map(|answers| answers.error))
            {
                errors.push(json!({ "k": k, "error_on_table": error.value }));
                cells.push([k.to_string(), rate(error.value)]);
            }
        }

        let mut text = format!("Kept {} of {} rows.", kept.len(), data.rows());
        match fewest_possible {
            Some(fewest) if fewest == kept.len() => text += " No selective subset is smaller.",
            Some(fewest) => {
                text += &format!(
                    " The search stopped early; the smallest subset has at least {fewest}."
                )
            }
            None => {}
        }
        let kept_whole = names.iter().zip(chosen).filter(|(_, chosen)| *chosen == 0);
        let kept_whole = Vec::from_iter(kept_whole.map(|(name, _)| name.clone()));
        if !kept_whole.is_empty() {
            text += &format!(
                "\nEvery row of {} is outvoted, so they are all kept, lest the class be lost.",
                quoted(&kept_whole)
            );
        }
        let by_class = names.iter().zip(data.label_sizes()).zip(reference.label_sizes());
        let by_class =
            by_class.map(|((name, all), kept)| [name.clone(), all.to_string(), kept.to_string()]);
        text += &format!("\n\n{}", aligned(&["class", "rows", "kept"], by_class));
        if !cells.is_empty() {
            text += "\n\nTheir error on this table, which chose them; for new rows, evaluate them on a test table:\n";
            text += &aligned(&["k", "error"], cells);
        }
        let json = json!({
            "method": method,
            "kept": kept.len(),
            "kept_by_class": reference.label_sizes(),
            "fewest_possible": fewest_possible,
            "classes_kept_whole": kept_whole,
            "rules": errors,
        });
        let mut rows =
            Vec::from_iter(kept.iter().map(|&row| table.rows.indices[data.given_row(row)]));
        rows.sort_unstable();
        Ok(self.report(rows, json, text))
    }
}
