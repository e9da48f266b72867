//! The game's settings: their schema, and their typed form.

use std::sync::{Arc, LazyLock};

use uphill_game::{Domain, Invalid, Setting, Settings};

use crate::map::LONGEST_SIDE;
use crate::map::patterns::PATTERNS;
use crate::strategy::Strategy;
use crate::task::Task;
use crate::utility::Utilities;

/// The most cells that a unit may have time to walk.
const LONGEST_WALK: f64 = 1e8;

/// Everything but the seed that decides a game. [`SETTINGS`] says what each part means.
pub struct Setup {
    pub task: Task,
    pub strategy: Strategy,
    pub sight: i32,
    pub coverage: f64,
    pub recognition: f64,
    pub time_limit: f64,
    pub speed: f64,
    pub thinking: f64,
    pub alpha: f64,
    pub beta: f64,
    pub falloff: f64,
    pub weights: Utilities,
    pub horizon: i32,
    pub toll: f64,
    pub lambda: f64,
    pub levels: [i32; 3],
    pub thin: bool,
    pub spacing: i32,
    pub rays: i32,
}

impl Setup {
    pub fn new(settings: &Settings) -> Result<Self, Invalid> {
        let (int, real) = (|name| settings.int(name) as i32, |name| settings.real(name));
        // A comparison of these would play the same games in every arm.
        let drawing =
            ["pattern", "width", "height"].into_iter().find(|it| !settings.is_default(it));
        if let Some(name) = drawing
            && !settings.is_default("map")
        {
            return Err(Invalid(format!("`{name}` is for drawn maps: it cannot go with `map`")));
        }
        let setup = Self {
            task: Task::new(settings)?,
            strategy: settings.choice("strategy", &Strategy::NAMED),
            sight: int("sight"),
            coverage: real("coverage"),
            recognition: real("recognition"),
            time_limit: real("time_limit"),
            speed: real("speed"),
            thinking: real("thinking"),
            alpha: real("alpha"),
            beta: real("beta"),
            falloff: real("falloff"),
            weights: Utilities {
                grid: real("grid"),
                segment: real("segment"),
                feature: real("feature"),
                openness: real("openness"),
            },
            horizon: int("horizon"),
            toll: real("toll"),
            lambda: real("lambda"),
            levels: ["level1", "level2", "level3"].map(int),
            thin: settings.flag("thin"),
            spacing: int("spacing"),
            rays: int("rays"),
        };
        if setup.allowance() > LONGEST_WALK {
            return Err(Invalid(format!("`speed` times `time_limit` may be up to {LONGEST_WALK}")));
        }
        Ok(setup)
    }

    /// How far the unit could walk in all its time.
    pub fn allowance(&self) -> f64 {
        self.speed * self.time_limit
    }
}

pub static SETTINGS: LazyLock<Arc<[Setting]>> = LazyLock::new(|| {
    let (int, real) = (Setting::int, Setting::real);
    let side = |name, about, default| int(name, about, 32..=LONGEST_SIDE.into(), default);
    let weight = |name, about, default| real(name, about, -100.0..=100.0, default);
    let level = |name, about, default| int(name, about, 0..=10_000, default);
    let patterns = ["mixed"].into_iter().chain(PATTERNS.map(|(name, _)| name));
    Arc::from([
        Setting::choice("pattern", "The kind of map; `mixed` takes the five in turn", patterns),
        Setting::choice("strategy", "How it chooses where to go", Strategy::NAMED.map(|it| it.0)),
        side("width", "A pattern's width, in cells", 800),
        side("height", "A pattern's height, in cells", 600),
        Setting::file("map", "A Moving AI map to explore, in place of a pattern"),
        Setting::file("scenario", "A .scen file whose trips to walk on `map`, and not explore"),
        int("sight", "How far the unit sees, in cells", 2..=500, 40),
        real("coverage", "It has finished at this share of what can be seen", 0.0..=1.0, 0.995),
        real("recognition", "A resource is found past this share of it", 0.0..=0.999, 0.9),
        real("time_limit", "Its simulated seconds", 1.0..=1e7, 800.0),
        real("speed", "The cells that it walks in a second", 0.1..=1000.0, 25.0),
        real("thinking", "The seconds that it takes to weigh one place", 0.0..=10.0, 0.001),
        weight("alpha", "The weight of nearness (hierarchical, visual)", 0.4),
        weight("beta", "The weight of utility (hierarchical, visual)", 0.6),
        real("falloff", "Past sight, nearness falls by e in so many cells", 0.01..=10_000.0, 1.0),
        weight("grid", "The utility of unknown cells in sight", 0.4),
        weight("segment", "The utility of an outline that is frontier, not wall", 0.4),
        weight("feature", "The utility of a resource that has been glimpsed", 0.2),
        real("lambda", "How fast gain fades along a path (frontier)", 1e-6..=10.0, 1.0 / 300.0),
        level("level1", "The radius of the first local level (hierarchical)", 60),
        level("level2", "The radius of the second", 120),
        level("level3", "The radius of the third", 240),
        Setting::new("thin", "Local levels hold only every second vertex", Domain::Bool, true),
        int("spacing", "The frontier has a vertex about every so many cells", 2..=256, 16),
        int("rays", "The directions that it weighs (visual)", 4..=360, 16),
        weight("openness", "Not in the paper: the utility of unknown cells within `horizon`", 0.0),
        int("horizon", "The radius that `openness` looks at", 2..=500, 80),
        real(
            "toll",
            "Not in the paper: what 100 cells of path take off a rating",
            0.0..=100.0,
            0.0,
        ),
    ])
});
