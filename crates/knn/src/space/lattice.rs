//! The shortest of a vector's lattice shifts, by Schnorr and Euchner's enumeration.
//!
//! A shift's image is w = Σ c_j b_j = Σ y_j b*_j, where y_j = c_j + Σ_{i>j} μ_ji c_i. The c_j are
//! fixed from the last to the first. Hölder's inequality, |w · u| ≤ ‖w‖_p ‖u‖_q, prunes the search,
//! for u each b*_j, each row of B⁻¹, and the part of w fixed so far.

use super::norm::Norm;
use super::reduction::ReducedBasis;
use crate::matrix::{apply, product};
use nalgebra::DMatrix;

/// The most coordinates that a lattice may couple. The search for a shift is exponential in them.
const MOST_AXES: usize = 32;
/// A lattice is refused if a typical distance takes more steps than this: about 0.1 s.
const MOST_STEPS: u64 = 200_000;
/// Bounds are loosened by this factor, for rounding.
const SLACK: f64 = 1.0 + 1e-9;
/// Along a line of more shifts than this to each side, a ternary search beats trying them all.
const LONG_LINE: f64 = 16.0;

type ShortVector = [f64; MOST_AXES];

/// The shifts of a set of coordinates that the weight matrix couples.
#[derive(Debug)]
pub struct ShiftLattice {
    norm: Norm,
    weights: DMatrix<f64>,
    /// The reduced basis before weighting.
    pub shifts: DMatrix<f64>,
    /// B⁻¹A, which takes an offset to its coefficients c.
    coefficients: DMatrix<f64>,
    basis: ReducedBasis,
    levels: Vec<BasisLevel>,
    /// The largest ‖w‖_2 / ‖w‖_p.
    euclidean_ratio: f64,
    /// Half the shortest shift's norm, or a lower bound.
    pub radius: f64,
}

/// What prunes the choice of one c_j.
#[derive(Debug)]
struct BasisLevel {
    /// ‖b*_j‖².
    square: f64,
    /// The largest |y_j| / ‖w‖_p.
    y_ratio: f64,
    /// The largest |c_j| / ‖w‖_p.
    c_ratio: f64,
}

impl ShiftLattice {
    /// `None` if distances would be too costly.
    pub fn new(norm: Norm, weights: DMatrix<f64>, periods: &[f64]) -> Option<Self> {
        let n = periods.len();
        if n > MOST_AXES {
            return None;
        }
        let sides = DMatrix::from_diagonal(&periods.to_vec().into());
        let basis = ReducedBasis::reduced(&product(&weights, &sides))?;
        let inverse = basis.vectors.clone().lu().try_inverse()?;
        let level = |j| {
            let square = basis.orthogonal.column(j).norm_squared();
            let y_ratio = norm.dual().of(basis.orthogonal.column(j).as_slice()) / square;
            BasisLevel {
                square,
                y_ratio,
                c_ratio: norm.dual().of(inverse.row(j).transpose().as_slice()),
            }
        };
        let mut lattice = Self {
            norm,
            shifts: product(&sides, &basis.change),
            coefficients: product(&inverse, &weights),
            levels: (0..n).map(level).collect(),
            euclidean_ratio: libm::pow(n as f64, 0.5 - 1.0 / norm.p()).max(1.0),
            radius: 0.0,
            weights,
            basis,
        };
        lattice.radius = lattice.shortest_shift() / 2.0;
        lattice.is_affordable(periods).then_some(lattice)
    }

    /// Moves `offset` to its shortest shift, if that is shorter than `limit`.
    pub fn shorten(&self, offset: &mut [f64], limit: f64) {
        // Opposite offsets take the same steps, so their distances agree to the last bit.
        if offset.iter().find(|x| **x != 0.0).is_some_and(|x| *x < 0.0) {
            offset.iter_mut().for_each(|x| *x = -*x);
        }
        let image = &mut [0.0; MOST_AXES][..offset.len()];
        apply(self.weights.as_slice(), offset, image);
        // No norm exceeds the first, which is cheap.
        if Norm::One.of(image) <= self.radius {
            return;
        }
        let length = self.norm.of(image);
        if length > self.radius {
            let mut search = ShiftSearch::new(self, offset, length.min(limit * SLACK), u64::MAX);
            search.run();
            let shortest = search.shortest;
            offset.copy_from_slice(&shortest[..offset.len()]);
        }
    }

    fn length(&self, offset: &[f64]) -> f64 {
        let image = &mut [0.0; MOST_AXES][..offset.len()];
        apply(self.weights.as_slice(), offset, image);
        self.norm.of(image)
    }

    fn shortest_shift(&self) -> f64 {
        let origin = vec![0.0; self.levels.len()];
        let lengths = self.shifts.column_iter().map(|shift| self.length(shift.as_slice()));
        let mut search =
            ShiftSearch::new(self, &origin, lengths.fold(f64::MAX, f64::min), MOST_STEPS);
        search.skips_origin = true;
        if search.run() {
            return search.least;
        }
        // In a shift, the last c_j that is not zero equals y_j and is at least 1 in size.
        let bounds = self.levels.iter().map(|level| 1.0 / level.y_ratio.min(level.c_ratio));
        bounds.fold(f64::MAX, f64::min) / SLACK
    }

    /// Tries a few offsets that are spread over the torus.
    fn is_affordable(&self, periods: &[f64]) -> bool {
        // A few offsets show the order of magnitude, which is all that matters.
        const TRIALS: u64 = 8;
        let mut steps = TRIALS * MOST_STEPS;
        let mut turns = (1..).map(|i| (f64::from(i * i) * std::f64::consts::SQRT_2).fract() - 0.5);
        (0..TRIALS).all(|_| {
            let offset: Vec<f64> = periods.iter().zip(&mut turns).map(|(a, b)| a * b).collect();
            let mut search = ShiftSearch::new(self, &offset, self.length(&offset), steps);
            let finished = search.run();
            steps = search.steps_left;
            finished
        })
    }
}

/// One enumeration of an offset's shifts.
struct ShiftSearch<'a> {
    lattice: &'a ShiftLattice,
    offset: &'a [f64],
    /// The offset's own coefficients, to which a shift adds the whole numbers `z`.
    start: ShortVector,
    z: ShortVector,
    /// The shortest shift so far, and its length.
    shortest: ShortVector,
    least: f64,
    /// Whether z = 0 is left out, as it is in seeking the lattice's own shortest shift.
    skips_origin: bool,
    steps_left: u64,
}

impl<'a> ShiftSearch<'a> {
    fn new(lattice: &'a ShiftLattice, offset: &'a [f64], least: f64, steps_left: u64) -> Self {
        let [mut start, mut shortest, z] = [[0.0; MOST_AXES]; 3];
        apply(lattice.coefficients.as_slice(), offset, &mut start[..offset.len()]);
        shortest[..offset.len()].copy_from_slice(offset);
        Self { lattice, offset, start, z, shortest, least, skips_origin: false, steps_left }
    }

    /// Whether the search finished within its steps.
    fn run(&mut self) -> bool {
        self.descend(self.offset.len() - 1, &[0.0; MOST_AXES], 0.0);
        self.steps_left > 0
    }

    /// Tries each c_j, given the later ones, whose part of w is `fixed` and has this `square` length.
    fn descend(&mut self, j: usize, fixed: &ShortVector, square: f64) {
        let lattice = self.lattice;
        let n = self.offset.len();
        let level = &lattice.levels[j];
        let later = (j + 1..n).map(|i| lattice.basis.mu[(j, i)] * (self.start[i] + self.z[i]));
        let centre = -self.start[j] - later.sum::<f64>();
        let span = self.least * SLACK * level.y_ratio;
        if j == 0 && span > LONG_LINE && lattice.norm != Norm::Two && !self.skips_origin {
            return self.search_line((centre - span).floor(), (centre + span).ceil());
        }
        let mut z = lanes::math::round(centre);
        let mut stride = 1f64.copysign(centre - z);
        while self.steps_left > 0 {
            self.steps_left -= 1;
            let y = z - centre;
            let reach = self.least * SLACK;
            let square = square + y * y * level.square;
            if y.abs() > reach * level.y_ratio || square > (reach * lattice.euclidean_ratio).powi(2)
            {
                return;
            }
            self.z[j] = z;
            if (self.start[j] + z).abs() <= reach * level.c_ratio {
                if j == 0 {
                    self.measure();
                } else if lattice.norm == Norm::Two {
                    self.descend(j - 1, fixed, square);
                } else {
                    let mut fixed = *fixed;
                    for (sum, entry) in fixed.iter_mut().zip(&lattice.basis.orthogonal.column(j)) {
                        *sum += y * entry;
                    }
                    if square <= reach * lattice.norm.dual().of(&fixed[..n]) {
                        self.descend(j - 1, &fixed, square);
                    }
                }
            }
            // Alternate sides, in order of distance from the centre.
            z += stride;
            stride = -stride - stride.signum();
        }
    }

    /// Finds the best first coefficient between two whole numbers. A norm is convex along a line.
    fn search_line(&mut self, mut low: f64, mut high: f64) {
        while low <= high && self.steps_left > 0 {
            self.steps_left -= 1;
            let third = ((high - low) / 3.0).floor();
            let [left, right] = [low + third, high - third].map(|z| {
                self.z[0] = z;
                self.measure()
            });
            // Nothing beyond the longer of the two is shorter than the other.
            if left < right { high -= third + 1.0 } else { low += third + 1.0 }
        }
    }

    /// Tries the present shift, and gives its length.
    fn measure(&mut self) -> f64 {
        if self.skips_origin && self.z.iter().all(|z| *z == 0.0) {
            return f64::INFINITY;
        }
        let n = self.offset.len();
        let mut shifted = [0.0; MOST_AXES];
        apply(self.lattice.shifts.as_slice(), &self.z[..n], &mut shifted[..n]);
        shifted.iter_mut().zip(self.offset).for_each(|(shift, x)| *shift += x);
        let length = self.lattice.length(&shifted[..n]);
        if length < self.least {
            self.least = length;
            self.shortest = shifted;
        }
        length
    }
}
