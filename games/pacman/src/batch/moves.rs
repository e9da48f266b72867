//! Her moves from each spot, and the slopes of a field by which she compares them.
//!
//! Only differences between her neighbours matter. One move from each spot is the baseline: the
//! step back, or from a corridor's first end the step into it. A slope is how much higher a field
//! is after another move. It is kept on the spot itself, and for a junction's further moves on the
//! spare spots beyond it.

use super::routes::Targets;
use super::track::{MOST_EXITS, Spot, Track, padded};
use super::window::Slot;
use crate::maze::Node;
use crate::metric::Metric;

/// The moves from one spot, in the order of their directions.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Moves {
    pub targets: Targets,
    pub x: [u8; MOST_EXITS],
    pub y: [u8; MOST_EXITS],
    pub slope_at: [Slot; MOST_EXITS],
}

pub struct MoveTable {
    by_spot: Vec<Moves>,
    /// For each spot, the baseline's node and the node that its slope compares with that.
    compared: Vec<[Node; 2]>,
}

impl MoveTable {
    pub fn new(track: &Track) -> Self {
        let mut by_spot = vec![Moves::default(); track.nodes.len()];
        let mut compared = vec![[Node::default(); 2]; track.nodes.len()];
        for spot in track.spots() {
            let outward = if spot == track.corridor(spot).first { -1 } else { 1 };
            let baseline = spot.plus(-outward);
            let mut slope_at = spot.plus(-outward);
            let plan = |(_, next)| {
                if next == track.node(baseline) {
                    return (baseline, Slot::LEVEL);
                }
                slope_at = slope_at.plus(outward);
                compared[slope_at.index()] = [track.node(baseline), next];
                (track.step(spot, next).0, Slot::of(slope_at))
            };
            let moves = padded(&Vec::from_iter(track.maze.exits(track.node(spot)).map(plan)));
            let points = moves.map(|(to, _)| track.maze.point(track.node(to)));
            by_spot[spot.index()] = Moves {
                targets: Targets::new(track, moves.map(|(to, _)| to)),
                x: points.map(|point| point.x),
                y: points.map(|point| point.y),
                slope_at: moves.map(|(_, slot)| slot),
            };
        }
        Self { by_spot, compared }
    }

    #[inline(always)]
    pub fn from(&self, spot: Spot) -> &Moves {
        &self.by_spot[spot.index()]
    }

    /// Adds the slope of one source's field at each spot to `sums`.
    pub fn add_slopes(&self, track: &Track, metric: Metric, source: Node, sums: &mut [i32]) {
        let field = metric.field_of(track.maze, source);
        for (sum, [baseline, other]) in sums.iter_mut().zip(&self.compared) {
            *sum += field[other.index()] as i32 - field[baseline.index()] as i32;
        }
    }
}
