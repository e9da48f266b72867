//! Plays games in outside processes, and leaves none of them behind.

mod cache;
mod idle;
mod janitor;
mod output;
mod process;
mod run;
mod scratch;
mod serve;

use std::io;
use std::sync::Arc;

use uphill_game::{Engine, Failure, FailureKind, one_by_one};

pub use self::cache::FileCache;
pub use self::output::{LINE_BYTES, quote};
use self::scratch::Scratch;
use crate::spec::{Mode, Spec};

pub fn new(spec: &Arc<Spec>, cache: Option<&Arc<FileCache>>) -> Box<dyn Engine> {
    let cache = cache.ok_or_else(|| io::Error::other("its files are not installed"));
    let scratch = cache.and_then(|cache| Scratch::new(Arc::clone(spec), Arc::clone(cache)));
    match (scratch, spec.mode) {
        (Ok(scratch), Mode::Run) => Box::new(run::RunEngine::new(Arc::clone(spec), scratch)),
        (Ok(scratch), Mode::Serve) => Box::new(serve::ServeEngine::new(Arc::clone(spec), scratch)),
        (Err(cause), _) => {
            let failure = cannot_start(spec, cause);
            one_by_one(move |_| Err(failure.clone()))
        }
    }
}

fn cannot_start(spec: &Spec, cause: io::Error) -> Failure {
    let program = spec.words.program();
    Failure::caused_by(FailureKind::Setup, format_args!("`{program}` could not be started"), cause)
}

fn timed_out(spec: &Spec) -> Failure {
    let seconds = spec.timeout.as_secs_f64();
    Failure::new(
        FailureKind::Timeout,
        format_args!("it gave no result within its `timeout` of {seconds} s"),
    )
}
