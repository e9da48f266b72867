//! What the study did, as a paragraph for a paper. Every figure in it comes from the tables.

use std::collections::{BTreeMap, BTreeSet};

use uphill_analysis::{Family, Scope, TestKind, numbers, words};
use uphill_game::Direction;
use uphill_study::Tune;
use uphill_tables::{Column, MethodNote, Table};

use super::clipped;
use crate::subject::Subject;

/// A longer list is cut short.
const MOST_LISTED: usize = 12;

pub fn paragraph(subject: &Subject) -> String {
    let parts = [arms(subject), searches(subject), holdout(subject), finals(subject)];
    let mut sentences = vec![aim(subject)];
    sentences.extend(parts.into_iter().flatten());
    sentences.extend(caveats(subject));
    if let Some(tests) = tests(subject) {
        sentences.push(tests);
    }
    if subject.summary.partial {
        sentences.push("The study was stopped before its end.".to_owned());
    }
    sentences.join(" ")
}

fn aim(subject: &Subject) -> String {
    let (layout, outcome) = (subject.tables.layout(), subject.outcome());
    let (game, version) = (subject.game(), env!("CARGO_PKG_VERSION"));
    let rules =
        if layout.open_outcomes { "" } else { &format!("rules version {}, ", layout.rules) };
    let tool = format!("uphill {version} ({rules}seed {})", subject.study.seed.unwrap_or(0));
    if layout.tuned.is_empty() {
        return format!("We measured the mean {outcome} in {game} with {tool}.");
    }
    let setting = |Column { name, .. }: &Column| match subject.study.tune.get(name).and_then(values)
    {
        Some(values) => format!("{} ({values})", words::plain(name)),
        None => words::plain(name),
    };
    let verb = if subject.direction() == Direction::Maximize { "maximise" } else { "minimise" };
    let settings = list(layout.tuned.iter().map(setting), "and");
    format!("We tuned {settings} to {verb} the mean {outcome} in {game}, with {tool}.")
}

/// The values that a tuned setting could take, if the study gives them.
fn values(range: &Tune) -> Option<String> {
    if let Some([min, max]) = range.ends() {
        let log = if range.log == Some(true) { ", on a log scale" } else { "" };
        let step = range.step.as_ref().filter(|_| range.grid == Some(true));
        let steps = step.map(|step| format!(" in steps of {step}")).unwrap_or_default();
        return Some(format!("{} to {}{steps}{log}", numbers::round(min), numbers::round(max)));
    }
    let choices = list(range.choices.iter().flatten().map(|it| clipped(&it.to_string())), "or");
    if choices.is_empty() { None } else { Some(choices) }
}

fn arms(subject: &Subject) -> Option<String> {
    if subject.arms.len() < 2 {
        return None;
    }
    let key = |(place, Column { name, .. }): (usize, &Column)| {
        let values: BTreeSet<_> = subject.arms.iter().map(|arm| &arm[place].1).collect();
        let values = list(values.into_iter().map(|value| clipped(&value.to_string())), "and");
        format!("{} ({values})", words::plain(name))
    };
    let keys = subject.tables.layout().compare.iter().enumerate().map(key);
    let each = if keys.len() > 1 { "combination" } else { "value" };
    let count = numbers::count(subject.arms.len() as u64);
    Some(format!("There were {count} arms, one for each {each} of {}.", list(keys, "and")))
}

fn searches(subject: &Subject) -> Option<String> {
    let all = &subject.summary.searches;
    let starts = all.iter().map(|searches| searches.starts).max()?;
    let about = if all.iter().all(|searches| searches.starts == starts) { "" } else { "up to " };
    let searches = match starts {
        1 => "one search".to_owned(),
        _ => format!("{} independent searches", numbers::count(starts)),
    };
    let notes: Vec<_> = subject.methods.iter().map(|name| method_note(subject, name)).collect();
    let methods = notes.iter().map(|note| {
        let theirs = || all.iter().filter(|searches| searches.method == note.name);
        let games = theirs().map(|it| it.games).sum::<u64>() as f64;
        let mean = games / theirs().map(|it| it.starts).sum::<u64>() as f64;
        let on_average = if theirs().count() > 1 || starts > 1 { " on average" } else { "" };
        let games = numbers::count(mean.round() as u64);
        format!("{} ({games} games{on_average})", words::plain(&note.description))
    });
    let each = if notes.len() > 1 { "each of " } else { "" };
    let place = if subject.arms.len() > 1 { "In each arm we" } else { "We" };

    let mut sentences =
        vec![format!("{place} ran {about}{searches} by {each}{}.", list(methods, "and"))];
    sentences.extend(evaluation_sizes(&notes));
    if let Some(budget) = subject.study.search.budget {
        sentences.push(format!("The budget was {} games a search.", numbers::count(budget)));
    }
    sentences.extend(notes.iter().filter_map(|note| note.remark.as_deref()).map(words::plain));
    Some(sentences.join(" "))
}

/// What the tables say of a method, or else only its name.
fn method_note(subject: &Subject, name: &str) -> MethodNote {
    let found = subject.tables.layout().methods.iter().find(|note| note.name == name);
    found.cloned().unwrap_or_else(|| MethodNote {
        name: name.to_owned(),
        description: format!("uphill's {name} method"),
        games_per_evaluation: None,
        remark: None,
    })
}

/// A sentence for each size of evaluation, which names its methods unless it holds for all.
fn evaluation_sizes(notes: &[MethodNote]) -> Vec<String> {
    let mut by_size = BTreeMap::<u64, Vec<String>>::new();
    for note in notes {
        if let Some(games) = note.games_per_evaluation {
            by_size.entry(games).or_default().push(words::plain(&note.description));
        }
    }
    let sentence = |(games, methods): (u64, Vec<String>)| {
        let games = words::counted(games, "game", "games");
        if methods.len() == notes.len() {
            format!("An evaluation was the mean of {games}.")
        } else {
            format!(
                "In {}, an evaluation was the mean of {games}.",
                list(methods.into_iter(), "and")
            )
        }
    };
    by_size.into_iter().map(sentence).collect()
}

fn holdout(subject: &Subject) -> Option<String> {
    let games =
        words::counted(subject.study.validate.holdout_games?, "held-out game", "held-out games");
    let place = if subject.summary.scope == Scope::Games { "" } else { " of the tuning instances" };
    let common =
        if subject.tables.layout().has_holdout { ", the same for every search" } else { "" };
    let playoff = if subject.tables.rows(Table::Playoff) > 0 {
        " The best results by that score met in a playoff on further games, in which the weaker \
         half dropped out each round, and the winner was the champion."
    } else {
        ""
    };
    Some(format!(
        "Because a search's best score is biased by its selection, each search's start and result \
         were scored again on {games}{place}{common}.{playoff}"
    ))
}

fn finals(subject: &Subject) -> Option<String> {
    let summary = subject.summary;
    let games = words::counted(summary.champions.first()?.games(), "game", "games");
    Some(if !subject.methods.is_empty() {
        format!(
            "Reported means are over {games} on seeds that no search played, with the same ones \
             for all settings{}.",
            if summary.baselines.is_empty() { "" } else { ", the baseline included" },
        )
    } else if summary.champions.len() == 1 {
        format!("We played {games}, each from its own seed.")
    } else {
        format!("Every arm played the same {games}, each from its own seed.")
    })
}

fn caveats(subject: &Subject) -> Vec<String> {
    let summary = subject.summary;
    let mut sentences = Vec::new();
    if !summary.final_files.is_empty() {
        let paths = list(summary.final_files.iter().cloned(), "and");
        sentences.push(format!("Those games were on files that no search saw ({paths})."));
    }
    if let Some(share) = subject.study.validate.holdout_share.filter(|share| *share > 0.0) {
        let share = numbers::percent(share);
        sentences
            .push(format!("They were on a random {share} of the instances, which no search saw."));
    }
    match summary.scope {
        Scope::TuningInstances => sentences.push(
            "They were on the tuning instances, so we draw no conclusion from them.".to_owned(),
        ),
        Scope::TheseInstances => {
            sentences.push("The results hold for those instances alone.".to_owned())
        }
        Scope::Games | Scope::FreshInstances => {}
    }
    if summary.by_instance
        && summary.scope != Scope::TuningInstances
        && let Some(leader) = summary.champions.first()
    {
        let count = words::counted(leader.scores.n(), "instance", "instances");
        sentences.push(format!("Their intervals and tests take one mean for each of {count}."));
    }
    if summary.failed_games > 0 {
        let games = words::counted(summary.failed_games, "game", "games");
        let score = if summary.flattering_stand_ins {
            "a score worse than any real one"
        } else {
            "a fixed score"
        };
        sentences.push(format!("In all, {games} failed and got {score}."));
    }
    if !summary.accepted_changes.is_empty() {
        sentences.push("The simulator was changed while the study ran.".to_owned());
    }
    sentences
}

fn tests(subject: &Subject) -> Option<String> {
    let made = |family, kind| {
        let mut tests = subject.summary.tests.iter().filter(|test| test.family == family);
        tests.any(|test| test.outcome.is_ok_and(|statistics| statistics.kind == kind))
    };
    let unit = if subject.summary.by_instance { "instance" } else { "seed" };
    let paired = format!("final scores with a t test paired by {unit}");
    let kinds = [
        (Family::HoldoutScore, TestKind::Welch, "methods with Welch's t test"),
        (Family::Arms, TestKind::Welch, "arms with Welch's t test on held-out scores"),
        (Family::HoldoutGain, TestKind::Paired, "results and their starts with a paired t test"),
        (Family::Final, TestKind::Paired, &paired),
        (Family::Final, TestKind::Welch, "final scores on different instances with Welch's t test"),
        (Family::Final, TestKind::Mcnemar, "final rates with McNemar's exact test"),
        (Family::Final, TestKind::Sign, "final scores with a sign test"),
    ];
    let used: Vec<_> = kinds.into_iter().filter(|&(family, kind, _)| made(family, kind)).collect();
    if used.is_empty() {
        return None;
    }
    let mut text = format!("We compared {}.", list(used.iter().map(|it| it.2.to_owned()), "and"));
    if subject.tables.layout().has_holdout && used[0].0 != Family::Final {
        text += " Tests of held-out scores took both the searches and their games as random.";
    }
    Some(
        text + " Tests were two-sided, at the 5% level after a Bonferroni correction within each family. Intervals \
           are 95% and corrected likewise, and in the final they allow for skew by a cautious form of Hall's transformation.",
    )
}

/// Such as "a, b and c".
fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.collect();
    if items.len() > MOST_LISTED + 1 {
        let others = items.split_off(MOST_LISTED).len();
        items.push(format!("{} others", numbers::count(others as u64)));
    }
    words::joined(&items, conjunction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_evaluations_size_names_its_methods_unless_all_share_it() {
        let said = |sizes: [Option<u64>; 3]| {
            let note = |(name, games_per_evaluation): (&str, _)| MethodNote {
                name: name.into(),
                description: name.to_uppercase(),
                games_per_evaluation,
                remark: None,
            };
            let notes: Vec<_> = ["a", "b", "c"].into_iter().zip(sizes).map(note).collect();
            evaluation_sizes(&notes)
        };
        assert!(said([None; 3]).is_empty());
        assert_eq!(said([Some(10); 3]), ["An evaluation was the mean of 10 games."]);
        assert_eq!(
            said([Some(10), None, Some(10)]),
            ["In A and C, an evaluation was the mean of 10 games."]
        );
        assert_eq!(
            said([Some(10), Some(1), None])[0],
            "In B, an evaluation was the mean of 1 game."
        );
    }
}
