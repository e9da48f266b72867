//! Shows what a game's [`Viewer`](uphill_game::Viewer) draws: in a terminal, as a GIF or as an SVG.
//! It knows no game.

mod animation;
mod font;
mod keyboard;
mod player;
mod raster;
mod screen;
mod still;

pub use animation::{Clip, gif};
pub use keyboard::play;
pub use player::watch;
pub use screen::{Key, Screen};
pub use still::svg;
