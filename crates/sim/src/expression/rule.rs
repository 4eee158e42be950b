//! Nodes and weights for a mean over a box.

use crate::quadrature::gauss_legendre;
use crate::{Generator, Interval};
use lanes::{LANES, Lanes, lanes};
use rand::RngExt;

/// The number of nodes in a lattice rule. It is prime, and just fills four batches.
const LATTICE_NODES: usize = 127;
/// Korobov's multiplier. It generates every non-zero residue, so no two axes repeat or mirror.
const MULTIPLIER: usize = 29;

pub(super) enum Rule {
    /// Every combination of these nodes and weights, one list for each axis.
    Product(Vec<Vec<(f64, f64)>>),
    /// A randomly shifted lattice under the tent map, with this step along each axis.
    Lattice(Vec<usize>),
}

impl Rule {
    /// The fine (`level` 0) or coarse (1) rule for a small box with this many axes.
    pub fn across(axes: usize, level: usize) -> Self {
        // Each fine rule fills a whole number of batches, or nearly so.
        const ORDERS: [[usize; 2]; 5] = [[1, 1], [32, 19], [8, 5], [5, 4], [4, 3]];
        match ORDERS.get(axes) {
            Some(orders) => Self::Product(vec![gauss_legendre(orders[level]); axes]),
            None => {
                let steps =
                    std::iter::successors(Some(1), |z| Some(z * MULTIPLIER % LATTICE_NODES));
                Self::Lattice(steps.take(axes).collect())
            }
        }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        match self {
            Self::Product(lines) => lines.iter().map(Vec::len).product(),
            Self::Lattice(_) => LATTICE_NODES,
        }
    }

    /// A fresh randomisation, for [`place`](Self::place).
    pub fn shift(&self, random: &mut Generator) -> Vec<f64> {
        match self {
            Self::Product(_) => Vec::new(),
            Self::Lattice(steps) => steps.iter().map(|_| random.random()).collect(),
        }
    }

    /// Moves `x`, along `axes`, to one batch of the nodes in `region`, and gives their weights.
    pub fn place(
        &self,
        batch: usize,
        shift: &[f64],
        region: &[Interval],
        axes: &[usize],
        x: &mut [Lanes],
    ) -> Lanes {
        let first = batch * LANES;
        let count = self.len();
        let mut weights = lanes!(|i| f64::from(first + i < count));
        match self {
            Self::Product(lines) => {
                let mut stride = 1;
                for (line, &axis) in lines.iter().zip(axes) {
                    // Counting spares a division in every lane.
                    let (mut index, mut repeats) = (first / stride % line.len(), first % stride);
                    for i in 0..LANES {
                        x[axis][i] = region[axis].at(line[index].0);
                        weights[i] *= line[index].1;
                        repeats += 1;
                        if repeats == stride {
                            (index, repeats) =
                                (if index + 1 < line.len() { index + 1 } else { 0 }, 0);
                        }
                    }
                    stride *= line.len();
                }
                weights
            }
            Self::Lattice(steps) => {
                for ((step, shift), &axis) in steps.iter().zip(shift).zip(axes) {
                    let step = *step as f64 / count as f64;
                    x[axis] = lanes!(|i| {
                        let turns = (first + i) as f64 * step + shift;
                        region[axis].at(2.0 * (turns - lanes::math::round(turns)).abs())
                    });
                }
                weights / count as f64
            }
        }
    }
}
