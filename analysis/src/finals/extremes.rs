//! Finds the rare disasters and windfalls that a search met and a final missed.
//!
//! A search meets bad scores all the time, since it tries bad settings. Those say nothing of the
//! champion. Its extreme games count only if they are
//!
//! - *apart*: several times further out than any other game, in the search or in the final;
//! - *rare*: so few that a final of this size could have missed them by chance; and
//! - *not the settings' doing*: the same settings, or those beyond them, mostly gave ordinary
//!   games.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;
use uphill_game::Value;
use uphill_study::{Study, Tune};
use uphill_tables::{Error, Field, Pick, RowBatch, Scope, Table, Tables};

use super::Finalist;

/// Games are apart when they are this many times further from the mean than the next.
pub const GAP: f64 = 3.0;
/// A final that had less than this chance to miss them has shown that its settings are not prone.
const LEAST_CHANCE: f64 = 0.01;
/// Only this many of the furthest evaluations are looked at, and the settings of this many.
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
    /// How many games or instances without one would show that some settings are not prone to them.
    pub fn draws_to_rule_out(&self) -> u64 {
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
pub fn find(
    tables: &Tables,
    study: &Study,
    finalists: &mut [Finalist],
    are_stand_ins_flattering: bool,
) -> Result<(), Error> {
    let layout = tables.layout();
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

        // A disaster may belong to an instance, and then each instance is one chance to meet it.
        let is_drawn = layout.scope == Scope::FreshInstances;
        let draws = if is_drawn { champion.scores.n() } else { champion.games() };
        let centre = champion.settings.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>();
        for mut side in sides {
            // Such stand-ins would look like windfalls.
            if are_stand_ins_flattering && layout.objective.direction.beats(side.sign, 0.0) {
                continue;
            }
            let Some(extreme) = side.keep_those_apart(among, draws) else { continue };
            if !side.is_by_chance(tables, study, rows.clone(), &centre)? {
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
    fn keep_those_apart(&mut self, among: u64, draws: u64) -> Option<Extreme> {
        self.keep_the_furthest();
        let next = |place: usize| self.suspects.get(place + 1).map_or(self.reach, |it| it.distance);
        let last =
            (0..self.suspects.len()).rfind(|&it| self.suspects[it].distance > GAP * next(it))?;
        self.suspects.truncate(last + 1);
        let games = self.suspects.iter().map(|it| it.count).sum::<f64>().round() as u64;
        let extreme =
            Extreme { score: self.mean + self.sign * self.suspects[0].distance, games, among };
        (draws < extreme.draws_to_rule_out()).then_some(extreme)
    }

    /// Whether a suspect's own settings also played ordinary games, or else most suspects lie among
    /// ordinary ones. `rows` are the arm's evaluations, and `centre` the champion's settings.
    fn is_by_chance(
        &self,
        tables: &Tables,
        study: &Study,
        rows: Range<u64>,
        centre: &[Value],
    ) -> Result<bool, Error> {
        if self.suspects.iter().any(|it| it.count <= it.games / 2.0 + 0.1) {
            return Ok(true);
        }
        let ranges: Vec<_> =
            tables.layout().tuned.iter().map(|it| study.tune.get(&it.name)).collect();
        let fields: Vec<_> = (0..ranges.len()).map(Field::Setting).collect();
        let mut cursor = tables.cursor(Table::Evaluations, &fields);
        let read = |batch: &RowBatch, row| {
            Vec::from_iter(fields.iter().map(|&it| batch.value(it, row).unwrap_or(Value::Absent)))
        };

        let mut regions = Vec::new();
        for suspect in self.suspects.iter().filter(|it| it.games == 1.0).take(MOST_LOCATED) {
            for batch in cursor.read(suspect.row..suspect.row + 1) {
                regions.push(Beyond::new(&ranges, centre, read(&batch?, 0)));
            }
        }
        let suspects: BTreeSet<_> = self.suspects.iter().map(|it| it.row).collect();
        let mut number = rows.start;
        for batch in cursor.read(rows) {
            let batch = batch?;
            for row in 0..batch.row_count() {
                let (settings, is_suspect) = (read(&batch, row), suspects.contains(&number));
                regions.iter_mut().for_each(|region| region.count(&settings, is_suspect));
                number += 1;
            }
        }
        let by_chance = regions.iter().filter(|region| !region.is_mostly_suspects()).count();
        let always_extreme = self.suspects.iter().filter(|it| it.games > 1.0).count();
        Ok(2 * by_chance > regions.len() + always_extreme)
    }
}

/// The evaluations that lie beyond a suspect, as seen from the champion: along each setting, and
/// along the line between the two.
struct Beyond<'a> {
    ranges: &'a [Option<&'a Tune>],
    centre: &'a [Value],
    suspect: Vec<Value>,
    /// For each of those directions, how many more of them are suspects than are not.
    balances: Vec<i64>,
}

impl<'a> Beyond<'a> {
    fn new(ranges: &'a [Option<&'a Tune>], centre: &'a [Value], suspect: Vec<Value>) -> Self {
        Self { ranges, centre, suspect, balances: vec![0; ranges.len() + 1] }
    }

    fn count(&mut self, settings: &[Value], is_suspect: bool) {
        let (vote, mut along_the_line) = (if is_suspect { 1 } else { -1 }, 0.0);
        for (setting, value) in settings.iter().enumerate() {
            let (centre, suspect) = (&self.centre[setting], &self.suspect[setting]);
            // Choices have no order, so the suspect's is one end and all the others are the other.
            let place = |it: &Value| match self.ranges[setting].and_then(|range| range.place(it)) {
                Some(place) => place,
                None => f64::from(it == suspect),
            };
            let past = (place(value) - place(suspect)) * (place(suspect) - place(centre));
            if past >= 0.0 {
                self.balances[setting] += vote;
            }
            along_the_line += past;
        }
        if along_the_line >= 0.0 {
            self.balances[settings.len()] += vote;
        }
    }

    fn is_mostly_suspects(&self) -> bool {
        self.balances.iter().any(|balance| *balance > 0)
    }
}
