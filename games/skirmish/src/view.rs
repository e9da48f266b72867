//! A fight as something to look at. Our army is blue, and a leader has a white ring.

use uphill_game::{Color, Film, Frame, Invalid, Job, Scene, Shape, Spot, Viewer};

use crate::Skirmish;
use crate::army::Army;
use crate::bot::REACTION;
use crate::fight::{FRAMES_PER_SECOND, Fight};
use crate::plane::{CORNER, Point};
use crate::setup::Setup;
use crate::unit::{RADIUS, Unit};

/// A scene's units to a pixel of the arena.
const SCALE: f32 = 0.375;

const GROUND: Color = Color::hex(0x182030);
const WRECK: Color = Color::hex(0x273044);
const LEADER: Color = Color::hex(0xffffff);
const SHIELDS: Color = Color::hex(0xb9e6ff);
const HIT_POINTS: Color = Color::hex(0x5fd068);
const LOST: Color = Color::hex(0x4a5368);
const OURS: SideColors = SideColors { ground: Color::hex(0x3b82f6), air: Color::hex(0x8fc1ff) };
const THEIRS: SideColors = SideColors { ground: Color::hex(0xe8632b), air: Color::hex(0xffb380) };

/// A Corsair's outline, in radii, with its nose along x.
const DART: [Point; 4] =
    [Point::new(1.2, 0.0), Point::new(-0.9, 1.0), Point::new(-0.4, 0.0), Point::new(-0.9, -1.0)];

#[derive(Clone, Copy)]
struct SideColors {
    ground: Color,
    air: Color,
}

/// The start of a fight, and the state after each frame.
struct FightFilm {
    states: Vec<Fight>,
    side: usize,
}

/// Shapes by their height, from the lowest.
#[derive(Default)]
struct Layers {
    wrecks: Vec<(Shape, Color)>,
    ground: Vec<(Shape, Color)>,
    shots: Vec<(Shape, Color)>,
    air: Vec<(Shape, Color)>,
    bars: Vec<(Shape, Color)>,
}

impl Viewer for Skirmish {
    fn film(&self, job: &Job) -> Result<Box<dyn Film>, Invalid> {
        let (setup, mut states) = (Setup::new(&job.settings), Vec::new());
        setup.fight(job.seed).play(|fight| states.push(fight.clone()));
        Ok(Box::new(FightFilm { states, side: setup.side }))
    }
}

impl Film for FightFilm {
    fn frames(&self) -> usize {
        self.states.len()
    }

    fn rate(&self) -> f64 {
        FRAMES_PER_SECOND.into()
    }

    fn frame(&self, number: usize) -> Frame {
        let (fight, ours, theirs) = (&self.states[number], self.side, 1 - self.side);
        let mut layers = Layers::default();
        for (side, colors) in [(theirs, THEIRS), (ours, OURS)] {
            layers.draw(&fight.armies[side], fight.bots[side].leader, colors);
        }
        let Layers { wrecks, ground, shots, air, bars } = layers;
        let shapes = [wrecks, ground, shots, air, bars].concat();
        let scene = Scene { size: spot(CORNER), background: GROUND, backdrop: [].into(), shapes };

        let (left, lost) = (fight.survivors(), fight.bots[ours].leaders_lost);
        let (ours, theirs, frame) = (left[ours], left[theirs], fight.frames);
        let status = format!("ours {ours}   theirs {theirs}   leaders lost {lost}   frame {frame}");
        Frame { scene, status }
    }
}

impl Layers {
    fn draw(&mut self, army: &Army, leader: Option<usize>, colors: SideColors) {
        for (number, unit) in army.units.iter().enumerate() {
            let at = army.place(number);
            if !army.formation.alive.has(number) {
                self.wrecks.push((disc(at, RADIUS / 2.0), WRECK));
                continue;
            }
            let (layer, body) = if unit.class.flies {
                let nose = (unit.aim - at).direction() * RADIUS;
                let outline = DART.map(|corner| spot(at + nose.turned(corner)));
                (&mut self.air, (Shape::Polygon(outline.into()), colors.air))
            } else {
                (&mut self.ground, (disc(at, RADIUS - 2.0), colors.ground))
            };
            if leader == Some(number) {
                layer.extend([(disc(at, RADIUS + 6.0), LEADER), (disc(at, RADIUS + 2.0), GROUND)]);
            }
            if unit.has_just_fired(REACTION) {
                let (from, to) = (spot(at), spot(unit.aim));
                self.shots.push((Shape::Stroke { from, to, radius: 0.5 }, body.1));
            }
            layer.push(body);
            self.draw_bar(at, unit);
        }
    }

    /// Hit points and then shields, over a unit that has lost some.
    fn draw_bar(&mut self, at: Point, unit: &Unit) {
        let full = Unit::new(unit.class).health();
        if unit.health() < full {
            let corner = at - Point::new(RADIUS, RADIUS + 6.0);
            let parts = [(full, LOST), (unit.health(), SHIELDS), (unit.hit_points, HIT_POINTS)];
            self.bars.extend(parts.map(|(amount, color)| {
                let size = Point::new(2.0 * RADIUS * amount / full, 2.0 / SCALE);
                (Shape::Rect(spot(corner), spot(corner + size)), color)
            }));
        }
    }
}

fn spot(point: Point) -> Spot {
    let scaled = (point + CORNER) * SCALE;
    [scaled.x, scaled.y]
}

fn disc(centre: Point, radius: f32) -> Shape {
    Shape::disc(spot(centre), radius * SCALE)
}
