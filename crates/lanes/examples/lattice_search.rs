//! Finds the generating vector in `src/lattice.rs`, one component at a time.
//!
//! Each component minimises the worst-case error for periodic functions with square-integrable
//! mixed derivatives, over every power of two from 2⁵ to 2²² points at once (Cools, Kuo and
//! Nuyens 2006).

#![expect(clippy::print_stdout)]

use rand::RngExt;
use std::f64::consts::PI;

const COMPONENTS: usize = 96;
const LEVELS: std::ops::RangeInclusive<u32> = 5..=22;

/// 2π²·B₂ at the point's coordinate.
fn kernel(point: usize, component: u32) -> f64 {
    let x = f64::from((point as u32).reverse_bits().wrapping_mul(component)) / (1u64 << 32) as f64;
    2.0 * PI * PI * (x * x - x + 1.0 / 6.0)
}

/// The sum over levels of the logarithm of the squared error that `component` adds.
fn badness(products: &[f64], component: u32, top_level: u32) -> f64 {
    let mut sum = 0.0;
    let mut done = 0;
    let added_error = |level: u32| {
        sum += (done..1 << level).map(|i| products[i] * kernel(i, component)).sum::<f64>();
        done = 1 << level;
        libm::log(sum / done as f64)
    };
    (*LEVELS.start()..=top_level).map(added_error).sum()
}

fn main() {
    let mut random = common::stream(0, &[]);
    let mut products = vec![1.0; 1 << LEVELS.end()];
    for index in 0..COMPONENTS {
        // Low bits decide the small lattices, so each round keeps the best and varies higher bits.
        let mut best = vec![1];
        let mut fixed_bits = 1;
        let rounds: &[_] = if index == 0 { &[] } else { &[(12, 2048), (16, 32), (19, 8), (22, 8)] };
        for &(level, variants) in rounds {
            let mut tried = Vec::new();
            for low in best.iter().flat_map(|low| std::iter::repeat_n(low, variants)) {
                let component = low % (1 << fixed_bits) + (random.random::<u32>() << fixed_bits);
                tried.push((badness(&products, component, level), component));
            }
            tried.sort_by(|a, b| a.0.total_cmp(&b.0));
            tried.dedup_by_key(|(_, component)| *component % (1 << level));
            let kept = (22 - level as usize) * if index < 12 { 4 } else { 1 };
            best = tried.iter().take(kept.max(1)).map(|(_, component)| *component).collect();
            fixed_bits = level;
        }
        let weight = 0.01 + 0.5 * 0.7f64.powi(index as i32);
        for (point, product) in products.iter_mut().enumerate() {
            *product *= 1.0 + weight * kernel(point, best[0]);
        }
        print!("{}, ", best[0]);
    }
}
