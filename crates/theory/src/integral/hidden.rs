//! What the densities may do in a cell that their values at its nodes do not show.

use super::chart::Region;
use super::{Task, halves, normal};
use sim::{Enclosure, Interval};

/// Nodes can be trusted where the bound on the bend is within this multiple of the rise they saw.
const TRUSTED: f64 = 256.0;

/// A jump or kink that the nodes saw makes an error of more than this share of rise × volume.
const VISIBLE: f64 = 1e-3;
/// A class below this prior is searched as if it had this prior, since costs can make it count.
const RARE: f64 = 0.01;

/// A reason to halve a cell.
#[derive(Clone, Copy)]
pub(super) struct Suspicion {
    pub axis: usize,
    /// The relative error that a narrow feature could cause if the cell stays whole. It ranks the
    /// cell among the others. A cell that is suspect for another reason has 0, and is halved at once.
    pub doubt: f64,
}

/// `cuts` lists the axes that can be halved, with the cell's share of each. `joint` has each g_c at
/// the nodes, and `mass_errors` the error of its integral.
pub(super) fn suspicion(
    task: Task,
    sides: &[Interval],
    cuts: &[(usize, f64)],
    joint: &[Vec<f64>],
    mass_errors: &[f64],
) -> Option<Suspicion> {
    match &task.chart.region {
        Region::Normal { components, .. } => components.iter().find_map(|component| {
            let core = |axis| normal::span(component, axis, 6.0);
            let meets = |a: usize| core(a).low < sides[a].high && sides[a].low < core(a).high;
            let &(axis, _) = cuts.iter().find(|&&(a, _)| sides[a].width() > core(a).width())?;
            (0..sides.len()).all(meets).then_some(Suspicion { axis, doubt: 0.0 })
        }),
        Region::Box { whole, axes, smooth, .. } => {
            let density = task.chart.problem.density()?;
            let place = |sides: &[Interval]| {
                let mut region = whole.to_vec();
                axes.iter().zip(sides).for_each(|(&axis, side)| region[axis] = *side);
                region
            };
            let region = place(sides);
            let seen = || joint.iter().map(|values| range(values));
            if task.chart.narrow {
                let bend = |sides: &[Interval]| density.relief(&place(sides), &place(sides)).bend;
                let relief = density.relief(&region, &region);
                if relief.smooth && relief.bend > TRUSTED * seen().sum::<f64>() {
                    let character = task.integrand.character();
                    let height = match character.curved {
                        true => density.relief(&region, whole).bend,
                        false => relief.rise.min(relief.bend),
                    };
                    let doubt = (height * volume(&region)).min(1.0);
                    if doubt > character.tolerance {
                        return best_cut(sides, cuts, bend).map(|axis| Suspicion { axis, doubt });
                    }
                }
            }
            let emphasis = |class: usize| (RARE / density.priors()[class]).max(1.0);
            let rise = |enclosure: Enclosure| {
                let classes = || enclosure.joint.iter().enumerate();
                let high: f64 = classes().map(|(class, g)| emphasis(class) * g.high).sum();
                high - classes().map(|(class, g)| emphasis(class) * g.low).sum::<f64>()
            };
            let enclosure = density.enclose(&region);
            let hides = |(class, seen): (usize, f64)| {
                enclosure.joint[class].width() > 4.0 * seen + 0.01 / emphasis(class) / volume(whole)
            };
            if seen().enumerate().any(hides) {
                let rise = |sides: &[Interval]| rise(density.enclose(&place(sides)));
                return best_cut(sides, cuts, rise).map(|axis| Suspicion { axis, doubt: 0.0 });
            }
            if *smooth || enclosure.smooth {
                return None;
            }
            // A jump that is lower than the range of its background shows only as roughness.
            let unseen = |(class, mass_error): (usize, &f64)| {
                let most = enclosure.joint[class].width() * volume(&region);
                if *mass_error < VISIBLE * most { most * task.importance[class] } else { 0.0 }
            };
            let doubt = mass_errors.iter().enumerate().map(unseen).sum::<f64>().min(1.0);
            let roughness = |sides: &[Interval]| match density.enclose(&place(sides)) {
                enclosure if enclosure.smooth => 0.0,
                enclosure => rise(enclosure),
            };
            let axis = (doubt > 0.0).then(|| best_cut(sides, cuts, roughness))??;
            Some(Suspicion { axis, doubt })
        }
        Region::Atoms(_) => None,
    }
}

/// The cut that lowers `bound` most, or among equals the one across the widest side.
fn best_cut(
    sides: &[Interval],
    cuts: &[(usize, f64)],
    bound: impl Fn(&[Interval]) -> f64,
) -> Option<usize> {
    let looseness = |&(axis, share): &(usize, f64)| {
        // The cap lets one finite half count as progress.
        let total: f64 = halves(sides, axis).iter().map(|half| bound(half).min(1e300)).sum();
        (axis, libm::log(total) - 0.05 * libm::log(share))
    };
    cuts.iter().map(looseness).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(axis, _)| axis)
}

fn range(values: &[f64]) -> f64 {
    let highest = values.iter().copied().fold(0.0, f64::max);
    highest - values.iter().copied().fold(highest, f64::min)
}

fn volume(region: &[Interval]) -> f64 {
    region.iter().map(Interval::width).product()
}
