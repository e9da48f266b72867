//! Study files as people save them, and as they get them wrong.

use crate::support::{SMALL_STUDY, Sandbox};

#[test]
fn how_a_study_is_spelled_or_saved_changes_nothing() {
    let windows = format!("\u{feff}{}", SMALL_STUDY.replace('\n', "\r\n"));
    let reordered = "seed = 7.0\ngame = 'pacman'\nmaximize = 'score'\n\
        validate = { final_games = 130, holdout_games = 4 }\n\
        search = { games = 3, starts = 4, methods = ['random', 'climb'] }\n\
        set.ghosts = 'starter'\ncompare.metric = ['manhattan', 'path']\n\
        [tune.pill]\nmax = 4e1\nmin = 1.0\n[tune.power]\ninteger = true\nmin = 1.0\nmax = 0x190";
    let sandbox = Sandbox::with_study(&windows);
    sandbox.ok("run s.toml --out windows");
    sandbox.write("s.toml", SMALL_STUDY);
    sandbox.assert_as_undisturbed("windows");

    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", SMALL_STUDY.as_bytes()].concat();
    for same in [utf16, latin1, reordered.into(), sandbox.read("windows/study.toml").into()] {
        sandbox.write("same.toml", same);
        sandbox.uphill("run same.toml --out windows").expect(0, "has finished already");
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_nothing_is_written() {
    let ints = |count| (0..count).map(|int: u32| int.to_string()).collect::<Vec<_>>().join(",");
    let many_arms = format!("[compare]\npower = [{}]\npill = [{}]", ints(101), ints(100));
    let tuned = |rest: &str| format!("tune.pill = {{ min = 1, max = 9 }}\n{rest}");
    let cases: [(&str, &str); 29] = [
        ("sead = 1", "s.toml:2: sead: unknown key `sead`: did you mean `seed`?"),
        ("seed = -1", "s.toml:2: seed: expected a whole number that is not negative"),
        ("seed = 1\nseed = 2", "s.toml:3: duplicate key"),
        ("seed = 99999999999999999999", "fits in 64 bits"),
        ("seed = 9223372036854775808", "s.toml:2: expected a finite number that fits in 64 bits"),
        ("set.pill = 1e999", "s.toml:2: expected a finite number that fits in 64 bits, not 1e999"),
        (
            "[set]\n\npwoer = 1",
            "s.toml:4: set.pwoer: unknown setting `pwoer`: did you mean `power`?",
        ),
        (
            "[set]\nmetric = 'euclidian'",
            "s.toml:3: set.metric: unknown `metric` value `euclidian`: did you mean `euclidean`?",
        ),
        ("[set]\nmetric = path", "s.toml:3: "),
        ("[set]\npower = '5'", "`power` must be a number from -10000 to 10000, not the text \"5\""),
        ("[set]\npower = nan", "set.power: expected a finite number"),
        ("[set]\nradius = 2.5", "`radius` must be an integer from 0 to 250, not 2.5"),
        (
            "[set]\npill = 1\n[compare]\npill = [1]",
            "s.toml:5: compare.pill: this setting is named twice",
        ),
        ("[compare]\npill = []", "compare.pill: the list is empty"),
        ("[compare]\npill = [1,\n1.0]", "s.toml:4: compare.pill: 1 is listed twice"),
        ("[compare]\nmetric = 'path'", "compare.metric: expected a [list]"),
        (&many_arms, "this makes 10100 arms, and the limit is 10000"),
        ("[tune]\npill = { min = 2, max = 1 }", "s.toml:3: tune.pill: the range is empty"),
        ("[tune]\npill = { min = 1, mxa = 2 }", "tune.pill.mxa: unknown key `mxa`"),
        ("[tune]\npill = { min = 1, max = 20000 }", "tune.pill.max: `pill` must be a number from"),
        (
            "[tune]\npill = { min = 0.5, max = 2, integer = true }",
            "tune.pill.min: expected a whole number",
        ),
        ("[tune]\npill = { min = 1, max = 2, start = 3 }", "tune.pill.start: "),
        ("[tune]\npill = { min = 1, max = 2, step = 0 }", "tune.pill.step: "),
        (&tuned("search.methods = ['clmib']"), "did you mean `climb`?"),
        (&tuned("search.methods = ['random']"), "needs a `budget`"),
        (&tuned("search = { methods = ['random'], budget = 9 }"), "search.budget: "),
        (
            &tuned("search = { methods = ['climb', 'random'], starts = 5_000_001 }"),
            "the limit is 10000000",
        ),
        ("maximize = 'scroe'", "did you mean `score`?"),
        ("maximize = 'score'\nminimize = 'ticks'", "s.toml:3: minimize: "),
    ];
    let sandbox = Sandbox::new();
    let refuse = |study: &str, words: &str| {
        sandbox.write("s.toml", study);
        assert_eq!(sandbox.uphill("run s.toml").expect(2, words).stdout, "");
        assert_eq!(sandbox.list(""), ["s.toml"]);
    };
    for (rest, words) in cases {
        refuse(&format!("game = 'pacman'\n{rest}"), words);
    }
    refuse("", "`game` is missing");
    refuse("game\u{a0}= 'pacman'", "the character U+00A0");
    refuse("game = “pacman”", "the character U+201C");
    refuse(
        "\u{feff}\r\n\r\ngame = 'pakman'\r\n",
        "s.toml:3: game: unknown game `pakman`: did you mean `pacman`?",
    );
    refuse(&format!("game = 'pacman'\n#{}", "x".repeat(1 << 20)), "1 MiB");
    sandbox.uphill("run missing.toml").expect(2, "cannot read missing.toml");
}
