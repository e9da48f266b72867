//! Cuts a condition into words, and gives R's operators their own names.

use uphill_game::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Literal(Value),
    Name(&'a str),
    Sign(&'static str),
}

/// Each spelling comes before those that it begins with.
const SIGNS: [(&str, &str); 26] = [
    ("%%", "%%"),
    ("%/%", "%/%"),
    ("**", "^"),
    ("^", "^"),
    (":", ":"),
    ("%in%", "in"),
    ("&&", "and"),
    ("&", "and"),
    ("||", "or"),
    ("|", "or"),
    ("==", "=="),
    ("!=", "!="),
    ("<=", "<="),
    (">=", ">="),
    ("!", "not"),
    ("<", "<"),
    (">", ">"),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    (",", ","),
];

const KEYWORDS: [&str; 4] = ["and", "or", "not", "in"];

pub fn read(mut text: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return Ok(tokens) };
        let (token, length) = if "'\"`".contains(first) {
            let closed = text[1..].split_once(first);
            let (inner, _) = closed.ok_or_else(|| format!("a {first} is never closed"))?;
            let token =
                if first == '`' { Token::Name(inner) } else { Token::Literal(inner.into()) };
            (token, inner.len() + 2)
        } else if let Some((spelling, sign)) = SIGNS.iter().find(|it| text.starts_with(it.0)) {
            (Token::Sign(sign), spelling.len())
        } else if first == '=' {
            return Err("to compare, use `==`".into());
        } else if first == '%' {
            return Err("for a remainder, use `%%`".into());
        } else {
            word(text).ok_or_else(|| format!("unexpected `{}`", first.escape_debug()))?
        };
        tokens.push(token);
        text = &text[length..];
    }
}

/// The number, keyword or name that `text` begins with, and its length.
fn word(text: &str) -> Option<(Token<'_>, usize)> {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let ends = |&(at, c): &(usize, char)| {
        let is_exponent = is_number && "+-".contains(c) && text[..at].ends_with(['e', 'E']);
        !(c.is_alphanumeric() || "_.".contains(c) || is_exponent)
    };
    let word = &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)];
    let token = match word {
        "" => return None,
        "true" | "True" | "TRUE" => Token::Literal(true.into()),
        "false" | "False" | "FALSE" => Token::Literal(false.into()),
        _ => match KEYWORDS.iter().find(|keyword| **keyword == word) {
            Some(keyword) => Token::Sign(keyword),
            // R marks a whole number with an `L`.
            None => number(word.strip_suffix('L').unwrap_or(word))
                .map_or(Token::Name(word), Token::Literal),
        },
    };
    Some((token, word.len()))
}

/// Whole numbers have one form, so that `1` and `1.0` are the same condition.
pub fn number(text: &str) -> Option<Value> {
    let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
    // The least integer is no other's negative, so it would not read back as one.
    let value = text.parse().ok().filter(|int| *int != i64::MIN).map(Value::Int).or_else(real)?;
    Some(value.as_int().map_or(value, Value::Int))
}

/// Whether a setting's name can stand without backticks.
pub fn is_bare(name: &str) -> bool {
    word(name) == Some((Token::Name(name), name.len()))
}
