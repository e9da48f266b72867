//! Which faults a schedule has, and how often.

use fastrand::Rng;

use crate::player::Failing;

#[derive(Clone, Copy)]
pub struct Weather {
    /// The chance of each fault in a step.
    pub loss: f64,
    pub duplication: f64,
    pub restart: f64,
    /// How many workers there are besides the sound ones.
    pub liars: usize,
    pub broken: usize,
    pub failing: Failing,
}

impl Weather {
    pub const CALM: Self = Self {
        loss: 0.0,
        duplication: 0.0,
        restart: 0.0,
        liars: 0,
        broken: 0,
        failing: Failing::Never,
    };

    pub fn with_liars(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let liars = rng.choice([0, 0, 1, 1, 2]).unwrap();
        Self { liars, ..Self::storm(&mut rng) }
    }

    pub fn with_failures(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed).fork();
        let broken = rng.choice([0, 1, 1, 2]).unwrap();
        Self { broken, failing: Failing::AsFated, ..Self::storm(&mut rng) }
    }

    /// Faults of the network and the coordinator, among sound workers.
    pub fn stormy(seed: u64) -> Self {
        Self::storm(&mut Rng::with_seed(!seed))
    }

    fn storm(rng: &mut Rng) -> Self {
        Self {
            loss: rng.f64() * 0.2,
            duplication: rng.f64() * 0.5,
            restart: rng.f64() * 0.1,
            ..Self::CALM
        }
    }

    /// The same workers and games, with a steady network and coordinator.
    pub fn cleared(self) -> Self {
        Self { loss: 0.0, duplication: 0.0, restart: 0.0, ..self }
    }
}
