//! The teams of ghosts.

/// Who gives the ghosts their orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    Starter,
    Aggressive,
    Random,
    Legacy,
    Legacy2,
}

impl Team {
    pub const NAMED: [(&str, Self); 5] = [
        ("starter", Self::Starter),
        ("aggressive", Self::Aggressive),
        ("random", Self::Random),
        ("legacy", Self::Legacy),
        ("legacy2", Self::Legacy2),
    ];
}
