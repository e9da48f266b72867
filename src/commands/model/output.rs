//! What `uphill model` prints.

use std::io;

use uphill_analysis::numbers::{count, p_value};
use uphill_analysis::words::{counted, plain};
use uphill_player::{Duel, Feature, Likeness, Marks, Scorecard, Verdict, Weights};

use super::{Predictor, Recorded};
use crate::terminal::{self, columns, print_table};

pub fn print(recorded: &[Recorded], predictors: &[Predictor], fitted: &Weights) -> io::Result<()> {
    let games: Vec<_> = recorded.iter().map(|game| &*game.moves).collect();
    let card = |predictor: &Predictor| {
        Scorecard::of(games.iter().copied(), |place, it| predictor.predict(place, it))
    };
    let cards: Vec<_> = predictors.iter().map(card).collect();
    terminal::print(format_args!(
        "{}: {}, {} at junctions\n\n",
        counted(recorded.len() as u64, "recording", "recordings"),
        counted(cards[0].all.moves, "move", "moves"),
        count(cards[0].junctions.moves),
    ))?;
    let rows = predictors.iter().zip(&cards).map(|(predictor, card)| {
        let marks = [&card.all, &card.junctions].into_iter().flat_map(cells);
        [predictor.name().to_owned()].into_iter().chain(marks).collect()
    });
    let header = ["predictor", "all moves", "run", "longest", "junctions", "run", "longest"];
    print_table(&columns(header, rows))?;

    let weights = Feature::ALL.map(|it| format!("{}={}", it.setting().name, fitted.0[it]));
    terminal::print(format_args!(
        "\nA run is of right predictions: its mean length ± the standard deviation.\n\
         `fitted` predicts each half of the moves by weights that were fitted to the other half.\n\
         Fitted to all:\n  {}\n\n{}",
        weights.join(" "),
        evidence(&Likeness::of(&games)),
    ))?;
    if recorded.len() > 1 {
        terminal::print("\n")?;
        let header = ["recording", "moves", "keep going", "fitted", "style"];
        print_table(&columns(header, recorded.iter().map(|game| row(game, predictors))))?;
    }
    Ok(())
}

fn cells(marks: &Marks) -> [String; 3] {
    let sd = marks.runs.sd().map(|sd| format!(" ± {sd:.2}")).unwrap_or_default();
    [accuracy(marks), format!("{:.2}{sd}", marks.mean_run()), count(marks.longest_run)]
}

fn accuracy(marks: &Marks) -> String {
    if marks.moves == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * marks.accuracy()) }
}

fn row(game: &Recorded, predictors: &[Predictor]) -> Vec<String> {
    let shown = predictors.iter().filter(|it| !matches!(it, Predictor::Fixed(..)));
    let scores = shown.map(|predictor| {
        accuracy(&Scorecard::of([&*game.moves], |place, it| predictor.predict(place, it)).all)
    });
    let start = [plain(&game.name), count(game.moves.len() as u64)];
    start.into_iter().chain(scores).chain([verdict(&Likeness::of(&[&game.moves]))]).collect()
}

fn verdict(likeness: &Likeness) -> String {
    let nearest = likeness.nearest.name();
    match likeness.verdict {
        Verdict::Sure => format!("{nearest}, clearly"),
        Verdict::Close => {
            let close = likeness.rivals.iter().filter(|(_, duel)| !duel.is_clear());
            let close: Vec<_> = close.map(|(rival, _)| rival.name()).collect();
            format!("{nearest}, but it could be {}", close.join(" or "))
        }
        Verdict::TooShort => format!("too short to tell (nearest: {nearest})"),
        Verdict::FitsNone => format!("none fits (nearest: {nearest})"),
    }
}

fn evidence(likeness: &Likeness) -> String {
    let line = |rival: &str, duel: Duel| {
        let (won, lost, p) = (count(duel.won), count(duel.lost), p_value(duel.p_value()));
        format!("  than {rival} in {won}, and worse in {lost} ({p})\n")
    };
    let rivals = likeness.rivals.map(|(rival, duel)| line(rival.name(), duel));
    format!(
        "Style: {}.\nBy stretches of {} moves, {} predicts better\n{}{}",
        verdict(likeness),
        Likeness::STRETCH,
        likeness.nearest.name(),
        rivals.concat(),
        line("keeping going, at junctions,", likeness.plain_guess),
    )
}
