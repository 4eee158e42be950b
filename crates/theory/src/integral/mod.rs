//! Integrals over a problem's support, each with its numerical error.

mod adaptive;
mod domain;
mod integrand;
mod quadrature;
mod randomised;
mod trapezoid;

pub(crate) use domain::{Domain, halves, volume};
pub(crate) use integrand::{
    Demands, Evaluate, Integral, Integrand, worst_costs, worst_ratio, worst_risk,
};

pub(crate) use randomised::{REPLICATES, lattice_coordinate, summarise};

use domain::Region;
use quadrature::Quadrature;
use randomised::Source;

/// Tries each method that suits the problem, until one is precise, and keeps the best.
pub(crate) fn integrate(domain: &Domain, integrand: &dyn Integrand) -> Integral {
    let worst = worst_risk(domain.problem.priors(), integrand.costs()).max(f64::MIN_POSITIVE);
    let importance = Vec::from_iter(worst_costs(integrand.costs()).iter().map(|cost| cost / worst));
    let quadrature = Quadrature { domain, integrand, importance: &importance };
    let demands @ Demands { has_kinks, reads_curvature, is_random, .. } = integrand.demands();
    let dimension = domain.dimension();
    let only = |source| quadrature.with_all_errors(randomised::integrate(quadrature, source));
    let (sides, source, smooth_torus) = match &domain.region {
        Region::Atoms(points) => return only(Source::Atoms(points)),
        Region::Sampled => return only(Source::Sampler),
        Region::Cube { chart, sides } => match (Source::Uniform { sides, periodic: false }) {
            source if chart.may_hide_jumps() => return only(source),
            source => (sides, source, false),
        },
        Region::Normal { sides, components } => (sides, Source::Normal(components), false),
        Region::Box { sides, periodic, smooth, .. } => {
            (sides, Source::Uniform { sides, periodic: *periodic }, *periodic && *smooth)
        }
    };
    let fixed_nodes = demands.suits_fixed_nodes(domain);
    if fixed_nodes && reads_curvature && domain.narrow {
        // Missing mass would not betray the other methods.
        return quadrature.with_all_errors(adaptive::integrate(quadrature, sides));
    }
    let trapezoid = || trapezoid::integrate(quadrature, sides);
    let adaptive = || adaptive::integrate(quadrature, sides);
    let lattice = || randomised::integrate(quadrature, source);
    let sampler = || randomised::integrate(quadrature, Source::Sampler);
    // Each method, whether it suits, and the error of an earlier one that makes it needless. That is
    // about the least error that the method itself reaches within its budget.
    let methods: [(&dyn Fn() -> Integral, bool, f64); 5] = [
        (
            &trapezoid,
            fixed_nodes && (dimension == 0 || (smooth_torus && !has_kinks && !domain.narrow)),
            0.0,
        ),
        (&adaptive, fixed_nodes && dimension > 0 && (dimension == 1 || !has_kinks), 1e-7),
        (&lattice, true, 1e-6),
        (&adaptive, fixed_nodes && dimension > 1 && has_kinks, 1e-4),
        (&sampler, matches!(domain.region, Region::Box { .. }), if is_random { 0.1 } else { 2e-3 }),
    ];
    let mut best: Option<(f64, Integral)> = None;
    for (method, suits, needless_below) in methods {
        if suits && best.as_ref().is_none_or(|(error, _)| *error > needless_below) {
            let integral = quadrature.with_all_errors(method());
            let error = integral.relative_error(integrand).max(quadrature.missing_mass(&integral));
            best = best.filter(|(least, _)| *least <= error).or(Some((error, integral)));
        }
    }
    best.expect("a lattice suits every continuous problem").1
}
