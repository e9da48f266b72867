//! The whole terminal, as a place to show frames and to hear keys.

use std::fmt::Write as _;
use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

pub use console::Key;
use console::{Term, truncate_str};
use uphill_game::{Color, Frame};

use crate::raster::{Canvas, Painter};

/// A pixel is the mean of this many samples each way, so that shapes smaller than it still show.
const SAMPLES: usize = 4;
/// The status and the help.
const TEXT_ROWS: u16 = 2;

const ENTER: &str = "\x1b[?1049h\x1b[?25l";
const LEAVE: &str = "\x1b[0m\x1b[?25h\x1b[?1049l";

/// The terminal's other page, until this is dropped. Keep it until [`Screen::key`] gives a key that
/// [quits](Screen::quits), because until then a read has the keyboard in raw mode.
pub struct Screen {
    term: Term,
    keys: Receiver<Key>,
    painter: Painter<Color>,
    has_true_color: bool,
    /// The terminal's rows and columns, and each line on it, so that only changes are sent.
    shown: ((u16, u16), Vec<String>),
}

impl Screen {
    /// Nothing, unless standard output is a terminal.
    pub fn open() -> Option<Self> {
        let term = Term::stdout();
        if !term.is_term() {
            return None;
        }
        term.write_str(ENTER).ok()?;
        let ((sender, keys), keyboard) = (channel(), term.clone());
        std::thread::spawn(move || {
            while let Ok(key) = keyboard.read_key_raw() {
                let quits = Self::quits(&key);
                if sender.send(key).is_err() || quits {
                    break;
                }
            }
        });
        let has_true_color = console::true_colors_enabled();
        Some(Self {
            term,
            keys,
            painter: Painter::new(),
            has_true_color,
            shown: Default::default(),
        })
    }

    /// Whether a key ends the showing: `q`, Escape or Ctrl-C.
    pub fn quits(key: &Key) -> bool {
        matches!(key, Key::Char('q' | 'Q') | Key::Escape | Key::CtrlC)
    }

    /// The next key, if one comes within `timeout`. A keyboard that is gone presses Escape.
    pub fn key(&self, timeout: Duration) -> Option<Key> {
        match self.keys.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => Some(Key::Escape),
            key => key.ok(),
        }
    }

    /// Shows `frame` as large as it fits, with `help` on the line after its status.
    pub fn draw(&mut self, frame: &Frame, help: &str) -> io::Result<()> {
        let size @ (rows, columns) = self.term.size();
        // A character is two pixels high, which makes them about square.
        let room = [columns, 2 * rows.saturating_sub(TEXT_ROWS).max(1)].map(f32::from);
        let [width, height] = frame.scene.size;
        let zoom = (room[0] / width).min(room[1] / height) * SAMPLES as f32;
        let canvas = self.painter.paint(&frame.scene, zoom, |color| color);
        let picture = (0..canvas.height() / (2 * SAMPLES)).map(|row| self.line(&canvas, row));
        let text =
            [&frame.status, help].map(|it| truncate_str(it, columns.into(), "").into_owned());
        let lines: Vec<_> = picture.chain(text).collect();

        let mut output = String::new();
        if self.shown.0 != size {
            self.shown.1.clear();
            output.push_str("\x1b[2J");
        }
        for (row, line) in lines.iter().enumerate() {
            if self.shown.1.get(row) != Some(line) {
                let _ = write!(output, "\x1b[{};1H{line}\x1b[0m\x1b[K", row + 1);
            }
        }
        self.shown = (size, lines);
        self.term.write_str(&output)
    }

    /// One row of characters, each the upper pixel on the ground of the lower.
    fn line(&self, canvas: &Canvas<Color>, row: usize) -> String {
        let (mut line, mut inks) = (String::new(), [None; 2]);
        for column in 0..canvas.width / SAMPLES {
            for (half, (layer, ink)) in [38, 48].into_iter().zip(&mut inks).enumerate() {
                let rgb @ [red, green, blue] = pixel(canvas, column, 2 * row + half);
                if *ink == Some(rgb) {
                    continue;
                }
                *ink = Some(rgb);
                let _ = if self.has_true_color {
                    write!(line, "\x1b[{layer};2;{red};{green};{blue}m")
                } else {
                    write!(line, "\x1b[{layer};5;{}m", in_color_cube(rgb))
                };
            }
            line.push('▀');
        }
        line
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.term.write_str(LEAVE);
    }
}

/// Squares are averaged, as light about is, or a small bright shape would fade away.
fn pixel(canvas: &Canvas<Color>, x: usize, y: usize) -> [u8; 3] {
    let rows = (y * SAMPLES..(y + 1) * SAMPLES).map(|y| &canvas.row(y)[x * SAMPLES..][..SAMPLES]);
    [0, 1, 2].map(|primary| {
        let sum: usize = rows.clone().flatten().map(|it| usize::from(it.0[primary]).pow(2)).sum();
        (sum / (SAMPLES * SAMPLES)).isqrt() as u8
    })
}

/// The nearest of the 216 colors that terminals number from 16.
fn in_color_cube(rgb: [u8; 3]) -> u8 {
    let level = |primary: u8| [48, 115, 155, 195, 235].partition_point(|&it| it <= primary) as u8;
    16 + rgb.into_iter().fold(0, |number, primary| 6 * number + level(primary))
}
