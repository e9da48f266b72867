//! The command line, for any catalog of games and methods.
//!
//! A crate with a game of its own gets every command of `uphill` from one call:
//!
//! ```no_run
//! # fn darts() -> uphill_skirmish::Skirmish { uphill_skirmish::skirmish() }
//! fn main() -> std::process::ExitCode {
//!     uphill::cli::main(uphill::catalog().with_game(darts()))
//! }
//! ```

mod commands;
mod interrupt;
mod log;
mod progress;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use uphill_pacman::Pacman;

use self::commands::{
    analyze, check, example, launch, list_games, model, play, replay, run, status, worker,
};
use self::log::Verbosity;
use crate::{Catalog, Error, ErrorKind, Result};

const ENGINE_VARIABLE: &str = "UPHILL_ENGINE";
const INTERRUPTED: u8 = 130;

/// Tunes and compares the settings of a noisy simulator, on a laptop or a cluster.
#[derive(Parser)]
#[command(
    version,
    after_help = "To begin: uphill example quick > study.toml; uphill run study.toml"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    verbosity: Verbosity,
}

/// Reduce a study's tables to a summary, tests, plots and a report
#[derive(Parser)]
#[command(name = "uphill-analysis", version)]
struct AnalysisArguments {
    #[command(flatten)]
    analyze: analyze::Analyze,
    #[command(flatten)]
    verbosity: Verbosity,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a whole study on this machine, or resume it
    Run(run::Run),
    /// Run a study without playing, and let workers join it
    Coordinator(run::Coordinator),
    /// Play for the coordinator that a ticket names, until its study is done
    Worker(worker::Worker),
    /// Start workers on other machines
    #[command(subcommand)]
    Launch(launch::Launch),
    /// Show a study's progress and its workers
    Status(status::Status),
    /// End a study's search where it is, validate what it has and write the results
    Finish(run::Finish),
    /// Reduce a study's tables to a summary, tests, plots and a report
    Analyze(analyze::Analyze),
    /// Play games at fixed settings
    Play(play::Play),
    /// Watch or play one game in the terminal, or save it as a GIF or as replay text
    Replay(replay::Replay),
    /// Predict the moves in recorded games, fit weights to their player and name a style
    Model(model::Model),
    /// Check a study file, and estimate its games, time and disk
    Check(check::Check),
    /// Write a study from another tuner's files
    #[cfg(unix)]
    Import(commands::import::Import),
    /// List the built-in study files, or print one
    Example(example::Example),
    /// List the games, or one game's settings and outcomes
    Games(list_games::Games),
}

/// Does what the process's arguments say, as `uphill` does, with these games and methods.
pub fn main(catalog: Catalog) -> ExitCode {
    let Arguments { command, verbosity } = Arguments::parse();
    log::start(verbosity);
    exit_code(with_chosen_engine(catalog).and_then(|catalog| command.execute(&catalog)))
}

/// Likewise for `uphill-analysis`, which is `uphill analyze` alone.
pub fn analysis_main(catalog: Catalog) -> ExitCode {
    let AnalysisArguments { analyze, verbosity } = AnalysisArguments::parse();
    log::start(verbosity);
    exit_code(with_chosen_engine(catalog).and_then(|catalog| analyze.execute(&catalog)))
}

impl Command {
    fn execute(self, catalog: &Catalog) -> Result {
        match self {
            Self::Run(command) => command.execute(catalog),
            Self::Coordinator(command) => command.execute(catalog),
            Self::Worker(command) => command.execute(catalog),
            Self::Launch(command) => command.execute(),
            Self::Status(command) => command.execute(),
            Self::Finish(command) => command.execute(catalog),
            Self::Analyze(command) => command.execute(catalog),
            Self::Play(command) => command.execute(catalog),
            Self::Replay(command) => command.execute(catalog),
            Self::Model(command) => command.execute(),
            Self::Check(command) => command.execute(catalog),
            #[cfg(unix)]
            Self::Import(command) => command.execute(catalog),
            Self::Example(command) => command.execute(),
            Self::Games(command) => command.execute(catalog),
        }
    }
}

fn with_chosen_engine(catalog: Catalog) -> Result<Catalog> {
    match std::env::var_os(ENGINE_VARIABLE) {
        Some(name) if !name.is_empty() && catalog.find("pacman").is_ok() => {
            let pacman = Pacman::with_engine(&name.to_string_lossy());
            Ok(catalog.with_game(
                pacman.map_err(|why| Error::input(format!("{ENGINE_VARIABLE}: {why}")))?,
            ))
        }
        _ => Ok(catalog),
    }
}

fn exit_code(result: Result) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // Whoever was reading standard output has had enough.
    if error.kind() == ErrorKind::System
        && error.find::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    if error.kind() == ErrorKind::Interrupted {
        return INTERRUPTED.into();
    }
    let _ = writeln!(io::stderr(), "error: {}", terminal::harmless(&error.to_string()));
    ExitCode::from(if error.kind().is_bad_input() { 2 } else { 1 })
}
