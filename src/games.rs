//! The list of games. A new one is a crate under `games/` and a line here.

use std::env;
use std::sync::Arc;

use uphill_pacman::Pacman;
use uphill_player::Player;
use uphill_study::Catalog;

use crate::error::{Error, Result};

const ENGINE_VARIABLE: &str = "UPHILL_ENGINE";

pub fn catalog() -> Result<Catalog> {
    let catalog = Catalog::new(vec![
        Arc::new(pacman()?),
        Arc::new(Player::new()),
        Arc::new(uphill_skirmish::skirmish()),
        Arc::new(uphill_scout::Scout::new()),
    ]);
    #[cfg(unix)]
    let catalog = catalog.with(uphill_command::Commands);
    Ok(catalog)
}

fn pacman() -> Result<Pacman> {
    match env::var_os(ENGINE_VARIABLE).filter(|name| !name.is_empty()) {
        None => Ok(Pacman::new()),
        Some(name) => Pacman::with_engine(&name.to_string_lossy())
            .map_err(|why| Error::bad_input(format_args!("{ENGINE_VARIABLE}: {why}"))),
    }
}
