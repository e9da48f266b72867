//! `uphill import irace`, with a runner that checks how it is called.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use uphill::toml::{self, toml};
use uphill_game::Value;
use uphill_tables::Table;

use crate::support::{Ended, Sandbox, real};

const SCENARIO: &str = r#"## A comment
execDir = "./arena"   # another
trainInstancesDir <- 'problems'
trainInstancesFile = "train.txt"
testInstancesDir = "./unseen"
forbiddenFile = "forbidden.txt"
configurationsFile = "today.txt"
maxExperiments = 60
maxTime = 0
digits = 2
testType = "t-test"
"#;

const PARAMETERS: &str = r##"# name  switch  type  values  condition
method  "--"         c      (fast, "very#slow")
level   "--level "   o      (0, 1, 02)
p.rate  "--rate="    r,log  (0.01, 1.0)   | method == "fast" && level %in% c(0, 1)
width   "-w  "       i      (1, 9)        # a comment
depth   ""           i,log  (1, "width")
"##;

/// It reports an error in any argument by failing, and rejects a width of 5.
const RUNNER: &str = r#"#!/bin/sh
[ "$1" -ge 0 ] && [ "$2" -ge 1 ] && [ "$3" -ge 0 ] && read -r size <"$4" || exit 1
shift 4
[ "$1" = --hard ] && shift
case "$1 $2 $3 $4" in
"--fast --level "[01]" --rate="[01]|"--fast --level "[01]" --rate=0."?|"--fast --level "[01]" --rate=0."??) shift 4;;
"--fast --level 02 -w"|"--very#slow --level "*" -w") shift 3;;
*) exit 1;;
esac
[ $# = 3 ] && [ "$3" -le "$2" ] || exit 1
[ "$2" = 5 ] && echo Inf || echo "$(sh ../solver/solve.sh "$size" "$2") 0.25"
"#;

fn scenario() -> Sandbox {
    tuning(&[
        ("scenario.txt", SCENARIO),
        ("parameters.txt", PARAMETERS),
        ("target-runner", RUNNER),
        ("forbidden.txt", "(width > 7) & !(method == \"fast\")\n"),
        ("today.txt", "method level p.rate width depth\nfast 02 NA 5 2\n"),
        ("train.txt", "a.txt --hard\nb.txt\n"),
        ("solver/solve.sh", "echo $(($1 + $2))"),
        ("problems/a.txt", "10\n"),
        ("problems/b.txt", "20\n"),
        ("unseen/c.txt", "30\n"),
        ("unseen/more/d.txt", "40\n"),
    ])
}

/// A sandbox with these files in the folder `tuning`.
fn tuning(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        let path = sandbox.path("tuning").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    sandbox
}

#[test]
fn an_imported_scenario_calls_its_runner_as_irace_does() {
    let sandbox = scenario();
    let imported =
        sandbox.uphill("import irace tuning/scenario.txt").expect(0, "irace itself: testType");
    sandbox.write("s.toml", imported.stdout);
    sandbox.ok("run s.toml --out o");
    let rows = sandbox.rows("o", Table::Trials);
    for row in &rows {
        let (width, instance) = (real(row, "width"), row["instance"].to_string());
        let size =
            ["/a.txt", "/b.txt", "/c.txt", "/d.txt"].iter().position(|it| instance.contains(it));
        let cost = if width == 5.0 { 1e12 } else { 10.0 * (size.unwrap() + 1) as f64 + width };
        assert_eq!((real(row, "cost"), &row["failed"]), (cost, &Value::Bool(width == 5.0)));
        assert_eq!(row.get("time"), (width != 5.0).then_some(&Value::Real(0.25)));
        assert!(width <= 7.0 || row["setting_method"] == "fast".into());
    }
    assert!(rows.iter().any(|row| row.contains_key("p.rate")));

    // Saved beside the scenario it needs other paths, and it never replaces a file.
    sandbox.ok("import irace tuning/scenario.txt --out tuning/s.toml");
    sandbox.ok("play tuning/s.toml width=3");
    sandbox.uphill("import irace tuning/scenario.txt --out tuning/s.toml").expect(2, "exists");
}

#[test]
fn what_cannot_be_carried_over_is_an_error_at_its_line() {
    for (file, line, complaint) in [
        ("scenario.txt:12", "targetRunner = function(experiment, scenario) {", "an R function"),
        ("scenario.txt:12", "targetEvaluator = './judge'", "`targetEvaluator` cannot"),
        ("scenario.txt:12", "maxTime = 3600", "`maxTime` cannot"),
        ("scenario.txt:12", "capping = TRUE", "needs a `boundMax`"),
        ("scenario.txt:12", "boundPar = 10; capping = 1; boundMax = 5", "`boundPar` cannot"),
        ("scenario.txt:12", "library(matlabr)", "R code"),
        ("scenario.txt:12", "seed = sample(10, 1)", "R code"),
        ("scenario.txt:12", "seed = 2^31", "from 0 to 2147483647"),
        ("scenario.txt:12", "source('more.R')", "there is no file"),
        ("scenario.txt:12", "source('scenario.txt')", "more than 20 files"),
        ("scenario.txt:12", "instances = 1:1e9", "too large"),
        ("scenario.txt:12", "targetCmdline = '{instance} {targetRunnerArgs} | tail -1'", "a shell"),
        ("scenario.txt:12", "targetCmdline = '{seed} {instance}'", "needs {instance}, and"),
        ("scenario.txt:12", "maxExperiment = 5", "did you mean `maxExperiments`?"),
        ("scenario.txt:12", "parameterFile = 'gone.txt'", "there is no file"),
        ("parameters.txt:7", "x \"\" r (0, \"1 / (width - 2)\")", "has no limit"),
        ("parameters.txt:7", "x \"\" r (0, level)", "is not a number"),
        ("parameters.txt:7", "x \"\" r (0, abs(level))", "which has choices"),
        ("parameters.txt:7", "x \"-x{width}\" r (0, 1)", "a name in braces"),
        ("scenario.txt:12", "targetCmdline = '{sead} {instance} {targetRunnerArgs}'", "`seed`?"),
        ("parameters.txt:7", "x \"\" r (0, 1) | x > 0.5", "in a circle"),
        ("parameters.txt:7", "x \"\" i (0.2, 0.8)", "from low to high"),
        ("parameters.txt:7", "x \"--all '\" c (a, b)", "must be closed there"),
        ("parameters.txt:7", "x \"\" r (0, 1) | nchar(method) > 1", "no function `nchar`"),
        ("parameters.txt:7", "x \"\" q (0, 1)", "unknown type"),
        ("parameters.txt:7", "x r (0, 1)", "expected a line like"),
        ("forbidden.txt:2", "widht > 1", "did you mean `width`?"),
    ] {
        let sandbox = scenario();
        let name = format!("tuning/{}", file.split_once(':').unwrap().0);
        sandbox.write(&name, sandbox.read(&name) + line);
        let ended = sandbox.uphill("import irace tuning/scenario.txt").expect(2, file);
        assert_eq!(ended.expect(2, complaint).stdout, "");
    }
}

/// Imports the least of scenarios into its own folder, with more options and with other `files`.
fn import(options: &str, files: &[(&str, &str)]) -> (toml::Table, Ended, Sandbox) {
    let scenario = format!("trainInstancesFile = 'list.txt'\nmaxExperiments = 100\n{options}");
    let least = [
        ("scenario.txt", &*scenario),
        ("parameters.txt", "x '-x ' i (1, 9)"),
        ("list.txt", "one\ntwo\n"),
        ("target-runner", "#!/bin/sh\necho 1\n"),
    ];
    let sandbox = tuning(&[&least[..], files].concat());
    let ended =
        sandbox.uphill("import irace tuning/scenario.txt --out tuning/s.toml").expect(0, "");
    (sandbox.read("tuning/s.toml").parse().unwrap(), ended, sandbox)
}

fn texts(value: &toml::Value) -> Vec<&str> {
    value.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
}

#[test]
fn only_a_scenario_for_irace_3_finds_its_list_in_the_folder_instances() {
    let (study, ..) = import("", &[]);
    assert_eq!(texts(&study["command"]["instances"]), ["one", "two"]);

    let runner = "#!/bin/sh\ncat \"Instances/$4\"\n";
    let files = [("Instances/one", "17"), ("Instances/two", "17"), ("target-runner", runner)];
    let (study, _, sandbox) = import("", &files);
    assert_eq!(texts(&study["command"]["instances"]), ["one", "two"]);
    assert!(sandbox.ok("play tuning/s.toml x=1").contains("17"));

    let (study, ..) = import("digits = 2", &files);
    assert_eq!(texts(&study["command"]["instances"]), ["Instances/one", "Instances/two"]);
    let (study, ..) = import("trainInstancesFile = ''", &files);
    assert_eq!(study["command"]["instances"].as_str(), Some("./Instances"));
}

#[test]
fn instances_may_repeat_and_a_trained_one_is_not_held_out() {
    let files = [("list.txt", "one\ntwo#comment\n  one\n"), ("test.txt", "two\nthree\n")];
    let (study, ended, _) = import("testInstancesFile = 'test.txt'", &files);
    assert_eq!(texts(&study["command"]["instances"]), ["one", "two"]);
    assert_eq!(texts(&study["command"]["holdout_instances"]), ["three"]);
    ended.expect(0, "have repeats").expect(0, "1 of the 2 test instances");

    let options = "trainInstancesDir = 'all'; testInstancesDir = 'all'";
    let (study, ..) = import(options, &[("all/one", ""), ("all/two", ""), ("all/three", "")]);
    assert_eq!(texts(&study["command"]["holdout_instances"]), ["all/three"]);
}

#[test]
fn a_long_list_of_instances_has_its_own_file() {
    let (study, _, sandbox) = import("instances = paste0('deal-', 1:2000)", &[]);
    assert_eq!(study["command"]["instances"].as_str(), Some("imported_instances.txt"));
    assert_eq!(sandbox.read("tuning/imported_instances.txt").lines().last(), Some("deal-2000"));
    sandbox.ok("import irace tuning/scenario.txt --out tuning/again.toml");
    sandbox.write("tuning/imported_instances.txt", "mine");
    sandbox.uphill("import irace tuning/scenario.txt --out tuning/third.toml").expect(2, "exists");
}

#[test]
fn the_baseline_is_the_first_allowed_configuration_with_its_fixed_parameters() {
    let parameters =
        "x '' r (1, 9)\nlimit '' c (60)\nfast '' c (yes) | x > 5\nslow '' c (yes) | x < 5
        y '' i (1, 2) | fast == 'yes'\n[forbidden]\nx == 1";
    let files =
        [("parameters.txt", parameters), ("initial.txt", "y x\nNA 1\n<NA> 4.123456\n1 6\n")];
    let (study, ..) = import("configurationsFile = 'initial.txt'", &files);
    assert_eq!(study["baseline"], toml! { x = 4.1235 limit = 60 slow = "yes" }.into());
}

#[test]
fn ranges_and_conditions_mean_what_they_do_in_r() {
    let parameters = r#"n    ""  i  (1L, 2^3)
        kind ""  c  (1, 2, 10.0,)  | n %in% 1:3 | n %% 2L == 0
        w    ""  r  (0.5, 3)       | is.na(kind) | as.numeric(kind) > 2
        d    ""  i  ("w", min(2 * n, 12) + 2)
        gone ""  c  (a, b)         | kind == "3"
        tol  ""  r,log (1e-9, 1e-4)"#;
    let (study, ended, sandbox) = import("", &[("parameters.txt", parameters)]);
    ended.expect(0, "parameters.txt:5: a test here always comes out the same");
    assert_eq!(study["tune"]["tol"]["digits"].as_integer(), Some(9));
    sandbox
        .write("tuning/s.toml", sandbox.read("tuning/s.toml") + "methods = ['random']\ngames = 1");
    sandbox.ok("run tuning/s.toml --out o");
    let rows = sandbox.rows("o", Table::Trials);
    for row in &rows {
        let (n, kind) = (real(row, "n"), row.get("kind"));
        assert_eq!(kind.is_some(), n != 5.0 && n != 7.0);
        assert_eq!(row.contains_key("w"), kind.is_none_or(|kind| *kind == "10.0".into()));
        assert_eq!(
            (row.contains_key("d"), row.contains_key("gone")),
            (row.contains_key("w"), false)
        );
        if row.contains_key("d") {
            assert!((real(row, "w").trunc()..=(2.0 * n).min(12.0) + 2.0).contains(&real(row, "d")));
        }
    }
    assert!(rows.iter().any(|row| row.contains_key("d") && real(row, "d") < real(row, "w")));
}

#[test]
fn a_parameter_keeps_its_name_and_gets_the_digits_that_its_range_needs() {
    let parameters = r#"seed "--s " r (0.0091, 0.0099)
        share "" r (0, "seed / 1000")
        tiny  "" r,log (1e-20, 1)"#;
    let (study, ..) = import("digits = 2", &[("parameters.txt", parameters)]);
    let digits = ["seed", "share", "tiny"].map(|it| study["tune"][it].get("digits")?.as_integer());
    assert_eq!(digits, [Some(4), Some(6), None]);
    let words = texts(&study["command"]["run"]);
    assert!(words.contains(&"{seed}") && words.contains(&"--s {setting_seed}"), "{words:?}");
}

#[test]
fn budgets_and_time_limits_are_carried_over() {
    let budget = |options| import(options, &[]).0["search"]["budget"].as_integer().unwrap();
    assert_eq!(budget("maxExperiments = 0; minExperiments = 500"), 500);
    // The least that irace itself takes for one parameter.
    assert_eq!(budget("minExperiments = 1"), 42);
    assert_eq!(budget("maxExperiments = NA; maxTime = 3600; boundMax = 20"), 180);

    let (study, ended, _) = import("targetRunnerTimeout = 90L; capping = 1; boundMax = 20", &[]);
    assert_eq!(study["command"]["timeout"].as_integer(), Some(90));
    assert_eq!(texts(&study["command"]["run"])[4..], ["{instance}", "20", "-x {x}"]);
    ended.expect(0, "there is no capping");
    let (study, ..) = import("targetRunnerTimeout = 2147483647", &[]);
    assert_eq!(study["command"]["timeout"].as_integer(), Some(1_000_000_000));
}

#[test]
fn a_scenario_may_compute_its_options_and_order_the_arguments() {
    let options = r#"source("more/base.txt")
        maxExperiments <- .each * (2 +   # so many
            3); instances = paste0(file.path("..", "in"), 1:2)
        execDir = "arena"
        targetRunnerLauncher = "sh"
        targetRunner = "my runner"
        targetCmdline = "--in={instance} -m 'a \"b\"' {targetRunnerArgs} {bound}""#;
    let runner = r#"[ "$2 $3 $4 $5 $#" = '-m a "b" -x 3 5' ] && cat "${1#--in=}""#;
    let files =
        [("more/base.txt", ".each = 1e1"), ("my runner", runner), ("in1", "17"), ("in2", "17")];
    let (study, _, sandbox) = import(options, &files);
    assert_eq!(study["search"]["budget"].as_integer(), Some(50));
    assert!(sandbox.ok("play tuning/s.toml x=3").contains("17"));
}
