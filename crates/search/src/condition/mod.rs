//! The language of `when` and `forbid`: comparisons of settings, joined by `and`, `or` and `not`.
//!
//! A comparison with a setting that does not apply is neither true nor false, as with R's `NA`.

mod formula;
mod functions;
mod margin;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;
mod write;

use std::cmp::Ordering;
use std::{fmt, slice};

use uphill_game::{Setting, Value};

pub use self::formula::Formula;
use self::functions::Function;

/// It displays in one spelling, whichever it was written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(Node);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Literal(Value),
    /// Its place among the settings, and its name.
    Setting(usize, String),
    Not(Box<Node>),
    In(Box<Node>, Vec<Item>),
    Binary(Operator, Box<[Node; 2]>),
    Call(Function, Vec<Node>),
}

/// What a list holds.
#[derive(Clone, Debug, PartialEq)]
enum Item {
    One(Value),
    /// The whole numbers from one to the other.
    Span(i64, i64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Or,
    And,
    /// Holds when the left side is less, equal or greater, as flagged.
    Compare([bool; 3]),
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Quotient,
    Power,
}

/// How tightly `not`, the comparisons and `^` bind, among the [`OPERATORS`].
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const POWER: u8 = 8;

const OPERATORS: [(&str, Operator, u8); 15] = [
    ("or", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("==", Operator::Compare([false, true, false]), COMPARISON),
    ("!=", Operator::Compare([true, false, true]), COMPARISON),
    ("<", Operator::Compare([true, false, false]), COMPARISON),
    ("<=", Operator::Compare([true, true, false]), COMPARISON),
    (">", Operator::Compare([false, false, true]), COMPARISON),
    (">=", Operator::Compare([false, true, true]), COMPARISON),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%%", Operator::Remainder, 7),
    ("%/%", Operator::Quotient, 7),
    ("^", Operator::Power, POWER),
];

impl Condition {
    /// R's spellings are read too: `&`, `|`, `!`, `%in%`, `c(…)`, `1L` and `TRUE`.
    pub fn parse(text: &str, settings: &[Setting]) -> Result<Self, String> {
        let (condition, slips) = Self::parse_leniently(text, settings)?;
        slips.into_iter().next().map_or(Ok(condition), Err)
    }

    /// Also takes a test for text that a setting can never be, as R does, and says what is wrong
    /// with each. The result leaves that text out, so [`Self::parse`] reads its spelling.
    pub fn parse_leniently(
        text: &str,
        settings: &[Setting],
    ) -> Result<(Self, Vec<String>), String> {
        let (node, slips) = parse::condition(text, settings)?;
        let condition = Self(node);
        // Workers read this spelling, which may have more terms than the user's.
        parse::condition(&condition.to_string(), settings)?;
        Ok((condition, slips))
    }

    /// Whether it is true of these values, one for each setting.
    pub fn holds(&self, settings: &[Value]) -> bool {
        self.0.evaluate(settings) == Value::Bool(true)
    }

    /// The places of the settings that it names.
    pub fn settings(&self) -> Vec<usize> {
        self.0.settings()
    }
}

impl Node {
    fn children(&self) -> &[Self] {
        match self {
            Self::Literal(_) | Self::Setting(..) => &[],
            Self::Not(inner) | Self::In(inner, _) => slice::from_ref(inner),
            Self::Binary(_, sides) => &**sides,
            Self::Call(_, arguments) => arguments,
        }
    }

    fn settings(&self) -> Vec<usize> {
        let (mut found, mut nodes) = (Vec::new(), vec![self]);
        while let Some(node) = nodes.pop() {
            if let Self::Setting(place, _) = node {
                found.push(*place);
            }
            nodes.extend(node.children());
        }
        found
    }

    fn evaluate(&self, settings: &[Value]) -> Value {
        match self {
            Self::Literal(value) => value.clone(),
            Self::Setting(place, _) => settings[*place].clone(),
            Self::Not(inner) => match inner.evaluate(settings) {
                Value::Bool(flag) => Value::Bool(!flag),
                _ => Value::Absent,
            },
            Self::In(inner, list) => {
                let value = inner.evaluate(settings);
                list.iter().any(|item| item.has(&value)).into()
            }
            Self::Binary(operator, sides) => {
                operator.apply(sides.each_ref().map(|side| side.evaluate(settings)))
            }
            Self::Call(function, arguments) => {
                function.apply(&Vec::from_iter(arguments.iter().map(|it| it.evaluate(settings))))
            }
        }
    }
}

impl Item {
    fn has(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::One(own), _) => compare(value, own) == Some(Ordering::Equal),
            (Self::Span(..), Value::Text(text)) => text
                .parse()
                .is_ok_and(|int: i64| int.to_string() == **text && self.has(&int.into())),
            (Self::Span(low, high), _) => {
                value.as_int().is_some_and(|it| (*low..=*high).contains(&it))
            }
        }
    }
}

impl Operator {
    fn apply(self, sides: [Value; 2]) -> Value {
        let [left, right] = &sides;
        let logic = |decisive: bool| {
            if sides.contains(&decisive.into()) {
                Some(decisive.into())
            } else {
                (!sides.contains(&Value::Absent)).then_some((!decisive).into())
            }
        };
        let result = match self {
            Self::Or => logic(true),
            Self::And => logic(false),
            // A name among mixed choices is unlike any number, and neither above nor below it.
            Self::Compare([less, _, greater]) if are_unlike(left, right) => {
                (less == greater).then_some(less.into())
            }
            Self::Compare(holds) => {
                compare(left, right).map(|it| holds[(it as i8 + 1) as usize].into())
            }
            _ => left.as_score().zip(right.as_score()).map(|(a, b)| real(self.of_numbers(a, b))),
        };
        result.unwrap_or(Value::Absent)
    }

    fn of_numbers(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            // It has the sign of the divisor, in R as in Python.
            Self::Remainder => match left % right {
                rest if rest != 0.0 && (rest < 0.0) != (right < 0.0) => rest + right,
                rest => rest,
            },
            Self::Quotient if right == 0.0 => left / right,
            Self::Quotient => ((left - Self::Remainder.of_numbers(left, right)) / right).round(),
            Self::Power => libm::pow(left, right),
            Self::Or | Self::And | Self::Compare(_) => unreachable!("it gives no number"),
        }
    }
}

/// What is not a number, such as `0 / 0`, counts as absent.
fn real(number: f64) -> Value {
    if number.is_nan() { Value::Absent } else { Value::Real(number) }
}

fn are_unlike(left: &Value, right: &Value) -> bool {
    let are_numbers = left.as_real().is_some() && right.as_real().is_some();
    left.kind() != right.kind() && !are_numbers && *left != Value::Absent && *right != Value::Absent
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Absent, _) | (_, Value::Absent) => None,
        (Value::Real(_), _) | (_, Value::Real(_)) => left.as_real()?.partial_cmp(&right.as_real()?),
        _ => Some(left.cmp(right)),
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f, 0)
    }
}
