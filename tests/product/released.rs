//! The folders in `tests/released`, under today's program and under ones that have changed further.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use uphill::analysis::Scope;
use uphill::game::{
    Capabilities, Engine, Game, Kind, Outcome, Schema, Setting, Settings, Value, one_by_one,
    play_all,
};
use uphill::method::rand::Rng;
use uphill::method::{Context, Length, Method, MethodFactory, MethodInfo, SearchSize};
use uphill::study::CatalogEntry;
use uphill::{Catalog, ErrorKind, RunFolder, Runner, Study, Table};
use uphill_store::Journal;

use crate::support::{Sandbox, real, wait_for};

const CASES: [&str; 7] = ["climb", "long-climb", "neat", "program", "race", "scout", "table"];

fn copy_of(case: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(case).join(".");
    assert!(
        Command::new("cp").arg("-R").args([source, sandbox.path("")]).status().unwrap().success()
    );
    sandbox
}

/// The bytes of each table.
fn table_files(sandbox: &Sandbox, dir: &str) -> Vec<Option<Vec<u8>>> {
    Table::ALL.iter().map(|it| fs::read(sandbox.path(dir).join(it.file_name())).ok()).collect()
}

/// The held-out games of unfinished searches are now others, and with them what follows from those.
#[track_caller]
fn assert_half_is_finished(sandbox: &Sandbox) {
    let [now, released] = ["half", "finished"].map(|dir| sandbox.rows(dir, Table::Evaluations));
    assert!(now == released, "the evaluations differ");
    let [now, released] = ["half", "finished"].map(|dir| sandbox.rows(dir, Table::Games).len());
    assert_eq!(now, released);
}

/// The leading champion's score, as the release printed it.
fn printed_score(sandbox: &Sandbox) -> String {
    let printed = sandbox.read("printed.txt");
    printed.split_once(": ").unwrap().1.split(' ').next().unwrap().to_owned()
}

#[test]
fn a_finished_folder_prints_its_answer_and_keeps_its_tables() {
    for case in CASES {
        let sandbox = copy_of(case);
        let before = table_files(&sandbox, "finished");
        let screen = sandbox.ok("run s.toml --out finished");
        assert_eq!(sandbox.ok("analyze finished"), screen, "{case}");
        let run = RunFolder::open(sandbox.path("finished")).unwrap();
        let (mean, printed) = (run.summary().champions[0].scores.mean(), printed_score(&sandbox));
        assert!(
            (mean / printed.replace(',', "").parse::<f64>().unwrap() - 1.0).abs() < 0.01,
            "{case}"
        );
        assert!(
            run.summary().answer.is_some() && table_files(&sandbox, "finished") == before,
            "{case}"
        );
    }
}

#[test]
fn a_released_folder_is_analysed_by_its_instances() {
    for (case, instances) in [("program", 2), ("scout", 1)] {
        let run = RunFolder::open(copy_of(case).path("finished")).unwrap();
        assert_eq!(run.summary().scope, Scope::FreshInstances, "{case}");
        assert_eq!(run.summary().champions[0].scores.n(), instances, "{case}");
    }
}

#[test]
fn a_half_done_folder_reaches_the_searches_of_the_release() {
    // The program's search met stand-ins, which are now told to a method in another way, and
    // `race`, which tunes the scout too, is another method now.
    for case in CASES.into_iter().filter(|case| !["program", "race", "scout"].contains(case)) {
        let sandbox = copy_of(case);
        sandbox.ok("run s.toml --out half");
        assert_half_is_finished(&sandbox);
    }
}

#[test]
fn a_program_plays_no_stored_game_again() {
    let sandbox = copy_of("program");
    let games_played = |dir: &str| {
        sandbox.write("log", "");
        let mut command = sandbox.command(&format!("run s.toml --out {dir}"));
        sandbox.start(command.env("PLAYED_LOG", sandbox.path("log"))).wait().expect(0, "");
        sandbox.read("log").lines().collect::<BTreeSet<_>>().len()
    };
    const STORED: usize = 59;
    assert_eq!(games_played("finished"), 0);
    let played = games_played("half");
    let trials = sandbox.rows("half", Table::Trials);
    assert_eq!(played, trials.len() - STORED);
    assert_eq!(trials.iter().filter(|row| row["phase"] == "search".into()).count(), 120);
}

#[test]
fn a_kill_at_any_moment_of_an_upgrade_loses_nothing() {
    for delay in [0, 1, 3, 10, 30, 100] {
        let sandbox = copy_of("table");
        let mut run = sandbox.spawn("-v run s.toml --out half");
        wait_for("the migration", || run.stderr().contains("migrating").then_some(()));
        std::thread::sleep(Duration::from_millis(delay));
        run.kill();
        sandbox.ok("run s.toml --out half");
        assert_half_is_finished(&sandbox);
    }
}

#[test]
fn a_folder_goes_on_shipping_a_file_that_is_named_by_its_whole_path() {
    // The release stored a whole path in the study's folder as the first of these.
    let sandbox = copy_of("program");
    let study = sandbox.read("s.toml");
    let naming = |path: &str| sandbox.write("s.toml", study.replace("./sim.sh", path));
    naming("sim.sh");
    let screen = sandbox.ok("run s.toml --out whole");
    naming(&sandbox.path("sim.sh").canonicalize().unwrap().display().to_string());
    assert_eq!(sandbox.ok("run s.toml --out whole"), screen);

    sandbox.write("sim.sh", sandbox.read("sim.sh").replace("100", "200"));
    sandbox.uphill("run s.toml --out whole").expect(2, "sim.sh has changed");
}

#[test]
fn another_study_is_refused_and_the_folder_still_finishes() {
    let sandbox = copy_of("climb");
    sandbox.write("other.toml", sandbox.read("s.toml").replace("max = 40 ", "max = 50 "));
    sandbox.uphill("run other.toml --out half").expect(2, "tune.pill was");
    sandbox.ok("run s.toml --out half");
    assert_half_is_finished(&sandbox);
}

/// A game's `pill`, which is the last setting that each of these studies tunes, and its seed.
type Played = (Value, u64);

/// Pac-Man as some later version might have it, which notes each game that it plays.
struct LaterPacman {
    today: Arc<dyn Game>,
    schema: Schema,
    played: Arc<Mutex<BTreeSet<Played>>>,
}

impl LaterPacman {
    fn new() -> Self {
        let Ok(CatalogEntry::Game(today)) = uphill::catalog().find("pacman").cloned() else {
            panic!("pacman is built in");
        };
        Self { schema: today.schema().clone(), today, played: Arc::default() }
    }

    /// With a new setting and a new outcome, each ahead of the old ones.
    fn with_additions() -> Self {
        let mut later = Self::new();
        let lives = Setting::int("spare_lives", "", 0..=9, 0);
        later.schema.settings = [&[lives], &*later.schema.settings].concat().into();
        later.schema.outcomes.insert(0, Outcome::new("fruit_seen", "", Kind::Int));
        later
    }
}

impl Game for LaterPacman {
    fn engine(&self) -> Box<dyn Engine> {
        let (today, played) = (Arc::clone(&self.today), Arc::clone(&self.played));
        let new_outcomes = self.schema.outcomes.len() - today.schema().outcomes.len();
        one_by_one(move |job| {
            let mut settings = today.schema().defaults();
            for (place, setting) in today.schema().settings.iter().enumerate() {
                settings.set(place, job.settings.value(&setting.name).clone());
            }
            played.lock().unwrap().insert((settings.real("pill").into(), job.seed));

            let job = uphill::game::Job::new(settings, job.seed);
            let mut outcomes = play_all(today.reference_engine(), [job]).next().unwrap()?;
            outcomes.values.splice(0..0, vec![0.into(); new_outcomes]);
            Ok(outcomes)
        })
    }

    fn schema(&self) -> &Schema {
        &self.schema
    }

    /// So that no game is replayed as a check.
    fn capabilities(&self) -> Capabilities {
        Capabilities { deterministic: false, ..Capabilities::default() }
    }

    fn lanes(&self, _: &Settings) -> usize {
        self.today.lanes(&self.today.schema().defaults())
    }
}

/// A built-in method as some later version might have it.
struct LaterMethod {
    today: Arc<dyn MethodFactory>,
    makes_other_moves: bool,
    default_parallel: Option<u64>,
    options: Vec<Setting>,
}

impl LaterMethod {
    fn new(name: &str) -> Self {
        let today = Arc::clone(&uphill::catalog().methods().find(name).unwrap().factory);
        Self { today, makes_other_moves: false, default_parallel: None, options: Vec::new() }
    }

    fn with_other_moves(name: &str) -> Self {
        Self { makes_other_moves: true, ..Self::new(name) }
    }
}

impl MethodFactory for LaterMethod {
    fn info(&self) -> MethodInfo {
        let info = self.today.info();
        let version = info.version + u32::from(self.makes_other_moves);
        MethodInfo { version, options: self.options.clone(), ..info }
    }

    fn build(&self, mut context: Context) -> Box<dyn Method> {
        if self.makes_other_moves {
            context.rng.next_u32();
        }
        self.today.build(context)
    }

    fn length(&self, size: SearchSize) -> Length {
        self.today.length(size)
    }

    fn default_parallel(&self, budget: Option<u64>, lanes: usize) -> u64 {
        self.default_parallel.unwrap_or(self.today.default_parallel(budget, lanes))
    }

    fn games_in_play(&self, size: SearchSize, parallel: u64) -> u64 {
        self.today.games_in_play(size, parallel)
    }
}

fn run(sandbox: &Sandbox, dir: &str, catalog: Catalog) -> uphill::Result<RunFolder> {
    let study = Study::load(sandbox.path("s.toml"))?;
    Runner::new(catalog).threads(1).run(&study, sandbox.path(dir))
}

/// Finishes `half`, and gives the games that it took.
fn finish_half(sandbox: &Sandbox, pacman: LaterPacman, catalog: Catalog) -> BTreeSet<Played> {
    let played = Arc::clone(&pacman.played);
    run(sandbox, "half", catalog.with_game(pacman)).unwrap();
    played.lock().unwrap().clone()
}

/// The games that the methods asked for in the half-done folder's pieces.
fn stored_games(case: &str) -> BTreeSet<Played> {
    let sandbox = copy_of(case);
    let journal = Journal::open(&sandbox.path("half/.state/journal.sqlite"), &|_| None).unwrap();
    let pieces = (0..100).filter_map(|id| journal.piece_with_id(id).unwrap());
    let mut games = BTreeSet::new();
    for run in pieces.flat_map(|stored| stored.piece.runs).filter(|run| run.evaluation.is_some()) {
        let pill = run.point.last().unwrap().as_real().unwrap();
        games.extend(run.seeds().map(|seed| (pill.into(), seed)));
    }
    assert!(games.len() > 100, "{case}");
    games
}

/// The games in a folder's `evaluations.parquet`.
fn searched_games(sandbox: &Sandbox, dir: &str) -> BTreeSet<Played> {
    let mut games = BTreeSet::new();
    for row in sandbox.rows(dir, Table::Evaluations) {
        let [first, count] = ["seed", "games"].map(|name| row[name].as_int().unwrap() as u64);
        games.extend((first..first + count).map(|seed| (real(&row, "pill").into(), seed)));
    }
    games
}

#[test]
fn a_new_setting_and_a_new_outcome_orphan_no_game() {
    for case in ["climb", "race"] {
        let (sandbox, stored) = (copy_of(case), stored_games(case));
        let played = finish_half(&sandbox, LaterPacman::with_additions(), uphill::catalog());

        let unchanged = copy_of(case);
        unchanged.ok("run s.toml --out half");
        let [now, plain] = [&sandbox, &unchanged].map(|it| it.rows("half", Table::Evaluations));
        assert!(now == plain, "{case}");
        assert!(played.is_disjoint(&stored), "{case}: old games were played again");
        assert!(searched_games(&sandbox, "half").is_subset(&(&stored | &played)), "{case}");
    }
}

#[test]
fn a_changed_method_goes_on_from_the_games_of_the_old_one() {
    for (case, method) in [("race", "race"), ("long-climb", "random")] {
        let (sandbox, stored) = (copy_of(case), stored_games(case));
        let catalog = uphill::catalog().with_method(LaterMethod::with_other_moves(method));
        let played = finish_half(&sandbox, LaterPacman::new(), catalog);

        let [now, released] = ["half", "finished"].map(|dir| searched_games(&sandbox, dir));
        assert!(now != released, "{case}: the method has not changed");
        assert!(now.is_superset(&stored), "{case}: old games have left the tables");
        assert!(played.is_disjoint(&stored), "{case}: old games were played again");
    }
}

#[test]
fn a_folder_keeps_the_defaults_that_it_began_with() {
    let later = || {
        let race = LaterMethod { default_parallel: Some(7), ..LaterMethod::new("race") };
        uphill::catalog().with_method(race)
    };
    let sandbox = copy_of("race");
    assert_eq!(run(&sandbox, "half", later()).unwrap().study().unwrap().search.parallel, Some(80));
    assert_eq!(run(&sandbox, "fresh", later()).unwrap().study().unwrap().search.parallel, Some(7));
}

/// Has the journal in `dir` say that these keys of its study were defaults too.
fn mark_as_defaults(sandbox: &Sandbox, dir: &str, keys: &[&str]) {
    let journal =
        Journal::open(&sandbox.path(dir).join(".state/journal.sqlite"), &|_| None).unwrap();
    let mut study = journal.study().unwrap().unwrap();
    study.defaults.extend(keys.iter().map(|key| key.split('.').map(str::to_owned).collect()));
    journal.set_study(&study).unwrap();
    journal.commit().unwrap();
}

#[test]
fn old_defaults_are_kept_even_where_todays_would_be_refused() {
    let sandbox = copy_of("climb");
    mark_as_defaults(&sandbox, "half", &["search.methods"]);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("methods = ", "# methods = "));
    sandbox.uphill("run s.toml --out fresh").expect(2, "needs a `budget`");
    sandbox.uphill("run s.toml --out half").expect(0, "search.methods stays at");
    assert_half_is_finished(&sandbox);
}

#[test]
fn a_new_default_method_with_options_leaves_an_old_study_its_own() {
    let sandbox = copy_of("long-climb");
    mark_as_defaults(&sandbox, "half", &["search.methods"]);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("methods = ", "# methods = "));
    let options = vec![Setting::int("patience", "", 0..=9, 3)];
    let race = LaterMethod { options, ..LaterMethod::new("race") };
    run(&sandbox, "half", uphill::catalog().with_method(race)).unwrap();
    assert_half_is_finished(&sandbox);
}

#[test]
fn new_rules_and_methods_leave_a_finished_folder_as_it_is() {
    let later = || {
        let mut pacman = LaterPacman::new();
        pacman.schema.rules += 1;
        uphill::catalog().with_game(pacman).with_method(LaterMethod::with_other_moves("climb"))
    };
    let sandbox = copy_of("climb");
    let before = table_files(&sandbox, "finished");
    let summary = run(&sandbox, "finished", later()).unwrap().summary().to_string();
    assert!(summary.contains(&printed_score(&sandbox)), "{summary}");
    assert!(table_files(&sandbox, "finished") == before);

    // Games under two sets of rules are mixed only if the user says so.
    assert_eq!(run(&sandbox, "half", later()).err().unwrap().kind(), ErrorKind::Folder);
    let study = Study::load(sandbox.path("s.toml")).unwrap();
    Runner::new(later()).accept_changes(true).run(&study, sandbox.path("half")).unwrap();
}

#[test]
fn an_outcome_that_only_later_games_have_is_shown_as_theirs() {
    let sandbox = copy_of("climb");
    let study = sandbox.read("s.toml");
    sandbox.write(
        "s.toml",
        study.replace("final_games = 30", "final_games = 40\noutcomes = ['fruit_seen']"),
    );
    let later = uphill::catalog().with_game(LaterPacman::with_additions());
    let summary = run(&sandbox, "finished", later).unwrap().summary().to_string();
    assert!(summary.contains("in the 10 of 40 games that have it"), "{summary}");
}

/// Has the folder `dir` hold `text` as its study, with `defaults` for the keys that were defaults.
fn store_study(sandbox: &Sandbox, dir: &str, text: String, defaults: impl Fn(&[String]) -> bool) {
    let journal =
        Journal::open(&sandbox.path(dir).join(".state/journal.sqlite"), &|_| None).unwrap();
    let mut study = journal.study().unwrap().unwrap();
    sandbox.write(&format!("{dir}/study.toml"), &text);
    study.text = text;
    study.defaults.retain(|key| defaults(key));
    journal.set_study(&study).unwrap();
    journal.commit().unwrap();
}

#[test]
fn a_released_step_never_becomes_a_grid() {
    let is_off_grid = |sandbox: &Sandbox, dir: &str| {
        let rows = sandbox.rows(dir, Table::Evaluations);
        rows.iter().any(|row| (0.2..0.8).contains(&(real(row, "speed") * 10.0).fract()))
    };
    let sandbox = copy_of("program");
    sandbox.write("copy.toml", sandbox.read("half/study.toml"));
    for (study, dir) in [("half/study.toml", "half"), ("copy.toml", "anew")] {
        let ended = sandbox.uphill(&format!("run {study} --out {dir}")).expect(0, "");
        assert!(is_off_grid(&sandbox, dir) && !ended.stderr.contains("step"), "{ended:?}");
    }

    // As if the user had written the step that the release ignored.
    let sandbox = copy_of("program");
    let text = sandbox.read("half/study.toml").replace("step = 0.1", "step = 2.0");
    store_study(&sandbox, "half", text, |key| key != ["tune", "speed", "step"]);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("digits = 2", "digits = 2, step = 2"));
    sandbox.ok("analyze half");
    sandbox.uphill("run s.toml --out half").expect(0, "tune.speed.grid stays at false");
    assert!(is_off_grid(&sandbox, "half"));
    sandbox.uphill("run s.toml --out half").expect(0, "has finished already");
}

#[test]
fn a_folder_whose_digits_are_now_refused_goes_on() {
    let sandbox = copy_of("program");
    let wreck = |text: String| {
        let line = text.lines().find(|line| line.starts_with("speed = {")).unwrap();
        let range = "min = 1e-9, max = 10.0, integer = false, log = true, step = '25.9%'";
        text.replace(line, &format!("speed = {{ {range}, digits = 2 }}"))
    };
    store_study(&sandbox, "half", wreck(sandbox.read("half/study.toml")), |_| true);
    sandbox.write("s.toml", wreck(sandbox.read("s.toml")));
    sandbox.uphill("run s.toml --out fresh").expect(2, "needs digits = 9");
    for command in ["analyze half", "run s.toml --out half", "play half --answer"] {
        sandbox.ok(command);
    }
    sandbox.uphill("run half/study.toml --out half").expect(0, "has finished already");
}
