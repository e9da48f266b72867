//! The four mazes as pictures, and the nodes that a picture stands for.

use std::ops::RangeInclusive;

use super::geometry::{BOTTOM_EDGE, Point, RIGHT_EDGE, TILE};

/// The characters of a picture lie this many nodes apart.
const PITCH: usize = TILE as usize;

/// What lies at one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// No node.
    Wall,
    /// A node without food.
    Empty,
    /// A node with a pill.
    Pill,
    /// A node with a power pill, which makes the ghosts edible.
    PowerPill,
}

pub struct Picture {
    /// `#` is a wall, `_` a node, `.` a pill and `o` a power pill.
    text: &'static str,
    /// Lines of nodes that the characters cannot show, as ranges of x and of y.
    off_grid: &'static [(RangeInclusive<usize>, RangeInclusive<usize>)],
}

pub static PICTURES: [Picture; 4] = [
    Picture { text: include_str!("a.txt"), off_grid: &[] },
    Picture { text: include_str!("b.txt"), off_grid: &[] },
    Picture { text: include_str!("c.txt"), off_grid: &[(25..=25, 45..=56)] },
    Picture {
        text: include_str!("d.txt"),
        off_grid: &[
            (25..=35, 58..=58),
            (73..=83, 58..=58),
            (0..=12, 65..=65),
            (96..=108, 65..=65),
            (12..=12, 66..=67),
            (96..=96, 66..=67),
        ],
    },
];

impl Picture {
    /// Every node and what lies on it, ordered by (y, x).
    pub fn nodes(&self) -> Vec<(Point, Tile)> {
        let rows: Vec<&[u8]> = self.text.lines().map(str::as_bytes).collect();
        let points = (0..=BOTTOM_EDGE).flat_map(|y| (0..=RIGHT_EDGE).map(move |x| Point { x, y }));
        let tiles = points.map(|point| (point, self.tile(&rows, point.x.into(), point.y.into())));
        tiles.filter(|&(_, tile)| tile != Tile::Wall).collect()
    }

    fn tile(&self, rows: &[&[u8]], x: usize, y: usize) -> Tile {
        let before = rows[y / PITCH][x / PITCH];
        let after = rows[y.div_ceil(PITCH)][x.div_ceil(PITCH)];
        let (on_column, on_row) = (x.is_multiple_of(PITCH), y.is_multiple_of(PITCH));
        match before {
            b'.' if on_column && on_row => Tile::Pill,
            b'o' if on_column && on_row => Tile::PowerPill,
            _ if (on_column || on_row) && before != b'#' && after != b'#' => Tile::Empty,
            _ if self.off_grid.iter().any(|(xs, ys)| xs.contains(&x) && ys.contains(&y)) => {
                Tile::Empty
            }
            _ => Tile::Wall,
        }
    }
}
