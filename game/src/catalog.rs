//! The games that a program offers, by name.

use std::sync::Arc;

use crate::{Game, Unknown};

/// A list of games. Only the program's root names them; every other crate looks them up here.
#[derive(Clone)]
pub struct Catalog(Vec<Arc<dyn Game>>);

impl Catalog {
    pub fn new(games: Vec<Arc<dyn Game>>) -> Self {
        Self(games)
    }

    pub fn games(&self) -> &[Arc<dyn Game>] {
        &self.0
    }

    pub fn find(&self, name: &str) -> Result<Arc<dyn Game>, Unknown> {
        let names = self.0.iter().map(|game| game.schema().name.as_str());
        Unknown::position("game", name, names).map(|index| Arc::clone(&self.0[index]))
    }
}
