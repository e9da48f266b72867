//! A maze with its corridors laid end to end, so that a step along one is an addition.

use std::ops::Range;
use std::sync::OnceLock;

use super::forks::Forks;
use crate::maze::{MAZES, Maze, Node};
use crate::metric::Metric;
use crate::rules::BY_POWER_PILL;

/// More spots than any track has. A table of this length needs no bounds checks.
pub const SPOTS: usize = 4096;
/// Every corridor takes up a whole number of chunks of this many spots.
pub const CHUNK: usize = 16;

/// A place on a track. A junction has a spot at the end of each of its corridors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot(pub i16);

impl Spot {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % SPOTS
    }

    #[inline(always)]
    pub fn plus(self, step: i16) -> Self {
        Self(self.0 + step)
    }
}

/// A value for each spot.
pub type BySpot<T> = [T; SPOTS];

pub fn by_spot<T: Clone + Default>(values: impl IntoIterator<Item = T>) -> Box<BySpot<T>> {
    let mut table = vec![T::default(); SPOTS];
    values.into_iter().enumerate().for_each(|(index, value)| table[index] = value);
    table.try_into().ok().expect("the table has a value for each spot")
}

#[derive(Clone, Debug)]
pub struct Corridor {
    /// The spots of the junctions at its ends.
    pub first: Spot,
    pub last: Spot,
    /// The chunks that hold those and the spare spots around them.
    pub chunks: Range<usize>,
}

/// What is at a spot, whatever the metric.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub node: Node,
    pub corridor: u8,
    /// A bit for each power pill that she is by when she is here, unless it is eaten.
    pub by_power_pills: u8,
}

/// One of her moves from a spot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    pub to: Spot,
    /// The spot whose slope compares this move with the baseline. The baseline itself has none.
    pub slope_at: Option<Spot>,
}

/// The two nodes that a spot compares. Its slope is a field at `to` less that field at `from`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    pub from: Node,
    pub to: Node,
}

pub struct Track {
    pub maze: &'static Maze,
    pub corridors: Vec<Corridor>,
    pub places: Box<BySpot<Place>>,
    /// Inside a corridor a spot compares the step forward with the step back. A junction compares
    /// each way out with the way back in, on its own spot and on the spare ones beyond it.
    pub comparisons: Vec<Comparison>,
    /// Her moves from each spot, in the order of their directions.
    moves: Box<BySpot<([Move; 4], u8)>>,
    pub start: Spot,
    pub door: Spot,
    pub forks: Forks,
}

impl Track {
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<Track>; MAZES] = [const { OnceLock::new() }; MAZES];
        BUILT[Maze::number(level)].get_or_init(|| Self::new(Maze::of_level(level)))
    }

    fn new(maze: &'static Maze) -> Self {
        let mut places = Vec::new();
        let mut corridors = Vec::new();
        for (number, nodes) in maze.corridors().iter().enumerate() {
            let place = |&node| Place::new(maze, node, number);
            let (first, last) = (&nodes[0], &nodes[nodes.len() - 1]);
            let spares = |junction: &Node| maze.exits(*junction).count() - 2;
            let begin = places.len();
            places.resize(begin + spares(first), place(first));
            let first = Spot(places.len() as i16);
            places.extend(nodes.iter().map(place));
            let end = (places.len() + spares(last)).next_multiple_of(CHUNK);
            places.resize(end, place(last));
            let last = first.plus(nodes.len() as i16 - 1);
            corridors.push(Corridor { first, last, chunks: begin / CHUNK..end / CHUNK });
        }
        let mut track = Self {
            maze,
            corridors,
            comparisons: vec![Comparison::default(); places.len()],
            places: by_spot(places),
            moves: by_spot([]),
            start: Spot::default(),
            door: Spot::default(),
            forks: Forks::default(),
        };
        (track.start, track.door) = (track.spot_of(maze.start()), track.spot_of(maze.door()));
        track.spots().collect::<Vec<_>>().into_iter().for_each(|spot| track.lay_moves(spot));
        track.forks = Forks::new(&track);
        track
    }

    fn lay_moves(&mut self, spot: Spot) {
        // The baseline is the step back, or at the first junction the only step that stays inside.
        let outward = if spot == self.corridor(spot).first { -1 } else { 1 };
        let baseline = spot.plus(-outward);
        let mut slope_at = spot;
        for (_, next) in self.maze.exits(self.node(spot)) {
            let mut step = Move { to: baseline, slope_at: None };
            if next != self.node(baseline) {
                step = Move { to: self.step(spot, next).0, slope_at: Some(slope_at) };
                self.comparisons[slope_at.index()] =
                    Comparison { from: self.node(baseline), to: next };
                slope_at = slope_at.plus(outward);
            }
            let (moves, count) = &mut self.moves[spot.index()];
            moves[usize::from(*count)] = step;
            *count += 1;
        }
    }

    /// Where a step from `spot` to the neighbouring node `next` lands, and which way along the
    /// corridor there it goes: 1 or -1.
    pub fn step(&self, spot: Spot, next: Node) -> (Spot, i16) {
        let along = [(spot, 1), (spot, -1)].into_iter().filter(|_| !self.is_junction(spot));
        let ends = self.corridors.iter().flat_map(|it| [(it.first, 1), (it.last, -1)]);
        let starts = along.chain(ends).filter(|&(from, _)| self.node(from) == self.node(spot));
        let mut steps = starts.map(|(from, step)| (from.plus(step), step));
        steps.find(|&(to, _)| self.node(to) == next).expect("every edge is in a corridor")
    }

    /// The slope of one source's field at each spot.
    pub fn slopes(&self, metric: Metric, source: Node) -> impl Iterator<Item = i32> {
        let strength = |node| metric.strengths()[metric.gap(self.maze, source, node) as usize];
        let field: Vec<i32> = self.maze.nodes().map(|node| strength(node) as i32).collect();
        self.comparisons.iter().map(move |pair| field[pair.to.index()] - field[pair.from.index()])
    }

    /// Every spot that somebody can stand on.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.corridors.iter().flat_map(|corridor| corridor.first.0..=corridor.last.0).map(Spot)
    }

    /// The spot of a node that is not a junction.
    pub fn spot_of(&self, node: Node) -> Spot {
        self.spots().find(|&spot| self.node(spot) == node).expect("every node is in a corridor")
    }

    pub fn is_junction(&self, spot: Spot) -> bool {
        self.maze.is_junction(self.node(spot))
    }

    #[inline(always)]
    pub fn place(&self, spot: Spot) -> Place {
        self.places[spot.index()]
    }

    #[inline(always)]
    pub fn node(&self, spot: Spot) -> Node {
        self.place(spot).node
    }

    #[inline(always)]
    pub fn corridor(&self, spot: Spot) -> &Corridor {
        &self.corridors[usize::from(self.place(spot).corridor)]
    }

    #[inline(always)]
    pub fn moves(&self, spot: Spot) -> &[Move] {
        let (moves, count) = &self.moves[spot.index()];
        &moves[..usize::from(*count)]
    }

    #[inline(always)]
    pub fn path(&self, from: Spot, to: Spot) -> u8 {
        self.maze.path(self.node(from), self.node(to))
    }
}

impl Corridor {
    /// The junction that steps of 1 or of -1 lead to.
    pub fn end(&self, step: i16) -> Spot {
        if step > 0 { self.last } else { self.first }
    }
}

impl Place {
    fn new(maze: &Maze, node: Node, corridor: usize) -> Self {
        let is_by = maze.power_pills().map(|pill| maze.path(pill, node) < BY_POWER_PILL);
        let by_power_pills = is_by.iter().rev().fold(0, |bits, &by| bits << 1 | u8::from(by));
        Self { node, corridor: corridor as u8, by_power_pills }
    }
}
