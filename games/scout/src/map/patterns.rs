//! The paper's five patterns of map, drawn anew for each seed from its descriptions of them.

use rand_chacha::ChaCha8Rng;

use super::Map;
use super::builder::{MapBuilder, Point, polar};
use crate::cell_set::BitLayout;

pub type Pattern = fn(&mut MapBuilder);

pub const PATTERNS: [(&str, Pattern); 5] = [
    ("base", base),
    ("expansion", expansion),
    ("turtle", turtle),
    ("corridor", corridor),
    ("extensions", extensions),
];

const CHOKE: f64 = 0.05;
const MIDDLE: Point = [0.5, 0.5];

pub fn draw(pattern: Pattern, layout: BitLayout, rng: &mut ChaCha8Rng) -> Map {
    let mut builder = MapBuilder::new(layout, rng);
    pattern(&mut builder);
    builder.finish()
}

/// A walled base, with one choke to the rest of the map.
fn base(builder: &mut MapBuilder) {
    builder.field(7);
    let (home, radius) = (builder.near([0.3, 0.36], 0.04), builder.between(0.24, 0.29));
    let gate = builder.between(0.0, 0.2);
    builder.walled_room(home, radius);
    builder.passage(&[home, polar(home, radius + 0.2, gate)], CHOKE);
    builder.resources(home, 0.6 * radius, gate + 0.5, 8);
}

/// A base whose only way out leads through a short corridor and its first extension.
fn expansion(builder: &mut MapBuilder) {
    way_through_extension(builder);
}

/// Draws [`expansion`], and gives the middles of its two rooms and the end of its way out.
fn way_through_extension(builder: &mut MapBuilder) -> [Point; 3] {
    builder.field(6);
    let home = builder.near([0.24, 0.28], 0.03);
    let (way, gate) = (builder.between(0.17, 0.24), builder.between(-0.08, 0.02));
    let natural = polar(home, 0.47, way);
    let way_out = [home, natural, polar(natural, 0.36, gate)];
    builder.walls_for_passage(&[home, natural], CHOKE);
    builder.walled_room(home, 0.2);
    builder.walled_room(natural, 0.14);
    builder.passage(&way_out, CHOKE);
    builder.resources(home, 0.13, way + 0.5, 8);
    builder.resources(natural, 0.09, gate + 0.38, 6);
    way_out
}

/// A large middle, and small rooms with resources at the ends of narrow corridors.
fn turtle(builder: &mut MapBuilder) {
    let shell = builder.between(0.23, 0.27);
    builder.room(MIDDLE, shell);
    let limbs = [[0.14, 0.15], [0.5, 0.1], [0.86, 0.15], [0.86, 0.85], [0.5, 0.9], [0.14, 0.85]];
    for (place, limb) in limbs.into_iter().enumerate() {
        let radius = if place % 3 == 1 { 0.08 } else { builder.between(0.1, 0.13) };
        let (limb, bend) = (builder.near(limb, 0.015), builder.near(halfway(MIDDLE, limb), 0.04));
        builder.room(limb, radius);
        builder.passage(&[MIDDLE, bend, limb], 0.8 * CHOKE);
        builder.resources(limb, 0.55 * radius, if limb[1] < 0.5 { 0.75 } else { 0.25 }, 3);
    }
}

/// Narrow passageways that twist to and fro, with a short cut between each two.
fn corridor(builder: &mut MapBuilder) {
    const LANES: u32 = 4;
    const BENDS: u32 = 7;
    let spread = |place, count| 0.11 + 0.78 * f64::from(place) / f64::from(count - 1);
    let mut bends = Vec::new();
    for lane in 0..LANES {
        for bend in 0..BENDS {
            let column = if lane % 2 == 0 { bend } else { BENDS - 1 - bend };
            bends.push(builder.near([spread(column, BENDS), spread(lane, LANES)], 0.06));
        }
    }
    let width = builder.between(0.08, 0.11);
    builder.passage(&bends, width);
    for turn in (1..LANES).map(|lane| (lane * BENDS) as usize) {
        let back = builder.between(2.0, 6.0) as usize;
        builder.passage(&[bends[turn - 1 - back], bends[turn + back]], 0.8 * CHOKE);
    }
    for end in [bends[0], bends[bends.len() - 1]] {
        builder.room(end, 0.1);
        builder.resources(end, 0.04, if end[1] < 0.5 { 0.25 } else { 0.75 }, 3);
    }
}

/// Half-open bays with resources round an open space, which two passageways join to the outside.
fn extensions(builder: &mut MapBuilder) {
    const BAYS: u32 = 5;
    builder.field(0);
    let (center, first) = (builder.near(MIDDLE, 0.02), builder.between(0.0, 1.0));
    let turns = |bays: f64| first + bays / f64::from(BAYS);
    builder.rock(center, 0.42);
    builder.room(center, 0.19);
    for way in (0..BAYS).map(|bay| turns(bay.into())) {
        let (bay, radius) = (polar(center, 0.25, way), builder.between(0.09, 0.11));
        builder.room(bay, radius);
        builder.resources(bay, 0.055, way, 4);
    }
    for way in [0.5, 2.5].map(turns) {
        builder.passage(&[center, polar(center, 0.46, way)], 0.7 * CHOKE);
    }
}

fn halfway(a: Point, b: Point) -> Point {
    [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// Many seeds at many sizes, each with words for a failure.
    fn cases() -> impl Iterator<Item = (BitLayout, ChaCha8Rng, String)> {
        let sizes = [(32, 32), (33, 47), (600, 32), (32, 200), (64, 64), (200, 150), (800, 600)];
        sizes.into_iter().flat_map(|(width, height)| {
            (0..200).map(move |seed| {
                let case = format!("seed {seed} at {width} by {height}");
                (BitLayout::new(width, height), ChaCha8Rng::seed_from_u64(seed), case)
            })
        })
    }

    /// A map keeps only the resources on its mainland, which here is the field.
    #[test]
    fn the_only_way_out_of_an_expansion_leads_through_its_extension() {
        for (layout, rng, case) in cases() {
            let resources_left = |block: fn(&mut MapBuilder, [Point; 3])| {
                let mut rng = rng.clone();
                let mut builder = MapBuilder::new(layout, &mut rng);
                let way_out = way_through_extension(&mut builder);
                block(&mut builder, way_out);
                builder.finish().resources.len()
            };
            let open = resources_left(|_, _| {});
            let filled = resources_left(|builder, [_, natural, _]| builder.rock(natural, 0.18));
            let shut = resources_left(|builder, way| builder.walls_for_passage(&way[1..], 0.0));
            assert_eq!((open >= 13, filled, shut), (true, 0, 0), "{case}");
        }
    }

    #[test]
    fn no_room_and_no_field_is_cut_off() {
        for ((name, pattern), resources) in PATTERNS.into_iter().zip([8, 14, 18, 6, 20]) {
            for (layout, mut rng, case) in cases() {
                let map = draw(pattern, layout, &mut rng);
                // A room has three or more. On a tiny map, one may be hemmed in by the others.
                assert!(map.resources.len() + 1 >= resources, "{name}, {case}");
                assert!(3 * map.counts.ground > 2 * map.ground.count(), "{name}, {case}");
            }
        }
    }
}
