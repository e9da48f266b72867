//! A game whose engine each test supplies.

use std::sync::Arc;

use uphill_game::{
    Capabilities, Engine, Finished, Game, Job, JobId, Kind, Outcome, Outcomes, Schema, Setting,
    one_by_one,
};
use uphill_study::{Catalog, Plan, Study};

/// The least that a study can say.
pub const PLAIN: &str = "compare.sides = [4, 6]";

#[derive(Clone)]
pub struct Toy {
    pub schema: Schema,
    pub capabilities: Capabilities,
    engine: Arc<dyn Fn() -> Box<dyn Engine> + Send + Sync>,
}

impl Toy {
    pub fn new(engine: impl Fn() -> Box<dyn Engine> + Send + Sync + 'static) -> Self {
        let schema = Schema {
            name: "toy".into(),
            about: String::new(),
            rules: 1,
            settings: ["sides", "lean"].map(|name| Setting::int(name, "", 0..=100, 6)).into(),
            outcomes: vec![
                Outcome::new("score", "", Kind::Int),
                Outcome::new("seed", "", Kind::Int),
                Outcome::new("phase", "", Kind::Text),
                Outcome::instance("", Kind::Text),
            ],
        };
        Self { schema, capabilities: Capabilities::default(), engine: Arc::new(engine) }
    }

    /// One whose every game goes well.
    pub fn sound() -> Self {
        Self::new(|| one_by_one(|job| Ok(play(job))))
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::default().with_game(self.clone())
    }

    pub fn plan(&self, study: &str) -> Plan {
        let study = Study::parse(&format!("game = 'toy'\n{study}")).unwrap();
        Plan::new(&study, &self.catalog()).unwrap()
    }
}

impl Game for Toy {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn engine(&self) -> Box<dyn Engine> {
        (self.engine)()
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }
}

/// Outcomes that tell what the job was.
pub fn play(job: &Job) -> Outcomes {
    let seed = job.seed as i64;
    Outcomes::new([
        (100 * job.settings.int("sides") + seed % 7).into(),
        seed.into(),
        job.phase.name().into(),
        job.instance_name().as_text().unwrap_or("none").into(),
    ])
}

/// An engine that holds up to `lanes` jobs, and leaves it to `advance` which of them end.
pub fn side_by_side(
    lanes: usize,
    advance: impl FnMut(&mut Vec<(JobId, Job)>, &mut Vec<Finished>) + 'static,
) -> Box<dyn Engine> {
    Box::new(SideBySide { lanes, held: Vec::new(), advance })
}

struct SideBySide<F> {
    lanes: usize,
    held: Vec<(JobId, Job)>,
    advance: F,
}

impl<F: FnMut(&mut Vec<(JobId, Job)>, &mut Vec<Finished>)> Engine for SideBySide<F> {
    fn room(&self) -> usize {
        self.lanes - self.held.len()
    }

    fn submit(&mut self, id: JobId, job: Job) {
        assert!(self.room() > 0, "a job came that there was no room for");
        self.held.push((id, job));
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        (self.advance)(&mut self.held, finished);
    }
}
