//! Runs as much R as scenarios are written in: assignments of constants, sums and joined text.

use std::collections::BTreeMap;
use std::path::Path;

use super::Result;
use super::line::{self, GARBLED, Line, MOST_BYTES, is_garbled};

const R_CODE: &str = "this is R code, which cannot be carried over: give each option a plain value";

/// These bound the work that a few lines can ask for.
const MOST_FILES: usize = 20;
const MOST_DEPTH: usize = 50;
const MOST_ITEMS: usize = 100_000;
const MOST_BUILT_BYTES: usize = 64 << 20;

/// R's values are all vectors. Here each item is text, and `NULL` and `NA` have none.
pub type Vector = Vec<String>;

type Parsed<T> = std::result::Result<T, String>;

/// What a scenario and the files that it sources have assigned, each with its line.
#[derive(Default)]
pub struct Script {
    pub variables: BTreeMap<String, (Vector, Line)>,
    files: usize,
    built_bytes: usize,
}

struct Reader<'a> {
    script: &'a mut Script,
    file: &'a Path,
    rest: &'a str,
    /// How many terms and parentheses are open. Inside parentheses a line's end ends nothing.
    depth: usize,
    parentheses: usize,
}

impl Script {
    pub fn source(&mut self, file: &Path) -> Result<()> {
        self.files += 1;
        let text = line::read(file, MOST_BYTES)?;
        let mut reader = Reader { script: self, file, rest: &text, depth: 0, parentheses: 0 };
        let (mut number, mut counted) = (1, 0);
        loop {
            reader.skip(true);
            if reader.take(";") {
                continue;
            } else if reader.rest.is_empty() {
                return Ok(());
            }
            let start = text.len() - reader.rest.len();
            number += text[counted..start].matches('\n').count();
            counted = start;
            let shown: String = reader.rest.chars().take_while(|c| *c != '\n').take(200).collect();
            reader.statement(Line::new(file, number, &shown))?;
        }
    }
}

impl<'a> Reader<'a> {
    fn statement(&mut self, line: Line) -> Result<()> {
        let name = self.word();
        let is_source = name == "source" && self.rest.trim_start().starts_with('(');
        if name.is_empty() || !(is_source || self.take("<-") || self.take("=")) {
            return Err(line.error(R_CODE));
        }
        self.skip(true);
        if self.rest.starts_with("function") || self.rest.starts_with("\\(") {
            let why = format_args!("`{name}` is an R function, which cannot be carried over");
            return Err(line.error(why));
        }
        let value = self.expression(0).map_err(|why| line.error(why))?;
        self.skip(false);
        if !self.rest.is_empty() && !self.rest.starts_with(['\n', ';']) {
            return Err(line.error(R_CODE));
        }
        if !is_source {
            self.script.variables.insert(name.to_owned(), (value, line));
            return Ok(());
        }
        let file = self.file.parent().unwrap_or(self.file).join(value.concat());
        if !file.is_file() {
            return Err(line.error(format_args!("there is no file {}", file.display())));
        } else if self.script.files == MOST_FILES {
            return Err(line.error(format_args!("this makes more than {MOST_FILES} files")));
        }
        self.script.source(&file)
    }

    /// Reads on for as long as operators bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Parsed<Vector> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err("this is nested too deeply".into());
        }
        let mut left = self.term()?;
        let signs = [("+", 1), ("-", 1), ("*", 2), ("/", 2), (":", 3), ("^", 4)];
        while let Some((sign, binding)) =
            signs.into_iter().find(|it| it.1 >= least && self.take(it.0))
        {
            let (a, b) =
                (number(&left)?, number(&self.expression(binding + u8::from(sign != "^"))?)?);
            let numbers = match sign {
                "+" => vec![a + b],
                "-" => vec![a - b],
                "*" => vec![a * b],
                "/" => vec![a / b],
                "^" => vec![a.powf(b)],
                _ => {
                    let steps =
                        (0..=MOST_ITEMS).map(|it| it as f64).take_while(|it| *it <= (b - a).abs());
                    steps.map(|step| a + step.copysign(b - a)).collect()
                }
            };
            left = self.built(numbers.iter().map(f64::to_string))?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn term(&mut self) -> Parsed<Vector> {
        self.skip(true);
        if self.take("-") {
            return Ok(vec![(0.0 - number(&self.expression(4)?)?).to_string()]);
        } else if self.take("(") {
            let [inner] = self.arguments()?.try_into().map_err(|_| R_CODE)?;
            return Ok(inner);
        } else if let Some(quote) = ['"', '\''].into_iter().find(|it| self.rest.starts_with(*it)) {
            return Ok(vec![self.string(quote)?]);
        }
        let word = self.word();
        if self.take("(") {
            let arguments = self.arguments()?;
            return self.call(word, arguments);
        }
        match (word, word.strip_suffix('L').unwrap_or(word).parse::<f64>()) {
            ("NULL" | "NA" | "NA_integer_" | "NA_real_" | "NA_character_", _) => Ok(Vec::new()),
            ("TRUE" | "T", _) => Ok(vec!["TRUE".into()]),
            ("FALSE" | "F", _) => Ok(vec!["FALSE".into()]),
            (_, Ok(number)) => Ok(vec![number.to_string()]),
            _ => {
                let (value, _) = self.script.variables.get(word).ok_or(R_CODE)?;
                self.built(value.clone())
            }
        }
    }

    /// What follows an opening parenthesis.
    fn arguments(&mut self) -> Parsed<Vec<Vector>> {
        self.parentheses += 1;
        let mut arguments = Vec::new();
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(R_CODE.into());
            }
            arguments.push(self.expression(0)?);
        }
        self.parentheses -= 1;
        Ok(arguments)
    }

    fn call(&mut self, function: &str, mut arguments: Vec<Vector>) -> Parsed<Vector> {
        let glue = match function {
            "c" => return self.built(arguments.into_iter().flatten()),
            "getwd" => {
                let file = std::path::absolute(self.file).map_err(|why| why.to_string())?;
                return self.built(file.parent().map(|dir| dir.display().to_string()));
            }
            "paste0" => "",
            "paste" => " ",
            "file.path" => "/",
            _ => return Err(R_CODE.into()),
        };
        // The shorter vectors repeat.
        arguments.retain(|vector| !vector.is_empty());
        let joined = |at: usize| {
            Vec::from_iter(arguments.iter().map(|vector| &*vector[at % vector.len()])).join(glue)
        };
        self.built((0..arguments.iter().map(Vec::len).max().unwrap_or(0)).map(joined))
    }

    fn built(&mut self, items: impl IntoIterator<Item = String>) -> Parsed<Vector> {
        let mut vector = Vec::new();
        for item in items {
            self.script.built_bytes += size_of::<String>() + item.len();
            if vector.len() == MOST_ITEMS || self.script.built_bytes > MOST_BUILT_BYTES {
                return Err("this value is too large: list so many instances in a file".into());
            }
            vector.push(item);
        }
        Ok(vector)
    }

    fn string(&mut self, quote: char) -> Parsed<String> {
        let (mut text, mut chars) = (String::new(), self.rest[1..].chars());
        loop {
            text.push(match chars.next().ok_or("a quote is never closed")? {
                c if c == quote => break,
                '\\' => match chars.next() {
                    Some(c @ ('\\' | '"' | '\'' | ' ')) => c,
                    Some('t') => '\t',
                    _ => return Err("write a backslash twice, and a path with `/`".into()),
                },
                c => c,
            });
        }
        self.rest = chars.as_str();
        if is_garbled(&text) { Err(GARBLED.into()) } else { Ok(text) }
    }

    /// A name or a number, which is empty if neither comes next.
    fn word(&mut self) -> &'a str {
        let rest = self.rest;
        let is_number = rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let ends = |&(at, c): &(usize, char)| {
            let is_exponent = is_number && "+-".contains(c) && rest[..at].ends_with(['e', 'E']);
            !(c.is_alphanumeric() || "_.".contains(c) || is_exponent)
        };
        let word;
        (word, self.rest) =
            rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |it| it.0));
        word
    }

    fn take(&mut self, sign: &str) -> bool {
        self.skip(self.parentheses > 0);
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    /// Passes over spaces and comments.
    fn skip(&mut self, past_lines: bool) {
        loop {
            self.rest = self
                .rest
                .trim_start_matches(|c: char| c.is_whitespace() && (past_lines || c != '\n'));
            if !self.rest.starts_with('#') {
                return;
            }
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }
}

fn number(vector: &Vector) -> Parsed<f64> {
    let [text] = &vector[..] else { return Err(R_CODE.into()) };
    text.parse().map_err(|_| R_CODE.into())
}
