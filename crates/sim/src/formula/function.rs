//! The operators and functions of the language, and their values.

use std::ops::RangeInclusive;

/// What joins two values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Operator {
    pub fn value(self, a: f64, b: f64) -> f64 {
        match self {
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => libm::pow(a, b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
        }
    }
}

/// What is applied to a list of values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Function {
    Negate,
    Sin,
    Cos,
    Tan,
    Exp,
    Ln,
    Log2,
    Log10,
    Sqrt,
    Abs,
    Min,
    Max,
    Pow,
    Tanh,
    Sinh,
    Cosh,
    Atan,
    Erf,
    Floor,
    Ceil,
    Round,
    Sign,
    Step,
    If,
}

impl Function {
    pub const NAMED: [(&str, Self); 24] = [
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("tan", Self::Tan),
        ("exp", Self::Exp),
        ("ln", Self::Ln),
        ("log", Self::Ln),
        ("log2", Self::Log2),
        ("log10", Self::Log10),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("min", Self::Min),
        ("max", Self::Max),
        ("pow", Self::Pow),
        ("tanh", Self::Tanh),
        ("sinh", Self::Sinh),
        ("cosh", Self::Cosh),
        ("atan", Self::Atan),
        ("erf", Self::Erf),
        ("floor", Self::Floor),
        ("ceil", Self::Ceil),
        ("round", Self::Round),
        ("sign", Self::Sign),
        ("step", Self::Step),
        ("if", Self::If),
    ];

    /// How many arguments it takes, in numbers and in words.
    pub fn arity(self) -> (RangeInclusive<usize>, &'static str) {
        match self {
            Self::Min | Self::Max => (2..=usize::MAX, "two or more arguments"),
            Self::Pow => (2..=2, "two arguments"),
            Self::If => (3..=3, "three arguments: if(condition, then, otherwise)"),
            _ => (1..=1, "one argument"),
        }
    }

    pub fn value(self, arguments: &[f64]) -> f64 {
        let a = arguments[0];
        match self {
            Self::If if !a.is_nan() => arguments[if a != 0.0 { 1 } else { 2 }],
            Self::If => f64::NAN,
            _ if arguments.iter().any(|argument| argument.is_nan()) => f64::NAN,
            Self::Negate => -a,
            Self::Sin => libm::sin(a),
            Self::Cos => libm::cos(a),
            Self::Tan => libm::tan(a),
            Self::Exp => libm::exp(a),
            Self::Ln => libm::log(a),
            Self::Log2 => libm::log2(a),
            Self::Log10 => libm::log10(a),
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Min => arguments.iter().copied().fold(a, f64::min),
            Self::Max => arguments.iter().copied().fold(a, f64::max),
            Self::Pow => libm::pow(a, arguments[1]),
            Self::Tanh => libm::tanh(a),
            Self::Sinh => libm::sinh(a),
            Self::Cosh => libm::cosh(a),
            Self::Atan => libm::atan(a),
            Self::Erf => libm::erf(a),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => (a + 0.5).floor(),
            Self::Sign => f64::from(a > 0.0) - f64::from(a < 0.0),
            Self::Step => f64::from(a >= 0.0),
        }
    }
}
