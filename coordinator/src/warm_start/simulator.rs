//! Whether a study's simulator is the one that played an earlier run's games.

use std::collections::{BTreeMap, BTreeSet};

use uphill_study::{Catalog, CatalogEntry, Impact, InstanceSource, Plan};

use crate::fingerprints::Fingerprints;
use crate::{Result, StudyStore, probes};

/// The two may have other settings and other instances.
pub fn is_the_same(old: &StudyStore, plan: &Plan, catalog: &Catalog) -> Result<bool> {
    let journal = &old.journal;
    let (were, are) = (hashes(&old.plan), hashes(plan));
    let has_other_instance =
        are.iter().any(|(name, hash)| were.get(name).is_some_and(|it| it != hash));
    if has_other_instance
        || digest_of(&old.plan, catalog) != digest_of(plan, catalog)
        || journal.versions()?.rules != plan.versions().rules
        || !journal.accepted_changes()?.is_empty()
        || !Fingerprints::load(journal)?.differing(&plan.game.fingerprints()).is_empty()
    {
        return Ok(false);
    }
    // An edit to a game's code shows only in its games. A program's shows in its files.
    Ok(plan.capabilities().costly || probes::changed_code(old, true, &BTreeSet::new())?.is_none())
}

/// A digest of its rules, of the options that decide its games, and of its files but for the instances.
pub fn digest_of(plan: &Plan, catalog: &Catalog) -> String {
    let (study, mut lines) = (&plan.study, vec![plan.versions().rules.to_string()]);
    if let (Ok(CatalogEntry::Factory(factory)), Some(options)) =
        (catalog.find(&study.game), study.game_options.get(&study.game))
    {
        // The list of files is covered by their hashes.
        let matters = |key: &str| key != "files" && factory.impact(key, options) != Impact::None;
        lines.extend(
            options
                .iter()
                .filter(|it| matters(it.0))
                .map(|(key, value)| format!("{key} = {value}")),
        );
    }
    let mut instances: BTreeSet<&str> =
        study.files.values().flatten().map(String::as_str).collect();
    for source in [&study.instances, &study.holdout_instances].into_iter().flatten() {
        if let InstanceSource::List(list) = source {
            let names = list.iter().filter_map(|it| it.as_text());
            instances.extend(names.flat_map(|name| name.split_whitespace().chain([name])));
        }
    }
    let own = hashes(plan).into_iter().filter(|(name, _)| !instances.contains(name));
    lines.extend(own.map(|(name, hash)| format!("{name} {hash}")));
    super::digest(lines.join("\n").as_bytes())
}

fn hashes(plan: &Plan) -> BTreeMap<&str, &str> {
    plan.study.hashes.iter().flatten().map(|(name, hash)| (&**name, &**hash)).collect()
}
