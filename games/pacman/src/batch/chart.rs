//! Two coordinates for every spot, from which a distance by any metric is plain arithmetic.
//!
//! With `du` and `dv` the differences between her coordinates and a ghost's, the gap is
//! `|du| + |dv|` for `manhattan`, `du² + dv²` for `euclidean` and `min(|du|, |dv|)` for `path`.
//!
//! The first two use x and y. `path` has a chart for each corridor that she can be in, where `u`
//! measures along the walks that enter it by its first junction and `v` along those by its last.

use super::track::{BySpot, Corridor, Spot, Track, by_spot};
use crate::metric::Metric;

/// A ghost's coordinates: an unsigned byte each, `u` the low one.
pub type GhostMark = i16;
/// Her coordinates: a signed byte each, `u` the low one.
pub type HerMark = i16;

pub struct Charts(Vec<Box<BySpot<GhostMark>>>);

impl Charts {
    pub fn new(track: &Track, metric: Metric) -> Self {
        let spots = (0..track.comparisons.len() as i16).map(Spot);
        let chart = |mark: &dyn Fn(Spot) -> [i16; 2]| {
            let byte = |coordinate| u8::try_from(coordinate).expect("coordinates fit a byte");
            by_spot(spots.clone().map(|spot| i16::from_le_bytes(mark(spot).map(byte))))
        };
        let along = |corridor| chart(&|spot| seen_from(track, corridor, spot));
        Self(match metric {
            Metric::Path => track.corridors.iter().map(along).collect(),
            _ => vec![chart(&|spot| x_and_y(track, spot))],
        })
    }

    /// The chart to use while she is in a corridor.
    #[inline(always)]
    pub fn of_corridor(&self, corridor: u8) -> &BySpot<GhostMark> {
        &self.0[usize::from(corridor).min(self.0.len() - 1)]
    }
}

pub fn her_mark(track: &Track, metric: Metric, spot: Spot) -> HerMark {
    let mark = match metric {
        Metric::Path => inside(track.corridor(spot), spot),
        _ => x_and_y(track, spot),
    };
    i16::from_le_bytes(mark.map(|coordinate| coordinate as u8))
}

/// The [gap](Metric::gap) between her and a ghost.
#[inline(always)]
pub fn gap(metric: Metric, her: HerMark, ghost: GhostMark) -> u32 {
    let (her, ghost) = (her.to_le_bytes(), ghost.to_le_bytes());
    let apart = |axis: usize| i32::from(her[axis] as i8).abs_diff(ghost[axis].into());
    let (du, dv) = (apart(0), apart(1));
    match metric {
        Metric::Path => du.min(dv),
        Metric::Euclidean => du * du + dv * dv,
        Metric::Manhattan => du + dv,
    }
}

fn x_and_y(track: &Track, spot: Spot) -> [i16; 2] {
    let point = track.maze.point(track.node(spot));
    [point.x.into(), point.y.into()]
}

/// Each coordinate is 0 in the middle of the corridor, and rises toward its own junction.
fn inside(corridor: &Corridor, spot: Spot) -> [i16; 2] {
    let u = (corridor.first.0 + corridor.last.0) / 2 - spot.0;
    [u, -u]
}

/// Each coordinate goes on rising beyond its junction, by the shortest walk from there.
///
/// A ghost in her own corridor is reached directly on the axis of the half that it is in. The other
/// axis takes the long way: out of the far junction, round the outside and in by the near one.
fn seen_from(track: &Track, corridor: &Corridor, spot: Spot) -> [i16; 2] {
    let Corridor { first, last, .. } = *corridor;
    let walk = |from, to| i16::from(track.path(from, to));
    let (u_at_first, v_at_last) = (inside(corridor, first)[0], inside(corridor, last)[1]);
    if !(first.0..=last.0).contains(&spot.0) {
        return [u_at_first + walk(first, spot), v_at_last + walk(last, spot)];
    }
    match inside(corridor, spot) {
        [u, _] if u >= 0 => [u, v_at_last + walk(last, first) + (spot.0 - first.0)],
        [_, v] => [u_at_first + walk(first, last) + (last.0 - spot.0), v],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn charts_give_every_gap() {
        for track in [0, 1, 2, 3].map(Track::of_level) {
            for (_, metric) in Metric::NAMED {
                let charts = Charts::new(track, metric);
                for her in track.spots() {
                    let chart = charts.of_corridor(track.place(her).corridor);
                    let mark = her_mark(track, metric, her);
                    for ghost in track.spots() {
                        let expected = metric.gap(track.maze, track.node(her), track.node(ghost));
                        assert_eq!(gap(metric, mark, chart[ghost.index()]), expected);
                    }
                }
            }
        }
    }
}
