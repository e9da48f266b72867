//! `uphill import irace`, with a runner that checks how it is called.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use uphill_game::Value;
use uphill_tables::Table;

use crate::support::{Sandbox, real};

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
    let sandbox = Sandbox::new();
    for (name, text) in [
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
    ] {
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
        assert!(width <= 7.0 || row["method_"] == "fast".into());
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
        ("scenario.txt:12", "capping = TRUE", "`capping` cannot"),
        ("scenario.txt:12", "source('more.R')", "R code"),
        ("scenario.txt:12", "maxExperiment = 5", "did you mean `maxExperiments`?"),
        ("scenario.txt:12", "parameterFile = 'gone.txt'", "there is no file"),
        ("parameters.txt:7", "x \"\" r (0, \"width + 1\")", "cannot be carried over"),
        ("parameters.txt:7", "x \"\" r (0, 1) | is.na(width)", "no functions"),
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
