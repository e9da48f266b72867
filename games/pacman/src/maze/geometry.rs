//! Points and directions.

/// The x of the right end of every tunnel. The left end is at 0.
pub const RIGHT_EDGE: u8 = 108;
/// No node lies lower than this.
pub const BOTTOM_EDGE: u8 = 120;

/// A place on the screen: x runs to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub x: u8,
    pub y: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Right,
    Down,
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

    pub fn manhattan(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }

    pub fn euclidean_squared(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)).pow(2) + u32::from(self.y.abs_diff(other.y)).pow(2)
    }
}

impl Direction {
    /// In the order in which they are tried. The first wins every tie.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    pub fn reverse(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}
