//! How a study differs from the one that a run began with, and what each difference allows.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use indexmap::IndexMap;
use toml::Value as Toml;

use crate::{Catalog, CatalogEntry, Key, Plan, SearchSection, StoredStudy, Study, ValidateSection};

/// What it takes to resume a study after a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impact {
    /// Nothing: the study only changes its size, or is run in another way.
    None,
    /// The user's word that the finished games still count.
    Simulator,
    /// Another folder.
    Study,
}

/// One difference between two studies. It displays as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// What it takes to go on after it.
    pub impact: Impact,
    text: String,
    /// The key, if its values may be secret.
    private_key: Option<Key>,
}

impl Change {
    /// A change that no key shows, such as one to the code.
    pub fn new(impact: Impact, text: impl Display) -> Self {
        Self { impact, text: text.to_string(), private_key: None }
    }

    /// Its sentence as the tables and the report may hold it.
    pub fn shareable(&self) -> String {
        self.private_key
            .as_ref()
            .map_or_else(|| self.text.clone(), |key| format!("{key} has changed"))
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Every difference between an `earlier` study and a `later` one, which is the plan's.
pub fn changes(
    earlier: &StoredStudy,
    later: &StoredStudy,
    plan: &Plan,
    catalog: &Catalog,
) -> Vec<Change> {
    let (was, now) = (&earlier.study, &later.study);
    let parallel_follows = earlier.has_default_parallel() && later.has_default_parallel();
    let mut diff = Diff { was: was.to_table(), now: now.to_table(), changes: Vec::new() };
    // Without `..`, a new key does not compile until it has a rule here.
    let Study {
        game,
        seed: _,
        objective: _,
        forbid: _,
        game_options,
        instances: _,
        holdout_instances: _,
        set,
        compare,
        tune,
        baseline,
        search,
        validate,
        files,
        hashes,
        source: _,
    } = now;
    for name in ["game", "seed", "maximize", "minimize", "forbid"] {
        diff.key(&[name], Impact::Study);
    }

    if let Ok(CatalogEntry::Factory(factory)) = catalog.find(game) {
        let tables = [was.game_options.get(game), game_options.get(game)];
        let none = toml::Table::new();
        for name in union(tables.into_iter().flatten().flat_map(|table| table.keys())) {
            let before = diff.changes.len();
            diff.key(&[game, name], factory.impact(name, tables[0].unwrap_or(&none)));
            for change in &mut diff.changes[before..] {
                change.private_key = Some(Key::new([game, name]));
            }
        }
    }
    diff.key(&[game, "instances"], Impact::Study);
    diff.key(&[game, "holdout_instances"], Impact::Study);

    for name in names(&was.set, set) {
        diff.key(&["set", name], Impact::Study);
    }
    for name in names(&was.compare, compare) {
        diff.key(&["compare", name], growth(has_all(was.compare.get(name), compare.get(name))));
    }
    for name in names(&was.tune, tune) {
        diff.key(&["tune", name], Impact::Study);
    }
    // A baseline that no search has tried only plays the final.
    let of_baseline = growth(!was.tries_baseline() && !now.tries_baseline());
    diff.key(&["search", "try_baseline"], of_baseline);
    let baselines = [&was.baseline, baseline].into_iter().flatten();
    for name in union(baselines.flat_map(IndexMap::keys)) {
        diff.key(&["baseline", name], of_baseline);
    }
    // Arms are named, and points are stored, in the game's order of its settings.
    if is_reordered(&was.compare, compare) || is_reordered(&was.tune, tune) {
        diff.changes.push(Change::new(Impact::Study, "the game has its settings in another order"));
    }
    diff.search(&was.search, search, parallel_follows, plan);
    diff.validate(validate, plan);

    // A new arm may bring files. Any other new file also changes a list or a value.
    for path in names(&was.files, files) {
        diff.key(&["files", path], growth(!was.files.contains_key(path)));
    }
    let none = IndexMap::new();
    let (were, are) = (was.hashes.as_ref().unwrap_or(&none), hashes.as_ref().unwrap_or(&none));
    let of_settings: BTreeSet<_> = files.values().flatten().map(String::as_str).collect();
    for name in names(were, are) {
        let (impact, what) = match (were.get(name), are.get(name)) {
            (None, _) if of_settings.contains(name) => (Impact::None, "is new"),
            (None, _) => (Impact::Simulator, "is new"),
            (_, None) => (Impact::Simulator, "is gone"),
            (was, is) if was != is => (Impact::Simulator, "has changed"),
            _ => continue,
        };
        diff.changes.push(Change::new(impact, format_args!("{name} {what}")));
    }
    diff.changes
}

struct Diff {
    was: toml::Table,
    now: toml::Table,
    changes: Vec<Change>,
}

impl Diff {
    /// Notes the change to one key, if there is one.
    fn key(&mut self, names: &[&str], impact: Impact) {
        let (was, now) = (find(&self.was, names), find(&self.now, names));
        if was != now {
            let key = Key::new(names.iter().copied());
            let text = format!("{key} was {}, and is now {}", show(was), show(now));
            self.changes.push(Change::new(impact, text));
        }
    }

    fn search(
        &mut self,
        was: &SearchSection,
        now: &SearchSection,
        parallel_follows: bool,
        plan: &Plan,
    ) {
        let SearchSection {
            methods,
            table,
            starts: _,
            sampling: _,
            games: _,
            parallel: _,
            budget: _,
            time: _,
            from: _,
            try_baseline: _,
            options,
        } = now;
        self.key(&["search", "methods"], growth(has_all(was.methods.as_ref(), methods.as_ref())));
        if was.table.is_some() && table.is_some() && was.table != *table {
            self.changes.push(Change::new(Impact::Study, "the table's contents have changed"));
        } else {
            self.key(&["search", "table"], Impact::Study);
        }
        self.key(&["search", "starts"], Impact::None);
        self.key(&["search", "sampling"], Impact::Study);
        self.key(&["search", "games"], Impact::Study);
        self.key(&["search", "parallel"], growth(parallel_follows));
        self.key(&["search", "budget"], Impact::None);
        self.key(&["search", "time"], Impact::None);
        self.key(&["search", "from"], Impact::Study);
        for name in names(&was.options, options) {
            let mut methods = plan.searches.methods.iter().map(|method| &method.kind.info);
            let is_budget = methods.any(|info| info.budget_option.as_deref() == Some(name));

            // A method that has been added brings its options.
            self.key(&["search", name], growth(is_budget || !was.options.contains_key(name)));
        }
    }

    fn validate(&mut self, now: &ValidateSection, plan: &Plan) {
        let ValidateSection {
            holdout_games: _,
            final_games: _,
            outcomes: _,
            generalize: _,
            holdout_share: _,
            files: _,
        } = now;
        // Only searches whose games are all stored singly can be driven again to a new end.
        let can_redo = plan.capabilities().stores_each_game();
        self.key(&["validate", "holdout_games"], growth(can_redo));
        self.key(&["validate", "final_games"], Impact::None);
        self.key(&["validate", "outcomes"], Impact::None);
        self.key(&["validate", "generalize"], Impact::None);
        self.key(&["validate", "holdout_share"], Impact::Study);
        self.key(&["validate", "files"], Impact::Study);
    }
}

fn show(value: Option<&Toml>) -> String {
    const LONGEST: usize = 400;
    let mut text = value.map_or("not given".into(), Toml::to_string).replace('\n', " ");
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "…");
    }
    text
}

fn find<'a>(table: &'a toml::Table, names: &[&str]) -> Option<&'a Toml> {
    let (first, rest) = names.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, name| value.get(name))
}

fn is_reordered<T>(was: &IndexMap<String, T>, now: &IndexMap<String, T>) -> bool {
    let kept = now.keys().filter(|name| was.contains_key(*name));
    !was.keys().filter(|name| now.contains_key(*name)).eq(kept)
}

fn growth(is_growth: bool) -> Impact {
    if is_growth { Impact::None } else { Impact::Study }
}

fn has_all<T: Ord>(was: Option<&Vec<T>>, now: Option<&Vec<T>>) -> bool {
    let (Some(was), Some(now)) = (was, now) else { return false };
    BTreeSet::from_iter(was).is_subset(&BTreeSet::from_iter(now))
}

fn names<'a, T>(was: &'a IndexMap<String, T>, now: &'a IndexMap<String, T>) -> Vec<&'a str> {
    union(was.keys().chain(now.keys()))
}

fn union<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    indexmap::IndexSet::<&str>::from_iter(names.map(String::as_str)).into_iter().collect()
}
