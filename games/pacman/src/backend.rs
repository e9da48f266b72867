//! The engines by name, and which of them this processor can run.

use fearless_simd::Level;
use uphill_game::Unknown;

/// From the slowest to the fastest.
const NAMES: [&str; 5] = ["plain", "portable", "neon", "avx2", "avx512"];

/// Why the engine that was asked for cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Unknown(#[from] Unknown),
    #[error("this processor cannot run the `{0}` engine, only {available}", available = listed())]
    Unsupported(&'static str),
}

/// An engine that this processor can run.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub name: &'static str,
    /// The instruction set of the batch engine, or `None` for the plain engine.
    pub level: Option<Level>,
}

impl Backend {
    /// From the slowest to the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        NAMES.into_iter().filter_map(Self::detect)
    }

    pub fn named(name: &str) -> Result<Self, EngineError> {
        let name = NAMES[Unknown::position("engine", name, NAMES)?];
        Self::detect(name).ok_or(EngineError::Unsupported(name))
    }

    fn detect(name: &'static str) -> Option<Self> {
        (name == "plain").then_some(Self { name, level: None })
    }
}

fn listed() -> String {
    Backend::available().map(|backend| backend.name).collect::<Vec<_>>().join(", ")
}
