//! The teams of ghosts.

/// Who gives the ghosts their orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    /// Each ghost mostly chases her, but flees while it is edible or she is by a power pill.
    Starter,
    /// Each ghost always chases her, even while it is edible.
    Aggressive,
    /// Each ghost turns at random.
    Random,
    /// Three ghosts chase her, each by another metric, and the fourth turns at random.
    Legacy,
    /// The ghosts chase and flee, and scatter to the corners when they are crowded.
    Legacy2,
}

impl Team {
    /// Each with its name in the setting `ghosts`, the default first.
    pub const NAMED: [(&str, Self); 5] = [
        ("starter", Self::Starter),
        ("aggressive", Self::Aggressive),
        ("random", Self::Random),
        ("legacy", Self::Legacy),
        ("legacy2", Self::Legacy2),
    ];
}
