//! A [`Layout`] as it is stored in each file's metadata.
//!
//! Format 1 only gains keys. The first release wrote fewer, so its tables are upgraded as they are
//! read, from facts about that release which will never change. Nothing outside this module needs
//! to know which release wrote a table.

use std::collections::BTreeMap;

use parquet::file::metadata::KeyValue;
use serde::{Deserialize, Serialize};
use uphill_game::Kind;

use crate::{Layout, MethodNote, Problem, Scope};

/// The version of the tables' format, which rises whenever an older reader would misread them.
pub(crate) const FORMAT_VERSION: u32 = 1;

const FORMAT_KEY: &str = "uphill.format";
const RULES_KEY: &str = "uphill.rules";
const STUDY_KEY: &str = "uphill.study";
const LAYOUT_KEY: &str = "uphill.layout";

/// The layout's key `trials`, by which the first release knows that there is a `trials.parquet`.
#[derive(Serialize, Deserialize)]
struct Trials {
    failed: u64,
    accepted_changes: Vec<String>,
    unit: Option<usize>,
}

pub(crate) fn encode(layout: &Layout) -> Vec<KeyValue> {
    let mut json = serde_json::json!(layout);
    if layout.has_trials {
        json["trials"] = serde_json::json!(Trials {
            failed: layout.failed_games,
            accepted_changes: layout.accepted_changes.clone(),
            unit: layout.sample_instance,
        });
    }
    let entries = [
        (FORMAT_KEY, FORMAT_VERSION.to_string()),
        (RULES_KEY, layout.rules.to_string()),
        (STUDY_KEY, layout.study.clone()),
        (LAYOUT_KEY, json.to_string()),
    ];
    entries.map(|(key, value)| KeyValue::new(key.to_owned(), value)).into()
}

pub(crate) fn decode(metadata: &[KeyValue]) -> Result<Layout, Problem> {
    let text = |key: &str| {
        let entry = metadata.iter().find(|entry| entry.key == key);
        entry.and_then(|entry| entry.value.as_deref()).ok_or(Problem::Foreign)
    };
    let version = |key| text(key)?.parse::<u32>().map_err(|_| Problem::Foreign);
    let format = version(FORMAT_KEY)?;
    if format > FORMAT_VERSION {
        return Err(Problem::Newer(format));
    }

    let foreign = |_| Problem::Foreign;
    let json: serde_json::Value = serde_json::from_str(text(LAYOUT_KEY)?).map_err(foreign)?;
    let mut layout = Layout::deserialize(&json).map_err(foreign)?;
    layout.rules = version(RULES_KEY)?;
    layout.study = text(STUDY_KEY)?.to_owned();
    // Every later release writes this key, even when it is false.
    if json.get("has_trials").is_none() {
        upgrade(&mut layout, Option::deserialize(&json["trials"]).map_err(foreign)?);
    }
    if is_consistent(&layout) { Ok(layout) } else { Err(Problem::Foreign) }
}

/// Whether each place in the layout is that of a column, and the objective's holds scores.
fn is_consistent(layout: &Layout) -> bool {
    let outcomes = &layout.outcomes;
    outcomes.get(layout.objective.outcome).is_some_and(|column| column.kind != Kind::Text)
        && layout.compared.iter().all(|&place| place < outcomes.len())
        && layout.sample_instance.is_none_or(|place| place < outcomes.len())
        && layout.failed_outcome.is_none_or(|place| place < outcomes.len())
        && layout.evolved.is_none_or(|place| place < layout.tuned.len())
}

/// What the upgrade reads of a study that the first release wrote out, with its defaults filled in.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ReleasedStudy {
    command: ReleasedCommand,
    search: ReleasedSearch,
    /// The files that each path stood for.
    files: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReleasedCommand {
    instances: Vec<toml::Value>,
    holdout_instances: Vec<toml::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReleasedSearch {
    methods: Vec<String>,
    games: Option<u64>,
    generations: Option<u64>,
    population: Option<u64>,
}

/// Fills in the fields that the first release did not write.
fn upgrade(layout: &mut Layout, trials: Option<Trials>) {
    // The statistics need no study, so one that cannot be read is no reason to refuse the tables.
    let ReleasedStudy { command, search, files } =
        toml::from_str(&layout.study).unwrap_or_default();
    let place = |name: &str| layout.outcomes.iter().position(|it| it.name == name);
    let (instances, has_held_out) = match trials {
        // Only an outside program had trials. Its outcomes began with its score and these two.
        Some(trials) => {
            layout.has_trials = true;
            layout.open_outcomes = true;
            layout.nullable_outcomes = true;
            layout.failed_games = trials.failed;
            layout.accepted_changes = trials.accepted_changes;
            layout.failed_outcome = Some(1);
            layout.sample_instance = (!command.instances.is_empty()).then_some(2);
            (command.instances.len(), !command.holdout_instances.is_empty())
        }
        None => {
            // A scout's terrain was the name of its map's file.
            let is_on_maps = layout.game == "scout" && !files.is_empty();
            layout.sample_instance = place(if is_on_maps { "terrain" } else { "instance" });
            let most = files.values().map(Vec::len).max();
            (most.unwrap_or(usize::MAX), !layout.final_files.is_empty())
        }
    };
    layout.scope = if layout.sample_instance.is_none() {
        Scope::Games
    } else if instances == 1 && !has_held_out {
        Scope::TheseInstances
    } else if has_held_out || layout.tuned.is_empty() {
        Scope::FreshInstances
    } else {
        Scope::TuningInstances
    };

    layout.methods = search.methods.iter().filter_map(|name| search.note(name)).collect();
    if search.methods.iter().any(|name| name == "neat") {
        // A network was tuned alone.
        layout.evolved = Some(0);
    }
}

impl ReleasedSearch {
    fn note(&self, name: &str) -> Option<MethodNote> {
        let (description, games_per_evaluation, remark) = match name {
            "climb" => ("coordinate-wise hill climbing", self.games, None),
            "cmaes" => ("CMA-ES", self.games, None),
            "neat" => ("NEAT", self.games, self.generations_remark()),
            "race" => ("racing points drawn from a Gaussian-process model", None, None),
            "random" => ("random search", self.games, None),
            "table" => ("evaluating a given table of settings", self.games, None),
            _ => return None,
        };
        let (name, description) = (name.to_owned(), description.to_owned());
        Some(MethodNote { name, description, games_per_evaluation, remark })
    }

    fn generations_remark(&self) -> Option<String> {
        let generations = counted(self.generations?, "generation");
        Some(format!("A search had {generations} of {}.", counted(self.population?, "network")))
    }
}

/// Such as "1 network" or "1,000 networks".
fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    if count == 1 { format!("1 {noun}") } else { format!("{digits} {noun}s") }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A layout as the first release wrote it, with any `more` keys.
    fn released(study: &str, more: Value) -> Result<Layout, Problem> {
        let mut json = json!({
            "game": "toy", "compare": [], "tuned": [{ "name": "x", "kind": "text" }],
            "outcomes": [{ "name": "score", "kind": "int" }, { "name": "instance", "kind": "text" }],
            "passed": [], "objective": { "outcome": 0, "direction": "maximize" }, "partial": false,
        });
        json.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let json = json.to_string();
        let entries =
            [(FORMAT_KEY, "1"), (RULES_KEY, "2"), (STUDY_KEY, study), (LAYOUT_KEY, &json)];
        decode(&entries.map(|(key, value)| KeyValue::new(key.into(), value.to_owned())))
    }

    fn stored_json(layout: &Layout) -> Value {
        let entry = encode(layout).into_iter().find(|entry| entry.key == LAYOUT_KEY);
        serde_json::from_str(&entry.unwrap().value.unwrap()).unwrap()
    }

    #[test]
    fn a_released_game_was_sampled_by_an_outcome_named_instance() {
        let layout = released("", json!({})).unwrap();
        assert_eq!(layout.sample_instance, Some(1));
        assert!(!layout.has_trials && !layout.open_outcomes && !layout.nullable_outcomes);
    }

    #[test]
    fn a_released_program_is_known_by_its_trials_which_are_still_written() {
        let outcomes =
            ["score", "failed", "instance"].map(|it| json!({ "name": it, "kind": "int" }));
        for (instances, place, scope) in [
            ("", None, Scope::Games),
            ("instances = [1]", Some(2), Scope::TheseInstances),
            ("instances = [1, 2]", Some(2), Scope::TuningInstances),
            ("instances = [1]\nholdout_instances = [2]", Some(2), Scope::FreshInstances),
        ] {
            let trials = json!({ "failed": 3, "accepted_changes": ["sim.py"], "unit": null });
            let more = json!({ "trials": trials, "outcomes": outcomes });
            let layout = released(&format!("[command]\n{instances}"), more).unwrap();
            assert!(layout.has_trials && layout.open_outcomes && layout.nullable_outcomes);
            assert_eq!((layout.failed_games, layout.failed_outcome), (3, Some(1)));
            assert_eq!((layout.sample_instance, layout.scope), (place, scope));
            assert_eq!(layout.accepted_changes, ["sim.py"]);
            assert_eq!(stored_json(&layout)["trials"]["failed"], 3);
        }
    }

    #[test]
    fn released_methods_are_described_from_the_study() {
        let layout =
            released("[search]\nmethods = ['cmaes', 'race']\ngames = 7", json!({})).unwrap();
        let [cmaes, race] = &layout.methods[..] else { panic!("{layout:?}") };
        assert_eq!((&*cmaes.description, cmaes.games_per_evaluation), ("CMA-ES", Some(7)));
        assert_eq!((race.games_per_evaluation, layout.evolved), (None, None));

        let study = "[search]\nmethods = ['neat']\ngenerations = 1000\npopulation = 1";
        let layout = released(study, json!({})).unwrap();
        let remark = layout.methods[0].remark.as_deref();
        assert_eq!(remark, Some("A search had 1,000 generations of 1 network."));
        assert_eq!(layout.evolved, Some(0));
    }

    #[test]
    fn names_mean_nothing_in_a_new_layout() {
        let old = released("[search]\nmethods = ['neat']", json!({})).unwrap();
        let new =
            Layout { sample_instance: None, evolved: None, methods: Vec::new(), ..old.clone() };
        for layout in [
            Layout { has_trials: true, ..new.clone() },
            Layout { open_outcomes: true, failed_games: 2, ..new.clone() },
            new,
            old,
        ] {
            assert_eq!(decode(&encode(&layout)).unwrap(), layout);
            assert_eq!(stored_json(&layout).get("trials").is_some(), layout.has_trials);
        }
    }

    #[test]
    fn a_place_that_is_no_column_is_refused() {
        for more in [
            json!({ "compared": [2] }),
            json!({ "has_trials": false, "sample_instance": 2 }),
            json!({ "has_trials": false, "evolved": 1 }),
            json!({ "objective": { "outcome": 1, "direction": "maximize" } }),
        ] {
            assert!(matches!(released("", more), Err(Problem::Foreign)));
        }
    }
}
