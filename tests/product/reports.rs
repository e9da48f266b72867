//! The report and its plots: what is in them, and how they treat the folder.

use std::fs;

use uphill_game::{Direction, Kind, Objective, Value};
use uphill_tables::{Column, EvaluationRow, GameRow, Layout, Pick, StartRow, Writer};

use crate::support::{SMALL_STUDY, Sandbox};

const MARKUP: &str = "<script>alert(\"&\")</script>\u{1}";

/// Tables with more in them than a test has time to play, and markup in every name.
struct MadeUp {
    arms: u32,
    settings: u32,
    starts: u64,
    direction: Direction,
}

impl MadeUp {
    fn analyze(&self, sandbox: &Sandbox, dir: &str) -> String {
        fs::create_dir(sandbox.path(dir)).unwrap();
        let mut writer = Writer::create(&sandbox.path(dir), &self.layout()).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        for number in 0..self.arms {
            let arm = &[format!("{MARKUP} {number:02}").as_str().into()];
            let mut draw = || {
                let settings: Vec<_> =
                    (0..self.settings).map(|_| Value::Int(rng.i64(0..100))).collect();
                let mean = f64::from(number) + settings[0].as_real().unwrap() / 10.0;
                (settings, mean + 5.0 * rng.f64(), mean + rng.f64())
            };
            for (method, start) in
                ["climb", "random"].iter().flat_map(|it| (0..self.starts).map(move |n| (*it, n)))
            {
                let tried = [draw(), draw()];
                for (evaluation, (settings, score, _)) in (0..).zip(&tried) {
                    let (score, iteration, seed, games, sd, sheet) = (*score, 0, 0, 10, None, None);
                    let row = EvaluationRow {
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
                        sheet,
                    };
                    writer.push(&row).unwrap();
                }
                let [first, second] = &tried;
                let best = if self.direction.beats(second.1, first.1) { second } else { first };
                let row = StartRow {
                    arm,
                    method,
                    start,
                    iterations: start % 3,
                    evaluations: 2,
                    games: 20,
                    start_settings: &first.0,
                    best_settings: &best.0,
                    start_score: first.1,
                    best_score: best.1,
                    start_holdout: first.2,
                    best_holdout: best.2,
                };
                writer.push(&row).unwrap();
            }
            let (settings, method, pick) = (&draw().0, Some("climb"), Pick::Champion);
            for seed in 0..100 {
                let outcomes = &[draw().1.into()];
                writer.push(&GameRow { arm, method, pick, settings, seed, outcomes }).unwrap();
            }
        }
        writer.finish().unwrap();
        sandbox.ok(&format!("analyze {dir}"));
        sandbox.read(&format!("{dir}/report.html"))
    }

    fn layout(&self) -> Layout {
        let column = |name: &str, kind| Column { name: format!("{name}{MARKUP}"), kind };
        Layout {
            game: MARKUP.into(),
            rules: 1,
            study: "game = '<script>'\n".into(),
            compare: vec![column("map", Kind::Text)],
            tuned: (0..self.settings).map(|it| column(&format!("x{it}"), Kind::Int)).collect(),
            outcomes: vec![column("cost", Kind::Real)],
            objective: Objective { outcome: 0, direction: self.direction },
            ..Layout::default()
        }
    }
}

#[test]
fn a_hundred_thousand_starts_leave_room_for_the_pictures_within_three_megabytes() {
    let tables = MadeUp { arms: 6, settings: 2, starts: 8_400, direction: Direction::Maximize };
    let page = tables.analyze(&Sandbox::new(), "many");
    assert!(page.contains("id=\"luck\"") && page.len() < 1_500_000, "{} bytes", page.len());
}

#[test]
fn many_arms_and_settings_fit_and_their_names_stay_text() {
    let sandbox = Sandbox::new();
    let tables = MadeUp { arms: 50, settings: 30, starts: 70, direction: Direction::Minimize };
    let page = tables.analyze(&sandbox, "wide");
    assert!(page.len() < 1_500_000, "{} bytes", page.len());
    for words in ["Lowest mean", "leading 6 of 50 arms", "12 of 30 settings", "&lt;script&gt;"] {
        assert!(page.contains(words), "{words}");
    }
    let plots =
        sandbox.list("wide/plots").into_iter().map(|it| sandbox.read(&format!("wide/plots/{it}")));
    for text in plots.chain([page]) {
        assert!(!["<script", "\u{1}", "NaN"].iter().any(|it| text.contains(it)));
    }
    // The one setting that does anything has the first panel.
    let effects = sandbox.read("wide/plots/effects.svg");
    assert!(
        effects
            .split_once("class=\"x-label\"")
            .unwrap()
            .1
            .split_once('>')
            .unwrap()
            .1
            .starts_with("x0&lt;")
    );
}

#[test]
fn a_study_that_tunes_nothing_has_only_the_final() {
    let sandbox = Sandbox::with_study(
        "game = 'pacman'\ncompare.ghosts = ['legacy', 'aggressive']\nvalidate.final_games = 40",
    );
    sandbox.ok("run s.toml --out out");
    assert_eq!(
        sandbox.list("out/plots"),
        ["final-boxes.svg", "final-density.svg", "final-histogram.svg", "final-means.svg"]
    );
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Comparing 2 arms") && !page.contains("earch"));
}

#[test]
fn analyze_embeds_the_pictures_that_it_finds_and_needs_none() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    sandbox.uphill("run s.toml --out out").expect(0, "the report is out/report.html");
    let page = sandbox.read("out/report.html");
    assert!(page.contains("data:image/gif;base64,R0lGOD") && page.contains("Where she died"));

    fs::remove_file(sandbox.path("out/report.html")).unwrap();
    sandbox.ok("analyze out");
    assert!(sandbox.read("out/report.html") == page);

    fs::remove_dir_all(sandbox.path("out/pictures")).unwrap();
    sandbox.ok("analyze out");
    let bare = sandbox.read("out/report.html");
    assert!(bare.contains("id=\"best-so-far\"") && !bare.contains("<img"));

    sandbox.ok("run s.toml --out out");
    assert!(sandbox.read("out/report.html") == page);
}

#[test]
fn only_our_own_files_are_replaced_swept_or_removed() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    fs::create_dir_all(sandbox.path("out/plots")).unwrap();
    sandbox.write("out/report.html", "mine");
    sandbox.uphill("run s.toml --out out").expect(2, "report.html");
    fs::rename(sandbox.path("out/report.html"), sandbox.path("out/plots/effects.svg")).unwrap();
    sandbox.uphill("run s.toml --out out").expect(0, "to spare your own out/plots/effects.svg");

    let ours = sandbox.read("out/plots/held-out.svg");
    let edited = ours.replace("Mean score", "Points");
    sandbox.write("out/plots/held-out.svg", &edited);
    sandbox.write("out/plots/copy.svg", &ours);
    let crashed = ["out", "out/plots"].map(|dir| format!("{dir}/.uphill-unfinished-a1B2c3"));
    crashed.iter().for_each(|name| sandbox.write(name, "<sv"));
    sandbox.ok("analyze out");
    assert!(crashed.iter().all(|name| !sandbox.path(name).exists()));

    sandbox.write("s.toml", SMALL_STUDY.replace("starts = 4", "starts = 5"));
    fs::remove_file(sandbox.path("out/ticket")).unwrap();
    let before = (sandbox.read("out/report.html"), sandbox.list("out/plots"));
    drop(sandbox.coordinator("out"));
    assert!((sandbox.read("out/report.html"), sandbox.list("out/plots")) == before);

    sandbox.ok("analyze out");
    assert!(sandbox.read("out/partial/report.html").contains("This study has not finished"));
    sandbox.ok("run s.toml --out out");
    let kept =
        ["copy", "effects", "held-out"].map(|it| sandbox.read(&format!("out/plots/{it}.svg")));
    assert!(kept == [&*ours, "mine", &*edited] && sandbox.path("out/plots/luck.svg").exists());
}
