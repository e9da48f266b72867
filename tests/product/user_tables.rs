//! The method `table`: a user's own file of settings, as people save it and get it wrong.

use std::fs;

use uphill_game::Value;
use uphill_tables::Table;

use crate::support::Sandbox;

const STUDY: &str = "game = 'pacman'
tune.power = { min = 1, max = 4000, integer = true }
tune.pill = { min = 0, max = 4000 }
tune.metric.choices = ['path', 'manhattan']
search = { table = 'sets.csv', games = 2 }
validate = { holdout_games = 2, final_games = 5 }
";

const CLEAN: &str = "id,power,pill,metric,score,note
007,100,2.5,path,0.25,\"a, b\"
8,1000,1.125,manhattan,3,
9,30,12,path,,é
";

fn sandbox(table: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with_study(STUDY);
    sandbox.write("sets.csv", table);
    sandbox
}

#[test]
fn each_row_is_evaluated_and_keeps_its_other_columns() {
    let sandbox = sandbox(CLEAN);
    sandbox.write("s.toml", STUDY.replace("table =", "methods = ['table', 'random'], table ="));
    let coordinator = sandbox.coordinator("out");
    // The worker is not given the file.
    fs::remove_file(sandbox.path("sets.csv")).unwrap();
    sandbox.ok("worker out/ticket");
    coordinator.wait().expect(0, "");

    let rows = sandbox.rows("out", Table::Evaluations);
    let columns = ["method", "id", "power", "pill", "metric", "table_score", "note"];
    let shown =
        |row: usize| columns.map(|it| rows[row].get(it).map(Value::to_string).unwrap_or_default());
    assert_eq!(rows.len(), 6, "`random` gets the table's games");
    assert_eq!(shown(3), ["table", "007", "100", "2.5", "path", "0.25", "a, b"]);
    assert_eq!(shown(4), ["table", "8", "1000", "1.125", "manhattan", "3", ""]);
    assert_eq!(shown(5), ["table", "9", "30", "12", "path", "", "é"]);
    assert_eq!((&rows[4]["table_score"], rows[0].get("id")), (&Value::Real(3.0), None));

    sandbox.ok("run out/study.toml --out again");
    sandbox.assert_same_tables("out", "again");
}

#[test]
fn how_a_table_is_saved_changes_nothing_but_a_changed_value_is_refused() {
    let sandbox = sandbox(CLEAN);
    sandbox.ok("run s.toml --out out");
    let german = "\u{feff}Weights, second try;;;;;\r\n\r\nPill;METRIC;note;id;score; Power \r\n\
        2,5;path;a, b;007;0,25;100\r\n;;;;;\r\n1,125;manhattan;;8;3;1000\r\n12;path;é;9;;30,0\r\n";
    let tabs = format!("\u{feff}{}", german[3..].replace(';', "\t"));
    let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for same in [german.into(), utf16, CLEAN.replace('\n', ",,\r").into()] {
        sandbox.write("sets.csv", same);
        sandbox.uphill("run s.toml --out out").expect(0, "has finished already");
    }
    sandbox.write("sets.csv", CLEAN.replace("2.5", "2.6"));
    sandbox.uphill("run s.toml --out out").expect(2, "the table's contents have changed");

    sandbox.write("sets.csv", CLEAN.replace(",0.25", ",\u{2212}0.25"));
    sandbox.ok("run s.toml --out minus");
    assert_eq!(sandbox.rows("minus", Table::Evaluations)[0]["table_score"], Value::Real(-0.25));
}

#[test]
fn a_table_in_doubt_is_refused_with_the_cause() {
    let cases: [(&[u8], &str); 14] = [
        (b"", "sets.csv: the file is empty"),
        (b"power,pill,metric\n", "no rows under the header"),
        (b"pwoer,pill,metric\n1,1,path", "no column is named `power`"),
        (b"power,pill,metric,Pill\n1,1,path,2", "columns 2 and 4 are both `Pill`"),
        (b"power,pill,metric,radius\n1,1,path,2", "`radius` is not under [tune]"),
        (b"power,pill,metric\r\n1,1,path\r\n\r\n1,,path", "line 4: `pill` is empty"),
        (b"power,metric,pill\n1,path,2,5", "line 2: this row has 4 cells"),
        (b"power,pill,metric\n1.5,1,path", "line 2: `power` must be a whole number from 1 to"),
        (b"power;pill;metric\n1;2;path\n1;1.250;path", "line 3: `1.250` may have a decimal"),
        (b"power,pill,metric\n\"2,000\",1.5,path", "line 2: `2,000` may have a decimal"),
        (b"power,pill,metric,id\n1,1,path,caf\xe9", "line 2: this is not UTF-8"),
        (b"power,pill,metric\n\"2,500\",1,path", "thousands separators, not `2,500`"),
        (b"PK\x03\x04\x14\0\x06\0", "neither text nor Parquet"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
    ];
    for (table, words) in cases {
        let sandbox = sandbox(table);
        sandbox.uphill("run s.toml").expect(2, words);
        assert_eq!(sandbox.list(""), ["s.toml", "sets.csv"]);
    }
    let sandbox = sandbox(CLEAN);
    sandbox.write("s.toml", STUDY.replace("table =", "budget = 5, table ="));
    sandbox.uphill("run s.toml").expect(0, "6 games, which is over the `budget` of 5");
}
