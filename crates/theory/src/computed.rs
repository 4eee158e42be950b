//! A computed number and its numerical error.

/// A computed number and its numerical error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Computed {
    /// The best guess.
    pub value: f64,
    /// How far off it may be. Where the method is randomised, this is four standard errors.
    pub error: f64,
}

impl Computed {
    pub(crate) const ZERO: Self = Self { value: 0.0, error: 0.0 };
    pub(crate) const NAN: Self = Self { value: f64::NAN, error: f64::NAN };
}

impl std::ops::Add for Computed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, error: self.error + other.error }
    }
}

impl std::ops::Mul<f64> for Computed {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { value: self.value * factor, error: self.error * factor.abs() }
    }
}

/// Shows the digits that the error supports, such as `0.10027 ± 3e-5`.
impl std::fmt::Display for Computed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let places = -libm::log10(self.error).floor();
        let places = places.clamp(0.0, 15.0) as usize;
        write!(out, "{:.places$} ± {:.0e}", self.value, self.error)
    }
}
