//! The engines by name, and which of them this processor can run.

use fearless_simd::{Fallback, Level};
use uphill_game::{Engine, Unknown};

use crate::batch::BatchEngine;
use crate::plain::PlainEngine;

/// From the slowest to the fastest.
const NAMES: [&str; 5] = ["plain", "portable", "neon", "avx2", "avx512"];

/// Why the engine that was asked for cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// No engine has that name.
    #[error(transparent)]
    Unknown(#[from] Unknown),
    /// The engine needs instructions that this processor lacks.
    #[error("this processor cannot run the `{0}` engine, only {available}", available = listed())]
    Unsupported(&'static str),
}

/// An engine that this processor can run.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub name: &'static str,
    /// The instruction set of the batch engine, or `None` for the plain engine.
    level: Option<Level>,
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
        let level = match name {
            "plain" => None,
            "portable" => Some(Level::fallback()),
            #[cfg(target_arch = "aarch64")]
            "neon" => Some(Level::Neon(Level::new().as_neon()?)),
            #[cfg(target_arch = "x86_64")]
            "avx2" => Some(Level::Avx2(Level::new().as_avx2()?)),
            #[cfg(target_arch = "x86_64")]
            "avx512" => Some(Level::Avx512(Level::new().as_avx512()?)),
            _ => return None,
        };
        Some(Self { name, level })
    }

    pub fn engine(self) -> Box<dyn Engine> {
        match self.level {
            None => Box::new(PlainEngine::default()),
            #[cfg(target_arch = "aarch64")]
            Some(Level::Neon(simd)) => Box::new(BatchEngine::new(simd)),
            #[cfg(target_arch = "x86_64")]
            Some(Level::Avx2(simd)) => Box::new(BatchEngine::new(simd)),
            #[cfg(target_arch = "x86_64")]
            Some(Level::Avx512(simd)) => Box::new(BatchEngine::new(simd)),
            Some(_) => Box::new(BatchEngine::new(Fallback::new())),
        }
    }
}

fn listed() -> String {
    Backend::available().map(|backend| backend.name).collect::<Vec<_>>().join(", ")
}
