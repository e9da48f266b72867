//! Lets a run keep the defaults that it began with, whatever a later version's are.
//!
//! A run stores its study with every default filled in, and which keys those were. A key that is
//! still left out keeps its stored value, unless an edit has moved its default, as a larger `budget`
//! moves that of `final_games`.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value as Toml};

use crate::{Catalog, Error, Key, Plan, Source, Study};

/// These record what was on the disk, and are nobody's defaults.
const FILE_SECTIONS: [&str; 2] = ["files", "hashes"];

/// These defaults follow from other keys, but decide which games a search plays. A study that grows
/// keeps them, or it would become another.
const FIXED_AT_THE_START: [[&str; 2]; 2] = [["search", "games"], ["validate", "holdout_share"]];

const GRID: &str = "grid";

/// A study as a run stores it.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredStudy {
    /// With every default filled in.
    pub study: Study,
    /// The keys that were defaults.
    pub defaults: BTreeSet<Key>,
}

/// A stored study beside the one that is to go on from it.
pub struct Resumed {
    /// The stored study as today's code reads it. A key that is new since has today's default.
    pub earlier: StoredStudy,
    /// The study as it is written, but with the stored value for each key in `kept`.
    pub written: Study,
    /// The defaults that have changed since the run began, each with the value that it keeps.
    pub kept: Vec<(Key, Toml)>,
}

impl StoredStudy {
    /// What to store for `plan`, which was made from `written`, in place of what was stored `before`.
    pub fn new(plan: &Plan, written: &Study, before: Option<&Self>) -> Self {
        let (resolved, written) = (leaves(&plan.study), leaves(written));
        let mut defaults: BTreeSet<_> =
            resolved.keys().filter(|key| !written.contains_key(key)).cloned().collect();
        // To spell a default out, as the run's own study.toml does, leaves it a default.
        if let Some(before) = before {
            let earlier = leaves(&before.study);
            let unchanged =
                |key: &&Key| resolved.get(key).is_some_and(|it| earlier.get(key) == Some(it));
            defaults.extend(before.defaults.iter().filter(unchanged).cloned());
        }
        Self { study: plan.study.clone(), defaults }
    }

    /// Whether it leaves `parallel` to follow from its other keys.
    pub(crate) fn has_default_parallel(&self) -> bool {
        self.study.search.parallel.is_none()
            || self.defaults.contains(&Key::new(["search", "parallel"]))
    }

    /// Finds the defaults that `written` must keep. `plan` is what today's defaults make of it,
    /// unless they do not suit it.
    pub fn resume(
        &self,
        written: &Study,
        plan: Option<&Plan>,
        catalog: &Catalog,
    ) -> Result<Resumed, Error> {
        let stored = leaves(&self.study);
        let defaults = || stored.iter().filter(|(key, _)| self.defaults.contains(key));

        // `pinned` are the defaults that today's code would not give the stored study.
        let mut pinned = BTreeMap::new();
        let (mut earlier, unpinned) = match self.resolve(&pinned, catalog) {
            Ok(plan) => {
                let values = leaves(&plan.study);
                (plan, Some(values))
            }
            Err(_) => {
                pinned.extend(defaults().filter(|(key, _)| setting_of(key).is_none()));
                (self.resolve(&pinned, catalog)?, None)
            }
        };
        // One default may follow from another, as a method's options do from the method.
        loop {
            let (values, count) = (leaves(&earlier.study), pinned.len());
            let moved = defaults().filter(|(key, value)| values.get(key) != Some(value));
            pinned.extend(moved.filter(|(key, _)| !is_gone(key, &earlier)));
            if pinned.len() == count {
                break;
            }
            earlier = self.resolve(&pinned, catalog)?;
        }

        let (given, now) = (leaves(written), plan.map(|plan| leaves(&plan.study)));
        let follows_an_edit = |key: &Key| match (&unpinned, &now) {
            (Some(then), Some(now)) => then.get(key) != now.get(key),
            _ => false,
        };
        let (mut rewritten, mut kept) = (written.to_table(), Vec::new());
        for (key, value) in pinned {
            if !given.contains_key(key) && !follows_an_edit(key) {
                insert(&mut rewritten, key, value);
                kept.push((key.clone(), value.clone()));
            }
        }
        for key in FIXED_AT_THE_START.map(Key::new) {
            if let Some((_, value)) = defaults().find(|(other, _)| **other == key)
                && !given.contains_key(&key)
                && now.as_ref().is_some_and(|now| now.get(&key).is_some_and(|it| it != value))
                && kept.iter().all(|(other, _)| *other != key)
            {
                insert(&mut rewritten, &key, value);
                kept.push((key, value.clone()));
            }
        }
        let new_keys = leaves(&earlier.study).into_keys().filter(|key| !stored.contains_key(key));
        let defaults: BTreeSet<_> = self.defaults.iter().cloned().chain(new_keys).collect();
        // Whether a `step` is a grid stays as it began, whatever methods or releases come later.
        for (name, line) in written.tune.iter().filter(|(_, line)| line.step.is_some()) {
            let key = Key::new(["tune", name, GRID]);
            let grid_in = |study: &Study| study.tune.get(name)?.grid;
            if let (None, Some(was)) = (line.grid, grid_in(&earlier.study))
                && defaults.contains(&key)
                && plan.and_then(|plan| grid_in(&plan.study)) != Some(was)
            {
                insert(&mut rewritten, &key, &was.into());
                kept.push((key, was.into()));
            }
        }
        Ok(Resumed {
            earlier: Self { study: earlier.study, defaults },
            written: from_table(&rewritten, written.source.clone())?,
            kept,
        })
    }

    /// What today's code makes of it, with today's defaults but for those that are `pinned`.
    fn resolve(&self, pinned: &BTreeMap<&Key, &Toml>, catalog: &Catalog) -> Result<Plan, Error> {
        let mut table = self.study.to_table();
        for key in self.defaults.iter().filter(|key| !pinned.contains_key(key) && !is_grid(key)) {
            remove(&mut table, key);
        }
        Plan::new(&from_table(&table, Source::Stored)?, catalog)
    }
}

/// The name of the setting, if this is a key under `[set]`.
fn setting_of(key: &Key) -> Option<&str> {
    match Vec::from_iter(key.names())[..] {
        ["set", name] => Some(name),
        _ => None,
    }
}

fn is_grid(key: &Key) -> bool {
    matches!(Vec::from_iter(key.names())[..], ["tune", _, GRID])
}

/// Whether this is the key of a setting that the game no longer has.
fn is_gone(key: &Key, plan: &Plan) -> bool {
    setting_of(key).is_some_and(|name| plan.schema.setting_index(name).is_err())
}

fn from_table(table: &Table, source: Source) -> Result<Study, Error> {
    let study = Study::from_table(table).map_err(|mistake| mistake.locate(&Source::Stored))?;
    Ok(Study { source, ..study })
}

/// Every value that is not a table, by its key.
fn leaves(study: &Study) -> BTreeMap<Key, Toml> {
    let mut document = study.to_table();
    document.retain(|name, _| !FILE_SECTIONS.contains(&name));
    let (mut found, mut tables) = (BTreeMap::new(), vec![(Key::default(), document)]);
    while let Some((key, table)) = tables.pop() {
        for (name, value) in table {
            match value {
                Toml::Table(inner) => tables.push((key.join(&name), inner)),
                value => drop(found.insert(key.join(&name), value)),
            }
        }
    }
    found
}

/// The table that holds `key`, which is made if need be, and the key's name in it.
fn parent<'a>(mut table: &'a mut Table, key: &'a Key) -> Option<(&'a mut Table, &'a str)> {
    let mut names = key.names();
    let mut name = names.next()?;
    for next in names {
        table = table.entry(name).or_insert(Table::new().into()).as_table_mut()?;
        name = next;
    }
    Some((table, name))
}

fn insert(table: &mut Table, key: &Key, value: &Toml) {
    if let Some((table, name)) = parent(table, key) {
        table.insert(name.to_owned(), value.clone());
    }
}

fn remove(table: &mut Table, key: &Key) {
    if let Some((table, name)) = parent(table, key) {
        table.retain(|other, _| other != name);
    }
}
