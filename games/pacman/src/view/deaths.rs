//! A heat map of the places where games ended in a death.

use std::collections::BTreeMap;

use uphill_game::{Color, Label, Outcomes, Picture, Scene, Schema, Shape, Spot};

use super::board::{CORRIDOR, SIZE, corridors, spot};
use crate::maze::{MAZES, Maze, Point, TILE};
use crate::rules::GAME_TICKS;

const PAPER: Color = Color::hex(0xffffff);
const PATH: Color = Color::hex(0xe6e9ef);
const INK: Color = Color::hex(0x1c2330);
/// From few deaths to many, each darker than the last.
const HEAT: [u32; 6] = [0xfdeab5, 0xfbb761, 0xf0803c, 0xd1454b, 0x8f2464, 0x3b0f5e];

/// The room for a maze's name above it, and for the key under them all.
const HEADING: f32 = 18.0;
const KEY: f32 = 44.0;

/// The deaths on each tile of one maze.
type Tiles = BTreeMap<[u8; 2], u64>;

/// Nothing, if she died in none of the games.
pub fn heat_map(schema: &Schema, games: &mut dyn Iterator<Item = Outcomes>) -> Option<Picture> {
    let (played, mazes) = count(schema, games)?;
    let most = *mazes.values().flat_map(Tiles::values).max()?;
    // A few tiles take most deaths, so each band reaches twice as high as the one before.
    let first = most.div_ceil(1 << (HEAT.len() - 1));
    let band = |deaths: u64| deaths.div_ceil(first).next_power_of_two().ilog2() as usize;
    let columns = mazes.len().min(2);
    let [width, height] = [SIZE[0], HEADING + SIZE[1]];
    let size = [columns as f32 * width, mazes.len().div_ceil(columns) as f32 * height + KEY];

    let (mut shapes, mut labels) = (Vec::new(), Vec::new());
    for (place, (&number, tiles)) in mazes.iter().enumerate() {
        let [left, top] = [(place % columns) as f32 * width, (place / columns) as f32 * height];
        let moved = |[x, y]: Spot| [left + x.clamp(9.0, width - 9.0), top + HEADING + y];
        for shape in corridors(Maze::of_level(number as u32), CORRIDOR - 1.5) {
            if let Shape::Stroke { from, to, radius } = shape {
                shapes.push((Shape::Stroke { from: moved(from), to: moved(to), radius }, PATH));
            }
        }
        for (&[x, y], &deaths) in tiles {
            let [x, y] = moved(spot(Point { x, y }));
            let color = Color::hex(HEAT[band(deaths)]);
            shapes.push((Shape::Rect([x - 4.0, y - 4.0], [x + 4.0, y + 4.0]), color));
        }
        let (name, deaths) = (char::from(b'A' + number as u8), tiles.values().sum::<u64>());
        let text = format!("Maze {name}: {deaths} of {played} games");
        labels.push(label([left + width / 2.0, top + HEADING], text));
    }

    let (bands, top) = (band(most) as u64 + 1, size[1] - KEY + 14.0);
    let edge = |index: u64| size[0] / 2.0 + 32.0 * (index as f32 - bands as f32 / 2.0);
    labels.push(label([size[0] / 2.0, top - 5.0], "Deaths on a tile, up to".to_owned()));
    for (index, color) in (0..bands).zip(HEAT) {
        let [left, right] = [edge(index), edge(index + 1)];
        shapes.push((Shape::Rect([left, top], [right, top + 9.0]), Color::hex(color)));
        labels.push(label([(left + right) / 2.0, top + 22.0], (first << index).to_string()));
    }
    Some(Picture {
        name: "deaths",
        title: "Where she died".to_owned(),
        caption: "Where she lost her last life, in each maze that a game ended in.".to_owned(),
        scene: Scene { size, background: PAPER, backdrop: [].into(), shapes },
        labels,
    })
}

/// How many games there were, and the deaths by maze. A game that ran out of time has none.
fn count(
    schema: &Schema,
    games: &mut dyn Iterator<Item = Outcomes>,
) -> Option<(u64, BTreeMap<usize, Tiles>)> {
    let (mut played, mut mazes) = (0, BTreeMap::<_, Tiles>::new());
    let places = ["ticks", "level", "end_x", "end_y"].map(|name| schema.outcome_index(name).ok());
    for outcomes in games {
        let [ticks, level, x, y] = places.map(|place| outcomes.values.get(place?)?.as_int());
        played += 1;
        if ticks? < GAME_TICKS.into() {
            let tile = [x?, y?].map(|along| (along as u8).saturating_add(TILE / 2) / TILE * TILE);
            *mazes.entry(level? as usize % MAZES).or_default().entry(tile).or_default() += 1;
        }
    }
    Some((played, mazes))
}

fn label(at: Spot, text: String) -> Label {
    Label { at, size: 10.5, color: INK, text }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tally::{self, Tally};

    #[test]
    fn deaths_are_counted_by_maze_and_tile_and_time_outs_are_not() {
        let games = [(9, 0, 4), (9, 4, 5), (9, 0, 6), (9, 1, 4), (GAME_TICKS, 2, 4)];
        let mut games = games.into_iter().map(|(ticks, level, x)| {
            Tally { ticks, level, ..Tally::default() }.outcomes(Point { x, y: 16 })
        });
        let a = Tiles::from([([4, 16], 2), ([8, 16], 1)]);
        let expected = BTreeMap::from([(0, a), (1, Tiles::from([([4, 16], 1)]))]);
        let schema = Schema {
            name: String::new(),
            about: String::new(),
            rules: 1,
            settings: [].into(),
            outcomes: tally::outcomes(),
        };
        assert_eq!(count(&schema, &mut games), Some((5, expected)));
    }
}
