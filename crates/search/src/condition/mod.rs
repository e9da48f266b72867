//! The language of `when` and `forbid`: comparisons of settings, joined by `and`, `or` and `not`.
//!
//! A comparison with a setting that does not apply is neither true nor false, as with R's `NA`.

mod parse;
mod tokens;

use std::cmp::Ordering;
use std::fmt;

use uphill_game::{Setting, Value};

/// It displays in one spelling, whichever it was written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(Node);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Literal(Value),
    /// Its place among the settings, and its name.
    Setting(usize, String),
    Not(Box<Node>),
    In(Box<Node>, Vec<Value>),
    Binary(Operator, Box<[Node; 2]>),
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
}

/// How tightly `not` and the comparisons bind, among the [`OPERATORS`].
const NOT: u8 = 3;
const COMPARISON: u8 = 4;

const OPERATORS: [(&str, Operator, u8); 12] = [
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
];

impl Condition {
    /// R's spellings are read too: `&`, `|`, `!`, `%in%`, `c(…)` and `TRUE`.
    pub fn parse(text: &str, settings: &[Setting]) -> Result<Self, String> {
        parse::condition(text, settings).map(Self)
    }

    /// Whether it is true of these values, one for each setting.
    pub fn holds(&self, settings: &[Value]) -> bool {
        self.0.evaluate(settings) == Value::Bool(true)
    }

    /// Calls each setting by the name at its place in `names`.
    pub fn rename(&mut self, names: &[&str]) {
        let mut nodes = vec![&mut self.0];
        while let Some(node) = nodes.pop() {
            match node {
                Node::Literal(_) => {}
                Node::Setting(place, name) => names[*place].clone_into(name),
                Node::Not(inner) | Node::In(inner, _) => nodes.push(inner),
                Node::Binary(_, sides) => nodes.extend(&mut **sides),
            }
        }
    }

    /// The places of the settings that it names.
    pub fn settings(&self) -> Vec<usize> {
        let (mut found, mut nodes) = (Vec::new(), vec![&self.0]);
        while let Some(node) = nodes.pop() {
            match node {
                Node::Literal(_) => {}
                Node::Setting(place, _) => found.push(*place),
                Node::Not(inner) | Node::In(inner, _) => nodes.push(inner),
                Node::Binary(_, sides) => nodes.extend(&**sides),
            }
        }
        found
    }
}

impl Node {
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
                list.iter().any(|item| compare(&value, item) == Some(Ordering::Equal)).into()
            }
            Self::Binary(operator, sides) => {
                operator.apply(sides.each_ref().map(|side| side.evaluate(settings)))
            }
        }
    }

    /// Writes it in parentheses if it binds less tightly than `least`.
    fn write(&self, f: &mut fmt::Formatter<'_>, least: u8) -> fmt::Result {
        let literal = |value: &Value| match value {
            Value::Text(text) if text.contains('\'') => format!("\"{text}\""),
            Value::Text(text) => format!("'{text}'"),
            other => other.to_string(),
        };
        let (sign, binding) = match self {
            Self::Literal(value) => return f.write_str(&literal(value)),
            Self::Setting(_, name) if tokens::is_bare(name) => return f.write_str(name),
            Self::Setting(_, name) => return write!(f, "`{name}`"),
            Self::Not(_) => ("not", NOT),
            Self::In(..) => ("in", COMPARISON),
            Self::Binary(operator, _) => {
                let (sign, _, binding) = OPERATORS.iter().find(|it| it.1 == *operator).unwrap();
                (*sign, *binding)
            }
        };
        f.write_str(if binding < least { "(" } else { "" })?;
        match self {
            Self::Not(inner) => {
                write!(f, "{sign} ")?;
                inner.write(f, COMPARISON + 1)?;
            }
            Self::In(inner, list) => {
                inner.write(f, COMPARISON + 1)?;
                write!(f, " {sign} [{}]", list.iter().map(literal).collect::<Vec<_>>().join(", "))?;
            }
            Self::Binary(_, sides) => {
                sides[0].write(f, binding + u8::from(binding == COMPARISON))?;
                write!(f, " {sign} ")?;
                sides[1].write(f, binding + 1)?;
            }
            Self::Literal(_) | Self::Setting(..) => {}
        }
        f.write_str(if binding < least { ")" } else { "" })
    }
}

impl Operator {
    fn apply(self, sides: [Value; 2]) -> Value {
        let [left, right] = &sides;
        let number = |combine: fn(f64, f64) -> f64| {
            Some(Value::Real(combine(left.as_real()?, right.as_real()?)))
        };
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
            Self::Compare(holds) => {
                compare(left, right).map(|it| holds[(it as i8 + 1) as usize].into())
            }
            Self::Add => number(|a, b| a + b),
            Self::Subtract => number(|a, b| a - b),
            Self::Multiply => number(|a, b| a * b),
            Self::Divide => number(|a, b| a / b),
        };
        result.unwrap_or(Value::Absent)
    }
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

#[cfg(test)]
mod tests {
    use uphill_game::Domain;

    use super::*;

    fn parse(text: &str) -> Result<Condition, String> {
        let real = Domain::Real { min: 0.0, max: 9.0 };
        let choice = Domain::Choice(["1", "acs", "mmas"].map(String::from).into());
        let domains = [
            ("x", real.clone()),
            ("sp.n", Domain::Int { min: 0, max: 9 }),
            ("kind", choice),
            ("on", Domain::Bool),
            ("is-off", real),
        ];
        let settings = domains.map(|(name, domain)| Setting {
            name: name.into(),
            about: String::new(),
            domain,
            default: Value::Absent,
        });
        Condition::parse(text, &settings)
    }

    #[test]
    fn conditions_mean_what_they_say_and_read_back_the_same() {
        let values = [2.5.into(), 3.into(), "1".into(), true.into(), Value::Absent];
        for (text, spelled, holds) in [
            ("x>2&&sp.n==3.0", "x > 2 and sp.n == 3", true),
            ("on or x < 1 and x > 3", "on or x < 1 and x > 3", true),
            ("(on | x < 1) & x > 3", "(on or x < 1) and x > 3", false),
            ("kind %in% c(1, \"acs\")", "kind in ['1', 'acs']", true),
            ("sp.n not in ('3', -1e0,)", "not (sp.n in [3, -1])", false),
            ("!kind == 'mmas'", "not (kind == 'mmas')", true),
            ("x - (1 - sp.n) * 2 >= 13 / 2", "x - (1 - sp.n) * 2 >= 13 / 2", true),
            ("-x < -2 and on == TRUE", "0 - x < -2 and on == true", true),
            ("`is-off` < 1 or not `is-off` < 1", "`is-off` < 1 or not (`is-off` < 1)", false),
            ("`is-off` != 1 or on", "`is-off` != 1 or on", true),
            ("not (`is-off` != 1 and x > 3)", "not (`is-off` != 1 and x > 3)", true),
        ] {
            let condition = parse(text).unwrap();
            assert_eq!((&*condition.to_string(), condition.holds(&values)), (spelled, holds));
            assert_eq!(parse(spelled), Ok(condition));
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let deep = format!("{}on", "(".repeat(100_000));
        for (text, complaint) in [
            ("knid == 'acs'", "did you mean `kind`?"),
            ("kind == 'mmass'", "did you mean `mmas`?"),
            ("kind == acs", "text needs quotes"),
            ("x = 1", "use `==`"),
            ("1 < x < 2", "join them with `and`"),
            ("x == 'big'", "cannot compare"),
            ("x + 1", "true or false"),
            ("on and x", "true or false"),
            ("abs(x) > 1", "no functions"),
            ("x >", "ends too soon"),
            ("kind == 'acs", "never closed"),
            (&deep, "too long"),
        ] {
            let message = parse(text).unwrap_err();
            assert!(message.contains(complaint), "{message}");
        }
    }
}
