//! `uphill example`.

use uphill_game::Unknown;

use crate::Result;
use crate::cli::terminal;

/// Each file's first line is a comment that says what it is, unless it is JSON.
const EXAMPLES: [(&str, &str); 21] = [
    ("quick", include_str!("../../../examples/quick.toml")),
    ("thesis", include_str!("../../../examples/thesis.toml")),
    ("eight", include_str!("../../../examples/eight.toml")),
    ("teams", include_str!("../../../examples/teams.toml")),
    ("hybrid", include_str!("../../../examples/hybrid.toml")),
    ("hybrid-compare", include_str!("../../../examples/hybrid-compare.toml")),
    ("champion.json", include_str!("../../../examples/champion.json")),
    ("record-influence", include_str!("../../../examples/record-influence.toml")),
    ("record-dijkstra", include_str!("../../../examples/record-dijkstra.toml")),
    ("record-hybrid", include_str!("../../../examples/record-hybrid.toml")),
    ("record-others", include_str!("../../../examples/record-others.toml")),
    ("lookahead", include_str!("../../../examples/lookahead.toml")),
    ("player", include_str!("../../../examples/player.toml")),
    ("scout", include_str!("../../../examples/scout.toml")),
    ("scout-tune", include_str!("../../../examples/scout-tune.toml")),
    ("skirmish", include_str!("../../../examples/skirmish.toml")),
    ("skirmish-tune", include_str!("../../../examples/skirmish-tune.toml")),
    ("python", include_str!("../../../examples/python.toml")),
    ("sim.py", include_str!("../../../examples/sim.py")),
    ("gymnasium", include_str!("../../../examples/gymnasium.toml")),
    ("shell", include_str!("../../../examples/shell.toml")),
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
                let about = text.lines().next().and_then(|line| line.strip_prefix("# "));
                vec![
                    name.to_owned(),
                    about.unwrap_or("A file that other examples read.").to_owned(),
                ]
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
