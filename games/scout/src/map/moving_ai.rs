//! Reads the Moving AI benchmarks' `.map` and `.scen` files.

use std::sync::OnceLock;

use uphill_game::BadLine;

use super::{LONGEST_SIDE, Map};
use crate::cell::Cell;
use crate::cell_set::{BitLayout, CellSet};
use crate::path::Grid;

/// The letters of each kind of terrain: ground with its swamps, water, trees, and out of bounds. No
/// step leads from one kind to another.
const TERRAINS: [&str; 4] = [".GS", "W", "T", "@O"];

pub struct MapFile {
    /// Its ground, with all else as obstacles.
    pub map: Map,
    terrains: [(CellSet, OnceLock<Grid>); TERRAINS.len()],
}

/// One line of a `.scen` file.
pub struct Trip {
    pub line: usize,
    /// The path of the map that it was made for.
    pub map: String,
    /// That map's width and height.
    pub size: Cell,
    pub start: Cell,
    pub goal: Cell,
}

impl MapFile {
    pub fn parse(text: &str) -> Result<Self, BadLine> {
        let mut lines = filled_lines(text);
        let (layout, mut last) = header(&mut lines)?;
        let BitLayout { width, height, .. } = layout;
        let mut terrains = TERRAINS.map(|_| CellSet::empty(layout));
        for y in 0..height {
            let ends = || bad(last, format!("the map ends after {y} of its {height} rows"));
            let (line, row) = lines.next().ok_or_else(ends)?;
            let letters = row.chars().count();
            if letters != width as usize {
                return Err(bad(line, format!("the width is {width}, but this row has {letters}")));
            }
            for (x, letter) in (0..).zip(row.chars()) {
                let kind = TERRAINS.iter().position(|it| it.chars().any(|it| it == letter));
                let unknown = || {
                    let (column, known) = (x + 1, TERRAINS.concat());
                    bad(
                        line,
                        format!("{letter:?} in column {column} is none of the terrains {known}"),
                    )
                };
                terrains[kind.ok_or_else(unknown)?].set(Cell::new(x, y), true);
            }
            last = line;
        }
        if let Some((line, _)) = lines.next() {
            return Err(bad(line, format!("the height is {height}, but the rows go on")));
        }
        let map = Map::new(terrains[0].clone(), Vec::new());
        if map.counts.ground == 0 {
            return Err(bad(
                last,
                format!("the map has no ground, which is one of {}", TERRAINS[0]),
            ));
        }
        Ok(Self { map, terrains: terrains.map(|cells| (cells, OnceLock::new())) })
    }

    /// Whether a trip's ends lie on one kind of terrain, and not out of bounds.
    pub fn suits(&self, trip: &Trip) -> bool {
        let [in_bounds @ .., _] = &self.terrains;
        in_bounds.iter().any(|(cells, _)| cells.has(trip.start) && cells.has(trip.goal))
    }

    /// All cells of the same kind of terrain as one on the map.
    pub fn terrain_at(&self, cell: Cell) -> &Grid {
        let (cells, grid) =
            self.terrains.iter().find(|it| it.0.has(cell)).expect("each cell has a terrain");
        grid.get_or_init(|| Grid::of(cells))
    }
}

/// The map's size, and the number of the line that says `map`.
fn header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<(BitLayout, usize), BadLine> {
    let first = lines.next().unwrap_or((1, ""));
    if !first.1.split_whitespace().eq(["type", "octile"]) {
        return Err(bad(first.0, "a Moving AI map begins with `type octile`"));
    }
    let (mut width, mut height, mut last) = (None, None, first.0);
    for (line, text) in lines {
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let side = || {
            let side = value.trim().parse().ok().filter(|it| (1..=LONGEST_SIDE).contains(it));
            let why = format!("the {key} must be a whole number from 1 to {LONGEST_SIDE}");
            side.ok_or_else(|| bad(line, why))
        };
        last = line;
        match (key, width, height) {
            ("width", None, _) => width = Some(side()?),
            ("height", _, None) => height = Some(side()?),
            ("map", Some(width), Some(height)) => return Ok((BitLayout::new(width, height), line)),
            _ => break,
        }
    }
    Err(bad(last, "expected the lines `height N`, `width N` and `map`"))
}

pub fn parse_trips(text: &str) -> Result<Vec<Trip>, BadLine> {
    let mut lines = filled_lines(text);
    let (first, version) = lines.next().unwrap_or((1, ""));
    if !matches!(version.split_whitespace().collect::<Vec<_>>()[..], ["version", "1" | "1.0"]) {
        return Err(bad(first, "a Moving AI scenario begins with `version 1`"));
    }
    let trips: Vec<_> = lines.map(|(line, text)| trip(line, text)).collect::<Result<_, _>>()?;
    if trips.is_empty() { Err(bad(first, "the scenario has no trips")) } else { Ok(trips) }
}

fn trip(line: usize, text: &str) -> Result<Trip, BadLine> {
    if text.contains(|c: char| c.is_control() && c != '\t') {
        return Err(bad(line, "this has a control character, so it is not plain text"));
    }
    // The map's name may have spaces in it, so the fields are counted from the end.
    let fields: Vec<_> = text.split_whitespace().collect();
    let [_, _, .., width, height, x, y, goal_x, goal_y, _] = fields[..] else {
        let why = "expected a bucket, a map, its width and height, two x and y, and a length";
        return Err(bad(line, why));
    };
    let cell = |x: &str, y: &str| match (x.parse::<u16>(), y.parse::<u16>()) {
        (Ok(x), Ok(y)) => Ok(Cell::new(x.into(), y.into())),
        _ => Err(bad(line, format!("{x:.20} and {y:.20} must be whole numbers of cells"))),
    };
    let (size, start, goal) = (cell(width, height)?, cell(x, y)?, cell(goal_x, goal_y)?);
    match [start, goal].into_iter().find(|end| end.x >= size.x || end.y >= size.y) {
        Some(Cell { x, y }) => Err(bad(line, format!("x {x}, y {y} is off the map"))),
        None => Ok(Trip { line, map: fields[1..fields.len() - 7].join(" "), size, start, goal }),
    }
}

/// The lines that are not blank, trimmed, each with its number.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn bad(line: usize, why: impl Into<String>) -> BadLine {
    BadLine { line, why: why.into() }
}
