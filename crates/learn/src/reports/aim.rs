//! What the user wants a rule chosen for.

use crate::Criterion;
use common::{Error, Result, ensure};
use knn::Costs;

/// The largest cost. Ratios past it would be lost in a vote's rounding.
const MAX_COST: f64 = 1e12;

/// What a rule is chosen for. By default it is the error, unless that hides behind a majority.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Aim {
    /// What to choose by; the decision follows [default: error, unless evaluate finds it hiding behind a majority]
    #[arg(long, value_name = "MEASURE")]
    pub choose_by: Option<Criterion>,

    /// Choose and decide by costs: ill=5 for a missed row of a class, ill:well=5 for one mistake
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub costs: Vec<String>,
}

impl Aim {
    /// The criterion for a table with these classes, if the user has chosen one.
    pub fn criterion(&self, classes: &[String]) -> Result<Option<Criterion>> {
        if self.costs.is_empty() {
            return Ok(self.choose_by.clone());
        }
        ensure!(
            self.choose_by.is_none(),
            "choose either by a measure or by costs, and not by both"
        );
        let mut costs = Costs::zero_one(classes.len()).into_rows();
        for list in &self.costs {
            // A class's name may itself hold a comma.
            let each = || list.split(',').map(|entry| price(entry, classes)).collect();
            let prices = price(list, classes).map(|price| vec![price]).or_else(each).ok_or_else(|| {
                let names = super::text::quoted(classes);
                Error::unusable(format!(
                    "cannot read the costs {list}; give TRUE=COST or TRUE:DECIDED=COST, with a cost from 0 to \
                     {MAX_COST:e} and classes among {names}"
                ))
            })?;
            for (truth, wanted, cost) in prices {
                let decisions = (0..classes.len())
                    .filter(|&class| wanted.map_or(class != truth, |wanted| wanted == class));
                decisions.for_each(|decided| costs[decided][truth] = cost);
            }
        }
        ensure!(
            costs.iter().flatten().any(|cost| *cost > 0.0),
            "the costs make every mistake free"
        );
        Ok(Costs::new(costs).map(Criterion::Costs))
    }
}

/// The true class, the decided one if it is given, and the cost.
fn price(entry: &str, classes: &[String]) -> Option<(usize, Option<usize>, f64)> {
    let (names, cost) = entry.rsplit_once('=')?;
    let cost = cost.trim().parse().ok().filter(|cost| (0.0..=MAX_COST).contains(cost))?;
    let class = |name: &str| classes.iter().position(|class| class == name.trim());
    let pair = |(at, _)| Some((class(&names[..at])?, Some(class(&names[at + 1..])?), cost));
    class(names)
        .map(|truth| (truth, None, cost))
        .or_else(|| names.match_indices(':').find_map(pair))
}
