//! Reads a condition, and checks that each operator gets the kind of value that it needs.

use std::iter::Peekable;
use std::vec::IntoIter;

use uphill_game::{Domain, Kind, Setting, Unknown, Value};

use super::tokens::{self, Token};
use super::{COMPARISON, NOT, Node, OPERATORS, Operator};

/// Bounds the depth of every walk over a condition.
const MOST_TERMS: usize = 200;

/// A node, and the kind of its value. All numbers are [`Kind::Real`].
type Typed = (Node, Kind);

struct Parser<'a> {
    tokens: Peekable<IntoIter<Token<'a>>>,
    settings: &'a [Setting],
    terms: usize,
}

pub fn condition(text: &str, settings: &[Setting]) -> Result<Node, String> {
    let tokens = tokens::read(text)?.into_iter().peekable();
    let mut parser = Parser { tokens, settings, terms: 0 };
    let whole = parser.expression(0)?;
    parser.tokens.next().map_or_else(|| of_kind(Kind::Bool, whole), |it| Err(unexpected(Some(it))))
}

impl Parser<'_> {
    /// Reads on for as long as operators bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Typed, String> {
        let (mut left, mut compared) = (self.term()?, false);
        while let Some(&Token::Sign(sign)) = self.tokens.peek() {
            let (operator, binding) = match OPERATORS.iter().find(|it| it.0 == sign) {
                Some(&(_, operator, binding)) => (Some(operator), binding),
                None if matches!(sign, "in" | "not") => (None, COMPARISON),
                None => break,
            };
            if binding < least {
                break;
            } else if binding == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err("two comparisons in a row: join them with `and`".into());
            }
            self.tokens.next();
            left = match operator {
                Some(operator) => {
                    let right = self.expression(binding + 1)?;
                    self.binary(operator, left, right)?
                }
                None => (self.membership(left, sign == "not")?, Kind::Bool),
            };
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<Typed, String> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(format!("it is too long: the limit is {MOST_TERMS} terms"));
        }
        match self.tokens.next() {
            Some(Token::Literal(value)) => Ok(literal(value)),
            Some(Token::Name(name)) if self.take("(") => {
                Err(format!("there are no functions here, such as `{name}`"))
            }
            Some(Token::Name(name)) => self.setting(name),
            Some(Token::Sign("not")) => {
                Ok((Node::Not(of_kind(Kind::Bool, self.expression(NOT)?)?.into()), Kind::Bool))
            }
            Some(Token::Sign("-")) => match self.term()? {
                (Node::Literal(value), Kind::Real) => Ok(literal(negated(&value))),
                term => self.binary(Operator::Subtract, literal(0.into()), term),
            },
            Some(Token::Sign("(")) => {
                let inner = self.expression(0)?;
                self.expect(")").map(|()| inner)
            }
            other => Err(unexpected(other)),
        }
    }

    fn setting(&self, name: &str) -> Result<Typed, String> {
        let names = self.settings.iter().map(|setting| setting.name.as_str());
        let is_choice = |setting: &Setting| match &setting.domain {
            Domain::Choice(choices) => choices.iter().any(|choice| choice == name),
            _ => false,
        };
        match Unknown::position("setting", name, names) {
            Ok(place) => {
                let kind = self.settings[place].domain.kind();
                Ok((Node::Setting(place, name.to_owned()), as_number(kind)))
            }
            Err(_) if self.settings.iter().any(is_choice) => {
                Err(format!("text needs quotes, as in '{name}'"))
            }
            Err(unknown) => Err(unknown.to_string()),
        }
    }

    fn binary(&self, operator: Operator, left: Typed, right: Typed) -> Result<Typed, String> {
        let kind = match operator {
            Operator::Compare(_) => {
                let left = self.like(left, &right)?;
                let right = self.like(right, &left)?;
                let sides = [of_kind(right.1, left).map_err(|_| MISMATCH)?, right.0];
                return Ok((Node::Binary(operator, sides.into()), Kind::Bool));
            }
            Operator::And | Operator::Or => Kind::Bool,
            _ => Kind::Real,
        };
        Ok((Node::Binary(operator, [of_kind(kind, left)?, of_kind(kind, right)?].into()), kind))
    }

    /// The rest of `left in [...]` or `left not in [...]`.
    fn membership(&mut self, left: Typed, negate: bool) -> Result<Node, String> {
        if negate {
            self.expect("in")?;
        }
        self.tokens.next_if_eq(&Token::Name("c"));
        let close = if self.take("[") { "]" } else { self.expect("(").map(|()| ")")? };
        let mut list = Vec::new();
        while !self.take(close) {
            let item = match (self.take("-"), self.tokens.next()) {
                (false, Some(Token::Literal(value))) => value,
                (true, Some(Token::Literal(value))) if value.as_real().is_some() => negated(&value),
                (_, Some(Token::Name(name))) => {
                    return Err(format!("text needs quotes, as in '{name}'"));
                }
                (_, other) => return Err(unexpected(other)),
            };
            list.push(convert(item, left.1)?);
            if !self.take(",") {
                self.expect(close)?;
                break;
            }
        }
        self.check_spelling(&left.0, &list)?;
        let node = Node::In(left.0.into(), list);
        Ok(if negate { Node::Not(node.into()) } else { node })
    }

    /// A literal as the kind of what it is compared with.
    fn like(&self, side: Typed, other: &Typed) -> Result<Typed, String> {
        let (Node::Literal(value), _) = side else { return Ok(side) };
        if matches!(other.0, Node::Literal(_)) {
            return Ok(literal(value));
        }
        let value = convert(value, other.1)?;
        self.check_spelling(&other.0, std::slice::from_ref(&value))?;
        Ok(literal(value))
    }

    /// Refuses text that a setting can never be, unless it is held to one value for now.
    fn check_spelling(&self, node: &Node, values: &[Value]) -> Result<(), String> {
        let Node::Setting(place, _) = node else { return Ok(()) };
        let setting = &self.settings[*place];
        match (&setting.domain, values) {
            (Domain::Choice(all), [first, ..])
                if all.len() > 1 && values.iter().all(|it| setting.admit(it).is_err()) =>
            {
                setting.admit(first).map(drop).map_err(|why| why.0)
            }
            _ => Ok(()),
        }
    }

    fn take(&mut self, sign: &'static str) -> bool {
        self.tokens.next_if_eq(&Token::Sign(sign)).is_some()
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), String> {
        if self.take(sign) {
            Ok(())
        } else {
            Err(format!("{}, where `{sign}` should be", unexpected(self.tokens.next())))
        }
    }
}

const MISMATCH: &str = "it cannot compare text, numbers and truth values with each other";

/// R compares `1` and `"1"` as equal, and irace's files rely on it.
fn convert(value: Value, kind: Kind) -> Result<Value, String> {
    let converted = match (&value, kind) {
        (Value::Text(text), Kind::Real) => tokens::number(text),
        (Value::Int(_) | Value::Real(_), Kind::Text) => Some(value.to_string().as_str().into()),
        (Value::Bool(flag), Kind::Text) => Some(if *flag { "TRUE" } else { "FALSE" }.into()),
        _ => Some(value).filter(|value| as_number(value.kind()) == kind),
    };
    converted.ok_or_else(|| MISMATCH.into())
}

fn literal(value: Value) -> Typed {
    let kind = as_number(value.kind());
    (Node::Literal(value), kind)
}

fn negated(number: &Value) -> Value {
    match *number {
        Value::Int(int) => Value::Int(int.saturating_neg()),
        _ => Value::Real(-number.as_real().unwrap_or_default()),
    }
}

fn as_number(kind: Kind) -> Kind {
    if kind == Kind::Int { Kind::Real } else { kind }
}

fn of_kind(wanted: Kind, (node, kind): Typed) -> Result<Node, String> {
    let what = if wanted == Kind::Bool { "true or false" } else { "a number" };
    if kind == wanted {
        Ok(node)
    } else {
        Err(format!("`{}` is not {what}", super::Condition(node)))
    }
}

fn unexpected(token: Option<Token>) -> String {
    match token {
        None => "it ends too soon".into(),
        Some(Token::Literal(value)) => format!("unexpected `{value}`"),
        Some(Token::Name(word) | Token::Sign(word)) => format!("unexpected `{word}`"),
    }
}
