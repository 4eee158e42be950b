//! Problems with narrow features, and their c₂ for one Euclidean neighbour. The tests of the engine
//! and of the theory share them.
//!
//! With two classes, c₂ = E r²/(2n) ∫ f^(−2/n) (1 − 2η)(∇²g − η ∇²f), where r is the distance to the
//! nearest point at unit intensity. If the g are (1 ± u)/2, that is E r²/(4n) ∫ |∇u|².

use sim::{Expression, ExpressionClass, Interval};
use std::f64::consts::PI;

/// A problem and its c₂.
pub struct Case {
    pub name: String,
    pub problem: Expression,
    pub c2: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Torus,
    Box,
}

/// Near a zero of the wave, a faint feature's scores cancel least, and few trials measure it.
const CENTRE: [f64; 4] = [0.255, 0.6, 0.5, 0.2];

/// E r²/n, for n up to 4.
fn spread(n: usize) -> f64 {
    let ball = [2.0, PI, 4.0 * PI / 3.0, PI * PI / 2.0][n - 1];
    let n = n as f64;
    libm::tgamma(1.0 + 2.0 / n) / libm::pow(ball, 2.0 / n) / n
}

/// exp(−r²/width²) over the first `axes`, to within width², and its mass.
fn bell(domain: Domain, axes: usize, width: f64) -> (String, f64) {
    let term = |axis: usize| {
        let offset = format!("(x{} - {})", axis + 1, CENTRE[axis]);
        match domain {
            Domain::Torus => format!("(cos(2*pi*{offset}) - 1)/(2*pi^2)"),
            Domain::Box => format!("-{offset}^2"),
        }
    };
    let exponent = Vec::from_iter((0..axes).map(term)).join(" + ");
    (format!("exp(({exponent})/{width}^2)"), (PI.sqrt() * width).powi(axes as i32))
}

/// The classes have these formulas and masses, so they are the g up to a common factor.
fn case(domain: Domain, n: usize, classes: [(String, f64); 2], c2: f64) -> Case {
    let name = format!("{} in n = {n}", classes[0].0);
    let total = classes[0].1 + classes[1].1;
    let classes = classes.map(|(density, mass)| ExpressionClass { prior: mass / total, density });
    let sides = vec![Interval::UNIT; n];
    let problem = Expression::new(sides, domain == Domain::Torus, &classes, &[].into()).unwrap();
    Case { name, problem, c2 }
}

/// u is `wave` · cos 2πx₁, which is level at the edges, plus a feature with this mass and this
/// share of ∫ |∇u|².
pub fn on_wave(domain: Domain, n: usize, wave: f64, feature: &str, mass: f64, share: f64) -> Case {
    let u = format!("({wave}*cos(2*pi*x1) + {feature})");
    let classes = [(format!("1 + {u}"), 1.0 + mass), (format!("1 - {u}"), 1.0 - mass)];
    case(domain, n, classes, spread(n) / 4.0 * (2.0 * (PI * wave).powi(2) + share))
}

/// A bump on a wave. It is a ridge if it has fewer `axes` than n.
pub fn bump(domain: Domain, [n, axes]: [usize; 2], wave: f64, height: f64, width: f64) -> Case {
    let (bell, mass) = bell(domain, axes, width);
    let own = axes as f64 * (height / width).powi(2) * mass / 2f64.sqrt().powi(axes as i32);
    let cross = 8.0 * PI * PI * wave * libm::cos(2.0 * PI * CENTRE[0]) * height * mass;
    on_wave(domain, n, wave, &format!("{height}*{bell}"), height * mass, own + cross)
}

/// A ridge along a diagonal of the plane torus, on a wave.
pub fn slanted_ridge(height: f64, width: f64) -> Case {
    let ridge = format!("{height}*exp(-(sin(pi*(x1 + x2 - 0.3))/(pi*{width}))^2)");
    let share = (2.0 * PI).sqrt() * height * height / width;
    on_wave(Domain::Torus, 2, 0.5, &ridge, height * PI.sqrt() * width, share)
}

/// A steep step across a box, on a wave.
pub fn step(n: usize, height: f64, width: f64) -> Case {
    let step = format!("{height}*tanh((x1 - 0.25)/{width})");
    let share = 4.0 * height * height / (3.0 * width) - 4.0 * PI * height;
    on_wave(Domain::Box, n, 0.5, &step, 0.5 * height, share)
}

/// A peak in one of two flat classes, by the midpoint rule along its radius.
pub fn tower(domain: Domain, n: usize, height: f64, width: f64) -> Case {
    let (bell, mass) = bell(domain, n, width);
    let total = 2.0 + height * mass;
    let step = 1e-3;
    let shell = |index: i32| {
        let r = (f64::from(index) + 0.5) * step;
        let b = height * libm::exp(-r * r);
        let laplacian = b * (4.0 * r * r - 2.0 * n as f64) / total;
        let f = (2.0 + b) / total;
        let eta = (1.0 + b) / (2.0 + b);
        let volume = [2.0, 2.0 * PI * r, 4.0 * PI * r * r][n - 1] * step;
        volume * libm::pow(f, -2.0 / n as f64) * (1.0 - 2.0 * eta) * (1.0 - eta) * laplacian
    };
    let c2 = spread(n) / 2.0 * width.powi(n as i32 - 2) * (0..7000).map(shell).sum::<f64>();
    let classes = [(format!("1 + {height}*{bell}"), 1.0 + height * mass), ("1".into(), 1.0)];
    case(domain, n, classes, c2)
}

/// In each of these, the feature holds at least 70% of c₂.
pub fn cases() -> Vec<Case> {
    vec![
        bump(Domain::Torus, [1, 1], 0.5, 0.015, 2e-6),
        bump(Domain::Box, [2, 2], 0.025, 0.1, 1e-4),
        bump(Domain::Torus, [3, 3], 0.005, 0.4, 2e-3),
        bump(Domain::Torus, [2, 1], 0.5, 0.06, 1e-4),
        step(2, 0.06, 1e-4),
        tower(Domain::Box, 1, 100.0, 1e-5),
        tower(Domain::Torus, 2, 100.0, 3e-4),
        tower(Domain::Box, 3, 30.0, 3e-3),
    ]
}
