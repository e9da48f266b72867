//! Carves rooms and passages out of solid rock, with random, uneven outlines.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Map, Resource};
use crate::cell::{Cell, Disc};
use crate::cell_set::{BitLayout, CellSet};

/// A place as shares of the map's width and height. Lengths are such shares too.
pub type Point = [f64; 2];

const ROOM_CORNERS: u32 = 14;
const WALL: f64 = 0.035;
/// On a small map, walls and passages are this many cells across, or they would have gaps.
const FEWEST_CELLS: f64 = 2.0;
const RESOURCE_RADIUS: f64 = 0.011;

pub struct MapBuilder<'a> {
    rng: &'a mut ChaCha8Rng,
    ground: CellSet,
    resources: Vec<Point>,
    mirrored: [bool; 2],
}

/// The point at `distance` from `center`, so many whole `turns` round it.
pub fn polar([x, y]: Point, distance: f64, turns: f64) -> Point {
    let (sin, cos) = libm::sincos(TAU * turns);
    [x + distance * cos, y + distance * sin]
}

impl<'a> MapBuilder<'a> {
    pub fn new(layout: BitLayout, rng: &'a mut ChaCha8Rng) -> Self {
        let mirrored = [rng.random(), rng.random()];
        Self { rng, ground: CellSet::empty(layout), resources: Vec::new(), mirrored }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.random::<f64>()
    }

    pub fn near(&mut self, point: Point, play: f64) -> Point {
        point.map(|along| along + self.between(-play, play))
    }

    /// Opens all but a rim of the map, and strews rocks over it.
    pub fn field(&mut self, rocks: u32) {
        let rim = [[0.03, 0.03], [0.5, 0.03], [0.97, 0.03], [0.97, 0.5]];
        let corners = rim.into_iter().chain(rim.map(|point| point.map(|along| 1.0 - along)));
        let corners: Vec<_> = corners.map(|corner| self.near(corner, 0.02)).collect();
        self.fill(&corners, true);
        for _ in 0..rocks {
            let (center, radius) = (self.near([0.5, 0.5], 0.45), self.between(0.03, 0.07));
            self.rock(center, radius);
        }
    }

    pub fn rock(&mut self, center: Point, radius: f64) {
        self.blobs(center, &[(radius, false)]);
    }

    pub fn room(&mut self, center: Point, radius: f64) {
        self.blobs(center, &[(radius, true)]);
    }

    pub fn walled_room(&mut self, center: Point, radius: f64) {
        self.blobs(center, &[(radius + self.across(WALL), false), (radius, true)]);
    }

    pub fn passage(&mut self, bends: &[Point], width: f64) {
        self.stroke(bends, self.across(width), true);
    }

    /// Lays the rock that a passage of that `width` needs, if it is to have walls in a field.
    pub fn walls_for_passage(&mut self, bends: &[Point], width: f64) {
        self.stroke(bends, self.across(width) + 2.0 * self.across(WALL), false);
    }

    /// A wall's or a passage's width on this map.
    fn across(&self, width: f64) -> f64 {
        let BitLayout { width: columns, height: rows, .. } = self.ground.layout;
        width.max(FEWEST_CELLS / f64::from(columns.min(rows)))
    }

    fn stroke(&mut self, bends: &[Point], width: f64, is_ground: bool) {
        for (&from, &to) in bends.iter().zip(&bends[1..]) {
            let along = libm::atan2(to[1] - from[1], to[0] - from[0]) / TAU;
            // Each end is half an octagon, which also rounds the bends.
            let cap = |end, back: f64| {
                (-2..=2).map(move |it| polar(end, width / 2.0, along + back + f64::from(it) / 8.0))
            };
            self.fill(&Vec::from_iter(cap(to, 0.0).chain(cap(from, 0.5))), is_ground);
        }
    }

    /// An arc of resources at `distance` from `center`, whose middle lies so many `turns` round.
    pub fn resources(&mut self, center: Point, distance: f64, turns: f64, count: u32) {
        let apart = 3.5 * RESOURCE_RADIUS / (TAU * distance);
        let first = turns - apart * f64::from(count - 1) / 2.0;
        let arc = (0..count).map(|it| polar(center, distance, first + apart * f64::from(it)));
        self.resources.extend(arc);
    }

    pub fn finish(mut self) -> Map {
        let layout = self.ground.layout;
        let disc = Disc::new((RESOURCE_RADIUS * f64::from(layout.width.min(layout.height))) as i32);
        let centers = self.resources.iter().map(|&point| self.in_cells(point));
        let resources: Vec<_> = centers
            .map(|[x, y]| Cell::new(x as i32, y as i32))
            .filter(|center| center.square(disc.radius).iter().all(|&it| layout.holds(it)))
            .map(|center| Resource { center, disc: disc.clone() })
            .collect();
        for resource in &resources {
            layout.disc(&disc, resource.center, |word, mask| self.ground[word] &= !mask);
        }
        Map::new(self.ground, resources)
    }

    /// One uneven outline, filled at each radius in turn with ground or with rock.
    fn blobs(&mut self, center: Point, layers: &[(f64, bool)]) {
        let outline: Vec<_> = (0..ROOM_CORNERS)
            .map(|it| (f64::from(it) / f64::from(ROOM_CORNERS), self.between(0.88, 1.08)))
            .collect();
        for &(radius, is_ground) in layers {
            let corners =
                outline.iter().map(|&(turns, bulge)| polar(center, radius * bulge, turns));
            self.fill(&Vec::from_iter(corners), is_ground);
        }
    }

    /// Sets the cells whose middles lie in a polygon.
    fn fill(&mut self, corners: &[Point], is_ground: bool) {
        let layout = self.ground.layout;
        let corners: Vec<_> = corners.iter().map(|&corner| self.in_cells(corner)).collect();
        let mut crossings = Vec::new();
        for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            for y in a[1].min(b[1]).round() as i32..a[1].max(b[1]).round() as i32 {
                let x = a[0] + (f64::from(y) + 0.5 - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
                crossings.push((y, x.round() as i32));
            }
        }
        crossings.sort_unstable();
        for &[(y, left), (_, right)] in crossings.as_chunks().0 {
            layout.span(y, [left, right - 1], |word, mask| {
                if is_ground {
                    self.ground[word] |= mask;
                } else {
                    self.ground[word] &= !mask;
                }
            });
        }
    }

    fn in_cells(&self, point: Point) -> [f64; 2] {
        let BitLayout { width, height, .. } = self.ground.layout;
        let share = |axis: usize| if self.mirrored[axis] { 1.0 - point[axis] } else { point[axis] };
        [share(0) * f64::from(width), share(1) * f64::from(height)]
    }
}
