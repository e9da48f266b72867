//! An empty maze, drawn as corridors cut into a block.

use std::sync::{Arc, OnceLock};

use uphill_game::{Backdrop, Color, Scene, Shape, Spot};

use crate::maze::{Direction, MAZES, Maze, Node, Point, RIGHT_EDGE};

pub const SIZE: Spot = [224.0, 248.0];
pub const FLOOR: Color = Color::hex(0x0d1220);
const WALL: Color = Color::hex(0x1f2c4d);
const RIM: Color = Color::hex(0x4a6bb5);

/// Half the width of a corridor.
pub const CORRIDOR: f32 = 6.5;
/// The ends of the line that ghosts wait on.
pub const LAIR: [Spot; 2] = [[94.5, 116.5], [130.5, 116.5]];

pub fn scene(level: u32, shapes: Vec<(Shape, Color)>) -> Scene {
    static DRAWN: [OnceLock<Backdrop>; MAZES] = [const { OnceLock::new() }; MAZES];
    let backdrop = DRAWN[Maze::number(level)].get_or_init(|| {
        let maze = Maze::of_level(level);
        let lair = Shape::Stroke { from: LAIR[0], to: LAIR[1], radius: 8.0 };
        let rims = corridors(maze, CORRIDOR + 1.0).map(|shape| (shape, RIM));
        let floors = corridors(maze, CORRIDOR).chain([lair]).map(|shape| (shape, FLOOR));
        rims.chain(floors).collect()
    });
    Scene { size: SIZE, background: WALL, backdrop: Arc::clone(backdrop), shapes }
}

/// Where a point is drawn: in the middle of a pixel, so that small shapes come out even.
pub fn spot(Point { x, y }: Point) -> Spot {
    [x, y].map(|along| 2.0 * f32::from(along) + 4.5)
}

/// A stroke along each straight run of nodes. A tunnel's runs off the edge.
pub fn corridors(maze: &'static Maze, radius: f32) -> impl Iterator<Item = Shape> {
    let end = move |node: Node| match maze.point(node) {
        point @ Point { x: 0, .. } => [0.0, spot(point)[1]],
        point @ Point { x: RIGHT_EDGE, .. } => [SIZE[0], spot(point)[1]],
        point => spot(point),
    };
    [Direction::Right, Direction::Down].into_iter().flat_map(move |way| {
        // Only a tunnel leads right to a node with a lower number.
        let onward = move |&node: &Node| maze.neighbour(node, way).filter(|&next| next > node);
        let is_first = move |&node: &Node| {
            maze.neighbour(node, way.reverse()).is_none_or(|behind| behind > node)
        };
        maze.nodes().filter(is_first).filter_map(move |first| {
            let last = std::iter::successors(onward(&first), onward).last()?;
            Some(Shape::Stroke { from: end(first), to: end(last), radius })
        })
    })
}
