//! What lies and moves in the maze.

use uphill_game::{Color, Shape, Spot};

use super::board::{FLOOR, LAIR, spot};
use crate::maze::Direction;
use crate::rules::GHOSTS;
use crate::state::{Ghost, State};

const PILL: Color = Color::hex(0xd9d2c0);
const HER: Color = Color::hex(0xffd83d);
const GHOST: [Color; GHOSTS] =
    [Color::hex(0xf0503c), Color::hex(0xf29ad0), Color::hex(0x4fd6e0), Color::hex(0xf29b38)];
const EDIBLE: Color = Color::hex(0x4662f5);
const WHITE: Color = Color::hex(0xffffff);

const BODY: f32 = 6.3;
/// An edible ghost flashes when it has this many ticks left.
const FLASHING: u8 = 30;

pub fn all(state: &State) -> Vec<(Shape, Color)> {
    let at = |node| spot(state.maze.point(node));
    let pills = state.pills.iter().map(|&node| Shape::disc(at(node), 1.5));
    let power_pills = state.power_pills.iter().map(|&node| Shape::disc(at(node), 3.8));
    let mut shapes: Vec<_> = pills.chain(power_pills).map(|shape| (shape, PILL)).collect();
    shapes.extend(her(at(state.pacman), state.heading, state.tally.ticks));
    for (number, one) in state.ghosts.iter().enumerate() {
        let [[left, y], [right, _]] = LAIR;
        let waiting = [left + (right - left) * number as f32 / (GHOSTS - 1) as f32, y];
        let place = if one.node == state.maze.lair() { waiting } else { at(one.node) };
        shapes.extend(ghost(place, one, GHOST[number]));
    }
    shapes
}

/// A disc with a wedge for a mouth.
fn her([x, y]: Spot, heading: Option<Direction>, ticks: u32) -> [(Shape, Color); 2] {
    let [dx, dy] = unit(heading);
    let gape = [1.5, 3.0, 4.5, 6.0, 4.5, 3.0, 1.5][ticks as usize % 7];
    let lip = |side: f32| [x + dx * BODY + dy * side, y + dy * BODY + dx * side];
    let mouth = Shape::Polygon(vec![[x - dx, y - dy], lip(gape), lip(-gape)]);
    [(Shape::disc([x, y], BODY), HER), (mouth, FLOOR)]
}

/// A dome with two eyes, which look where it is going.
fn ghost([x, y]: Spot, ghost: &Ghost, color: Color) -> [(Shape, Color); 4] {
    let (color, eyes) = match ghost.edible_time {
        0 => (color, FLOOR),
        left @ ..=FLASHING if left % 10 < 5 => (WHITE, EDIBLE),
        _ => (EDIBLE, WHITE),
    };
    let [dx, dy] = unit(ghost.heading);
    let eye = |side: f32| (Shape::disc([x + side + dx, y - 1.0 + dy], 1.5), eyes);
    let skirt = Shape::Rect([x - 5.5, y], [x + 5.5, y + 5.5]);
    [(Shape::disc([x, y], 5.8), color), (skirt, color), eye(-2.0), eye(2.0)]
}

fn unit(heading: Option<Direction>) -> Spot {
    match heading {
        Some(Direction::Up) => [0.0, -1.0],
        Some(Direction::Right) => [1.0, 0.0],
        Some(Direction::Down) => [0.0, 1.0],
        Some(Direction::Left) => [-1.0, 0.0],
        None => [0.0, 0.0],
    }
}
