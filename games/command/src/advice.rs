//! Tells the user of a program that works by hand what it lacks in its scratch folder.

use std::collections::BTreeSet;
use std::path::Path;

use uphill_game::{Failure, FailureKind};
use uphill_study::{read_text, tidy_path};

use crate::spec::Spec;
use crate::words::{LARGEST_SCRIPT, parts};

const MOST_LISTED: usize = 6;

pub fn advice(spec: &Spec, failure: &Failure) -> Option<String> {
    if !matches!(failure.kind, FailureKind::Crash | FailureKind::BadResult) {
        return None;
    }
    let lead = "Games run in a scratch folder with only the files that are shipped";
    let home = spec.home.as_deref()?;
    // Only what the program said counts, as our own words could be the names of files too.
    let said = failure.message.split_once(['`', '\n']).map_or("", |(_, said)| said);
    let said = said.replace("The end of its standard error", "");
    let mut missing = unshipped(spec, home, &said, true);
    let mut lacks = "The error names";
    if missing.is_empty() {
        let scripts = spec.files.iter().take(100);
        let scripts = scripts.filter_map(|name| read_text(&home.join(name), LARGEST_SCRIPT).ok());
        for text in scripts.chain(spec.texts.iter().cloned()) {
            missing.extend(unshipped(spec, home, &text, false));
        }
        lacks = "The program mentions";
    }
    if missing.is_empty() {
        let is_plain = failure.kind == FailureKind::BadResult;
        return (!is_plain)
            .then(|| format!("{lead}. If it needs others, list them under `files`."));
    }
    let listed: Vec<_> = missing.iter().take(MOST_LISTED).map(|it| format!("{it:?}")).collect();
    Some(format!(
        "{lead}. {lacks} some that are not: if it needs them, add them to `files` under [command], \
         as in files = [{}]",
        listed.join(", ")
    ))
}

/// What `text` names in the study's folder that a game would not find. A bare word may be a module.
fn unshipped(spec: &Spec, home: &Path, text: &str, has_modules: bool) -> BTreeSet<String> {
    let start = Path::new(spec.folder.as_deref().unwrap_or_default());
    let mut missing = BTreeSet::new();
    for word in parts(text).flat_map(|part| part.split(['‘', '’', '“', '”', '{', '}'])) {
        let word = word.trim_end_matches('.');
        let mut names = vec![word.to_owned()];
        if has_modules {
            names.extend(["py", "js", "rb", "lua"].map(|it| word.replace('.', "/") + "." + it));
        }
        for name in names {
            let path = tidy_path(&start.join(name));
            let (place, name) = (home.join(&path), path.display().to_string());
            let folder = format!("{name}/");
            let is_shipped = spec.shipped.contains_key(&name)
                || spec
                    .shipped
                    .range(folder.clone()..)
                    .next()
                    .is_some_and(|it| it.0.starts_with(&folder))
                || spec.is_in_environment(&folder);
            let is_named = path.is_relative() && path.file_name().is_some() && name != "runs";
            if is_named && !is_shipped && place.exists() && !place.join(".state").exists() {
                missing.insert(name);
            }
        }
    }
    missing
}
