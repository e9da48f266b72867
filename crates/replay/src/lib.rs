//! Shows what a game's [`Viewer`](uphill_game::Viewer) draws: in a terminal, as a GIF or as an SVG.
//! It knows no game.

mod animation;
mod font;
mod keyboard;
mod playback;
mod raster;
mod screen;
mod still;

pub use animation::{Clip, gif};
pub use keyboard::play;
pub use playback::watch;
pub use screen::{Key, Screen};
pub use still::svg;
