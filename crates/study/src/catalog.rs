//! The games that a program offers: those that are built in, and those that a study describes.

use std::sync::Arc;

use uphill_game::{Game, Setting, Unknown};

use crate::{Entry, Files, Mistake};

/// A list of games. Only the program's root names them; every other crate looks them up here.
#[derive(Clone)]
pub struct Catalog {
    games: Vec<Arc<dyn Game>>,
    makers: Vec<Arc<dyn Maker>>,
}

/// Makes a game from the study's table of the same name. Its settings are those that the study
/// names.
pub trait Maker: Send + Sync {
    fn name(&self) -> &'static str;

    fn about(&self) -> &'static str;

    /// What `uphill games NAME` prints.
    fn help(&self) -> &'static str;

    fn make(&self, order: Order) -> Result<Made, Mistake>;
}

/// What a study says about a game that is to be made.
pub struct Order<'a> {
    pub table: Entry<'a>,
    /// In the order of their names.
    pub settings: Vec<Setting>,
    /// The places of those that apply only `when` something holds.
    pub conditional: Vec<usize>,
    /// The outcome to tune.
    pub objective: &'a str,
    pub files: &'a mut Files,
}

pub struct Made {
    pub game: Arc<dyn Game>,
    pub table: GameTable,
}

/// A game's own table as it is run: each key with its value, and what a change to it means.
pub type GameTable = Vec<(&'static str, toml::Value, Weight)>;

/// What it takes to resume a study after a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// Nothing: the study only grows, or is run in another way.
    Free,
    /// The user's word that the finished games still count.
    Simulator,
    /// Another folder.
    Study,
}

pub enum Offer<'a> {
    BuiltIn(&'a Arc<dyn Game>),
    Described(&'a dyn Maker),
}

impl Catalog {
    pub fn new(games: Vec<Arc<dyn Game>>) -> Self {
        Self { games, makers: Vec::new() }
    }

    pub fn with(mut self, maker: impl Maker + 'static) -> Self {
        self.makers.push(Arc::new(maker));
        self
    }

    pub fn offers(&self) -> impl Iterator<Item = Offer<'_>> + Clone {
        let described = self.makers.iter().map(|maker| Offer::Described(&**maker));
        self.games.iter().map(Offer::BuiltIn).chain(described)
    }

    pub fn find(&self, name: &str) -> Result<Offer<'_>, Unknown> {
        let index = Unknown::position("game", name, self.offers().map(|offer| offer.name()))?;
        Ok(self.offers().nth(index).expect("it was just found"))
    }
}

impl<'a> Offer<'a> {
    pub fn name(&self) -> &'a str {
        match self {
            Self::BuiltIn(game) => &game.schema().name,
            Self::Described(maker) => maker.name(),
        }
    }

    pub fn about(&self) -> &'a str {
        match self {
            Self::BuiltIn(game) => &game.schema().about,
            Self::Described(maker) => maker.about(),
        }
    }
}
