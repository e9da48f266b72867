//! Finds the files that a study's settings name, and has them shipped.
//!
//! As a study is run, its `[files]` lists what each path stood for, so that no worker needs a disk.

use uphill_game::{INSTANCE, Schema};

use crate::stock::{self, Stock};
use crate::{Entry, Files, Mistake, Table};

/// `sections` are `[set]`, `[compare]`, `[tune]` and `[baseline]`, and `finals` is `files` under
/// `[validate]`.
pub fn read(
    schema: &Schema,
    sections: [Option<&Entry>; 4],
    finals: Option<&Entry>,
    listed: Option<&Entry>,
    files: &mut Files,
) -> Result<Stock, Mistake> {
    let (mut stock, listed) = (Stock::default(), Table::of(listed)?.0);
    let file_setting = |entry: &Entry| {
        schema.setting_index(entry.name).ok().filter(|&it| schema.settings[it].domain.is_file())
    };
    let (mut paths, mut varied) = (Vec::new(), Vec::new());
    for (section, is_fixed) in sections.into_iter().zip([true, false, false, false]) {
        for entry in Table::of(section)?.0.into_iter().filter(|it| file_setting(it).is_some()) {
            varied.extend((!is_fixed).then_some(entry.name));
            collect(entry, &mut paths);
        }
    }
    for entry in Table::of(finals)?.0 {
        schema.setting_index(entry.name).map_err(|why| entry.bad_key(why))?;
        let place = file_setting(&entry).ok_or_else(|| entry.bad_key("this setting is no file"))?;
        if varied.contains(&entry.name) {
            return Err(entry.bad_key("this setting is compared or tuned, so the final needs it"));
        } else if !stock::is_path(entry.text()?) {
            return Err(entry.expected("a path"));
        }
        stock.finals.insert(place, entry.text()?.to_owned());
        paths.push(entry);
    }

    for entry in &paths {
        let path = entry.text()?;
        let names = match listed.iter().find(|list| list.name == path) {
            Some(list) => list.set(|item| shipped_name(item, files), String::clone)?,
            None => files.ship(path).map_err(|why| entry.bad_value(why))?,
        };
        stock.lists.insert(path.to_owned(), names);
    }
    if files.is_on_disk() {
        let unread = |why| paths[0].bad_value(why);
        stock.fill(&mut |name, to| files.copy(name, to)).map_err(unread)?;
        refuse_twins(&stock, schema, &paths, finals)?;
    }
    Ok(stock)
}

/// A file that is searched on is not fresh, and where each is a sample, none may count twice.
fn refuse_twins(
    stock: &Stock,
    schema: &Schema,
    paths: &[Entry],
    finals: Option<&Entry>,
) -> Result<(), Mistake> {
    for entry in Table::of(finals)?.0 {
        let held_out = entry.text()?;
        for own in paths.iter().filter(|it| it.name == entry.name && it.path() != entry.path()) {
            let own = own.text()?;
            let same = (own == held_out).then(|| &*stock.lists[own][0]);
            if let Some(name) = same.or_else(|| Some(stock.twins(own, held_out)?[0])) {
                return Err(
                    entry.bad_value(format_args!("{name} is searched on, so it is not fresh"))
                );
            }
        }
    }
    for entry in paths.iter().filter(|_| schema.outcome_index(INSTANCE).is_ok()) {
        if let Some([one, other]) = stock.twins(entry.text()?, entry.text()?) {
            return Err(entry.bad_value(format_args!("{other} is a copy of {one}: remove one")));
        }
    }
    Ok(())
}

/// The paths in a value, a list of values, or a range's `choices`.
fn collect<'a>(entry: Entry<'a>, paths: &mut Vec<Entry<'a>>) {
    if entry.text().is_ok_and(stock::is_path) {
        return paths.push(entry);
    }
    let keys = entry.table().unwrap_or_default().0.into_iter();
    let choices = keys.filter(|key| key.name == "choices");
    choices.chain(entry.items().unwrap_or_default()).for_each(|inner| collect(inner, paths));
}

fn shipped_name(item: &Entry, files: &Files) -> Result<String, Mistake> {
    let name = item.text()?;
    let known = files.stamps.contains_key(name).then(|| name.to_owned());
    known.ok_or_else(|| item.bad_value("this file is not under [hashes]"))
}
