//! The tables through their writer and their reader.

use std::fs;
use std::path::Path;

use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use tempfile::{TempDir, tempdir};
use uphill_game::{Kind, Value};
use uphill_tables::*;

fn columns(names: &[&str], kind: Kind) -> Vec<Column> {
    names.iter().map(|&name| Column { name: name.into(), kind }).collect()
}

fn layout() -> Layout {
    Layout {
        game: "toy".into(),
        rules: 3,
        study: "game = \"toy\"\n".into(),
        compare: columns(&["fast"], Kind::Bool),
        tuned: columns(&["pill"], Kind::Real),
        outcomes: columns(&["score", "pills"], Kind::Int),
        ..Layout::default()
    }
}

/// Two arms with two picks each. A game's score is its row's number.
fn write_games(layout: &Layout, games: u64) -> TempDir {
    let dir = tempdir().unwrap();
    let mut writer = Writer::create(dir.path(), layout).unwrap();
    for row in 0..4 * games {
        let (method, pick) =
            [(None, Pick::Champion), (Some("climb"), Pick::TopScore)][(row / games % 2) as usize];
        let game = GameRow {
            arm: &[Value::Bool(row >= 2 * games)],
            method,
            pick,
            settings: &vec![Value::Real((row as f64).sqrt()); layout.tuned.len()],
            seed: row % games,
            outcomes: &[Value::Int(row as i64), Value::Int(7)],
        };
        writer.push(&game).unwrap();
    }
    writer.finish().unwrap();
    dir
}

fn footer(dir: &Path, table: Table) -> SerializedFileReader<fs::File> {
    SerializedFileReader::try_from(dir.join(table.file_name()).as_path()).unwrap()
}

fn listing(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn refusal(dir: &Path) -> String {
    let error = Tables::open(dir).err().expect("the folder is refused");
    assert!(error.is_bad_input());
    error.to_string()
}

#[test]
fn empty_tables_have_their_columns_and_their_layout() {
    let dir = write_games(&layout(), 0);
    let header = |table| {
        let file = footer(dir.path(), table);
        let columns = file.metadata().file_metadata().schema_descr().columns().iter();
        columns.map(|column| column.name()).collect::<Vec<_>>().join(" ")
    };
    let expected = [
        "fast method start iterations evaluations games start_pill best_pill start_score \
         best_score start_holdout best_holdout",
        "fast method start evaluation iteration pill seed games score sd",
        "fast method start round pill seed games score sd",
        "fast method pick pill seed score pills",
    ];
    assert_eq!(Table::ALL.map(header), expected);
    let tables = Tables::open(dir.path()).unwrap();
    assert_eq!(tables.layout(), &layout());
    assert_eq!(tables.groups(Table::Games).unwrap(), []);
}

#[test]
fn each_cell_of_a_search_lands_in_its_column() {
    let dir = tempdir().unwrap();
    let (arm, method, settings) = (&[true.into()], "climb", &[0.5.into()]);
    let (start, seed, games, score) = (1, 4, 5, 6.5);
    let mut writer = Writer::create(dir.path(), &layout()).unwrap();
    let search = StartRow {
        arm,
        method,
        start,
        iterations: 2,
        evaluations: 3,
        games,
        start_settings: settings,
        best_settings: &[0.75.into()],
        start_score: 6.0,
        best_score: 7.0,
        start_holdout: 8.0,
        best_holdout: 9.0,
    };
    writer.push(&search).unwrap();
    let (evaluation, iteration, sd) = (2, 3, None);
    let row = EvaluationRow {
        sheet: None,
        arm,
        method,
        start,
        evaluation,
        iteration,
        settings,
        seed,
        games,
        score,
        sd,
    };
    writer.push(&row).unwrap();
    let (round, sd) = (2, Some(7.5));
    writer
        .push(&PlayoffRow { arm, method, start, round, settings, seed, games, score, sd })
        .unwrap();
    writer.finish().unwrap();

    let tables = Tables::open(dir.path()).unwrap();
    let first_row = |table: Table| {
        let fields = table.fields(tables.layout());
        let batch = tables.cursor(table, &fields).read(0..1).next().unwrap().unwrap();
        let text = |&field| batch.value(field, 0).map_or("null".into(), |value| value.to_string());
        fields.iter().map(text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(first_row(Table::Starts), "true climb 1 2 3 5 0.5 0.75 6 7 8 9");
    assert_eq!(first_row(Table::Evaluations), "true climb 1 2 3 0.5 4 5 6.5 null");
    assert_eq!(first_row(Table::Playoff), "true climb 1 2 0.5 4 5 6.5 7.5");
}

#[test]
fn groups_are_found_within_batches_across_them_and_at_their_edges() {
    for games in [1, 5000, 8192] {
        let dir = write_games(&layout(), games);
        let group = |place: u64, fast: bool, method: Option<&str>, pick| Group {
            arm: vec![fast.into()],
            method: method.map(str::to_owned),
            pick: Some(pick),
            rows: place * games..(place + 1) * games,
        };
        let expected = [
            group(0, false, None, Pick::Champion),
            group(1, false, Some("climb"), Pick::TopScore),
            group(2, true, None, Pick::Champion),
            group(3, true, Some("climb"), Pick::TopScore),
        ];
        assert_eq!(Tables::open(dir.path()).unwrap().groups(Table::Games).unwrap(), expected);
    }
}

#[test]
fn a_cursor_reads_any_rows_in_any_order() {
    let tuned = (0..30).map(|index| Column { name: format!("x{index}"), kind: Kind::Real });
    let dir = write_games(&Layout { tuned: tuned.collect(), ..layout() }, 12_000);
    let edge = footer(dir.path(), Table::Games).metadata().row_group(0).num_rows() as u64;
    assert!(edge < 47_000, "there is more than one row group");
    let tables = Tables::open(dir.path()).unwrap();
    let mut cursor = tables.cursor(Table::Games, &[Field::Outcome(0), Field::Seed]);
    for rows in [5..20_000, 20_000..20_001, 7..7, edge..edge + 9, 3..4, edge - 9..edge + 9] {
        let batches = cursor.read(rows.clone()).map(Result::unwrap);
        let read = batches.flat_map(|batch| batch.reals(Field::Outcome(0)).into_owned());
        assert!(read.eq(rows.clone().map(|row| row as f64)), "{rows:?}");
    }
    assert!(cursor.read(47_999..48_001).last().unwrap().is_err());
}

#[test]
fn the_same_rows_give_the_same_bytes() {
    let [a, b] = [(); 2].map(|()| write_games(&layout(), 3000));
    let bytes =
        |dir: &TempDir| Table::ALL.map(|t| fs::read(dir.path().join(t.file_name())).unwrap());
    assert!(bytes(&a) == bytes(&b));
}

#[test]
fn a_row_that_does_not_fit_is_refused_and_the_old_tables_stay() {
    let dir = write_games(&layout(), 2);
    let before = listing(dir.path());
    let mut writer = Writer::create(dir.path(), &layout()).unwrap();
    let (arm, settings, outcomes) = (&["yes".into()], &[0.5.into()], &[1.into(), 2.into()]);
    let row = GameRow { arm, method: None, pick: Pick::Champion, settings, seed: 0, outcomes };
    let error = writer.push(&row).unwrap_err();
    assert!(!error.is_bad_input() && error.path.ends_with("games.parquet"));
    drop(writer);
    assert_eq!(listing(dir.path()), before);
    assert_eq!(Tables::open(dir.path()).unwrap().rows(Table::Games), 8);
}

#[test]
fn no_flipped_bit_changes_a_table_unnoticed() {
    let dir = write_games(&layout(), 2);
    let path = dir.path().join("games.parquet");
    let (good, sum) = (fs::read(&path).unwrap(), checksum(&path).unwrap());
    assert!(sum.is_some());
    let mut unchecked = 0;
    for at in 0..good.len() {
        let mut bytes = good.clone();
        bytes[at] ^= 1 << (at % 8);
        fs::write(&path, bytes).unwrap();
        match checksum(&path) {
            Ok(Some(_)) => panic!("a flip at {at} passed"),
            Ok(None) => unchecked += 1,
            Err(error) => assert!(matches!(error.problem, Problem::Altered)),
        }
    }
    // Only the way to the checksum is not covered by it: its key, and the footer's length.
    assert!(unchecked <= "uphill.checksum".len() + 2 + 4, "{unchecked}");
}

#[test]
fn a_setting_whose_name_is_taken_gets_another_heading() {
    let headings = |compare: &[&str], tuned: &[&str]| {
        let names = [compare, tuned].concat();
        let (compare, tuned) = (columns(compare, Kind::Int), columns(tuned, Kind::Int));
        let layout = Layout { compare, tuned, ..layout() }.with_unique_headings();
        Vec::from_iter(names.iter().map(|name| layout.heading(name))).join(" ")
    };
    assert_eq!(headings(&["level"], &["iterations", "phase"]), "level iterations phase");
    for name in ["seed", "score", "holdout", "pills", "round", "Method"] {
        assert_eq!(headings(&[], &["pill", name]), format!("pill setting_{name}"));
    }
    assert_eq!(headings(&["iterations"], &[]), "setting_iterations");
    assert_eq!(headings(&["best_pill"], &["pill"]), "best_pill setting_pill");
    assert_eq!(headings(&[], &["X", "x"]), "X setting_x");
    assert_eq!(headings(&["sd"], &["setting_sd"]), "setting_setting_sd setting_sd");
}

#[test]
fn a_missing_cut_or_mixed_table_is_named() {
    let dir = write_games(&layout(), 2);
    let games = dir.path().join("games.parquet");
    assert!(refusal(&dir.path().join("nowhere")).ends_with("nowhere: no such folder"));

    let bytes = fs::read(&games).unwrap();
    for length in [0, bytes.len() / 2] {
        fs::write(&games, &bytes[..length]).unwrap();
        assert!(refusal(dir.path()).contains("games.parquet: cut short"));
    }

    let other = write_games(&Layout { study: "seed = 2".into(), ..layout() }, 2);
    fs::copy(other.path().join("games.parquet"), &games).unwrap();
    assert!(refusal(dir.path()).contains("games.parquet: from another study"));

    fs::copy(dir.path().join("starts.parquet"), &games).unwrap();
    assert!(refusal(dir.path()).contains("games.parquet: not a table as uphill wrote it"));

    fs::remove_file(&games).unwrap();
    assert!(refusal(dir.path()).contains("games.parquet: this table is missing"));
}

#[test]
fn a_foreign_or_newer_table_is_named() {
    let dir = write_games(&layout(), 2);
    for (key, complaint) in [("pandas", "not a table as uphill"), ("uphill.format", "in format 2")]
    {
        let metadata = vec![KeyValue::new(key.into(), "2".to_owned())];
        let properties = WriterProperties::builder().set_key_value_metadata(Some(metadata)).build();
        let file = fs::File::create(dir.path().join("playoff.parquet")).unwrap();
        let schema = arrow_schema::Schema::empty().into();
        let writer = parquet::arrow::ArrowWriter::try_new(file, schema, Some(properties));
        writer.unwrap().close().unwrap();
        assert!(refusal(dir.path()).contains(&format!("playoff.parquet: {complaint}")));
    }
}
