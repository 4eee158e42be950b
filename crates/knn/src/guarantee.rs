//! How far the deleted estimate can be from the true error, whatever the distribution.

/// Rogers and Wagner's (7), a bound on E(L̂ − L_m)² for the deleted estimate of any k-local rule:
/// (2k + ¼)/m + 2k √(2k + ¼) / m^(3/2) + k²/m².
pub fn deleted_mean_squared_error(k: usize, m: usize) -> f64 {
    let k = k as f64;
    let m = m as f64;
    let leading = (2.0 * k + 0.25) / m;
    leading + 2.0 * k / m * leading.sqrt() + (k / m) * (k / m)
}
