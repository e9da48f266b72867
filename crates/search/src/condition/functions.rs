//! The functions that a condition may call, with the meanings that R gives them.

use uphill_game::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    IsNa,
    AsNumeric,
    Abs,
    Min,
    Max,
    Round,
    Floor,
    Ceiling,
    Trunc,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
}

/// A function is written with the first of its names.
const NAMES: [(&str, Function); 18] = [
    ("is.na", Function::IsNa),
    ("as.numeric", Function::AsNumeric),
    ("abs", Function::Abs),
    ("min", Function::Min),
    ("max", Function::Max),
    ("round", Function::Round),
    ("floor", Function::Floor),
    ("ceiling", Function::Ceiling),
    ("trunc", Function::Trunc),
    ("sqrt", Function::Sqrt),
    ("exp", Function::Exp),
    ("log", Function::Log),
    ("log2", Function::Log2),
    ("log10", Function::Log10),
    ("as.double", Function::AsNumeric),
    ("as.integer", Function::Trunc),
    ("pmin", Function::Min),
    ("pmax", Function::Max),
];

impl Function {
    pub fn named(name: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|it| it.0 == name).map(|it| it.1);
        found.ok_or_else(|| {
            let own = NAMES.iter().filter(|it| it.1.name() == it.0).map(|it| it.0);
            format!("there is no function `{name}`, only {}", Vec::from_iter(own).join(", "))
        })
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|it| it.1 == self).expect("each has a name").0
    }

    /// Whether it takes any number of values. The others take one.
    pub fn is_variadic(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    pub fn apply(self, arguments: &[Value]) -> Value {
        if self == Self::IsNa {
            return (arguments[0] == Value::Absent).into();
        }
        let number = |value: &Value| match value {
            Value::Text(text) => text.trim().parse().ok().filter(|real: &f64| !real.is_nan()),
            other => other.as_score(),
        };
        match arguments.iter().map(number).collect::<Option<Vec<_>>>() {
            Some(numbers) => super::real(self.of_numbers(&numbers)),
            None => Value::Absent,
        }
    }

    pub fn of_numbers(self, numbers: &[f64]) -> f64 {
        let first = numbers[0];
        match self {
            Self::IsNa => f64::from(first.is_nan()),
            Self::AsNumeric => first,
            Self::Abs => first.abs(),
            Self::Min => numbers.iter().copied().fold(first, f64::min),
            Self::Max => numbers.iter().copied().fold(first, f64::max),
            Self::Round => first.round_ties_even(),
            Self::Floor => first.floor(),
            Self::Ceiling => first.ceil(),
            Self::Trunc => first.trunc(),
            Self::Sqrt => first.sqrt(),
            Self::Exp => libm::exp(first),
            Self::Log => libm::log(first),
            Self::Log2 => libm::log2(first),
            Self::Log10 => libm::log10(first),
        }
    }
}
