//! The three ways to measure distance, and how strongly a source pulls at a distance.

use crate::maze::{BOTTOM_EDGE, Maze, Node, RIGHT_EDGE};

/// The strength of a source one node away. A source on the node itself is twice as strong.
pub const UNIT_STRENGTH: u32 = 1 << 20;

/// A way to measure the distance between two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The shortest walk, tunnels included.
    Path,
    /// The straight line, through walls.
    Euclidean,
    /// Across and then down, through walls.
    Manhattan,
}

impl Metric {
    /// Each with its name in the setting `metric`, the default first.
    pub const NAMED: [(&str, Self); 3] =
        [("path", Self::Path), ("euclidean", Self::Euclidean), ("manhattan", Self::Manhattan)];

    /// A whole number that orders pairs of nodes as their distance does: the distance itself, or
    /// its square for [`Metric::Euclidean`], which is never rounded.
    #[inline(always)]
    pub fn gap(self, maze: &Maze, from: Node, to: Node) -> u32 {
        match self {
            Self::Path => maze.path(from, to).into(),
            Self::Euclidean => maze.point(from).euclidean_squared(maze.point(to)),
            Self::Manhattan => maze.point(from).manhattan(maze.point(to)),
        }
    }

    /// The [gap](Metric::gap) between nodes that are `distance` apart.
    #[inline]
    pub fn gap_at(self, distance: u8) -> u32 {
        let distance = u32::from(distance);
        if self == Self::Euclidean { distance * distance } else { distance }
    }

    /// The strength of a source at each [gap](Metric::gap).
    #[inline]
    pub fn strengths(self) -> &'static [u32] {
        if self == Self::Euclidean { &BY_SQUARED_DISTANCE } else { &BY_DISTANCE }
    }

    /// The sum of the sources' strengths at a node.
    #[inline]
    pub fn field(self, maze: &Maze, at: Node, sources: &[Node]) -> i64 {
        self.fold_strengths(maze, at, sources.iter().copied(), 0, |sum, strength| {
            sum + i64::from(strength)
        })
    }

    /// Writes one source's strength at each node.
    pub(crate) fn spread(self, maze: &Maze, source: Node, field: &mut [u32]) {
        self.fold_strengths(maze, source, maze.nodes(), 0, |index, strength| {
            field[index] = strength;
            index + 1
        });
    }

    /// Folds the strengths between one node and some others, in a loop for this metric alone.
    #[inline(always)]
    fn fold_strengths<T>(
        self,
        maze: &Maze,
        one: Node,
        others: impl Iterator<Item = Node>,
        start: T,
        add: impl FnMut(T, u32) -> T,
    ) -> T {
        let (paths, point) = (maze.paths_from(one), maze.point(one));
        let strength = |gap: u32| self.strengths()[gap as usize];
        match self {
            Self::Path => others.map(|it| strength(paths[it.index()].into())).fold(start, add),
            Self::Euclidean => {
                others.map(|it| strength(point.euclidean_squared(maze.point(it)))).fold(start, add)
            }
            Self::Manhattan => {
                others.map(|it| strength(point.manhattan(maze.point(it)))).fold(start, add)
            }
        }
    }
}

static BY_DISTANCE: [u32; 256] = {
    let mut strengths = [2 * UNIT_STRENGTH; _];
    let mut distance = 1;
    while distance < strengths.len() {
        strengths[distance] = UNIT_STRENGTH / distance as u32;
        distance += 1;
    }
    strengths
};

const DIAGONAL_SQUARED: usize = (RIGHT_EDGE as usize).pow(2) + (BOTTOM_EDGE as usize).pow(2);

static BY_SQUARED_DISTANCE: [u32; DIAGONAL_SQUARED + 1] = {
    let mut strengths = [2 * UNIT_STRENGTH; _];
    let mut squared = 1;
    while squared < strengths.len() {
        strengths[squared] = ((UNIT_STRENGTH as u64).pow(2) / squared as u64).isqrt() as u32;
        squared += 1;
    }
    strengths
};
