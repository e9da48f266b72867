//! A folder's tables: whether they are its study's, and how new ones take their place.

use std::path::Path;

use toml::{Table as Toml, Value};
use uphill_proto::wire::Phase;
use uphill_store::{Journal, TableChecksums};
use uphill_tables::{PROVENANCE_FILE, Problem, Table, Tables, checksum};

use crate::folder::journal_path;
use crate::staging::{Staging, spare};
use crate::{Error, Result, StudyStore};

/// Whose tables a folder has, if it has any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TablesOf {
    /// Its study's, as far as can be told. Tables that were copied elsewhere stand by themselves.
    ThisStudy,
    /// Its study is unfinished, so they are of the study as it was when it last finished.
    EarlierStudy,
}

/// The name of every table that a study may have.
pub fn file_names() -> impl Iterator<Item = &'static str> {
    Table::POSSIBLE.map(Table::file_name).into_iter().chain([PROVENANCE_FILE])
}

/// Checks the tables in `dir` against the journal there, to which it writes nothing. It fails if they
/// are damaged or another study's. Missing ones are for whoever opens them to find.
pub fn check_tables(dir: &Path) -> Result<TablesOf> {
    let overview = match Journal::overview(&journal_path(dir)) {
        Ok(overview) if overview.study.is_some() => overview,
        other => {
            tracing::debug!("the tables are not checked against a journal: {other:?}");
            return Ok(TablesOf::ThisStudy);
        }
    };
    if overview.progress.phase() != Phase::Done {
        return Ok(TablesOf::EarlierStudy);
    }
    let checked = if overview.tables.is_empty() {
        check_study(dir, &overview.study.unwrap_or_default(), None)
    } else {
        // Nothing is worked out from the provenance, so it need not be there to be shown the rest.
        check_checksums(dir, overview.tables.iter().filter(|(name, _)| *name != PROVENANCE_FILE))
    };
    match checked {
        Err(error) if error.is_bad_input() && !matches!(error.problem, Problem::Missing) => {
            Err(Error::BadTable(error))
        }
        _ => Ok(TablesOf::ThisStudy),
    }
}

/// Why the tables of a study that is done must be written again, if they must.
pub fn fault(store: &StudyStore, dir: &Path) -> Result<Option<uphill_tables::Error>> {
    let recorded = store.journal.table_checksums()?;
    let checked = if recorded.is_empty() {
        let shareable = store.plan.shareable_study().unwrap_or_else(|| store.plan.study.clone());
        check_study(dir, &store.study_text()?, Some(&shareable.to_toml()))
    } else {
        check_checksums(dir, &recorded)
    };
    Ok(checked.err())
}

fn check_checksums<'a>(
    dir: &Path,
    recorded: impl IntoIterator<Item = (&'a String, &'a u32)>,
) -> Result<(), uphill_tables::Error> {
    for (name, &recorded) in recorded {
        match checksum(&dir.join(name))? {
            Some(found) if found == recorded => {}
            Some(_) => return Err(Problem::OtherStudy.at(&dir.join(name))),
            None => return Err(Problem::Altered.at(&dir.join(name))),
        }
    }
    Ok(())
}

/// For a journal from before there were checksums. The tables have the `whole` study or its
/// `shareable` form, and without the latter, what it would change is not compared.
fn check_study(
    dir: &Path,
    whole: &str,
    shareable: Option<&str>,
) -> Result<(), uphill_tables::Error> {
    let (tables, parse) = (Tables::open(dir)?, |text: &str| text.parse().unwrap_or_default());
    let mut theirs: Toml = parse(&tables.layout().study);
    if shareable.is_none() {
        for key in [&*tables.layout().game, "instances", "holdout_instances"] {
            theirs.remove(key);
        }
    }
    if [whole].into_iter().chain(shareable).any(|ours| agree(&theirs, &parse(ours))) {
        return Ok(());
    }
    Err(Problem::OtherStudy.at(tables.path(Table::Games)))
}

/// Only the keys that both have are compared, as an upgrade may add some.
fn agree(a: &Toml, b: &Toml) -> bool {
    a.iter().all(|(key, value)| match (value, b.get(key)) {
        (Value::Table(a), Some(Value::Table(b))) => agree(a, b),
        (_, other) => other.is_none_or(|other| other == value),
    })
}

/// Puts the staged tables in place of those in their folder, and gives their checksums. Of the old
/// files, only sound tables go, and only the `recorded` ones if any are. Others are set aside.
pub fn publish(staging: &Staging, recorded: &TableChecksums) -> Result<TableChecksums> {
    let (dir, mut published) = (staging.target(), TableChecksums::new());
    // Those from before there were checksums can be known only as a whole.
    let unchecked = match Tables::open(dir) {
        Ok(tables) if recorded.is_empty() => tables.layout().tables(),
        _ => Vec::new(),
    };
    for name in file_names() {
        let (staged, path) = (staging.path().join(name), dir.join(name));
        let new = if staged.exists() { checksum(&staged)? } else { None };
        let is_ours = match checksum(&path) {
            Ok(Some(old)) => {
                recorded.is_empty() || recorded.get(name) == Some(&old) || new == Some(old)
            }
            Ok(None) => unchecked.iter().any(|table| table.file_name() == name),
            Err(_) => false,
        };
        if let Some(new) = new {
            if !is_ours && path.symlink_metadata().is_ok() {
                spare(&path).map_err(Error::file(&path))?;
            }
            staging.publish(name)?;
            published.insert(name.to_owned(), new);
        } else if is_ours {
            std::fs::remove_file(&path).map_err(Error::file(&path))?;
        }
    }
    Ok(published)
}

/// Removes the tables in `dir` if they are whole and marked partial.
pub fn remove_partial(dir: &Path) -> Result<()> {
    if Tables::open(dir).is_ok_and(|tables| tables.layout().partial) {
        publish(&Staging::new(dir)?, &TableChecksums::new())?;
    }
    Ok(())
}
