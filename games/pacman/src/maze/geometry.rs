//! Nodes, points and directions.

/// The x of the right end of every tunnel. The left end is at 0.
pub const RIGHT_EDGE: u8 = 108;
/// No node lies lower than this.
pub const BOTTOM_EDGE: u8 = 120;

/// The nodes from one pill to the next.
pub const TILE: u8 = 4;

/// A node's number. Nodes are numbered by (y, x), and the lair comes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(pub(super) u16);

impl Node {
    /// Its number, as an index into tables such as [`Maze::paths_from`](super::Maze::paths_from).
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A place on the screen: x runs to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// From 0 to [`RIGHT_EDGE`].
    pub x: u8,
    /// From 0 to [`BOTTOM_EDGE`].
    pub y: u8,
}

/// A way to move on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward a lower y.
    Up,
    /// Toward a higher x.
    Right,
    /// Toward a higher y.
    Down,
    /// Toward a lower x.
    Left,
}

impl Point {
    /// The next point in a direction, through the tunnel at either edge.
    pub(super) fn step(self, direction: Direction) -> Self {
        let Self { x, y } = self;
        match direction {
            Direction::Up => Self { x, y: y - 1 },
            Direction::Right => Self { x: if x == RIGHT_EDGE { 0 } else { x + 1 }, y },
            Direction::Down => Self { x, y: y + 1 },
            Direction::Left => Self { x: x.checked_sub(1).unwrap_or(RIGHT_EDGE), y },
        }
    }

    /// The distance across plus the distance down, heedless of walls and tunnels.
    #[inline]
    pub fn manhattan(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }

    /// No walk is shorter, even through a tunnel.
    #[inline]
    pub fn walk_without_walls(self, other: Self) -> u8 {
        let across = self.x.abs_diff(other.x);
        across.min(RIGHT_EDGE + 1 - across) + self.y.abs_diff(other.y)
    }

    /// The square of the straight distance, heedless of walls and tunnels.
    #[inline]
    pub fn euclidean_squared(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)).pow(2) + u32::from(self.y.abs_diff(other.y)).pow(2)
    }
}

impl Direction {
    /// In the order in which they are tried. The first wins every tie.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The opposite direction.
    #[inline]
    pub fn reverse(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// A set of directions, which yields them in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directions(u8);

impl Directions {
    /// Whether a direction is in the set.
    #[inline]
    pub fn contains(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 == 1
    }

    /// The set less one direction, if one is given.
    #[inline]
    pub fn without(self, direction: Option<Direction>) -> Self {
        let bit = match direction {
            Some(direction) => 1 << direction as u8,
            None => 0,
        };
        Self(self.0 & !bit)
    }
}

impl Iterator for Directions {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        let first = *Direction::ALL.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.0.count_ones() as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for Directions {}

impl FromIterator<Direction> for Directions {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        Self(directions.into_iter().fold(0, |bits, direction| bits | 1 << direction as u8))
    }
}
