//! Finds the rare disasters and windfalls that a search met and a final missed.
//!
//! A search meets bad scores all the time, since it tries bad settings. Those say nothing of the
//! champion. Its extreme games count only if they are
//!
//! - *apart*: several times further out than any other game, in the search or in the final;
//! - *rare*: so few that a final of this size could have missed them by chance; and
//! - *not the settings' doing*: the same or the nearest settings also gave ordinary games.

use std::ops::Range;

use serde::Serialize;
use uphill_game::Value;
use uphill_study::{Study, Tune};
use uphill_tables::{Error, Field, Pick, RowBatch, Table, Tables};

use super::Finalist;

/// Games are apart when they are this many times further from the mean than the next.
pub const GAP: f64 = 3.0;
/// A final that had less than this chance to miss them has shown that its settings are not prone.
const LEAST_CHANCE: f64 = 0.01;
/// Only this many of the furthest evaluations are looked at, and the neighbours of this many.
const MOST_KEPT: usize = 1024;
const MOST_LOCATED: usize = 16;

const MEASURES: [Field; 3] = [Field::Games, Field::Score, Field::Sd];

/// A kind of game that the search met and a final did not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Extreme {
    /// About what the furthest of them scored.
    pub score: f64,
    /// About how many there were.
    pub games: u64,
    /// Of how many games in the arm's searches.
    pub among: u64,
}

impl Extreme {
    /// How many final games without one would show that some settings are not prone to them.
    pub fn games_to_rule_out(&self) -> u64 {
        (self.among as f64 * (libm::pow(LEAST_CHANCE, -1.0 / self.games as f64) - 1.0)).ceil()
            as u64
    }
}

/// An evaluation with games further out than any in the final.
struct Suspect {
    row: u64,
    /// How far out they were, and how many, if each of its games was either that or ordinary.
    distance: f64,
    count: f64,
    games: f64,
}

/// One side of a champion's final.
struct Side {
    /// 1 for above its mean, and -1 for below.
    sign: f64,
    mean: f64,
    /// How far its own games went that way.
    reach: f64,
    suspects: Vec<Suspect>,
}

/// Notes what each finalist has missed. The arm's champion is the yardstick, as the search has
/// spent its games near that.
pub fn find(tables: &Tables, study: &Study, finalists: &mut [Finalist]) -> Result<(), Error> {
    let groups = tables.groups(Table::Evaluations)?;
    let mut cursor = tables.cursor(Table::Evaluations, &MEASURES);
    for searched in groups.chunk_by(|a, b| a.arm == b.arm) {
        let rows = searched[0].rows.start..searched[searched.len() - 1].rows.end;
        let order = |it: &Finalist| it.arm.iter().map(|(_, value)| value).cmp(&searched[0].arm);
        let picks = finalists.partition_point(|it| order(it).is_lt())
            ..finalists.partition_point(|it| order(it).is_le());
        let picks = &mut finalists[picks];
        let Some(champion) = picks.iter().find(|it| it.pick == Pick::Champion) else { continue };

        let mut sides = [-1.0, 1.0].map(|sign| Side::of(champion, sign));
        let (mut row, mut among) = (rows.start, 0);
        for batch in cursor.read(rows.clone()) {
            let batch = batch?;
            let (games, scores) = (batch.ints(Field::Games), batch.reals(Field::Score));
            for ((&games, &score), sd) in games.iter().zip(&*scores).zip(batch.scores(Field::Sd)) {
                sides
                    .iter_mut()
                    .for_each(|side| side.add(row, games as f64, score, sd.unwrap_or(0.0)));
                (row, among) = (row + 1, among + games as u64);
            }
        }

        let final_games = champion.games();
        for mut side in sides {
            let Some(extreme) = side.keep_those_apart(among, final_games) else { continue };
            if !side.is_by_chance(tables, study, rows.clone())? {
                continue;
            }
            for pick in picks.iter_mut() {
                let own = Side::of(pick, side.sign);
                if side.sign * (extreme.score - own.mean) > GAP * own.reach {
                    pick.missed.push(extreme);
                }
            }
        }
    }
    Ok(())
}

impl Side {
    fn of(finalist: &Finalist, sign: f64) -> Self {
        let games = &finalist.by_game;
        let reach =
            if sign > 0.0 { games.max() - games.mean() } else { games.mean() - games.min() };
        Self { sign, mean: games.mean(), reach, suspects: Vec::new() }
    }

    /// The tables have only an evaluation's mean and sd, which are matched by two kinds of game.
    fn add(&mut self, row: u64, games: f64, score: f64, sd: f64) {
        let offset = self.sign * (score - self.mean);
        if offset * games <= self.reach {
            return;
        }
        let variance = sd * sd * (games - 1.0) / games;
        let distance = (offset + variance / offset).min(offset * games);
        if distance > self.reach {
            self.suspects.push(Suspect { row, distance, count: offset * games / distance, games });
            if self.suspects.len() == 2 * MOST_KEPT {
                self.keep_the_furthest();
            }
        }
    }

    fn keep_the_furthest(&mut self) {
        self.suspects.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        if let Some(first_dropped) = self.suspects.get(MOST_KEPT) {
            self.reach = first_dropped.distance;
            self.suspects.truncate(MOST_KEPT);
        }
    }

    /// Keeps the furthest suspects, as far as the last gap, if they are rare.
    fn keep_those_apart(&mut self, among: u64, final_games: u64) -> Option<Extreme> {
        self.keep_the_furthest();
        let next = |place: usize| self.suspects.get(place + 1).map_or(self.reach, |it| it.distance);
        let last =
            (0..self.suspects.len()).rfind(|&it| self.suspects[it].distance > GAP * next(it))?;
        self.suspects.truncate(last + 1);
        let games = self.suspects.iter().map(|it| it.count).sum::<f64>().round() as u64;
        let extreme =
            Extreme { score: self.mean + self.sign * self.suspects[0].distance, games, among };
        (final_games < extreme.games_to_rule_out()).then_some(extreme)
    }

    /// Whether the suspects' settings, or else most of their nearest neighbours, also played
    /// ordinary games. `rows` are the arm's evaluations.
    fn is_by_chance(
        &self,
        tables: &Tables,
        study: &Study,
        rows: Range<u64>,
    ) -> Result<bool, Error> {
        if self.suspects.iter().any(|it| it.count <= it.games / 2.0 + 0.1) {
            return Ok(true);
        }
        let singles = self.suspects.iter().filter(|it| it.games == 1.0).take(MOST_LOCATED);
        let singles: Vec<_> = singles.map(|it| it.row).collect();
        let neighbours = nearest(tables, study, rows, &singles)?;
        let is_ordinary = |row: &&u64| self.suspects.iter().all(|it| it.row != **row);
        let others = self.suspects.iter().filter(|it| it.games > 1.0).count();
        Ok(2 * neighbours.iter().filter(is_ordinary).count() > singles.len() + others)
    }
}

/// For each of the `targets`, the row among `rows` with the nearest settings on another seed.
fn nearest(
    tables: &Tables,
    study: &Study,
    rows: Range<u64>,
    targets: &[u64],
) -> Result<Vec<u64>, Error> {
    let tuned = &tables.layout().tuned;
    let ranges: Vec<_> = tuned.iter().map(|column| study.tune.get(&column.name)).collect();
    let fields: Vec<_> = (0..tuned.len()).map(Field::Setting).chain([Field::Seed]).collect();
    let mut cursor = tables.cursor(Table::Evaluations, &fields);
    let read = |batch: &RowBatch, row| {
        let settings = (0..tuned.len()).map(|it| batch.value(Field::Setting(it), row));
        (batch.ints(Field::Seed)[row], Vec::from_iter(settings))
    };
    let mut points = Vec::new();
    for &target in targets {
        for batch in cursor.read(target..target + 1) {
            points.push(read(&batch?, 0));
        }
    }

    let mut found: Vec<_> = targets.iter().map(|&target| (f64::INFINITY, target)).collect();
    let mut number = rows.start;
    for batch in cursor.read(rows) {
        let batch = batch?;
        for row in 0..batch.row_count() {
            let (seed, settings) = read(&batch, row);
            for ((_, point), found) in points.iter().zip(&mut found).filter(|(it, _)| it.0 != seed)
            {
                let parts = ranges.iter().zip(point.iter().zip(&settings));
                let distance: f64 = parts.map(|(range, (a, b))| separation(*range, a, b)).sum();
                if distance < found.0 {
                    *found = (distance, number);
                }
            }
            number += 1;
        }
    }
    Ok(found.into_iter().map(|(_, row)| row).collect())
}

/// How far apart two values of a setting are, as a share of its range. Choices are 1 apart.
fn separation(range: Option<&Tune>, a: &Option<Value>, b: &Option<Value>) -> f64 {
    let place = |value: &Option<Value>| range?.place(value.as_ref()?);
    match place(a).zip(place(b)) {
        Some((a, b)) => (a - b).abs(),
        None => f64::from(u8::from(a != b)),
    }
}
