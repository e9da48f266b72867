//! The `[command]` table as it goes into the tables and the report, which are made to be shared.
//!
//! Nothing tells a key from any other text, so only what cannot be one stays: the program, the names
//! of options and of shipped files, placeholders, and small numbers.

use toml::Value as Toml;
use uphill_game::Setting;

use crate::spec::Spec;
use crate::words::{OTHER_PLACEHOLDERS, SLOT_PLACEHOLDER, placeholders_of};

const WITHHELD: &str = "…";
const LONGEST_NUMBER: usize = 5;

pub fn shareable(spec: &Spec, settings: &[Setting], options: &toml::Table) -> toml::Table {
    let placeholders = placeholders_of(settings.iter().map(|setting| &setting.name));
    let names = placeholders.iter().chain(&spec.secrets);
    let names = names.map(String::as_str).chain(OTHER_PLACEHOLDERS).chain([SLOT_PLACEHOLDER]);
    let names = &Vec::from_iter(names);
    let mut options = options.clone();
    // Its paths would give away who ran the study, and where.
    options.remove("environments");
    if let Some(Toml::Array(words)) = options.get_mut(spec.mode.name()) {
        words.iter_mut().skip(1).for_each(|word| withhold(word, spec, names));
    }
    if let Some(Toml::Table(env)) = options.get_mut("env") {
        env.iter_mut().for_each(|(_, value)| withhold(value, spec, names));
    }
    options
}

fn withhold(value: &mut Toml, spec: &Spec, names: &[&str]) {
    let is_harmless = |text: &str| {
        let placeholder = text.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        placeholder.is_some_and(|name| names.contains(&name))
            || spec.shipped.contains_key(text.trim_start_matches("./"))
            || text.len() <= LONGEST_NUMBER && text.parse::<f64>().is_ok()
    };
    match value {
        Toml::Array(group) => group.iter_mut().for_each(|word| withhold(word, spec, names)),
        Toml::String(word) if !is_harmless(word) => {
            let (option, rest) = word.split_at(option_length(word));
            if !rest.is_empty() && !is_harmless(rest) {
                *word = format!("{option}{WITHHELD}");
            }
        }
        _ => {}
    }
}

/// How much of a word is an option's name, with any `=`. A value may follow a short option at once,
/// as in `-pswordfish`.
fn option_length(word: &str) -> usize {
    if !word.starts_with('-') {
        return 0;
    }
    let name = word.find(|c: char| !c.is_ascii_alphabetic() && !"-_.".contains(c));
    match (name.unwrap_or(word.len()), word.starts_with("--")) {
        (end, _) if word[end..].starts_with(['=', ' ']) && end + 1 < word.len() => end + 1,
        (end, _) if word[end..].starts_with('{') => end,
        (end, true) => end,
        (end, false) => end.min(2),
    }
}
