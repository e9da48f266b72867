//! `uphill example`.

use uphill_game::Unknown;

use crate::error::Result;
use crate::terminal;

/// Each file's first line is a comment that says what it is.
const EXAMPLES: [(&str, &str); 14] = [
    ("quick", include_str!("../../examples/quick.toml")),
    ("thesis", include_str!("../../examples/thesis.toml")),
    ("eight", include_str!("../../examples/eight.toml")),
    ("teams", include_str!("../../examples/teams.toml")),
    ("lookahead", include_str!("../../examples/lookahead.toml")),
    ("player", include_str!("../../examples/player.toml")),
    ("scout", include_str!("../../examples/scout.toml")),
    ("scout-tune", include_str!("../../examples/scout-tune.toml")),
    ("skirmish", include_str!("../../examples/skirmish.toml")),
    ("skirmish-tune", include_str!("../../examples/skirmish-tune.toml")),
    ("python", include_str!("../../examples/python.toml")),
    ("sim.py", include_str!("../../examples/sim.py")),
    ("gymnasium", include_str!("../../examples/gymnasium.toml")),
    ("shell", include_str!("../../examples/shell.toml")),
];

#[derive(clap::Args)]
pub struct Example {
    /// The example to print
    name: Option<String>,
}

impl Example {
    pub fn execute(self) -> Result {
        let Some(name) = self.name else {
            let rows = EXAMPLES.map(|(name, text)| {
                let about = text.lines().next().unwrap_or_default().trim_start_matches("# ");
                vec![name.to_owned(), about.to_owned()]
            });
            return Ok(terminal::print_table(&terminal::columns(
                ["example", "what it does"],
                rows,
            ))?);
        };
        let index = Unknown::position("example", &name, EXAMPLES.map(|(name, _)| name))?;
        Ok(terminal::print(EXAMPLES[index].1)?)
    }
}
