//! Plays games in outside processes, and leaves none of them behind.

mod gpus;
mod idle;
mod janitor;
mod keep;
mod machine;
mod orphans;
mod output;
mod process;
mod procfs;
mod run;
mod scratch;
mod serve;
mod slot;
mod stamp;
mod stopwatch;
mod stragglers;
mod usage;

use std::io::{self, ErrorKind};
use std::sync::Arc;

use uphill_game::{Engine, Failure, FailureKind, one_by_one};

pub use self::keep::Keep;
pub use self::machine::{Machine, find_program};
pub use self::output::{LINE_BYTES, printable, quote, without_escapes};
use self::slot::Slot;
pub use self::stamp::Stamp;
use crate::spec::{Mode, Spec};

pub fn new(spec: &Arc<Spec>, machine: Option<&Arc<Machine>>) -> Box<dyn Engine> {
    let Some(machine) = machine else {
        let failure = cannot_start(spec, io::Error::other("its files are not installed"));
        return one_by_one(move |_| Err(failure.clone()));
    };
    let slot = Slot::new(Arc::clone(spec), Arc::clone(machine));
    match spec.mode {
        Mode::Run => Box::new(run::RunEngine::new(Arc::clone(spec), slot)),
        Mode::Serve => Box::new(serve::ServeEngine::new(Arc::clone(spec), slot)),
    }
}

fn cannot_start(spec: &Spec, cause: io::Error) -> Failure {
    let kind = match cause.kind() {
        ErrorKind::ArgumentListTooLong | ErrorKind::InvalidInput => FailureKind::BadSettings,
        _ => FailureKind::Setup,
    };
    let program = spec.words.program().escape_debug();
    Failure::caused_by(kind, format_args!("`{program}` could not be started"), cause)
}

fn timed_out(spec: &Spec) -> Failure {
    let seconds = spec.timeout.as_secs_f64();
    Failure::new(
        FailureKind::Timeout,
        format_args!("it gave no result within its `timeout` of {seconds} s"),
    )
}
