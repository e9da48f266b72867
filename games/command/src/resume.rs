//! Lets a folder go on shipping the files that it began with, where the study names them by whole
//! paths. The first release shipped those that lay in the study's folder.

use std::collections::BTreeSet;
use std::path::Path;

use toml::Value as Toml;
use uphill_study::{InputFiles, Study};

/// `study` with those files named as in `earlier`, unless it names none of them by a whole path.
pub fn keep_shipping(study: &Study, earlier: &Study) -> Option<Study> {
    let files = InputFiles::of(study).ok()?;
    let (was, hashes) = (earlier.game_options.get(&study.game)?, earlier.hashes.as_ref()?);
    let shipped_name = |text: &str| {
        files.name(text).filter(|name| Path::new(text).is_absolute() && hashes.contains_key(name))
    };

    let mut resumed = study.clone();
    let table = resumed.game_options.get_mut(&study.game)?;
    for key in ["run", "serve"] {
        if let (Some(words), Some(earlier)) = (table.get_mut(key), was.get(key)) {
            respell(words, earlier, &shipped_name);
        }
    }
    // A setting's value was passed as it is written, though its file was shipped too.
    let (whole, mut values) = (toml::Table::try_from(study).ok()?, BTreeSet::new());
    for section in ["set", "compare", "tune", "baseline"] {
        whole.get(section).into_iter().for_each(|it| collect_texts(it, &mut values));
    }
    for name in values.into_iter().filter_map(shipped_name) {
        table.entry("files").or_insert(Toml::Array(Vec::new())).as_array_mut()?.push(name.into());
    }
    (resumed.game_options != study.game_options).then_some(resumed)
}

fn respell(words: &mut Toml, earlier: &Toml, shipped_name: &dyn Fn(&str) -> Option<String>) {
    match (words, earlier) {
        (Toml::Array(words), Toml::Array(earlier)) => {
            for (word, earlier) in words.iter_mut().zip(earlier) {
                respell(word, earlier, shipped_name);
            }
        }
        (Toml::String(word), Toml::String(name)) if shipped_name(word).as_ref() == Some(name) => {
            word.clone_from(name);
        }
        _ => {}
    }
}

fn collect_texts<'a>(value: &'a Toml, texts: &mut BTreeSet<&'a str>) {
    match value {
        Toml::String(text) => drop(texts.insert(text)),
        Toml::Array(items) => items.iter().for_each(|it| collect_texts(it, texts)),
        Toml::Table(table) => table.values().for_each(|it| collect_texts(it, texts)),
        _ => {}
    }
}
