//! Lists that mix names, numbers and truth values, and lists that are long.

use std::collections::BTreeSet;
use std::time::Instant;

use serde_json::json;
use uphill_game::Value;
use uphill_tables::Table;

use crate::support::Sandbox;

/// Notes each request, and likes four threads best.
const SIMULATOR: &str = r#"while read -r line; do
    echo "$line" >> "$REQUESTS"
    id=${line#*: }
    case $line in *'"threads": 4'*) score=1 ;; *) score=0 ;; esac
    echo "{\"id\": ${id%%,*}, \"score\": $score}"
done"#;

fn served(rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let study = format!(
        "game = 'command'
         command = {{ serve = ['sh', 'sim.sh'], env.REQUESTS = {:?} }}
         validate = {{ holdout_games = 2, final_games = 4 }}
         {rest}",
        sandbox.path("requests")
    );
    sandbox.write("s.toml", study);
    sandbox.write("sim.sh", SIMULATOR);
    sandbox
}

#[test]
fn each_choice_keeps_its_kind_from_the_study_to_the_answer() {
    let sandbox = served(
        "tune.threads = { choices = ['auto', 1, 4, 0.5, 2.0, false], start = 'auto' }
         baseline.threads = 3
         [search]
         methods = ['climb', 'cmaes', 'race', 'random', 'table']
         table = 'rows.csv'
         games = 1
         budget = 20",
    );
    sandbox.write("rows.csv", "threads\nauto\n4.0\n2\nfalse\n");
    assert!(sandbox.ok("run s.toml --out out").contains("threads=4"));
    let requests = sandbox.read("requests");
    let sent = requests.lines().map(|line| line.rsplit(' ').next().unwrap().trim_end_matches('}'));
    assert_eq!(
        BTreeSet::from_iter(sent),
        ["\"auto\"", "0.5", "1", "2.0", "3", "4", "false"].into()
    );

    let rows = sandbox.rows("out", Table::Evaluations);
    let of = |method: &str| {
        let own = rows.iter().filter(|row| row["method"] == method.into());
        Vec::from_iter(own.map(|row| row["threads"].clone()))
    };
    assert_eq!(of("table"), ["auto".into(), 4.into(), 2.0.into(), Value::Bool(false)]);
    assert_eq!(BTreeSet::from_iter(of("climb")).len(), 6);
    assert_eq!(sandbox.answer("out")["settings"], json!({ "threads": 4 }));
    assert!(sandbox.read("out/report.html").contains("threads (false, 1, 4, 0.5, 2 or auto)"));

    for (words, sent) in [("out --answer", "4"), ("s.toml threads=auto", "\"auto\"")] {
        sandbox.ok(&format!("play {words}"));
        assert!(sandbox.read("requests").ends_with(&format!("\"threads\": {sent}}}}}\n")));
    }
    sandbox.uphill("run out/study.toml --out out").expect(0, "has finished already");
}

#[test]
fn conditions_and_arms_take_mixed_values() {
    let sandbox = served(
        "forbid = ['threads * 2 > 8', \"cache == 'off' and threads != 4\"]
         compare.cache = ['off', 10, 2]
         tune.threads.choices = ['auto', 1, 4, 8]
         tune.pin = { choices = [true, false], when = 'threads > 1' }
         tune.guess = { choices = [1, 2], when = \"threads in ['auto', 1]\" }
         search = { methods = ['random'], games = 1, budget = 20 }",
    );
    sandbox.ok("run s.toml --out out");
    let mut seen = Vec::new();
    for row in sandbox.rows("out", Table::Evaluations) {
        let is_four = row["threads"] == 4.into();
        assert_eq!((row.contains_key("pin"), row.contains_key("guess")), (is_four, !is_four));
        seen.push(format!("{}/{}", row["cache"], row["threads"]));
    }
    let expected = ["2/1", "2/4", "2/auto", "10/1", "10/4", "10/auto", "off/4"];
    assert_eq!(BTreeSet::from_iter(seen.iter().map(String::as_str)), expected.into());
    assert_eq!(sandbox.answer("out")["arm"], json!({ "cache": 2 }));
}

#[test]
fn a_mistake_in_a_mixed_list_is_named() {
    for (lines, words) in [
        ("tune.x.choices = ['auto', 1,\n'2']", "s.toml:5: tune.x.choices: beside values that"),
        ("tune.x.choices = ['auto', 1, 1.0]", "1 is listed twice"),
        ("tune.x = { choices = ['auto', 1], start = 2 }", "must be one of 1, auto"),
        ("tune.x.choices = ['auto', 1]\nbaseline.x = 'atuo'", "must be one of 1, auto"),
        ("tune.x.choices = ['auto', 1]\nforbid = \"x == 'atuo'\"", "must be one of 1, auto"),
        ("tune.x.choices = ['auto', 1]\nforbid = 'x == auto'", "text needs quotes"),
    ] {
        served(&format!("{lines}\nsearch.budget = 9")).uphill("check s.toml").expect(2, words);
    }
}

#[test]
fn ten_times_the_choices_take_nothing_like_a_hundred_times_as_long() {
    let seconds = |count: u32| {
        let names = Vec::from_iter((0..count).map(|number| format!("'c{number}'"))).join(",");
        let sandbox = served(&format!("tune.x.choices = [{names}]\nsearch.budget = 9"));
        let began = Instant::now();
        sandbox.ok("play s.toml");
        began.elapsed().as_secs_f64()
    };
    let (few, many) = (seconds(5_000), seconds(50_000));
    assert!(many < 30.0 * few + 2.0, "{few} s and {many} s");
}
