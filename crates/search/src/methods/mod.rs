//! The built-in methods, and the list that a study's are looked up in.

mod climb;
mod cmaes;
mod listed;
pub(crate) mod neat;
mod race;

use std::fmt;
use std::sync::Arc;

use uphill_game::{Settings, Unknown};

use crate::{MethodFactory, MethodInfo};

/// A factory, with what it says of itself.
#[derive(Clone)]
pub struct MethodKind {
    /// Its name, its options and what it supports.
    pub info: Arc<MethodInfo>,
    /// What builds its searches.
    pub factory: Arc<dyn MethodFactory>,
}

/// The methods that a study may name. The default list has the built-in ones.
#[derive(Clone, Debug)]
pub struct Methods(Vec<MethodKind>);

impl MethodKind {
    /// Asks a factory about itself.
    pub fn new(factory: impl MethodFactory + 'static) -> Self {
        Self { info: Arc::new(factory.info()), factory: Arc::new(factory) }
    }

    /// The method for tuning settings where nobody has named one.
    pub fn usual() -> Self {
        Self::new(race::RaceFactory)
    }

    /// Each of its options at its default.
    pub fn default_options(&self) -> Settings {
        Settings::defaults(self.info.options.as_slice().into())
    }

    /// Whether this key under `[search]` is one of its options.
    pub fn has_option(&self, name: &str) -> bool {
        self.info.options.iter().any(|option| option.name == name)
    }
}

impl fmt::Debug for MethodKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.info.name, self.info.version)
    }
}

impl Default for Methods {
    fn default() -> Self {
        Self(vec![
            MethodKind::usual(),
            MethodKind::new(climb::ClimbFactory),
            MethodKind::new(cmaes::CmaesFactory),
            MethodKind::new(neat::NeatFactory),
            MethodKind::new(listed::RandomFactory),
            MethodKind::new(listed::TableFactory),
        ])
    }
}

impl Methods {
    /// Adds a method, in place of any that has its name.
    ///
    /// # Panics
    ///
    /// If another method has one of its options, as `[search]` could not tell the two apart.
    pub fn add(&mut self, method: MethodKind) {
        let name = &method.info.name;
        for other in self.iter().filter(|other| other.info.name != *name) {
            let shared = method.info.options.iter().find(|option| other.has_option(&option.name));
            if let Some(option) = shared {
                panic!("`{name}` and `{}` both have the option `{}`", other.info.name, option.name);
            }
        }
        match self.0.iter_mut().find(|other| other.info.name == *name) {
            Some(namesake) => *namesake = method,
            None => self.0.push(method),
        }
    }

    /// Every method.
    pub fn iter(&self) -> impl Iterator<Item = &MethodKind> + Clone {
        self.0.iter()
    }

    /// The method with this name.
    pub fn find(&self, name: &str) -> Result<&MethodKind, Unknown> {
        let place = Unknown::position("method", name, self.iter().map(|it| &*it.info.name))?;
        Ok(&self.0[place])
    }

    /// The first that suits a study with or without a network to evolve, and a table to read.
    pub fn default_for(&self, network: bool, table: bool) -> Option<&MethodKind> {
        self.iter()
            .find(|it| it.info.supports.networks == network && it.info.supports.table == table)
    }
}
