//! The library, as a program outside the project would use it.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use uphill::game::{
    Capabilities, Engine, Failure, FailureKind, Game, Job, Kind, Outcome, Outcomes, Phase, Schema,
    Setting, one_by_one, play_all,
};
use uphill::method::{
    Ask, Context, Method, MethodFactory, MethodInfo, Point, Request, Results, Supports,
};
use uphill::{ErrorKind, Event, Runner, Search, Simulator, Study, Table};

use crate::support::{SMALL_STUDY, Sandbox, real};

/// The phases that each road was played in.
type Visits = BTreeSet<(String, Phase)>;

/// Faster is better, and costs more fuel.
struct Drive {
    schema: Schema,
    capabilities: Capabilities,
    visits: Arc<Mutex<Visits>>,
}

const DRIVE: &str = "game = 'drive'
drive = { instances = ['hill', 'town', 'coast'], holdout_instances = ['pass', 'ring'] }
tune.speed = { min = 1, max = 100 }
validate = { holdout_games = 6, final_games = 20 }
search.budget = 300
";

impl Drive {
    fn new() -> Self {
        let schema = Schema {
            name: "drive".into(),
            settings: [Setting::real("speed", "", 0.0..=200.0, 50.0)].into(),
            outcomes: vec![
                Outcome::new("score", "", Kind::Real),
                Outcome::new("fuel", "", Kind::Real),
                Outcome::instance("The road", Kind::Text),
            ],
            ..Schema::default()
        };
        Self { schema, capabilities: Capabilities::default(), visits: Arc::default() }
    }
}

impl Game for Drive {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn engine(&self) -> Box<dyn Engine> {
        let visits = Arc::clone(&self.visits);
        one_by_one(move |job| {
            let (speed, road) = (job.settings.real("speed"), job.instance_name());
            if speed > 150.0 {
                return Err(Failure::new(FailureKind::Crash, "off the road"));
            }
            visits.lock().unwrap().insert((road.as_text().unwrap().to_owned(), job.phase));
            let score = speed + fastrand::Rng::with_seed(job.seed).f64();
            Ok(Outcomes::new([score.into(), (speed / 10.0).into(), road]))
        })
    }

    fn stand_in(&self, job: &Job) -> Option<Outcomes> {
        Some(Outcomes::new([(-1.0).into(), 0.0.into(), job.instance_name()]))
    }
}

/// Random search for the best point that takes at most its `tank` of fuel.
struct ThriftyFactory;

struct Thrifty {
    context: Context,
    asked: u64,
    untold: Option<Point>,
    best: (Point, f64),
}

impl MethodFactory for ThriftyFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            options: vec![Setting::real("tank", "", 0.0..=100.0, 9.0)],
            supports: Supports { outcomes: true, ..Supports::default() },
            ..MethodInfo::new("thrifty", "random search within a limit")
        }
    }

    fn build(&self, context: Context) -> Box<dyn Method> {
        let best = (context.start.clone(), f64::MIN);
        Box::new(Thrifty { context, asked: 0, untold: None, best })
    }
}

impl Method for Thrifty {
    fn ask(&mut self) -> Ask {
        if self.untold.is_some() {
            return Ask::Wait;
        }
        let point = self.context.space.draw(&mut self.context.rng);
        self.untold = Some(point.clone());
        self.asked += 1;
        Ask::Play(Request { point, trials: self.context.fresh_trials(self.asked), iteration: 0 })
    }

    fn tell(&mut self, results: Results) {
        let point = self.untold.take().unwrap();
        let fuel =
            results.outcomes[0].get(&self.context.schema, "fuel").unwrap().as_real().unwrap();
        if fuel <= self.context.options.real("tank") && results.mean() > self.best.1 {
            self.best = (point, results.mean());
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}

#[test]
fn every_example_is_the_same_study_after_toml_and_after_json() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let paths = files.map(|it| it.unwrap().path());
    let paths: Vec<_> = paths.filter(|it| it.extension() == Some("toml".as_ref())).collect();
    assert!(paths.len() > 10);
    for path in paths {
        let study = Study::load(&path).unwrap();
        assert_eq!(Study::parse(&study.to_toml()).unwrap(), study, "{path:?}");
        let json = serde_json::to_string(&study).unwrap();
        assert_eq!(serde_json::from_str::<Study>(&json).unwrap(), study, "{path:?}");
    }
}

#[test]
fn a_runner_makes_the_folder_that_the_command_does_and_tells_its_events_in_order() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let events_of_a_run = || {
        let mut events = Vec::new();
        let runner = Runner::new(uphill::catalog()).on_event(|event| events.push(event));
        runner.run(&Study::parse(SMALL_STUDY).unwrap(), sandbox.path("run")).unwrap();
        events
    };
    let events = events_of_a_run();
    assert_eq!(events[0], Event::Listening { ticket: sandbox.path("run/ticket") });
    assert_eq!(events.last(), Some(&Event::Played { already: false }));
    sandbox.assert_as_undisturbed("run");
    assert_eq!(events_of_a_run(), [Event::Played { already: true }]);
}

#[test]
fn ask_and_tell_in_any_order_is_the_search_that_a_runner_makes() {
    let (sandbox, study) = (Sandbox::new(), Study::parse(DRIVE).unwrap());
    let catalog = uphill::catalog().with_game(Drive::new());
    Runner::new(catalog.clone()).run(&study, sandbox.path("run")).unwrap();

    let (mut search, drive) = (Search::new(&study, &catalog).unwrap(), Drive::new());
    let (mut untold, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
    while search.result().is_none() {
        untold.extend(std::iter::from_fn(|| search.ask()));
        let trial = untold.swap_remove(rng.usize(..untold.len()));
        let outcomes = play_all(drive.engine(), [trial.job.clone()]).next().unwrap().unwrap();
        assert!(search.tell(&trial, f64::NAN).is_err());
        assert!(search.tell_outcomes(&trial, Outcomes::new([1.0.into()])).is_err());
        search.tell_outcomes(&trial, outcomes).unwrap();
        assert_eq!(search.tell(&trial, 0.0).unwrap_err().kind(), ErrorKind::Input);
    }
    let (result, row) = (search.result().unwrap(), &sandbox.rows("run", Table::Starts)[0]);
    assert_eq!(result.settings.real("speed"), real(row, "best_speed"));
    assert_eq!(result.score, real(row, "best_holdout"));
}

#[test]
fn a_rust_game_has_instances_and_only_its_final_plays_the_held_out_ones() {
    let (sandbox, drive) = (Sandbox::new(), Drive::new());
    let visits = Arc::clone(&drive.visits);
    let runner = Runner::new(uphill::catalog().with_game(drive));
    runner.run(&Study::parse(DRIVE).unwrap(), sandbox.path("run")).unwrap();

    let visits = visits.lock().unwrap();
    let roads = |phase| {
        let visits = visits.iter().filter(|visit| visit.1 == phase);
        visits.map(|visit| visit.0.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(roads(Phase::Search), ["coast", "hill", "town"]);
    assert_eq!(roads(Phase::Holdout), ["coast", "hill", "town"]);
    assert_eq!(roads(Phase::Final), ["pass", "ring"]);
}

#[test]
fn a_method_is_told_its_options_and_every_outcome_and_can_be_grown() {
    let sandbox = Sandbox::new();
    let catalog = uphill::catalog().with_game(Drive::new()).with_method(ThriftyFactory);
    let text = format!("{DRIVE}search.methods = ['thrifty']\nsearch.games = 3\nsearch.tank = 4");
    let run = |text: &str, dir| {
        Runner::new(catalog.clone()).run(&Study::parse(text).unwrap(), sandbox.path(dir)).unwrap();
        sandbox.rows(dir, Table::Starts)
    };
    run(&text.replace("300", "90"), "grown");
    let starts = run(&text, "whole");
    assert!((35.0..=40.0).contains(&real(&starts[0], "best_speed")), "{starts:?}");
    assert_eq!(run(&text, "grown"), starts);
}

#[test]
fn capabilities_decide_what_a_failure_does_and_whether_each_game_is_listed() {
    let (sandbox, study) = (Sandbox::new(), Study::parse(&DRIVE.replace("100", "200")).unwrap());
    let run = |capabilities, dir| {
        let catalog = uphill::catalog().with_game(Drive { capabilities, ..Drive::new() });
        Runner::new(catalog).run(&study, sandbox.path(dir))
    };
    let error = run(Capabilities::default(), "plain").err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Game);
    assert_eq!(error.find::<Failure>().unwrap().kind, FailureKind::Crash);

    let no_cores = Capabilities { cpus: 0, ..Capabilities::default() };
    assert_eq!(run(no_cores, "none").err().unwrap().kind(), ErrorKind::Study);

    let fallible = Capabilities { fallible: true, ..Capabilities::default() };
    run(fallible, "fallible").unwrap();
    assert!(!sandbox.path("fallible/trials.parquet").exists());

    run(Capabilities { costly: true, ..fallible }, "costly").unwrap();
    let trials = sandbox.rows("costly", Table::Trials);
    assert!(trials.iter().any(|row| real(row, "speed") > 150.0));
    assert!(trials.iter().all(|row| (real(row, "speed") > 150.0) == (real(row, "score") == -1.0)));
}

#[test]
fn games_at_fixed_settings_are_held_to_the_schema_and_a_panic_gives_its_reason() {
    let error_of = |drive: Drive, study: &str| {
        let catalog = uphill::catalog().with_game(drive);
        let simulator = Simulator::of_study(&Study::parse(study).unwrap(), &catalog).unwrap();
        let played = simulator.play(0..=9, NonZeroUsize::MIN, |games| games.next().unwrap());
        played.unwrap_err().to_string()
    };
    let mut mistyped = Drive::new();
    mistyped.schema.outcomes[1].kind = Kind::Int;
    assert!(error_of(mistyped, DRIVE).contains("for `fuel`, which it declares as Int"));

    let mut misspelt = Drive::new();
    misspelt.schema.settings = [Setting::real("sped", "", 0.0..=200.0, 50.0)].into();
    assert!(error_of(misspelt, &DRIVE.replace("speed", "sped")).contains("did you mean `sped`?"));
}
