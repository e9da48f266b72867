//! Which keys of a study in format 2 were defaults. The journal did not say, so a key counts as one
//! if it has the value that its release gave by default.

use toml::{Table, Value as Toml};
use uphill_game::Value;

use super::to_format_3::{OldGame, value};

/// Those that depended on nothing else.
const FIXED: &str = r#"
seed = 0
maximize = "score"
command = { infinity = 1e12, deterministic = false, timeout = 3600.0, cpus = 1 }

[search]
starts = 1
sampling = "uniform"
generations = 1000
population = 100
species = 8
weight_rate = 0.96
node_rate = 0.2
link_rate = 0.2
crossover_rate = 0.75
elitism = 0.1
selection = 0.8
"#;

const PARALLEL: i64 = 64;

/// The study's text with the defaults that it left out, and the keys that were defaults.
pub fn find(mut text: String, study: &Table, game: &OldGame) -> (String, Vec<Vec<String>>) {
    let mut study = Stored { study: Toml::Table(study.clone()), defaults: Vec::new() };
    for (name, default) in FIXED.parse::<Table>().expect("it is TOML") {
        match default {
            Toml::Table(section) => {
                section.into_iter().for_each(|(key, it)| study.note(&[&name, &key], it))
            }
            default => study.note(&[&name], default),
        }
    }
    for (name, default) in &game.settings {
        for section in ["set", "baseline"] {
            let stored = study.get(&[section, name]).map(value);
            if stored.is_some_and(|it| it.convert(default.kind()).as_ref() == Some(default)) {
                study.add(&[section, name]);
            }
        }
        study.note_range(name, default);
    }
    study.note_search();
    study.note_validation();

    if study.get(&["search"]).is_some()
        && study.int(&["search", "parallel"]).is_none()
        && let Some(parallel) = study.default_parallel()
    {
        text = text.replacen(
            "\n[search]\nmethods",
            &format!("\n[search]\nparallel = {parallel}\nmethods"),
            1,
        );
        study.add(&["search", "parallel"]);
    }
    if study.could_have_held_out() {
        text = text.replacen("\n[validate]\n", "\n[validate]\nholdout_share = 0.0\n", 1);
        study.add(&["validate", "holdout_share"]);
    }
    (text, study.defaults)
}

struct Stored {
    study: Toml,
    defaults: Vec<Vec<String>>,
}

impl Stored {
    fn get(&self, key: &[&str]) -> Option<&Toml> {
        key.iter().try_fold(&self.study, |table, name| table.get(name))
    }

    fn int(&self, key: &[&str]) -> Option<i64> {
        self.get(key)?.as_integer()
    }

    fn count(&self, key: &[&str]) -> i64 {
        self.get(key).and_then(Toml::as_array).map_or(0, |list| list.len() as i64)
    }

    fn has_method(&self, name: &str) -> bool {
        let methods = self.get(&["search", "methods"]).and_then(Toml::as_array);
        methods.is_some_and(|methods| methods.contains(&name.into()))
    }

    fn add(&mut self, key: &[&str]) {
        self.defaults.push(key.iter().map(|&name| name.to_owned()).collect());
    }

    fn note(&mut self, key: &[&str], default: impl Into<Toml>) {
        if self.get(key) == Some(&default.into()) {
            self.add(key);
        }
    }

    fn note_range(&mut self, name: &str, default: &Value) {
        let end = |end| self.get(&["tune", name, end]).and_then(|it| value(it).as_real());
        let (Some(min), Some(max)) = (end("min"), end("max")) else { return };
        let flag = |key| self.get(&["tune", name, key]).and_then(Toml::as_bool) == Some(true);
        let step: Toml = if flag("log") {
            let ratio = libm::expm1((libm::log(max) - libm::log(min)) / 100.0);
            format!("{}%", (ratio * 1000.0).round().clamp(1.0, 500.0) / 10.0).into()
        } else if flag("integer") {
            1.into()
        } else if max > min {
            ((max - min) / 100.0).into()
        } else {
            1.0.into()
        };
        self.note(&["tune", name, "step"], step);
        self.note(&["tune", name, "log"], false);
        self.note(&["tune", name, "integer"], matches!(default, Value::Int(_)));
    }

    fn note_search(&mut self) {
        let method = if self.get(&["search", "table"]).is_some() {
            "table"
        } else if self.has_method("neat") {
            "neat"
        } else {
            "race"
        };
        self.note(&["search", "methods"], vec![method]);

        let fixed = self.get(&["set"]).and_then(Toml::as_table).into_iter().flat_map(Table::values);
        let files = fixed.filter_map(Toml::as_str).map(|path| self.count(&["files", path])).max();
        let round = files.filter(|files| (1..=100).contains(files)).unwrap_or(1);
        self.note(&["search", "games"], round_up(10, round));
    }

    fn note_validation(&mut self) {
        let (mut holdout, mut finals) = (30, 1000);
        if self.get(&["command"]).is_some() && self.get(&["search"]).is_some() {
            let tuned = self.get(&["tune"]).and_then(Toml::as_table).map_or(0, Table::len) as i64;
            let climb = (6 * tuned + 1) * self.int(&["search", "games"]).unwrap_or(0);
            let unbudgeted = if self.has_method("climb") { climb } else { 1000 };
            let budget = self.int(&["search", "budget"]).unwrap_or(unbudgeted);
            let picks = if self.get(&["baseline"]).is_some() { 2 } else { 1 };
            holdout = (budget / 40).clamp(2, 1_000_000);
            finals = (budget * 3 / 20 / picks).max(10);
            let instances = self.count(&["command", "instances"]);
            match self.count(&["command", "holdout_instances"]) {
                0 if (1..=finals).contains(&instances) => finals = round_up(finals, instances),
                0 => {}
                held_out => finals = round_up(finals, held_out),
            }
        }
        self.note(&["validate", "holdout_games"], holdout);
        self.note(&["validate", "final_games"], finals);
    }

    /// Whether it tuned on several instances, and named no others for its final.
    fn could_have_held_out(&self) -> bool {
        let lists =
            self.get(&["files"]).and_then(Toml::as_table).into_iter().flat_map(Table::values);
        let has_files = lists.filter_map(Toml::as_array).any(|names| names.len() > 1);
        // Ms. Pac-Man's files are networks.
        let is_on_files = has_files && self.get(&["game"]).and_then(Toml::as_str) != Some("pacman");
        self.get(&["tune"]).is_some()
            && (is_on_files || self.count(&["command", "instances"]) > 1)
            && self.get(&["command", "holdout_instances"]).is_none()
            && self.get(&["validate", "files"]).is_none()
    }

    /// The default of `parallel`, if all its searches had the same. Only in a race of Ms. Pac-Man's
    /// `influence` agent did it follow the budget.
    fn default_parallel(&self) -> Option<i64> {
        let agent = self.get(&["set", "agent"]).and_then(Toml::as_str);
        let may_follow_budget = self.get(&["game"]).and_then(Toml::as_str) == Some("pacman")
            && self.has_method("race")
            && agent.is_none_or(|agent| agent == "influence");
        if !may_follow_budget {
            return Some(PARALLEL);
        }
        let parallel = (self.int(&["search", "budget"])? / 50).clamp(PARALLEL, 8192);
        let is_common = agent.is_some() && self.count(&["search", "methods"]) == 1;
        (is_common || parallel == PARALLEL).then_some(parallel)
    }
}

fn round_up(count: i64, multiple: i64) -> i64 {
    (count + multiple - 1) / multiple * multiple
}
