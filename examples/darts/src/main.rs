//! All of uphill's commands, with one more game.

mod darts;

use std::process::ExitCode;

fn main() -> ExitCode {
    uphill::cli::main(uphill::catalog().with_game(darts::Darts::new()))
}
