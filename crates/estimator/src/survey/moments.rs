//! The tally of independent values.

use common::Estimate;

/// Running sums of a quantity less its first value, which keeps a constant's error at zero.
#[derive(Clone, Debug, Default)]
pub struct Moments {
    count: f64,
    first: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    /// Counts one more value.
    pub fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            self.first = value;
        }
        self.count += 1.0;
        self.sum += value - self.first;
        self.squares += (value - self.first).powi(2);
    }

    /// The mean of two values or more, with its standard error.
    pub fn mean(&self) -> Estimate {
        let shift = self.sum / self.count;
        let variance = (self.squares - shift * self.sum).max(0.0) / (self.count - 1.0);
        Estimate { value: self.first + shift, std_error: (variance / self.count).sqrt() }
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}
