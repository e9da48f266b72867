//! Shows what a game's [`Viewer`](uphill_game::Viewer) draws: in a terminal, as a GIF or as an SVG.
//!
//! It knows no game, only scenes of colored shapes. [`watch`] plays a film on a [`Screen`], and
//! [`play`] lets a person steer a live game there. [`gif()`] and [`svg`] make files.
//!
//! ```
//! use uphill_game::{Color, Film, Frame, Scene, Shape};
//! use uphill_replay::{Clip, gif};
//!
//! struct Ball;
//!
//! impl Film for Ball {
//!     fn frames(&self) -> usize {
//!         20
//!     }
//!
//!     fn rate(&self) -> f64 {
//!         10.0
//!     }
//!
//!     fn frame(&self, number: usize) -> Frame {
//!         let shapes = vec![(Shape::disc([5.0 * number as f32, 10.0], 4.0), Color::hex(0xffd83d))];
//!         let background = Color::hex(0x000000);
//!         let scene = Scene { size: [100.0, 20.0], background, backdrop: [].into(), shapes };
//!         Frame { scene, status: format!("frame {number}") }
//!     }
//! }
//!
//! let bytes = gif(&Ball, &Clip { frames: 0..20, speed: 1.0, zoom: 2 })?;
//! assert!(bytes.starts_with(b"GIF89a"));
//! # Ok::<(), std::io::Error>(())
//! ```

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
