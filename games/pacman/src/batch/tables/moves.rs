//! Her moves from each spot, and the slopes of a field by which she compares them.
//!
//! Only differences between her neighbours matter. One move from each spot is the baseline: the
//! step back, or from a corridor's first end the step into it. A slope is how much higher a field
//! is after another move. It is kept on the spot itself, and for a junction's further moves on the
//! spare spots beyond it.

use super::point_table::{Packed, pack};
use super::routes::Targets;
use super::track::{MOST_EXITS, PAGE, Spot, Track};
use crate::maze::{MOST_NODES, Node};
use crate::metric::Metric;

/// The moves from one spot, one for each of four slots in a row on its page. Those that hold no
/// slope of this spot all stand for the baseline.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Moves {
    pub targets: Targets,
    pub points: [Packed; MOST_EXITS],
    /// 0 for the baseline, else 1.
    pub has_slope: [u8; MOST_EXITS],
    /// The place of each move's direction in the order that breaks ties.
    pub order: [u8; MOST_EXITS],
    pub first_slot: u8,
}

pub struct MoveTable {
    by_spot: Vec<Moves>,
    /// For each spot, the baseline's node and the node that its slope compares with that.
    compared: Vec<[Node; 2]>,
    /// For each spot inside a corridor, whether that node's direction comes before the baseline's.
    pub wins_tie: Vec<bool>,
}

impl MoveTable {
    pub fn new(track: &Track) -> Self {
        let mut by_spot = vec![Moves::default(); track.nodes.len()];
        let mut compared = vec![[Node::default(); 2]; track.nodes.len()];
        let mut wins_tie = vec![false; track.nodes.len()];
        for spot in track.spots() {
            let outward = if spot == track.corridor(spot).first { -1 } else { 1 };
            let baseline = spot.plus(-outward);
            let exits = Vec::from_iter(track.maze.exits(track.node(spot)).map(|(_, next)| next));
            let others = exits.iter().filter(|&&next| next != track.node(baseline));
            let slopes =
                Vec::from_iter((0..).map(|beyond| spot.plus(beyond * outward)).zip(others));
            let lowest = slopes.iter().map(|(at, _)| at.index() % PAGE).min().unwrap_or(0);
            let first_slot = lowest.min(PAGE - MOST_EXITS);

            let mut to = [baseline; MOST_EXITS];
            for (at, &next) in slopes {
                compared[at.index()] = [track.node(baseline), next];
                to[at.index() % PAGE - first_slot] = track.step(spot, next).0;
            }
            let order = |to| exits.iter().take_while(|&&next| next != track.node(to)).count() as u8;
            wins_tie[spot.index()] = exits[0] != track.node(baseline);
            by_spot[spot.index()] = Moves {
                targets: Targets::new(track, to),
                points: to.map(|to| pack(track.maze.point(track.node(to)))),
                has_slope: to.map(|to| (to != baseline).into()),
                order: to.map(order),
                first_slot: first_slot as u8,
            };
        }
        Self { by_spot, compared, wins_tie }
    }

    #[inline(always)]
    pub fn from(&self, spot: Spot) -> &Moves {
        &self.by_spot[spot.index()]
    }

    /// The slope of one source's field at each spot.
    #[inline]
    pub fn slopes(&self, track: &Track, metric: Metric, source: Node) -> impl Iterator<Item = i32> {
        let mut field = [0; MOST_NODES];
        metric.spread(track.maze, source, &mut field);
        let at = move |node: &Node| field[node.index() % field.len()] as i32;
        self.compared.iter().map(move |[baseline, other]| at(other) - at(baseline))
    }
}
