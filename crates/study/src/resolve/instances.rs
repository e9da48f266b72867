//! A study's two spellings of its instances: `instances` and `holdout_instances` in the game's
//! table, and settings that name files with `files` under `[validate]`.
//!
//! As a study is run, its `[files]` lists what each path stood for, so that no worker needs a disk.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::{Domain, Kind, Role, Schema, Value};

use crate::instances::{InstanceSet, is_path};
use crate::{InputFiles, InstanceSource, Instances, Key, Mistake, Study, limits};

/// The names of the files that each path, folder or glob stands for.
pub type FileLists = BTreeMap<String, Vec<String>>;

/// The instances in the game's table, in the order of their names.
pub struct Listed {
    pub tuning: Vec<Value>,
    pub held_out: Vec<Value>,
}

/// A value of a file setting.
struct Mention<'a> {
    key: Key,
    place: usize,
    path: &'a str,
}

impl Listed {
    /// Ships those that are files.
    pub fn read(study: &Study, files: &mut InputFiles) -> Result<Self, Mistake> {
        let key = |name| Key::new([&*study.game, name]);
        let holdout_key = key("holdout_instances");
        let tuning = list(&key("instances"), study.instances.as_ref(), files)?;
        let held_out = list(&holdout_key, study.holdout_instances.as_ref(), files)?;
        if let Some(both) = tuning.intersection(&held_out).next() {
            return Err(
                holdout_key.bad_value(format_args!("`{both}` is among the `instances` too"))
            );
        } else if tuning.is_empty() && !held_out.is_empty() {
            return Err(holdout_key.bad_key("this needs `instances` too"));
        }
        Ok(Self { tuning: Vec::from_iter(tuning), held_out: Vec::from_iter(held_out) })
    }

    /// The kind that holds all their names.
    pub fn kind(&self) -> Option<Kind> {
        self.tuning.iter().chain(&self.held_out).map(Value::kind).max()
    }
}

fn list(
    key: &Key,
    source: Option<&InstanceSource>,
    files: &mut InputFiles,
) -> Result<BTreeSet<Value>, Mistake> {
    let bad = |why: String| key.bad_value(why);
    let listed: Vec<Value> = match source {
        None => return Ok(BTreeSet::new()),
        Some(InstanceSource::List(values)) => values.clone(),
        Some(InstanceSource::Path(path)) => match files.lines(path).map_err(bad)? {
            Some(lines) => lines.iter().map(|(_, line)| line.as_str().into()).collect(),
            None => files.find(path).map_err(bad)?.iter().map(|it| it.as_str().into()).collect(),
        },
    };
    if !(1..=limits::INSTANCES).contains(&listed.len()) {
        let (most, count) = (limits::INSTANCES, listed.len());
        return Err(bad(format!("there must be from 1 to {most}, not {count}")));
    }
    let mut instances = BTreeSet::new();
    for value in listed {
        let value = match value.as_text() {
            Some(text) => ship(text, files).map_err(bad)?.as_str().into(),
            None => value,
        };
        if let Some(twin) = instances.replace(value) {
            return Err(bad(format!("`{twin}` is listed twice")));
        }
    }
    Ok(instances)
}

/// An instance as the study will spell it. A file may be followed by arguments, as irace allows.
fn ship(text: &str, files: &mut InputFiles) -> Result<String, String> {
    if let Some(name) = files.offer(text)? {
        return Ok(name);
    }
    let Some((first, rest)) = text.split_once(' ') else { return Ok(text.to_owned()) };
    Ok(files.offer(first)?.map_or(text.to_owned(), |name| format!("{name} {rest}")))
}

/// Ships the files that settings name, and reads them if they are on this machine.
pub fn resolve(
    study: &Study,
    schema: &Schema,
    listed: &Listed,
    files: &mut InputFiles,
) -> Result<(Instances, FileLists), Mistake> {
    let mut instances = Instances::new(schema);
    if !listed.tuning.is_empty() {
        check_takes_listed(study, schema)?;
        instances.set_listed(
            InstanceSet::new(listed.tuning.clone(), listed.held_out.clone()).shuffled(),
        );
    }

    let (own, finals) = (mentions(study, schema), final_mentions(study, schema)?);
    let mut lists = FileLists::new();
    for Mention { key, path, .. } in own.iter().chain(&finals) {
        let names = match study.files.get(*path) {
            Some(names) => Key::new(["files", path]).set(
                names,
                |key, name| shipped(key, name, files),
                String::clone,
            )?,
            None => files.ship(path).map_err(|why| key.bad_value(why))?,
        };
        lists.insert((*path).to_owned(), names);
    }
    let names =
        |path: &str| lists.get(path).into_iter().flatten().map(|it| it.as_str().into()).collect();
    for Mention { place, path, .. } in &own {
        instances.insert(*place, path, InstanceSet::new(names(path), Vec::new()));
    }
    for Mention { place, path: held_out, .. } in &finals {
        let path = own.iter().find(|it| it.place == *place).map_or("", |it| it.path);
        instances.insert(*place, held_out, InstanceSet::held_out_only(names(held_out)));
        instances.insert(*place, path, InstanceSet::new(names(path), names(held_out)));
    }

    if files.dir().is_some()
        && let Some(first) = own.iter().chain(&finals).next()
    {
        instances
            .load(&mut |name, to| files.copy(name, to))
            .map_err(|why| first.key.bad_value(why))?;
        refuse_twins(&instances, &lists, schema, &own, &finals)?;
    }
    Ok((instances, lists))
}

/// A game that ignored them would play the same games on each.
fn check_takes_listed(study: &Study, schema: &Schema) -> Result<(), Mistake> {
    let key = Key::new([&*study.game, "instances"]);
    if let Some(setting) = schema.settings.iter().find(|setting| setting.domain == Domain::File) {
        let name = &setting.name;
        return Err(key.bad_key(format_args!("this game's are the files that `{name}` names")));
    } else if schema.outcome_with(Role::Instance).is_none() {
        return Err(key.bad_key("this game is not played on instances"));
    }
    Ok(())
}

fn file_setting(schema: &Schema, name: &str) -> Option<usize> {
    schema.setting_index(name).ok().filter(|&place| schema.settings[place].domain.is_file())
}

/// The paths under `[set]`, `[compare]`, `[tune]` and `[baseline]`.
fn mentions<'a>(study: &'a Study, schema: &Schema) -> Vec<Mention<'a>> {
    let mut mentions = Vec::new();
    let mut add = |name: &str, key: Key, value: &'a Value| {
        if let (Some(place), Some(path)) = (file_setting(schema, name), value.as_text())
            && is_path(path)
        {
            mentions.push(Mention { key, place, path });
        }
    };
    for (name, value) in &study.set {
        add(name, Key::new(["set", name]), value);
    }
    for (name, values) in &study.compare {
        for (index, value) in values.iter().enumerate() {
            add(name, Key::new(["compare", name]).item(index), value);
        }
    }
    for (name, tune) in &study.tune {
        for (index, value) in tune.choices.iter().flatten().enumerate() {
            add(name, Key::new(["tune", name, "choices"]).item(index), value);
        }
    }
    for (name, value) in study.baseline.iter().flatten() {
        add(name, Key::new(["baseline", name]), value);
    }
    mentions
}

/// The paths under `files` in `[validate]`.
fn final_mentions<'a>(study: &'a Study, schema: &Schema) -> Result<Vec<Mention<'a>>, Mistake> {
    let mut mentions = Vec::new();
    for (name, path) in &study.validate.files {
        let key = Key::new(["validate", "files", name]);
        schema.setting_index(name).map_err(|why| key.bad_key(why))?;
        let place =
            file_setting(schema, name).ok_or_else(|| key.bad_key("this setting is no file"))?;
        if study.compare.contains_key(name) || study.tune.contains_key(name) {
            return Err(key.bad_key("this setting is compared or tuned, so the final needs it"));
        } else if !is_path(path) {
            return Err(key.expected("a path", &path.as_str().into()));
        }
        mentions.push(Mention { key, place, path });
    }
    Ok(mentions)
}

fn shipped(key: &Key, name: &str, files: &InputFiles) -> Result<String, Mistake> {
    if !files.digests.contains_key(name) {
        return Err(key.bad_value("this file is not under [hashes]"));
    }
    Ok(name.to_owned())
}

/// A file that is searched on is not fresh, and where each is a sample, none may count twice.
fn refuse_twins(
    instances: &Instances,
    lists: &FileLists,
    schema: &Schema,
    own: &[Mention],
    finals: &[Mention],
) -> Result<(), Mistake> {
    let files = instances.files();
    // Files are the same whatever ends their lines.
    let lines = |name: &String| Vec::from_iter(files[&**name].text.trim_end().lines());
    for held_out in finals {
        let searched = own.iter().filter(|it| it.place == held_out.place);
        let searched: BTreeMap<_, _> =
            searched.flat_map(|it| &lists[it.path]).rev().map(|it| (lines(it), it)).collect();
        if let Some(name) = lists[held_out.path].iter().find_map(|it| searched.get(&lines(it))) {
            let why = format_args!("{name} is searched on, so it is not fresh");
            return Err(held_out.key.bad_value(why));
        }
    }
    if schema.outcome_with(Role::Instance).is_some() {
        for mention in own.iter().chain(finals) {
            let mut seen = BTreeMap::new();
            for name in &lists[mention.path] {
                if let Some(first) = seen.insert(lines(name), name) {
                    let why = format_args!("{name} is a copy of {first}: remove one");
                    return Err(mention.key.bad_value(why));
                }
            }
        }
    }
    Ok(())
}
