//! Why there may be no H, and why it may give no best weights.

use crate::law::MAX_EXACT_K;

/// Why a problem has no matrix H.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCurvature {
    /// The problem is discrete.
    #[error("H needs densities, and the problem is discrete")]
    Discrete,
    /// The problem is known only by its samples.
    #[error(
        "H needs the densities' derivatives, and this problem has only a sampler and posteriors"
    )]
    Sampled,
    /// A density has a jump or a kink.
    #[error("H needs second derivatives, and a density may have a jump or a kink")]
    Rough,
    /// A density, such as √x₁, rises too steeply from a face of its box.
    #[error("H needs the densities' slopes at the faces of the box, and one is infinite")]
    Steep,
    /// The integral does not converge.
    #[error("the integral for H does not converge where the density f nears zero")]
    Divergent,
    /// A narrow feature, which may hold most of H, could not be integrated.
    #[error("a density has a peak, ridge or step that is too narrow for H to be integrated")]
    Unresolved,
    /// Most of the integral lies where points cannot be put, or where too few fall.
    #[error("most of H lies so far out in the tails that it cannot be integrated")]
    Remote,
    /// H, which shrinks as 2⁻ᵏ, is not computed for so many neighbours.
    #[error("H is computed only for k up to {MAX_EXACT_K}")]
    TooManyNeighbours,
}

/// The signs of H's eigenvalues. One that lies within the numerical error counts as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definiteness {
    /// All are positive.
    Positive,
    /// All are negative.
    Negative,
    /// Both signs occur.
    Indefinite,
    /// Some are zero, and the others share a sign.
    Singular,
    /// All are zero.
    Zero,
    /// The error hides the sign of some, and is too large for them to be called zero.
    Undetermined,
}

impl std::fmt::Display for Definiteness {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Positive => "positive definite",
            Self::Negative => "negative definite",
            Self::Indefinite => "indefinite",
            Self::Singular => "singular",
            Self::Zero => "zero",
            Self::Undetermined => "of undetermined sign",
        })
    }
}

/// Why no matrix A minimises c₂.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoBestWeights {
    /// H is negative definite.
    #[error(
        "H is negative definite, so no best weights exist: stretching any direction lowers c2 \
         without limit"
    )]
    Negative,
    /// H has eigenvalues of both signs.
    #[error(
        "H is indefinite, so no best weights exist: shrinking a direction in which H is negative \
         lowers c2 without limit"
    )]
    Indefinite,
    /// H has a zero eigenvalue.
    #[error(
        "H is singular to within its numerical error, so no best weights exist: whatever the \
         weights, shrinking one direction further lowers c2"
    )]
    Singular,
    /// H is zero.
    #[error("H is zero, so no best weights exist: its term of c2 is zero for all of them")]
    Zero,
    /// H is positive definite, but a box's faces make c₂ negative at another p.
    #[error(
        "no metric is best: at some p the faces make c2 negative, and it then falls without limit"
    )]
    Unbounded,
    /// H is not known well enough.
    #[error(
        "H is of undetermined sign, so no best weights can be given: its least eigenvalue is \
         smaller than its numerical error"
    )]
    Undetermined,
}
