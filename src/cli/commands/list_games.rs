//! `uphill games`.

use uphill_study::{Catalog, CatalogEntry};

use crate::Result;
use crate::cli::terminal::{columns, print, print_table};

#[derive(clap::Args)]
pub struct Games {
    /// The game to describe
    game: Option<String>,
}

impl Games {
    pub fn execute(self, catalog: &Catalog) -> Result {
        let Some(name) = self.game else {
            let rows =
                catalog.games().iter().map(|it| vec![it.name().to_owned(), it.about().to_owned()]);
            return Ok(print_table(&columns(["game", "what it is"], rows))?);
        };
        let game = match catalog.find(&name)? {
            CatalogEntry::Game(game) => game,
            CatalogEntry::Factory(it) => {
                return Ok(print(format_args!("{name}: {}\n{}", it.about(), it.help()))?);
            }
        };
        let schema = game.schema();
        let (about, rules, engine) = (&schema.about, schema.rules, game.engine_name());
        print(format_args!("{name}: {about}\nRules version {rules}, on the {engine} engine.\n\n"))?;

        let settings = schema.settings.iter().map(|it| {
            vec![it.name.clone(), it.default.to_string(), format!("{}\n({})", it.about, it.domain)]
        });
        print_table(&columns(["setting", "default", "meaning"], settings))?;
        print("\n")?;
        let outcomes = schema.outcomes.iter().map(|it| vec![it.name.clone(), it.about.clone()]);
        Ok(print_table(&columns(["outcome", "meaning"], outcomes))?)
    }
}
