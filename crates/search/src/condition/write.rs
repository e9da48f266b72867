//! The one spelling of a condition, which reads back as the same.

use std::fmt;

use uphill_game::Value;

use super::{COMPARISON, Item, NOT, Node, OPERATORS, POWER, tokens};

impl Node {
    /// Writes it in parentheses if it binds less tightly than `least`.
    pub(super) fn write(&self, f: &mut fmt::Formatter<'_>, least: u8) -> fmt::Result {
        let (sign, binding) = match self {
            Self::Literal(value) if value.as_real().is_some_and(|real| real < 0.0) => ("", POWER),
            Self::Literal(_) | Self::Setting(..) | Self::Call(..) => ("", u8::MAX),
            Self::Not(_) => ("not", NOT),
            Self::In(..) => ("in", COMPARISON),
            Self::Binary(operator, _) => {
                let known = OPERATORS.iter().find(|it| it.1 == *operator);
                known.map(|(sign, _, binding)| (*sign, *binding)).expect("each has a sign")
            }
        };
        f.write_str(if binding < least { "(" } else { "" })?;
        match self {
            Self::Literal(value) => f.write_str(&literal(value))?,
            Self::Setting(_, name) if tokens::is_bare(name) => f.write_str(name)?,
            Self::Setting(_, name) => write!(f, "`{name}`")?,
            Self::Call(function, arguments) => {
                write!(f, "{}(", function.name())?;
                for (place, argument) in arguments.iter().enumerate() {
                    f.write_str(if place == 0 { "" } else { ", " })?;
                    argument.write(f, 0)?;
                }
                f.write_str(")")?;
            }
            Self::Not(inner) => {
                write!(f, "{sign} ")?;
                inner.write(f, COMPARISON + 1)?;
            }
            Self::In(inner, list) => {
                inner.write(f, COMPARISON + 1)?;
                write!(f, " {sign} [{}]", list.iter().map(item).collect::<Vec<_>>().join(", "))?;
            }
            Self::Binary(_, sides) => {
                sides[0].write(f, binding + u8::from(matches!(binding, COMPARISON | POWER)))?;
                write!(f, " {sign} ")?;
                sides[1].write(f, binding + u8::from(binding != POWER))?;
            }
        }
        f.write_str(if binding < least { ")" } else { "" })
    }
}

fn item(item: &Item) -> String {
    match item {
        Item::One(value) => literal(value),
        Item::Span(low, high) => format!("{low}:{high}"),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) if text.contains('\'') => format!("\"{text}\""),
        Value::Text(text) => format!("'{text}'"),
        other => other.to_string(),
    }
}
