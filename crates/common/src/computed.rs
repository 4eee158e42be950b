//! A computed number and its numerical error.

/// A computed number and its numerical error.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Computed {
    /// The best guess.
    pub value: f64,
    /// How far off it may be. Where the method is randomised, this is four standard errors.
    pub error: f64,
}

impl Computed {
    /// Exactly zero.
    pub const ZERO: Self = Self { value: 0.0, error: 0.0 };
    /// No number.
    pub const NAN: Self = Self { value: f64::NAN, error: f64::NAN };

    /// The value, down to the place of the error's first digit.
    pub fn digits(&self) -> String {
        let [first, last] = [self.value.abs(), self.error].map(|size| libm::log10(size).floor());
        match self.value {
            value if !(self.error > 0.0 && value.is_finite()) => value.to_string(),
            _ if first < last => "0".into(),
            value if first >= -4.0 && last <= 0.0 => {
                format!("{value:.*}", (-last).min(17.0) as usize)
            }
            value => format!("{value:.*e}", (first - last).min(16.0) as usize),
        }
    }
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
        match self.error {
            0.0 => out.write_str(&self.digits()),
            error => write!(out, "{} ± {error:.0e}", self.digits()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_digits_that_the_error_supports_are_shown() {
        for (value, error, shown) in [
            (0.100_273_4, 3.2e-5, "0.10027 ± 3e-5"),
            (-2.866_515e-19, 4e-22, "-2.867e-19 ± 4e-22"),
            (123_456.7, 300.0, "1.235e5 ± 3e2"),
            (-1e-17, 2e-14, "0 ± 2e-14"),
            (1.5, 0.0, "1.5"),
        ] {
            assert_eq!(Computed { value, error }.to_string(), shown);
        }
    }
}
