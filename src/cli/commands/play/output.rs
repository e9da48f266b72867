//! Prints played games as a table, CSV or JSON lines.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::iter::once;

use comfy_table::CellAlignment;
use uphill_game::{Game, Outcomes, Role, Schema, Value};
use uphill_search::Moments;

use crate::Result;
use crate::cli::terminal;

/// A table lists this many games, and sums up all of them.
const LISTED_GAMES: u64 = 20;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// The first games, and each outcome's mean and standard deviation
    Table,
    /// A header, then a line for each game
    Csv,
    /// An object on a line for each game
    Json,
}

/// Each game's seed, and its value in each column.
type Rows<'a> = &'a mut dyn Iterator<Item = Result<(u64, Vec<Value>)>>;

pub fn print(
    format: Format,
    game: &dyn Game,
    games: &mut dyn Iterator<Item = Result<(u64, Outcomes)>>,
) -> Result {
    let schema = game.schema();
    if !game.capabilities().open_outcomes {
        let names = schema.outcomes.iter().map(|outcome| outcome.name.as_str());
        return print_columns(
            format,
            names,
            &mut games.map(|game| game.map(|(seed, it)| (seed, it.values))),
        );
    }
    // The games decide the columns, so all must be in before the first is printed.
    let mut played = Vec::new();
    let mut ending = Ok(());
    for game in games {
        match game {
            Ok(game) => played.push(game),
            Err(error) => {
                ending = Err(error);
                break;
            }
        }
    }
    let rows: Vec<_> =
        played.iter().map(|(seed, outcomes)| (*seed, shown(schema, outcomes))).collect();
    let names: BTreeSet<_> = rows.iter().flat_map(|(_, row)| row.keys().copied()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| schema.outcome_index(name).unwrap_or(usize::MAX));
    let cells = |row: &BTreeMap<_, &Value>| {
        names.iter().map(|name| row.get(name).map_or(Value::Absent, |it| (*it).clone())).collect()
    };
    if !rows.is_empty() {
        let mut rows = rows.iter().map(|(seed, row)| Ok((*seed, cells(row))));
        print_columns(format, names.iter().copied(), &mut rows)?;
    }
    ending
}

/// A game's outcomes by name, but for the flag of one that has not failed and a namesake of the seed.
fn shown<'a>(schema: &'a Schema, outcomes: &'a Outcomes) -> BTreeMap<&'a str, &'a Value> {
    let mut shown: BTreeMap<_, _> =
        outcomes.extra.iter().map(|(name, value)| (&**name, value)).collect();
    for (outcome, value) in schema.outcomes.iter().zip(&outcomes.values) {
        if outcome.role != Role::Failed || *value == Value::Bool(true) {
            shown.insert(&outcome.name, value);
        }
    }
    shown.remove("seed");
    shown
}

fn print_columns<'a>(format: Format, names: impl Iterator<Item = &'a str>, games: Rows) -> Result {
    let header: Vec<&str> = once("seed").chain(names).collect();
    match format {
        Format::Table => table(header, games),
        Format::Csv => csv(&header, games),
        Format::Json => json(&header[1..], games),
    }
}

fn cells(seed: u64, outcomes: &[Value]) -> impl Iterator<Item = String> {
    once(seed.to_string()).chain(outcomes.iter().map(Value::to_string))
}

fn csv(header: &[&str], games: Rows) -> Result {
    let unwrap_io = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut out = csv::Writer::from_writer(io::stdout().lock());
    out.write_record(header).map_err(unwrap_io)?;
    for game in games {
        let (seed, outcomes) = game?;
        out.write_record(cells(seed, &outcomes)).map_err(unwrap_io)?;
    }
    Ok(out.flush()?)
}

fn json(names: &[&str], games: Rows) -> Result {
    let mut out = BufWriter::new(io::stdout().lock());
    let keys: Vec<_> =
        names.iter().map(|name| serde_json::Value::from(*name).to_string()).collect();
    for game in games {
        let (seed, outcomes) = game?;
        write!(out, "{{\"seed\":{seed}")?;
        for (key, value) in keys.iter().zip(&outcomes) {
            write!(out, ",{key}:")?;
            serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
        }
        writeln!(out, "}}")?;
    }
    Ok(out.flush()?)
}

fn table(header: Vec<&str>, games: Rows) -> Result {
    let (mut rows, mut count) = (Vec::new(), 0);
    let mut moments = vec![Moments::default(); header.len() - 1];
    for game in games {
        let (seed, outcomes) = game?;
        count += 1;
        if count <= LISTED_GAMES {
            rows.push(cells(seed, &outcomes).collect());
        }
        for (moments, value) in moments.iter_mut().zip(&outcomes) {
            moments.extend(value.as_score());
        }
    }
    if count > LISTED_GAMES {
        rows.push(vec!["…".to_owned()]);
    }
    if count > 1 {
        let row = |label: String, figure: fn(&Moments) -> Option<f64>| {
            let cell =
                |moments| figure(moments).map_or(String::new(), |figure| format!("{figure:.2}"));
            once(label).chain(moments.iter().map(cell)).collect()
        };
        rows.push(row(format!("mean of {count}"), |it| (it.count() > 0).then(|| it.mean())));
        rows.push(row("sd".to_owned(), Moments::sd));
    }
    let mut table = terminal::columns(header, rows);
    table.column_iter_mut().for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    Ok(terminal::print_table(&table)?)
}
