//! Plays games in outside processes, and leaves none of them behind.

mod depot;
mod janitor;
mod output;
mod process;
mod run;
mod scratch;
mod serve;
mod starved;

use std::io;
use std::sync::Arc;

use uphill_game::{Engine, Failure, one_by_one};

pub use self::depot::Depot;
pub use self::output::{LINE_BYTES, quote};
use self::scratch::Scratch;
use crate::spec::{Mode, Spec};

pub fn new(spec: &Arc<Spec>, depot: Option<&Arc<Depot>>) -> Box<dyn Engine> {
    let depot = depot.ok_or_else(|| io::Error::other("its files are not installed"));
    let scratch = depot.and_then(|depot| Scratch::new(Arc::clone(spec), Arc::clone(depot)));
    match (scratch, spec.mode) {
        (Ok(scratch), Mode::Run) => Box::new(run::Runner::new(Arc::clone(spec), scratch)),
        (Ok(scratch), Mode::Serve) => Box::new(serve::Server::new(Arc::clone(spec), scratch)),
        (Err(cause), _) => {
            let failure = cannot_start(spec, &cause);
            one_by_one(move |_, _| Err(failure.clone()))
        }
    }
}

fn cannot_start(spec: &Spec, cause: &io::Error) -> Failure {
    Failure(format!("`{}` could not be started: {cause}", spec.words.program()))
}

fn timed_out(spec: &Spec) -> String {
    format!("it gave no result within its `timeout` of {} s", spec.timeout.as_secs_f64())
}
