//! Makes sure that this build and this machine can play a coordinator's study.

use std::num::NonZeroUsize;
use std::sync::Arc;

use uphill_game::{Fingerprint, play_caught};
use uphill_proto::{Client, wire};
use uphill_search::Versions;
use uphill_study::{Catalog, Plan, Study};

use crate::{Error, Worker, fetch};

/// The study, if this build has the same code for it as the coordinator.
pub fn plan_of(welcome: &wire::Welcome, catalog: &Catalog) -> Result<Plan, Error> {
    let plan = Study::parse_stored(&welcome.study).and_then(|study| Plan::new(&study, catalog));
    let plan = plan.map_err(|why| Error::Unfit(why.to_string()))?;
    let (theirs, ours) =
        (Versions::from(welcome.versions.clone().unwrap_or_default()), plan.versions());
    if theirs != ours {
        return Err(Error::Unfit(format!("it needs {theirs}, and this build has {ours}")));
    }
    // Messages give settings and outcomes by their places.
    let schema = plan.game.schema();
    if !schema.settings.iter().map(|it| &it.name).eq(&welcome.settings)
        || !schema.outcomes.iter().map(|it| &it.name).eq(&welcome.outcomes)
    {
        let why = format!("this build's `{}` has other settings or outcomes", schema.name);
        return Err(Error::Unfit(why));
    }
    plan.game.set_secrets(welcome.secrets.clone().into_iter().collect());
    Ok(plan)
}

/// A machine that is ready to play.
pub struct Prepared {
    /// How many games it plays at once.
    pub threads: NonZeroUsize,
    pub probes: wire::Batch,
    pub fingerprints: Vec<Fingerprint>,
}

/// Does work that takes long, away from the threads that serve the connection.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::Unfit(cause.to_string()))?
}

/// Readies this machine for the study.
pub async fn prepare(
    worker: &Worker,
    plan: &Arc<Plan>,
    client: &Client,
    probes: Vec<wire::Game>,
) -> Result<Prepared, Error> {
    let capabilities = plan.capabilities();
    if capabilities.needs_trust && !worker.allows_commands {
        return Err(Error::NotAllowed);
    }
    let (cores, cpus) = (worker.threads.get(), capabilities.cpus);
    let too_few = || Error::Unfit(format!("a game takes {cpus} `cpus`, and it has {cores}"));
    let threads = NonZeroUsize::new(cores / cpus).ok_or_else(too_few)?;
    tracing::debug!(files = plan.files.digests.len(), probes = probes.len(), "preparing to play");
    fetch::install(Arc::clone(plan), client.clone()).await?;
    let most = plan.game.most_at_once().and_then(NonZeroUsize::new);
    let game = Arc::clone(&plan.game);
    Ok(Prepared {
        threads: threads.min(most.unwrap_or(threads)),
        probes: play_probes(Arc::clone(plan), probes).await?,
        fingerprints: blocking(move || Ok(game.fingerprints())).await?,
    })
}

async fn play_probes(plan: Arc<Plan>, probes: Vec<wire::Game>) -> Result<wire::Batch, Error> {
    let mut jobs = Vec::new();
    for probe in probes {
        let (settings, seed) = probe.into_parts(plan.game.schema())?;
        jobs.push(plan.template(settings).job(seed));
    }
    let play = move || match play_caught(|| plan.game.engine(), &jobs) {
        Ok(outcomes) => Ok(outcomes.as_slice().into()),
        Err((place, failure)) => Err(Error::Unfit(plan.describe_failure(&failure, &jobs[place]))),
    };
    blocking(play).await
}
