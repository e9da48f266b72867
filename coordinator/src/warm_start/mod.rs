//! `from`: starts a study from the search games of earlier runs.
//!
//! Each run's games are gathered once, into a file that is named by its hash. The new study's folder keeps
//! that file, so it does not matter what later becomes of the run. The games only inform the methods: they
//! enter neither the journal nor the tables.

mod adapt;
mod gather;
mod simulator;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;
use sha2::{Digest, Sha256};
use uphill_proto::wire::EarlierRun;
use uphill_study::{Catalog, Key, Plan, Source, Study};

use crate::{Error, Result, folder};

const EXTENSION: &str = "games";

/// How much of a hash is in a name.
const NAME_BYTES: usize = 12;

/// The files that a study's folder keeps, by their names.
pub type Copies = BTreeMap<String, Vec<u8>>;

/// Reads the runs that the plan's study names, and gives it their games. `is_new` says that the study has
/// yet to begin.
pub fn load(plan: &mut Plan, catalog: &Catalog, is_new: bool) -> Result<Copies> {
    let (mut runs, mut copies) = (BTreeMap::new(), Copies::new());
    for (place, entry) in plan.study.search.from.iter().enumerate() {
        let mistake = |why| {
            Key::new(["search", "from"]).item(place).bad_value(why).locate(&plan.study.source)
        };
        let run = read(entry, plan, catalog, is_new).map_err(mistake)?;
        let name = copy_name(&run);
        copies.insert(name.clone(), run.encode_to_vec());
        if runs.insert(name, run).is_some() {
            return Err(mistake("these games are listed twice".to_owned()).into());
        }
    }
    if !runs.is_empty() {
        let arms = adapt::to_arms(plan, runs.values(), is_new);
        plan.set_warm_starts(runs.into_keys().collect(), arms);
    }
    Ok(copies)
}

fn read(entry: &str, plan: &Plan, catalog: &Catalog, is_new: bool) -> Result<EarlierRun, String> {
    let path = home(&plan.study).join(entry);
    let mut run = if path.is_file() {
        read_copy(&path).ok_or_else(|| {
            format!("{} is neither a run's folder nor a sound copy of its games", path.display())
        })?
    } else {
        let old = folder::read_store(&path, catalog).map_err(|error| match error {
            Error::NoStudy(_) => format!("{error}. A path here is from the study file's folder"),
            error => error.to_string(),
        })?;
        let mut run = gather::run(&old).map_err(|error| error.to_string())?;
        if run.game == plan.study.game
            && simulator::is_the_same(&old, plan, catalog).map_err(|it| it.to_string())?
        {
            run.simulator = Some(simulator::digest_of(plan, catalog));
        }
        EarlierRun { origin: entry.to_owned(), ..run }
    };
    let objective = &plan.game.schema().outcomes[plan.objective.outcome].name;
    if run.game != plan.study.game {
        return Err(format!("that run is of the game `{}`", run.game));
    } else if run.objective != *objective {
        return Err(format!(
            "that run tuned `{}`, and this study tunes `{objective}`",
            run.objective
        ));
    } else if run.evaluations.is_empty() {
        return Err("that run has played no search game".to_owned());
    }
    // A copy may have been taken to another simulator. Once a study has begun, its searches must not change.
    if is_new {
        run.simulator.take_if(|it| *it != simulator::digest_of(plan, catalog));
    }
    Ok(run)
}

fn read_copy(path: &Path) -> Option<EarlierRun> {
    let run = EarlierRun::decode(&*fs::read(path).ok()?).ok()?;
    path.ends_with(copy_name(&run)).then_some(run)
}

/// The same games have the same name, wherever their run was.
fn copy_name(run: &EarlierRun) -> String {
    let hash = digest(&EarlierRun { origin: String::new(), ..run.clone() }.encode_to_vec());
    format!("from-{hash}.{EXTENSION}")
}

/// Whether any search is told scores of earlier runs, and not only where to begin.
pub fn tells_games(plan: &Plan) -> bool {
    plan.searches.warm_starts.iter().any(|arm| !arm.evaluations.is_empty())
}

/// Where a study's paths start.
fn home(study: &Study) -> &Path {
    match &study.source {
        Source::File { path, .. } => path.parent().unwrap_or(path),
        Source::Code | Source::Stored => Path::new(""),
    }
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..NAME_BYTES].iter().map(|it| format!("{it:02x}")).collect()
}

/// Has a study that began in `dir` read its copies there, in place of the runs that they were made from.
pub fn use_copies(written: &mut Study, stored: &Study, dir: &Path) {
    for name in &stored.search.from {
        let Ok(path) = std::path::absolute(dir.join(name)) else { continue };
        let Some(copy) = read_copy(&path) else { continue };
        let entry =
            written.search.from.iter_mut().find(|it| Path::new(it) == Path::new(&copy.origin));
        if let (Some(entry), Some(path)) = (entry, path.to_str()) {
            path.clone_into(entry);
        }
    }
}

/// The line with which `later` could start from the games of the `earlier` study in `dir`, if it could.
pub fn advice(dir: &Path, earlier: &Study, later: &Study) -> Option<String> {
    let objective = |study: &Study| study.objective.clone().map(|(_, outcome)| outcome);
    let are_tuned = !earlier.tune.is_empty() && !later.tune.is_empty();
    if !are_tuned || earlier.game != later.game || objective(earlier) != objective(later) {
        return None;
    }
    let is_here = home(later).as_os_str().is_empty();
    let path: PathBuf = if is_here { dir.to_owned() } else { std::path::absolute(dir).ok()? };
    let path = uphill_study::to_toml(&path.to_str()?.into());
    Some(format!(
        "To start another folder from this one's games, add under [search]: from = [{path}]"
    ))
}
