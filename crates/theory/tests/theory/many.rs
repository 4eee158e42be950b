//! Many votes together, with quick effort, against each alone.

use crate::*;
use nalgebra::DMatrix;
use theory::{Effort, Theory};

/// Of the 24 comparisons, 16 are of random results. Each fails at most once in 900 times.
#[test]
fn votes_get_together_what_they_get_alone() {
    let problems: [Box<dyn Problem>; 3] = [
        Box::new(formulas::in_unit_box(2, "exp(2*x1 + 0.5*x1*x2)", "1.3 + cos(4*x2 + x1)")),
        Box::new(normals::spherical(4, &[(0.5, 0.0, 1.0), (0.5, 1.0, 2.0)])),
        Box::new(tables::experiment("plane").0),
    ];
    let votes = Vec::from_iter((1..=60).rev().map(|k| Vote::majority(k, Ties::Nearest)));
    for problem in problems {
        let costs = Costs::zero_one(problem.classes());
        let n = problem.dimension();
        let theory = Theory::new(&*problem, &costs, Effort::Quick);
        let together = theory.predictions(&votes);
        for place in [59, 56, 31, 0] {
            let alone = &theory.predictions(&votes[place..=place])[0];
            let together = &together[place];
            assert_covers(alone.limit_risk + together.limit_risk * -1.0, 0.0, 3e-3);
            let [first, second] = [alone, together]
                .map(|it| it.predicted().unwrap().c2(2.0, &DMatrix::identity(n, n)));
            assert_covers(first + second * -1.0, 0.0, 3.0 * first.value.abs());
        }
    }
}
