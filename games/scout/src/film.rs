//! A game as something to look at: the fog lifts along the unit's trail.
//!
//! Whatever the map's size and the walk's length, a film has a few hundred pixels to a side and a
//! few hundred frames.

use uphill_game::{Backdrop, Color, Film, Frame, Scene, Shape, Spot};

use crate::cell::Cell;
use crate::cell_set::BitLayout;
use crate::episode::{self, Snapshot};
use crate::map::Map;
use crate::path::PathFinder;
use crate::setup::Setup;

const MOST_FRAMES: usize = 250;
const FRAMES_PER_SECOND: f64 = 12.5;
const MOST_PIXELS: i32 = 420;
/// The status needs this much room.
const LEAST_WIDTH: f32 = 250.0;

/// In the fog and out of it, from all obstacle to all ground.
const SHADES: [[Color; 2]; 4] = [
    [Color::hex(0x0d1220), Color::hex(0x46506a)],
    [Color::hex(0x141a2b), Color::hex(0x7d8495)],
    [Color::hex(0x1b2236), Color::hex(0xb5b8bf)],
    [Color::hex(0x232b42), Color::hex(0xecebe4)],
];
const RESOURCE: [Color; 2] = [Color::hex(0x173a5e), Color::hex(0x1e90e8)];
const TRAIL: Color = Color::hex(0xe07b28);
const UNIT: [(f32, Color); 2] = [(4.5, Color::hex(0xffffff)), (3.2, Color::hex(0xd1203a))];

const NEVER: usize = usize::MAX;

pub struct GameFilm {
    canvas: Canvas,
    backdrop: Backdrop,
    /// Where the unit is in each frame, and the status.
    frames: Vec<(Spot, String)>,
}

/// The map in square patches, row by row.
struct Canvas {
    /// The cells along a patch's side, and the pixels. One of the two is 1.
    cells: i32,
    pixels: f32,
    columns: usize,
    patches: Vec<Patch>,
}

struct Patch {
    middle: Cell,
    colors: [Color; 2],
    /// The first frame in which it has been seen, and the first in which it has been walked on.
    seen: usize,
    walked: usize,
}

impl GameFilm {
    pub fn new(setup: &Setup, seed: u64) -> Self {
        // The game is played twice, as its length decides which steps get a frame.
        let (mut finder, mut canvas, mut snapshots) = (PathFinder::default(), None, 0usize);
        episode::play(setup, seed, &mut finder, |snapshot| {
            canvas.get_or_insert_with(|| Canvas::of(snapshot.map));
            snapshots += 1;
        });
        let mut canvas = canvas.expect("a game has a start");

        let (stride, mut frames, mut number) = (snapshots.div_ceil(MOST_FRAMES), Vec::new(), 0);
        episode::play(setup, seed, &mut finder, |snapshot| {
            let (place, spot) = canvas.locate(snapshot.at);
            canvas.patches[place].walked = canvas.patches[place].walked.min(frames.len());
            if number % stride == 0 || number + 1 == snapshots {
                for patch in canvas.patches.iter_mut().filter(|patch| patch.seen == NEVER) {
                    if !snapshot.unknown.is_some_and(|unknown| unknown.has(patch.middle)) {
                        patch.seen = frames.len();
                    }
                }
                frames.push((spot, status(setup, &snapshot)));
            }
            number += 1;
        });
        Self { backdrop: canvas.paint(|patch| Some(patch.colors[0])).into(), canvas, frames }
    }
}

fn status(setup: &Setup, Snapshot { odometer, explored, .. }: &Snapshot) -> String {
    let (time, distance) = (odometer.time(setup), odometer.distance());
    format!("{time:.0} s   {distance:.0} cells   seen {:.1}%", (1000.0 * explored).floor() / 10.0)
}

impl Film for GameFilm {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn rate(&self) -> f64 {
        FRAMES_PER_SECOND
    }

    fn frame(&self, number: usize) -> Frame {
        let (canvas, (spot, status)) = (&self.canvas, &self.frames[number]);
        let mut shapes = canvas.paint(|patch| {
            if patch.walked <= number {
                Some(TRAIL)
            } else if patch.seen <= number {
                Some(patch.colors[1])
            } else {
                None
            }
        });
        shapes.extend(UNIT.map(|(radius, color)| (Shape::disc(*spot, radius), color)));
        let [width, height] = canvas.spot(canvas.columns, canvas.patches.len() / canvas.columns);
        let (size, backdrop) = ([width.max(LEAST_WIDTH), height], self.backdrop.clone());
        let scene = Scene { size, background: SHADES[0][0], backdrop, shapes };
        Frame { scene, status: status.clone() }
    }
}

impl Canvas {
    fn of(map: &Map) -> Self {
        let BitLayout { width, height, .. } = map.ground.layout;
        let longest = width.max(height);
        let (cells, pixels) = ((longest - 1) / MOST_PIXELS + 1, (MOST_PIXELS / longest).max(1));
        let starts = |side| (0..side).step_by(cells as usize);
        let patches = starts(height).flat_map(|y| {
            starts(width).map(move |x| {
                let last = Cell::new((x + cells).min(width) - 1, (y + cells).min(height) - 1);
                Patch::of(map, Cell::new(x, y), last)
            })
        });
        let columns = starts(width).count();
        Self { cells, pixels: pixels as f32, columns, patches: patches.collect() }
    }

    /// The place of a cell's patch, and that patch's middle in the scene.
    fn locate(&self, cell: Cell) -> (usize, Spot) {
        let [column, row] = [cell.x, cell.y].map(|along| (along / self.cells) as usize);
        (row * self.columns + column, self.spot(column, row).map(|it| it + self.pixels / 2.0))
    }

    fn spot(&self, column: usize, row: usize) -> Spot {
        [column, row].map(|along| along as f32 * self.pixels)
    }

    /// A rectangle for each run of patches that get one color.
    fn paint(&self, color: impl Fn(&Patch) -> Option<Color>) -> Vec<(Shape, Color)> {
        let mut shapes = Vec::new();
        for (row, patches) in self.patches.chunks(self.columns).enumerate() {
            let mut column = 0;
            for run in patches.chunk_by(|a, b| color(a) == color(b)) {
                let shape =
                    Shape::Rect(self.spot(column, row), self.spot(column + run.len(), row + 1));
                if let Some(color) = color(&run[0]) {
                    shapes.push((shape, color));
                }
                column += run.len();
            }
        }
        shapes
    }
}

impl Patch {
    fn of(map: &Map, first: Cell, last: Cell) -> Self {
        let (way, mut ground) = (last - first, 0);
        map.ground.each_in([first, last], |_| ground += 1);
        let (area, middle) = ((way.x + 1) * (way.y + 1), first + Cell::new(way.x / 2, way.y / 2));
        let shade = ((SHADES.len() - 1) as f32 * ground as f32 / area as f32).round() as usize;
        let is_resource =
            map.resources.iter().any(|it| (middle - it.center).is_within(it.disc.radius));
        let colors = if is_resource { RESOURCE } else { SHADES[shade] };
        Self { middle, colors, seen: NEVER, walked: NEVER }
    }
}
