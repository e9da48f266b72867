//! An evolved network is kilobytes of JSON, so it goes by the name of the file that it is saved in.

use std::collections::{BTreeMap, BTreeSet};

use super::words;
use crate::{Arm, Summary};

/// The folder, in a study's, that holds the champions' networks.
pub const NETWORKS_DIR: &str = "networks";

const LONGEST_LABEL: usize = 60;

/// A champion's network, and its file's name.
pub struct EvolvedNetwork<'a> {
    /// The file's name within [`NETWORKS_DIR`].
    pub file: String,
    /// The network, as the tables hold it.
    pub json: &'a str,
}

/// Files are named after their arms, or numbered where that would make two alike.
pub(super) fn evolved(summary: &Summary) -> BTreeMap<&Arm, EvolvedNetwork<'_>> {
    let Some(setting) = summary.evolved else { return BTreeMap::new() };
    let champions = summary.champions.iter();
    let networks: BTreeMap<_, _> =
        champions.filter_map(|it| Some((&it.arm, it.settings[setting].1.as_text()?))).collect();
    let are_distinct =
        BTreeSet::from_iter(networks.keys().map(|it| label(it))).len() == networks.len();
    let name = |((arm, json), place): ((_, _), usize)| {
        let label = if are_distinct { label(arm) } else { place.to_string() };
        let dash = if label.is_empty() { "" } else { "-" };
        (arm, EvolvedNetwork { file: format!("champion{dash}{label}.json"), json })
    };
    networks.into_iter().zip(0..).map(name).collect()
}

/// An arm's name, in characters that every file system and shell takes.
fn label(arm: &Arm) -> String {
    let safe = |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '-' };
    words::arm(arm).chars().take(LONGEST_LABEL).map(safe).collect()
}
