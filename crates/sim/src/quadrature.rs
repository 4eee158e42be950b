//! Gauss–Legendre rules.

use gauss_quad::GaussLegendre;

/// The nodes and weights of the rule of this order on [0, 1].
pub(crate) fn gauss_legendre(order: usize) -> Vec<(f64, f64)> {
    let rule = GaussLegendre::new(order.try_into().expect("a rule has a node"));
    rule.iter().map(|(node, weight)| (0.5 + 0.5 * node, 0.5 * weight)).collect()
}
