//! The built-in games. No other crate names them.

use uphill_study::Catalog;

/// The games and the methods that come with uphill.
///
/// ```
/// assert!(uphill::catalog().find("pacman").is_ok());
/// ```
pub fn catalog() -> Catalog {
    let catalog = Catalog::default()
        .with_game(uphill_pacman::Pacman::new())
        .with_game(uphill_player::PlayerModel::new())
        .with_game(uphill_skirmish::skirmish())
        .with_game(uphill_scout::Scout::new());
    #[cfg(unix)]
    let catalog = catalog.with_factory(uphill_command::CommandFactory);
    catalog
}
