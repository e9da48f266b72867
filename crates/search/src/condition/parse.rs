//! Reads a condition, and checks that each operator gets the kind of value that it needs.

use std::iter::Peekable;
use std::vec::IntoIter;

use uphill_game::{Domain, Kind, Setting, Unknown, Value};

use super::functions::Function;
use super::tokens::{self, Token};
use super::{COMPARISON, Item, NOT, Node, OPERATORS, Operator, POWER};

/// Bounds the depth of every walk over a condition.
const MOST_TERMS: usize = 200;

/// A node, and the kind of its value. All numbers are [`Kind::Real`], and so is a setting with mixed
/// choices, which may also be compared with anything.
type Typed = (Node, Kind);

struct Parser<'a> {
    tokens: Peekable<IntoIter<Token<'a>>>,
    settings: &'a [Setting],
    terms: usize,
    /// A complaint about each test for text that its setting can never be.
    slips: Vec<String>,
}

/// The condition, and the parser's slips.
pub fn condition(text: &str, settings: &[Setting]) -> Result<(Node, Vec<String>), String> {
    let (whole, slips) = read(text, settings)?;
    Ok((of_kind(Kind::Bool, whole)?, slips))
}

pub fn formula(text: &str, settings: &[Setting]) -> Result<Node, String> {
    of_kind(Kind::Real, read(text, settings)?.0)
}

fn read(text: &str, settings: &[Setting]) -> Result<(Typed, Vec<String>), String> {
    let tokens = tokens::read(text)?.into_iter().peekable();
    let mut parser = Parser { tokens, settings, terms: 0, slips: Vec::new() };
    let whole = parser.expression(0)?;
    match parser.tokens.next() {
        None => Ok((whole, parser.slips)),
        more => Err(unexpected(more)),
    }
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
                    let right = self.expression(binding + u8::from(binding != POWER))?;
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
            // In R one value is the same as a list of it.
            Some(Token::Name("c")) if self.take("(") => self.parenthesized(),
            Some(Token::Name(name)) if self.take("(") => self.call(Function::named(name)?),
            Some(Token::Name(name)) => self.setting(name),
            Some(Token::Sign("not")) => {
                Ok((Node::Not(of_kind(Kind::Bool, self.expression(NOT)?)?.into()), Kind::Bool))
            }
            Some(Token::Sign("-")) => match self.expression(POWER)? {
                (Node::Literal(value), Kind::Real) => Ok(literal(negated(&value))),
                term => self.binary(Operator::Subtract, literal(0.into()), term),
            },
            Some(Token::Sign("(")) => self.parenthesized(),
            other => Err(unexpected(other)),
        }
    }

    fn parenthesized(&mut self) -> Result<Typed, String> {
        let inner = self.expression(0)?;
        self.expect(")").map(|()| inner)
    }

    /// A function takes text too, as the number that it spells.
    fn call(&mut self, function: Function) -> Result<Typed, String> {
        let mut arguments = vec![self.expression(0)?.0];
        while self.take(",") {
            if !function.is_variadic() {
                return Err(format!("`{}` takes one value", function.name()));
            }
            arguments.push(self.expression(0)?.0);
        }
        self.expect(")")?;
        let kind = if function == Function::IsNa { Kind::Bool } else { Kind::Real };
        Ok((Node::Call(function, arguments), kind))
    }

    fn setting(&self, name: &str) -> Result<Typed, String> {
        let names = self.settings.iter().map(|setting| setting.name.as_str());
        let is_choice = |setting: &Setting| setting.domain.names().any(|choice| choice == name);
        match Unknown::position("setting", name, names) {
            Ok(place) => {
                let kind = match &self.settings[place].domain {
                    Domain::Mixed(_) => Kind::Real,
                    domain => as_number(domain.kind()),
                };
                Ok((Node::Setting(place, name.to_owned()), kind))
            }
            Err(_) if self.settings.iter().any(is_choice) => {
                Err(format!("text needs quotes, as in '{name}'"))
            }
            Err(unknown) => Err(unknown.to_string()),
        }
    }

    fn binary(&mut self, operator: Operator, left: Typed, right: Typed) -> Result<Typed, String> {
        let (sides, kind) = match operator {
            Operator::Compare(holds) => return Ok((self.compare(holds, left, right)?, Kind::Bool)),
            Operator::And | Operator::Or => {
                ([of_kind(Kind::Bool, left)?, of_kind(Kind::Bool, right)?], Kind::Bool)
            }
            _ => ([summand(left)?, summand(right)?], Kind::Real),
        };
        Ok((Node::Binary(operator, sides.into()), kind))
    }

    fn compare(&mut self, holds: [bool; 3], left: Typed, right: Typed) -> Result<Node, String> {
        let left = self.like(left, &right)?;
        let right = self.like(right, &left)?;
        if left.1 != right.1 && !self.is_mixed(&left.0) && !self.is_mixed(&right.0) {
            return Err(MISMATCH.into());
        }
        let sides = [left.0, right.0];
        if let [Node::Literal(value), other] | [other, Node::Literal(value)] = &sides
            && let Some(slip) = self.slip(other, &[Item::One(value.clone())])
        {
            let [less, _, greater] = holds;
            if less != greater {
                return Err(slip);
            }
            self.slips.push(slip);
            // `x != x` is false, like this `==`, and like it is neither where `x` does not apply.
            let opposite = Operator::Compare(holds.map(|it| !it));
            return Ok(Node::Binary(opposite, [other.clone(), other.clone()].into()));
        }
        Ok(Node::Binary(Operator::Compare(holds), sides.into()))
    }

    /// The rest of `left in [...]` or `left not in [...]`.
    fn membership(&mut self, left: Typed, negate: bool) -> Result<Node, String> {
        if negate {
            self.expect("in")?;
        }
        let mut list = self.list(&left)?;
        if let Some(slip) = self.slip(&left.0, &list) {
            self.slips.push(slip);
            list.clear();
        }
        let node = Node::In(left.0.into(), list);
        Ok(if negate { Node::Not(node.into()) } else { node })
    }

    fn list(&mut self, sought: &Typed) -> Result<Vec<Item>, String> {
        let is_call = self.tokens.next_if_eq(&Token::Name("c")).is_some();
        let close = if self.take("[") {
            "]"
        } else if is_call || self.tokens.peek() == Some(&Token::Sign("(")) {
            self.expect("(").map(|()| ")")?
        } else {
            return Ok(vec![self.item(sought)?]);
        };
        let mut list = Vec::new();
        while !self.take(close) {
            list.push(self.item(sought)?);
            if !self.take(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(list)
    }

    fn item(&mut self, sought: &Typed) -> Result<Item, String> {
        let first = self.constant()?;
        if !self.take(":") {
            return self.convert(first, sought).map(Item::One);
        }
        match (first.as_int(), self.constant()?.as_int()) {
            _ if sought.1 == Kind::Bool => Err(MISMATCH.into()),
            (Some(first), Some(last)) => Ok(Item::Span(first.min(last), first.max(last))),
            _ => Err("`:` stands between two whole numbers".into()),
        }
    }

    fn constant(&mut self) -> Result<Value, String> {
        match (self.take("-"), self.tokens.next()) {
            (false, Some(Token::Literal(value))) => Ok(value),
            (true, Some(Token::Literal(value))) if value.as_real().is_some() => Ok(negated(&value)),
            (_, Some(Token::Name(name))) if self.take("(") => {
                Err(format!("a list holds plain values and ranges such as 1:3, not `{name}`"))
            }
            (_, Some(Token::Name(name))) => Err(format!("text needs quotes, as in '{name}'")),
            (_, other) => Err(unexpected(other)),
        }
    }

    /// A literal as the kind of what it is compared with.
    fn like(&self, side: Typed, other: &Typed) -> Result<Typed, String> {
        match (side, &other.0) {
            (side, Node::Literal(_)) => Ok(side),
            ((Node::Literal(value), _), _) => self.convert(value, other).map(literal),
            (side, _) => Ok(side),
        }
    }

    /// R compares `1` and `"1"` as equal, and irace's files rely on it.
    fn convert(&self, value: Value, (other, kind): &Typed) -> Result<Value, String> {
        let converted = match (&value, kind) {
            (Value::Text(text), _) if self.is_mixed(other) => Some(Value::from_spelling(text)),
            _ if self.is_mixed(other) => Some(value),
            (Value::Text(text), Kind::Real) => tokens::number(text),
            (Value::Int(_) | Value::Real(_), Kind::Text) => {
                let spellings = [value.to_string(), scientific(value.as_real().unwrap_or(0.0))];
                let choices = self.choices(other).unwrap_or_default();
                let spelling = spellings.iter().find(|it| choices.contains(it));
                Some(spelling.unwrap_or(&spellings[0]).as_str().into())
            }
            (Value::Bool(flag), Kind::Text) => Some(if *flag { "TRUE" } else { "FALSE" }.into()),
            _ => Some(value).filter(|value| as_number(value.kind()) == *kind),
        };
        converted.ok_or_else(|| MISMATCH.into())
    }

    fn is_mixed(&self, node: &Node) -> bool {
        let Node::Setting(place, _) = node else { return false };
        matches!(self.settings[*place].domain, Domain::Mixed(_))
    }

    fn choices(&self, node: &Node) -> Option<&[String]> {
        let Node::Setting(place, _) = node else { return None };
        match &self.settings[*place].domain {
            Domain::Choice(all) => Some(all),
            _ => None,
        }
    }

    /// What is wrong if a setting can be nothing in a list, unless it is held to one value for now.
    fn slip(&self, node: &Node, list: &[Item]) -> Option<String> {
        let Node::Setting(place, _) = node else { return None };
        let setting = &self.settings[*place];
        let first = match (list.first()?, &setting.domain) {
            (Item::One(value), _) => value.clone(),
            (Item::Span(low, _), Domain::Choice(_)) => low.to_string().as_str().into(),
            (Item::Span(low, _), _) => Value::Int(*low),
        };
        let is_listed = |value: &Value| list.iter().any(|item| item.has(value));
        let is_possible = match &setting.domain {
            Domain::Choice(all) if all.len() > 1 => {
                all.iter().any(|choice| is_listed(&choice.as_str().into()))
            }
            Domain::Mixed(all) => all.iter().any(is_listed),
            _ => true,
        };
        if is_possible { None } else { setting.admit(&first).err().map(|why| why.0) }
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

/// A number as R spells a small or a large one: `1e-05`.
fn scientific(number: f64) -> String {
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{digits}e{:+03}", exponent.parse().unwrap_or(0))
}

/// In arithmetic, true is 1 and false is 0.
fn summand(side: Typed) -> Result<Node, String> {
    if side.1 == Kind::Bool { Ok(side.0) } else { of_kind(Kind::Real, side) }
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
