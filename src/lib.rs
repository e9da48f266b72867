//! The command line, which both binaries share.

mod commands;
mod error;
mod games;
mod interrupt;
mod progress;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{
    analyze, check, example, launch, list_games, model, play, replay, run, status, worker,
};

/// Tunes and compares the settings of a noisy simulator, on a laptop or a cluster.
#[derive(Parser)]
#[command(
    version,
    after_help = "To begin: uphill example quick > study.toml; uphill run study.toml"
)]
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

pub fn main() -> ExitCode {
    terminal::start_logging();
    error::exit_code(match Command::parse() {
        Command::Run(command) => command.execute(),
        Command::Coordinator(command) => command.execute(),
        Command::Worker(command) => command.execute(),
        Command::Launch(command) => command.execute(),
        Command::Status(command) => command.execute(),
        Command::Analyze(command) => command.execute(),
        Command::Play(command) => command.execute(),
        Command::Replay(command) => command.execute(),
        Command::Model(command) => command.execute(),
        Command::Check(command) => command.execute(),
        #[cfg(unix)]
        Command::Import(command) => command.execute(),
        Command::Example(command) => command.execute(),
        Command::Games(command) => command.execute(),
    })
}

pub fn analysis_main() -> ExitCode {
    terminal::start_logging();
    error::exit_code(analyze::Analyze::parse().execute())
}
