//! Reads what a process is started with: its words, its variables, and the placeholders in them.

use std::collections::BTreeSet;

use toml::Value as Toml;
use uphill_game::Setting;
use uphill_study::{Entry, GameConfig, Mistake};

use crate::spec::Mode;
use crate::words::{OTHER_PLACEHOLDERS, SLOT_PLACEHOLDER, Word, Words, placeholders_of};

pub struct Command<'a> {
    pub words: Words,
    /// The first word.
    pub program: Entry<'a>,
    /// Each further word and each variable's value, with its text.
    pub texts: Vec<(Entry<'a>, String)>,
    /// The words and `env`, as the study is run.
    pub spelled: Toml,
    pub env: toml::Table,
}

pub fn read<'a>(
    entry: &Entry<'a>,
    mode: Mode,
    secrets: &[String],
    config: &GameConfig<'a>,
) -> Result<Command<'a>, Mistake> {
    let form = r#"a list of words, such as ["python3", "sim.py"]"#;
    let items = entry.items().map_err(|_| entry.expected(form))?;
    let (first, arguments) =
        items.split_first().ok_or_else(|| entry.bad_value("the list is empty"))?;

    let placeholders = placeholders_of(config.settings.iter().map(|setting| &setting.name));
    let mut names: Vec<_> = placeholders.iter().map(String::as_str).collect();
    names.extend(OTHER_PLACEHOLDERS);
    let of_a_game = names.len();
    names.push(SLOT_PLACEHOLDER);
    names.extend(secrets.iter().map(String::as_str));
    let mut texts = Vec::new();
    let mut parse = |item: &Entry<'a>, text: &str| {
        if text.contains('\0') {
            return Err(item.bad_value("no program can be given a NUL"));
        }
        texts.push((item.clone(), text.to_owned()));
        match (mode, Word::parse(text, &names)) {
            (Mode::Serve, Ok(word)) if word.placeholders().any(|it| it < of_a_game) => {
                Err(item.bad_value("`serve` gets each game's values on its input"))
            }
            (Mode::Serve, Ok(word)) if word.placeholders().next().is_some() => Ok(word),
            (Mode::Serve, _) => Ok(Word::plain(text)),
            (Mode::Run, word) => word.map_err(|why| {
                item.bad_value(format_args!("{why} (double the braces to keep them as text)"))
            }),
        }
    };

    let is_split = config.options.get("convention").is_some();
    let (mut groups, mut spelled) = (Vec::new(), vec![Toml::from(first.text()?)]);
    for argument in arguments {
        let grouped = argument.items().ok();
        let (mut group, mut given) = (Vec::new(), Vec::new());
        for item in grouped.as_deref().unwrap_or(std::slice::from_ref(argument)) {
            let word = parse(item, item.text()?)?;
            let is_optional = word.placeholders().any(|it| config.conditional.contains(&it));
            if is_optional && grouped.is_none() && !word.is_switch() && !is_split {
                return Err(item.bad_value(
                    "this is left out when its setting does not apply: put it in a list with the \
                     words that go with it, as in [\"--depth\", \"{depth}\"]",
                ));
            }
            group.push(word);
            given.push(Toml::from(item.text()?));
        }
        groups.push(group);
        spelled.push(if grouped.is_some() { Toml::Array(given) } else { given.remove(0) });
    }

    let (mut variables, mut env) = (Vec::new(), toml::Table::new());
    if let Some(table) = config.options.read("env", Entry::table)? {
        for (name, item) in table.entries() {
            check_variable(name, &item)?;
            if secrets.iter().any(|secret| secret == name) {
                return Err(item.bad_key("this is among the `secrets`, so it has no value here"));
            }
            let text = item.value()?.to_string();
            variables.push((name.to_owned(), parse(&item, &text)?));
            env.insert(name.to_owned(), text.into());
        }
    }

    let words = Words { program: first.text()?.to_owned(), groups, variables };
    if mode == Mode::Run {
        check_placeholders(&words, &config.settings, &placeholders, config.instances.is_some())
            .map_err(|why| entry.bad_key(why))?;
    }
    Ok(Command { words, program: first.clone(), texts, spelled: Toml::Array(spelled), env })
}

/// The names under `secrets`, in order.
pub fn secrets(entry: &Entry, settings: &[Setting]) -> Result<Vec<String>, Mistake> {
    let mut names = BTreeSet::new();
    for item in entry.items()? {
        let name = item.text()?;
        check_variable(name, &item)?;
        if settings.iter().any(|setting| setting.name == name) {
            return Err(item.bad_value("a setting has this name too"));
        }
        names.insert(name.to_owned());
    }
    Ok(Vec::from_iter(names))
}

fn check_variable(name: &str, entry: &Entry) -> Result<(), Mistake> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err(entry.bad_key("give only the variable's name, such as API_KEY"));
    }
    Ok(())
}

/// A value that never reaches the program would be tuned to no effect.
fn check_placeholders(
    words: &Words,
    settings: &[Setting],
    placeholders: &[String],
    has_instances: bool,
) -> Result<(), String> {
    let used: BTreeSet<_> = words.placeholders().collect();
    if let Some(place) = (0..settings.len()).find(|place| !used.contains(place)) {
        let (name, placeholder) = (&settings[place].name, &placeholders[place]);
        let own =
            if name == placeholder { "" } else { &format!(", as {{{name}}} is the game's own") };
        return Err(format!(
            "the setting `{name}` is never passed: put {{{placeholder}}} in a word{own}"
        ));
    }
    let mut others = (settings.len()..).zip(OTHER_PLACEHOLDERS);
    let passes_instance =
        others.any(|(place, name)| name.starts_with("instance") && used.contains(&place));
    match (passes_instance, has_instances) {
        (true, false) => Err("it has {instance}, but there are no `instances`".into()),
        (false, true) => Err("the instance is never passed: put {instance} in a word".into()),
        _ => Ok(()),
    }
}
