//! The signs of H's eigenvalues, which decide whether any weights are best.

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
