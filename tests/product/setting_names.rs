//! Settings with the names of the tables' own columns, and of each game's own placeholders.

use serde_json::json;
use uphill_tables::Table;

use crate::support::{Sandbox, real};

#[test]
fn a_setting_may_have_any_name_in_any_section() {
    let formula = "{setting_seed} + {score} + {round} + {method} + {setting_instance} + {failed} \
        + {holdout} + {seed} % 2 / 4";
    let sandbox = Sandbox::with_formula(
        formula,
        "set.instance = 1000
         compare.method = [100, 200]
         tune.seed.choices = [1, 2]
         tune.score.choices = [10, 20]
         tune.round.choices = [0]
         tune.failed.choices = [0]
         tune.holdout.choices = [0]
         baseline = { seed = 1, score = 10, round = 0, failed = 0, holdout = 0 }
         search = { methods = ['climb', 'table'], table = 'rows.csv', games = 2, starts = 2 }",
    );
    sandbox.write("rows.csv", "seed,score,round,failed,holdout\n2,10,0,0,0\n");
    sandbox.ok("run s.toml --out out");

    for table in [Table::Games, Table::Trials] {
        for row in sandbox.rows("out", table) {
            let settings =
                ["seed", "score", "method"].map(|it| real(&row, &format!("setting_{it}")));
            let noise = real(&row, "seed") % 2.0 / 4.0;
            assert_eq!(real(&row, "score"), 1000.0 + settings.iter().sum::<f64>() + noise);
            assert_eq!((&row["failed"], &row["setting_failed"]), (&false.into(), &0.into()));
        }
    }
    let start = &sandbox.rows("out", Table::Starts)[0];
    assert_eq!((&start["method"], real(start, "best_setting_score")), (&"climb".into(), 20.0));
    assert_eq!((real(start, "best_score"), real(start, "best_setting_holdout")), (1122.125, 0.0));
    assert!(sandbox.rows("out", Table::Playoff)[0].contains_key("setting_round"));

    let answer = sandbox.answer("out");
    assert_eq!(answer["arm"], json!({ "method": 200 }));
    let settings = json!({ "failed": 0, "holdout": 0, "round": 0, "score": 20, "seed": 2 });
    assert_eq!(answer["settings"], settings);
    assert!(sandbox.ok("play out --answer --seed 1").contains("1222.25"));
    assert!(sandbox.ok("play s.toml seed=5 --seed 1").contains("1115.25"));
}

#[test]
fn a_table_with_a_runs_headings_has_its_settings_under_those() {
    let study = "tune.score = { min = 0, max = 99 }\nsearch = { table = 'rows.csv', games = 1 }";
    let sandbox = Sandbox::with_formula("2 * {score}", study);
    sandbox.write("rows.csv", "score,setting_score\n14,7\n");
    sandbox.ok("run s.toml --out out");
    let row = &sandbox.rows("out", Table::Evaluations)[0];
    assert_eq!(
        ["setting_score", "score", "table_score"].map(|it| real(row, it)),
        [7.0, 14.0, 14.0]
    );
    sandbox.uphill("run out/study.toml --out out").expect(0, "has finished already");
}
