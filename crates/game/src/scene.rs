//! Drawings as lists of plain shapes, which can be shown at any size.

use std::fmt;
use std::sync::Arc;

/// A place in a scene: x to the right, then y down.
pub type Spot = [f32; 2];

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub [u8; 3]);

/// An area to fill with one color.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// From the top left corner to the bottom right.
    Rect(Spot, Spot),
    /// All that lies within `radius` of a line, so its ends are round.
    Stroke {
        /// One end.
        from: Spot,
        /// The other.
        to: Spot,
        /// Half its width.
        radius: f32,
    },
    /// By its corners, in order.
    Polygon(Vec<Spot>),
}

/// What seldom changes, such as a map. Scenes that share one have it painted only once.
pub type Backdrop = Arc<[(Shape, Color)]>;

/// Shapes, each painted over those before it. A unit is one pixel at the smallest size that the
/// scene still reads well at, so a scene is a few hundred units across.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// Its width and height.
    pub size: Spot,
    /// What shows where no shape is.
    pub background: Color,
    /// The shapes that are painted first.
    pub backdrop: Backdrop,
    /// Those that are painted over them.
    pub shapes: Vec<(Shape, Color)>,
}

impl Shape {
    /// A filled circle.
    pub fn disc(center: Spot, radius: f32) -> Self {
        Self::Stroke { from: center, to: center, radius }
    }
}

impl Color {
    /// The color that is written `#rrggbb`, from `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
