//! The games and the methods that a program offers.

use std::sync::Arc;

use uphill_game::{Game, Kind, Setting, Unknown};
use uphill_search::{MethodFactory, MethodKind, Methods};

use crate::{Impact, InputFiles, Mistake, Study, Table};

/// What a study may name. Only a program's root names its games, and every other crate looks them
/// up here. The default has the built-in methods and no games.
#[derive(Clone, Default)]
pub struct Catalog {
    games: Vec<CatalogEntry>,
    methods: Methods,
}

/// One game of a [`Catalog`].
#[derive(Clone)]
pub enum CatalogEntry {
    /// A game that is the same in every study.
    Game(Arc<dyn Game>),
    /// A game that each study describes.
    Factory(Arc<dyn GameFactory>),
}

/// Builds a game from the study's table of the same name. Its settings are those that the study
/// names.
pub trait GameFactory: Send + Sync {
    /// The game's name, and its table's.
    fn name(&self) -> &str;

    /// A few words for `uphill games`.
    fn about(&self) -> &str;

    /// What `uphill games NAME` prints.
    fn help(&self) -> &str;

    /// Checks the table, and builds the game. It is also handed its own [`BuiltGame::options`], on
    /// a worker, and must then build the same.
    fn build(&self, config: GameConfig) -> Result<BuiltGame, Mistake>;

    /// What it takes to resume a study after a change to this key of the table, which was `earlier`.
    fn impact(&self, _key: &str, _earlier: &toml::Table) -> Impact {
        Impact::Study
    }

    /// The study as it must be spelled to mean what it did to the run that stored `earlier`, if
    /// that is not as it is written.
    fn resume(&self, _study: &Study, _earlier: &Study) -> Option<Study> {
        None
    }
}

/// What a study says about a game that is to be built.
pub struct GameConfig<'a> {
    /// The game's table, without its instances. It is empty if the study has none.
    pub options: Table<'a>,
    /// In the order of their names.
    pub settings: Vec<Setting>,
    /// The places of those that apply only `when` something holds.
    pub conditional: Vec<usize>,
    /// The name of the outcome to tune.
    pub objective: &'a str,
    /// The kind of the instances' names, if the study has instances.
    pub instances: Option<Kind>,
    /// The files that travel with the study, to which the game may add.
    pub files: &'a mut InputFiles,
}

/// What a [`GameFactory`] builds.
pub struct BuiltGame {
    /// The game.
    pub game: Arc<dyn Game>,
    /// Its table as it is run, with every default filled in.
    pub options: toml::Table,
    /// That table as the tables and the report show it, if it could hold secrets.
    pub shareable: Option<toml::Table>,
}

impl Catalog {
    /// Adds a game, in place of any that has its name.
    pub fn with_game(self, game: impl Game + 'static) -> Self {
        self.with(CatalogEntry::Game(Arc::new(game)))
    }

    /// Adds a game that studies describe, in place of any that has its name.
    pub fn with_factory(self, factory: impl GameFactory + 'static) -> Self {
        self.with(CatalogEntry::Factory(Arc::new(factory)))
    }

    /// Adds a search method, in place of any that has its name.
    ///
    /// # Panics
    ///
    /// If one of its options is a key that `[search]` has already.
    pub fn with_method(mut self, factory: impl MethodFactory + 'static) -> Self {
        let method = MethodKind::new(factory);
        for key in crate::read::SEARCH_KEYS {
            assert!(!method.has_option(key), "`{key}` is a key of every method");
        }
        self.methods.add(method);
        self
    }

    fn with(mut self, entry: CatalogEntry) -> Self {
        match self.games.iter_mut().find(|other| other.name() == entry.name()) {
            Some(namesake) => *namesake = entry,
            None => self.games.push(entry),
        }
        self
    }

    /// Every game, in the order that they were added.
    pub fn games(&self) -> &[CatalogEntry] {
        &self.games
    }

    /// The game with this name.
    pub fn find(&self, name: &str) -> Result<&CatalogEntry, Unknown> {
        let place = Unknown::position("game", name, self.games.iter().map(CatalogEntry::name))?;
        Ok(&self.games[place])
    }

    /// Every method.
    pub fn methods(&self) -> &Methods {
        &self.methods
    }
}

impl CatalogEntry {
    /// What a study calls it.
    pub fn name(&self) -> &str {
        match self {
            Self::Game(game) => &game.schema().name,
            Self::Factory(factory) => factory.name(),
        }
    }

    /// A few words on what it is.
    pub fn about(&self) -> &str {
        match self {
            Self::Game(game) => &game.schema().about,
            Self::Factory(factory) => factory.about(),
        }
    }
}
