//! Two small armies fight, frame by frame. It is a model of a StarCraft fight, and not StarCraft.
//!
//! The scenarios and the two potential-field bots follow Sajjad and Mansur-ul-Islam's thesis
//! *Asymmetric potential fields* (2011).

mod army;
mod bot;
mod fight;
mod plane;
mod scenario;
mod setup;
mod unit;
mod unit_set;
mod view;
mod walk;

use setup::Setup;
use uphill_game::{Engine, Game, Schema, Viewer, one_by_one};

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Skirmish(Schema);

pub fn skirmish() -> Skirmish {
    Skirmish(Schema {
        name: "skirmish".into(),
        about: "A small model of a StarCraft fight, with potential-field bots".into(),
        rules: RULES_VERSION,
        settings: setup::SETTINGS.clone(),
        outcomes: setup::outcomes(),
    })
}

impl Game for Skirmish {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|job| {
            let setup = Setup::new(&job.settings);
            Ok(setup.outcomes(&setup.fight(job.seed).play(|_| {})))
        })
    }

    fn viewer(&self) -> Option<&dyn Viewer> {
        Some(self)
    }
}
