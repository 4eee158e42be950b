//! The hypotheses of Snapp and Venkatesh's Theorem 1.

use sim::boxes::{centre, halves, volume};
use sim::{Density, Interval, Problem, Support};

/// A hypothesis of Theorem 1, as it stands for one problem.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Hypothesis {
    /// What the theorem assumes.
    pub statement: String,
    /// Whether the problem satisfies it.
    pub holds: bool,
    /// How that is known.
    pub reason: String,
}

/// The search for the least value of f halves this many boxes at most, which takes milliseconds.
const MOST_SPLITS: usize = 1000;
/// Under this share of its mean, f is as good as zero: no sample has points enough to fill the gap.
const VANISHING: f64 = 1e-9;
/// Without a proof, the least value found must pass this share of the mean, as a search can miss.
const CLEARLY_POSITIVE: f64 = 1e-3;

const DENSITY: &str = "every class has a known density";
const SMOOTH: &str = "the densities are smooth";
const POSITIVE: &str = "the mixture f is bounded away from zero";
const NO_EDGES: &str = "the edges of the support contribute nothing";

fn judged(statement: &str, holds: bool, reason: impl Into<String>) -> Hypothesis {
    Hypothesis { statement: statement.to_owned(), holds, reason: reason.into() }
}

/// Checks each hypothesis but the last, which depends on the vote. A problem that fails the first
/// has no others.
pub fn of_problem(problem: &dyn Problem) -> Vec<Hypothesis> {
    let Some(density) = problem.density() else {
        let reason = match problem.support() {
            Support::Sampled => "the problem is known only by its sampler and its posteriors",
            _ => "the problem is discrete",
        };
        return vec![judged(DENSITY, false, reason)];
    };
    let smooth = if density.is_smooth_inside() {
        judged(SMOOTH, true, "they have no jump or kink")
    } else {
        judged(SMOOTH, false, "a density may have a jump, a kink or an infinite slope")
    };
    vec![judged(DENSITY, true, "the problem is continuous"), smooth, positivity(density)]
}

/// Checks the last hypothesis, given whether the faces add to c₂, if that is known.
pub fn of_edges(support: Support, faces_add: Option<bool>) -> Hypothesis {
    match (support, faces_add) {
        (Support::Torus(_), _) => judged(NO_EDGES, true, "a torus has no edges"),
        (Support::Space(_), _) => judged(NO_EDGES, true, "the support is all of space"),
        (_, Some(false)) => judged(NO_EDGES, true, "the term of the box's faces is zero here"),
        (_, Some(true)) => judged(NO_EDGES, false, "the box's faces add a term to c2"),
        (_, None) => judged(NO_EDGES, false, "a box's faces may add a term to c2"),
    }
}

/// Seeks the least value of f by branch and bound.
pub fn positivity(density: &dyn Density) -> Hypothesis {
    let (Support::Torus(sides) | Support::Box(sides)) = density.support() else {
        return judged(POSITIVE, false, "normal densities fall to zero in their tails");
    };
    let mean = 1.0 / volume(sides);
    let axes = density.varying_axes();
    let survey = |region: Vec<Interval>| Candidate {
        floor: density.enclose(&region).mixture().low,
        at_centre: density.joint_at(&centre(&region)).iter().sum(),
        region,
    };
    let mut boxes = vec![survey(sides.to_vec())];
    let mut least = boxes[0].at_centre;
    for _ in 0..MOST_SPLITS {
        // Floors are often all zero, and then the value at the centre leads to the minimum.
        let promise = |place: usize| boxes[place].floor.max(0.0) + boxes[place].at_centre;
        let open = (0..boxes.len()).filter(|&place| boxes[place].floor <= VANISHING * mean);
        let Some(next) = open.min_by(|&a, &b| promise(a).total_cmp(&promise(b))) else {
            let proved = boxes.iter().map(|it| it.floor).fold(f64::INFINITY, f64::min);
            // Rounding to two digits could add 5%.
            return judged(POSITIVE, true, format!("f is at least {:.1e}", 0.95 * proved));
        };
        let region = boxes.swap_remove(next).region;
        let share = |axis: usize| region[axis].width() / sides[axis].width();
        let axis = axes.iter().copied().max_by(|&a, &b| share(a).total_cmp(&share(b)));
        for half in halves(&region, axis.unwrap_or(0)).map(survey) {
            if half.at_centre <= VANISHING * mean {
                let place = Vec::from_iter(centre(&half.region).iter().map(|x| format!("{x:.3}")));
                let reason = format!("f all but vanishes near ({})", place.join(", "));
                return judged(POSITIVE, false, reason);
            }
            least = least.min(half.at_centre);
            boxes.push(half);
        }
    }
    let reason =
        format!("the least value of f that a search finds is {least:.1e}; it is not proved");
    judged(POSITIVE, least > CLEARLY_POSITIVE * mean, reason)
}

/// A box in which f may be least.
struct Candidate {
    region: Vec<Interval>,
    /// A lower bound on f there.
    floor: f64,
    at_centre: f64,
}
