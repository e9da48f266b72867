//! How far a study has come: asks a running coordinator, or reads the folder of one that has stopped.

use std::path::Path;

use serde::{Serialize, Serializer};
use uphill_proto::{Access, Ticket, wire};

use crate::{Error, Result, Value, runtime};

/// Whether a study is running, and how far it has come. It serializes as `uphill status --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Status {
    /// Whether it is running.
    pub state: State,
    /// How far it has come.
    #[serde(flatten)]
    pub progress: Progress,
}

/// Whether a study is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Its coordinator is at work.
    Running,
    /// It is unfinished, and will resume when it is run again.
    Stopped,
    /// Its tables are written.
    Finished,
}

/// How far a study has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    /// What it is doing.
    #[serde(rename = "phase")]
    pub stage: Stage,
    /// The searches that have finished.
    pub searches_done: u64,
    /// All its searches.
    pub searches: u64,
    /// The games that have been played.
    pub games_done: u64,
    /// All its games. It is an estimate until the end.
    pub games: u64,
    /// The recent rate of all the workers together.
    pub games_per_second: f64,
    /// The time left at that rate, if any games are being played.
    pub seconds_left: Option<f64>,
    /// How long the study has run, over all its resumes.
    pub seconds_spent: f64,
    /// Whether it has been told to finish, or its time has ended the search.
    pub ended_early: bool,
    /// The best settings so far, once any have a score.
    pub best: Option<Best>,
    /// Those that are connected.
    pub workers: Vec<WorkerStatus>,
}

/// The best settings so far. They were picked for their score, so it flatters them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Best {
    /// The arm's values, and then the tuned settings that apply.
    #[serde(serialize_with = "as_object")]
    pub settings: Vec<(String, Value)>,
    /// Their mean score.
    pub score: f64,
    /// The games that it is the mean of: `search`, `holdout` or `final`.
    pub scored_in: String,
}

fn as_object<S: Serializer>(pairs: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// What a study is doing, in the order that it does them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Searching, and scoring each search on held-out games.
    #[default]
    Search,
    /// Choosing each arm's champion.
    Playoff,
    /// Measuring what was chosen.
    Final,
    /// Checking the workers against each other one last time.
    Audit,
    /// Writing the tables.
    Tables,
    /// Nothing more.
    Done,
}

/// One worker that is connected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WorkerStatus {
    /// Its machine's name.
    pub host: String,
    /// Its process id there.
    pub process: u32,
    /// What its games run on, such as `avx2`.
    pub engine: String,
    /// How many games it plays at once, lanes aside.
    pub threads: u32,
    /// Its recent rate.
    pub games_per_second: f64,
    /// How long ago it last reported.
    pub seconds_since_contact: f64,
    /// Whether it has agreed with another worker on a replayed result.
    pub checked: bool,
}

/// The status of the study that has this folder or this ticket. It blocks, as
/// [`Runner::run`](crate::Runner::run) does.
pub fn status(place: impl AsRef<Path>) -> Result<Status> {
    let place = place.as_ref();
    let at = |stage| Progress { stage, ..Progress::default() };
    let answer = match Ticket::read(place) {
        Ok(Ticket::Open(access)) => match runtime::block_on(ask(&access)) {
            Ok(progress) => return Ok(Status::new(State::Running, progress)),
            Err(error) => Err(error),
        },
        Ok(Ticket::Done) => Ok(Status::new(State::Finished, at(Stage::Done))),
        Err(why) if place.is_dir() => Err(Error::input(format!("no study is here: {why}"))),
        Err(why) => return Err(Error::input(why)),
    };
    // A ticket that is still in its folder can say more than a copy when nobody answers.
    let Some(dir) = folder_of(place) else { return answer };
    match uphill_coordinator::stopped_progress(dir) {
        Ok(progress) => Ok(Status::new(State::Stopped, progress.into())),
        // Its ticket is done before its tables are.
        Err(error) if error.is_locked() && answer.is_ok() => {
            Ok(Status::new(State::Running, at(Stage::Tables)))
        }
        Err(_) => answer,
    }
}

/// The folder that `place` is, or whose own ticket it is.
pub(crate) fn folder_of(place: &Path) -> Option<&Path> {
    match place.parent() {
        _ if place.is_dir() => Some(place),
        Some(dir) if place.ends_with(Ticket::FILE_NAME) => {
            let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
            dir.join(uphill_coordinator::STUDY_FILE).exists().then_some(dir)
        }
        _ => None,
    }
}

async fn ask(access: &Access) -> Result<Progress> {
    let mut client = uphill_proto::connect(access).await.map_err(uphill_worker::Error::from)?;
    let answer = client.status(wire::StatusRequest {}).await.map_err(uphill_worker::Error::from)?;
    Ok(answer.into_inner().into())
}

impl Status {
    fn new(unless_done: State, progress: Progress) -> Self {
        let state = if progress.stage == Stage::Done { State::Finished } else { unless_done };
        Self { state, progress }
    }
}

#[doc(hidden)]
impl From<wire::Progress> for Progress {
    fn from(progress: wire::Progress) -> Self {
        let stage = match progress.phase() {
            wire::Phase::Search => Stage::Search,
            wire::Phase::Playoff => Stage::Playoff,
            wire::Phase::Final => Stage::Final,
            wire::Phase::Audit => Stage::Audit,
            wire::Phase::Tables => Stage::Tables,
            wire::Phase::Done => Stage::Done,
        };
        let worker = |worker: wire::WorkerStatus| WorkerStatus {
            host: worker.host,
            process: worker.process,
            engine: worker.engine,
            threads: worker.threads,
            games_per_second: worker.games_per_second,
            seconds_since_contact: worker.seconds_since_contact,
            checked: worker.checked,
        };
        let best = |best: wire::Best| {
            let settings = best.settings.into_iter().filter_map(|it| it.into_parts().ok());
            let settings = settings.map(|(name, value)| (name.to_string(), value)).collect();
            Best { settings, score: best.score, scored_in: best.scored_in }
        };
        Self {
            stage,
            searches_done: progress.searches_done,
            searches: progress.searches,
            games_done: progress.games_done,
            games: progress.games,
            games_per_second: progress.games_per_second,
            seconds_left: progress.seconds_left,
            seconds_spent: progress.seconds_spent,
            ended_early: progress.cut.is_some(),
            best: progress.best.map(best),
            workers: progress.workers.into_iter().map(worker).collect(),
        }
    }
}
