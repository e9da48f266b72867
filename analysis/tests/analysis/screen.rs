//! The summary as it reads on a terminal.

use uphill_analysis::analyze;
use uphill_game::{Direction, Value};
use uphill_tables::Layout;

use crate::toy::Toy;

fn screen(toy: Toy) -> String {
    analyze(toy.write().path()).unwrap().to_string()
}

#[track_caller]
fn assert_says(screen: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(screen.contains(phrase), "no {phrase:?} in\n{screen}");
    }
}

#[test]
fn a_study_shaped_like_the_thesis() {
    let screen = screen(Toy::default());
    assert!(screen.lines().eq(include_str!("screen.txt").lines()), "{screen}");
}

#[test]
fn any_study_fits_about_one_screen() {
    let long_names = ["a", "b"].map(|letter| Value::from(&*letter.repeat(150))).into();
    for toy in [
        Toy { starts: 5, games: 5, ..Toy::with_arms(50) },
        Toy { starts: 2, games: 2, methods: vec![], ..Toy::with_arms(10_000) },
        Toy { starts: 1, games: 1, settings: 1000, ..Toy::default() },
        Toy { arms: long_names, methods: vec![], ..Toy::default() },
        Toy { noise: 0.0, ..Toy::default() },
    ] {
        let screen = screen(toy);
        assert!(screen.lines().count() <= 66, "{screen}");
        assert!(screen.lines().all(|line| line.chars().count() <= 100), "{screen}");
        assert!(!screen.contains("NaN") && !screen.contains("inf"), "{screen}");
    }
}

#[test]
fn what_has_no_room_is_pointed_to() {
    let screen = screen(Toy { starts: 5, games: 50, ..Toy::with_arms(50) });
    assert_says(&screen, &["\n\nmetric=49 x0=49", "and 42 more in summary.json", "49 of 49"]);
}

#[test]
fn lower_is_better_when_minimising() {
    let screen = screen(Toy { direction: Direction::Minimize, ..Toy::default() });
    assert!(
        screen.starts_with("Use the settings below.\nLowest mean points in toy: 708 "),
        "{screen}"
    );
    assert_says(&screen, &["euclidean's champion is 984 below manhattan's", "climb: yes, by 286"]);
    assert!(!screen.contains("above") && !screen.contains("worse"), "{screen}");
}

#[test]
fn a_lead_that_is_not_clear_comes_with_a_warning() {
    let warning = "may be chance";
    assert_says(&screen(Toy { noise: 9000.0, games: 10, ..Toy::default() }), &[warning]);
    assert!(!screen(Toy { noise: 1.0, ..Toy::default() }).contains(warning));
}

#[test]
fn a_plain_evaluation_leaves_out_what_does_not_apply() {
    let expected = "\
Mean points in toy: 1,321 (95% interval 1,301 to 1,341).

The final: these settings on 500 fresh games
   mean    95% interval   sd    n
  1,321  1,301 to 1,341  228  500
";
    assert_eq!(screen(Toy { arms: vec![], methods: vec![], ..Toy::default() }), expected);
}

#[test]
fn a_stopped_study_says_so_first() {
    let screen = screen(Toy { partial: true, games: 0, ..Toy::default() });
    assert!(screen.starts_with("PARTIAL"));
    assert_says(&screen, &["No final games", "The searches"]);
}

#[test]
fn control_characters_are_spelled_out() {
    let arms = ["\x1b[2J", "two\nlines\u{202e}", "é\u{9b}"].map(Value::from).into();
    let screen = screen(Toy { arms, methods: vec!["\x07"], ..Toy::default() });
    assert_says(&screen, &[r"\u{1b}[2J", r"two\nlines\u{202e}", r"é\u{9b}", r"\u{7}"]);
    assert!(!screen.replace('\n', "").contains(char::is_control));
}

#[test]
fn failed_games_point_to_the_trials_only_if_there_are_any() {
    let toy = Toy { starts: 2, games: 2, ..Toy::default() };
    for has_trials in [false, true] {
        let dir = toy.write_as(Layout { failed_games: 3, has_trials, ..toy.layout() });
        let screen = analyze(dir.path()).unwrap().to_string();
        assert_says(&screen, &["FAILED: 3 games gave no score and got a stand-in"]);
        assert_eq!(screen.contains("trials.parquet"), has_trials);
    }
}
