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

    /// Finds the defaults that `plan`, which was made from `written`, must keep.
    pub fn resume(
        &self,
        plan: &Plan,
        written: &Study,
        catalog: &Catalog,
    ) -> Result<Resumed, Error> {
        let mut as_written = self.study.to_table();
        self.defaults.iter().for_each(|key| remove(&mut as_written, key));
        let earlier_today = Plan::new(&from_table(&as_written, Source::Stored)?, catalog)?.study;

        let (stored, then, now) =
            (leaves(&self.study), leaves(&earlier_today), leaves(&plan.study));
        let given = leaves(written);
        let (mut earlier, mut rewritten) = (earlier_today.to_table(), written.to_table());
        let mut kept = Vec::new();
        for (key, value) in stored.iter().filter(|(key, _)| self.defaults.contains(key)) {
            if then.get(key) == Some(value) || is_gone(key, plan) {
                continue;
            }
            insert(&mut earlier, key, value);
            if !given.contains_key(key) && then.get(key) == now.get(key) {
                insert(&mut rewritten, key, value);
                kept.push((key.clone(), value.clone()));
            }
        }
        let new_keys = then.into_keys().filter(|key| !stored.contains_key(key));
        let defaults = self.defaults.iter().cloned().chain(new_keys).collect();
        Ok(Resumed {
            earlier: Self { study: from_table(&earlier, Source::Stored)?, defaults },
            written: from_table(&rewritten, written.source.clone())?,
            kept,
        })
    }
}

/// Whether this is the key of a setting that the game no longer has.
fn is_gone(key: &Key, plan: &Plan) -> bool {
    matches!(Vec::from_iter(key.names())[..], ["set", name] if plan.schema.setting_index(name).is_err())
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
