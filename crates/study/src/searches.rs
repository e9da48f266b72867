//! `[search]`: which searches each arm gets, how long they run, and how far ahead.

use uphill_game::Unknown;
use uphill_search::{DEFAULT_METHOD, Dimension, MethodKind, Pace, SearchId};

use crate::entry::{Entry, Table};
use crate::error::Mistake;
use crate::evolution::{self, Breeding};
use crate::read::count;
use crate::{Plan, TableFile, limits};

const DEFAULT_GAMES: u64 = 10;
/// With up to this many files in turn, an evaluation plays them all equally often by default.
const LONGEST_LAP: u64 = 100;
const DEFAULT_PARALLEL: u64 = 64;
/// A race of a game with SIMD lanes keeps this part of its budget in play instead, if that is more.
/// That fills the lanes of several cores, and docs/methods.md finds no clear cost to the result.
const PARTS_IN_PLAY: u64 = 50;
const MOST_IN_PLAY: u64 = 8192;

/// Those from `generations` on are `neat`'s.
#[rustfmt::skip]
pub(crate) const KEYS: [&str; 16] = [
    "methods", "starts", "sampling", "games", "budget", "parallel", "table",
    "generations", "population", "species",
    "weight_rate", "node_rate", "link_rate", "crossover_rate", "elitism", "selection",
];

#[derive(Clone, Debug)]
pub struct Searches {
    /// Empty when nothing is tuned.
    pub methods: Vec<&'static MethodKind>,
    pub starts: u64,
    pub sampling: Sampling,
    pub games: u64,
    pub budget: Option<u64>,
    /// How many games a search may ask for ahead of their scores, if the study says.
    pub parallel: Option<u64>,
    pub table: Option<TableFile>,
    /// Set if a network is evolved. The `budget` is then that of its generations.
    pub breeding: Option<Breeding>,
    pub holdout_games: u64,
}

/// How the starts are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    Uniform,
    Sobol,
}

impl Sampling {
    const ALL: [Self; 2] = [Self::Uniform, Self::Sobol];

    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Sobol => "sobol",
        }
    }

    fn read(entry: Entry) -> Result<Self, Mistake> {
        let index = Unknown::position("sampling", entry.text()?, Self::ALL.map(Self::name));
        Ok(Self::ALL[index.map_err(|why| entry.bad_value(why))?])
    }
}

impl Plan {
    /// Whether an arm's games are played side by side on one thread.
    pub fn has_lanes(&self, arm: usize) -> bool {
        self.game.lanes(&self.settings(arm, &[])) > 1
    }

    /// How many games a search may ask for ahead of their scores.
    pub fn parallel(&self, id: SearchId, budget: Option<u64>) -> u64 {
        let is_race = self.searches.methods[id.method].pace == Pace::Adaptive;
        let filling =
            budget.filter(|_| is_race && self.has_lanes(id.arm)).unwrap_or(0) / PARTS_IN_PLAY;
        self.searches.parallel.unwrap_or(filling.clamp(DEFAULT_PARALLEL, MOST_IN_PLAY))
    }
}

impl Searches {
    /// Without a budget, the method whose games are `method`'s budget, start for start.
    pub fn leader_of(&self, method: usize) -> Option<usize> {
        let stops = |method: &&MethodKind| method.pace.stops_by_itself();
        let is_led = self.budget.is_none() && !stops(&self.methods[method]);
        self.methods.iter().position(stops).filter(|_| is_led)
    }

    /// `tune` is the file's `[tune]`, unless that names no setting, and `lap` counts the files that
    /// seeds take in turn.
    pub(crate) fn read(
        section: Option<&Entry>,
        tune: Option<&Entry>,
        dimensions: &[Dimension],
        arms: u64,
        lap: u64,
        holdout_games: u64,
    ) -> Result<Self, Mistake> {
        let [
            methods_entry,
            starts_entry,
            sampling,
            games,
            budget_entry,
            parallel,
            table,
            of_neat @ ..,
        ] = Table::of(section)?.keys(KEYS)?;
        let is_network = evolution::is_asked(tune, dimensions)?;
        let methods = methods(methods_entry.as_ref(), table.as_ref(), is_network)?;

        let starts = count(starts_entry.clone(), limits::SEARCHES, 1)?;
        let total = arms * methods.len() as u64 * starts;
        if let Some(entry) = starts_entry.filter(|_| total > limits::SEARCHES) {
            let why =
                format_args!("this makes {total} searches, and the limit is {}", limits::SEARCHES);
            return Err(entry.bad_value(why));
        }

        let usual = DEFAULT_GAMES.next_multiple_of(if lap <= LONGEST_LAP { lap } else { 1 });
        let games = count(games, limits::EVALUATION_GAMES, usual)?;
        let breeding = match (section.or(tune).filter(|_| is_network), &budget_entry) {
            (Some(_), Some(budget)) => {
                return Err(budget.bad_key("`neat` takes `generations` in place of this"));
            }
            (Some(section), None) => Some(Breeding::read(of_neat, games, section)?),
            (None, _) => match of_neat.iter().flatten().next() {
                Some(key) => return Err(key.bad_key("`neat` is not among the `methods`")),
                None => None,
            },
        };
        let evaluates = methods.iter().any(|method| method.pace != Pace::Adaptive);
        let budget = budget_entry.map(|entry| match entry.count(1..=limits::GAMES)? {
            budget if evaluates && budget < games => {
                let why = format_args!("this is less than one evaluation's {games} games");
                Err(entry.bad_value(why))
            }
            budget => Ok(budget),
        });
        let budget = budget.transpose()?.or(breeding.map(|it| it.budget(games)));
        if let Some(tune) = tune
            && budget.is_none()
            && !methods.iter().any(|method| method.pace.stops_by_itself())
        {
            let (entry, name) = (methods_entry.as_ref().unwrap_or(tune), methods[0].name);
            let why = format_args!("`{name}` needs a `budget` under [search]: its most games");
            return Err(entry.bad_key(why));
        }

        let table = table.map(|entry| match tune {
            Some(_) => Ok(TableFile { path: entry.text()?.to_owned(), sheet: None }),
            None => {
                Err(entry.bad_key("list the table's settings, with their ranges, under [tune]"))
            }
        });
        Ok(Self {
            methods: if tune.is_some() { methods } else { Vec::new() },
            starts,
            sampling: sampling.map_or(Ok(Sampling::Uniform), Sampling::read)?,
            games,
            budget,
            parallel: parallel.map(|entry| entry.count(1..=limits::PARALLEL)).transpose()?,
            table: table.transpose()?,
            breeding,
            holdout_games,
        })
    }
}

fn methods<'a>(
    listed: Option<&Entry<'a>>,
    table: Option<&Entry>,
    is_network: bool,
) -> Result<Vec<&'static MethodKind>, Mistake> {
    let find = |name, entry: &Entry| {
        let method = MethodKind::find(name).map_err(|why| entry.bad_value(why))?;
        evolution::check_method(method, is_network).map_err(|why| entry.bad_value(why))?;
        Ok(method)
    };
    let Some(listed) = listed else {
        let name = if is_network { evolution::METHOD } else { DEFAULT_METHOD };
        let usual = || Ok(MethodKind::find(name).into_iter().collect());
        return table.map_or_else(usual, |table| Ok(vec![find("table", table)?]));
    };
    let method = |item: &Entry<'a>| find(item.text()?, item);
    let methods = listed.set(method, |method| method.name)?;
    match (methods.iter().any(|method| method.pace == Pace::Table), table) {
        (true, None) => Err(listed.bad_value("`table` needs a file, as in table = \"sets.csv\"")),
        (false, Some(table)) => Err(table.bad_key("`table` is not among the `methods`")),
        _ => Ok(methods),
    }
}
