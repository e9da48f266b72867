//! The game as something to look at.

mod board;
mod deaths;
mod film;
mod live;
mod sprites;

pub use deaths::heat_map;
pub use film::GameFilm;
pub use live::KeyboardGame;
