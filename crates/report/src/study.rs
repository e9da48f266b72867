//! What the report wants to know of the study, from the text that the tables carry.

use std::collections::BTreeMap;

use serde::Deserialize;
use uphill_game::Value;
use uphill_tables::{Error, Problem, Table, Tables};

/// The text was checked before the study ran. Whatever it lacks is left out of the report.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Study {
    pub seed: u64,
    pub set: BTreeMap<String, Value>,
    pub tune: BTreeMap<String, Range>,
    pub search: SearchSection,
    pub validate: ValidateSection,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Range {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub log: bool,
    pub choices: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SearchSection {
    pub budget: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ValidateSection {
    pub holdout_games: Option<u64>,
}

impl Study {
    pub fn of(tables: &Tables) -> Result<Self, Error> {
        toml::from_str(&tables.layout().study)
            .map_err(|_| Problem::Foreign.at(tables.path(Table::Games)))
    }
}
