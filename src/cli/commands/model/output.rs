//! What `uphill model` prints.

use std::io;

use uphill_analysis::numbers::{count, p_value};
use uphill_analysis::words::{counted, plain};
use uphill_player::{Feature, HitStats, Scorecard, SignTest, StyleMatch, Verdict, Weights};

use super::{Predictor, Recorded};
use crate::cli::terminal::{self, columns, print_table};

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
        let hits = [&card.all, &card.junctions].into_iter().flat_map(cells);
        [predictor.name().to_owned()].into_iter().chain(hits).collect()
    });
    let header = ["predictor", "all moves", "run", "longest", "junctions", "run", "longest"];
    print_table(&columns(header, rows))?;

    let weights = Feature::ALL.map(|it| format!("{}={}", it.setting().name, fitted.0[it]));
    terminal::print(format_args!(
        "\nA run is of right predictions: its mean length ± the standard deviation.\n\
         `fitted` predicts each half of the moves by weights that were fitted to the other half.\n\
         Fitted to all:\n  {}\n\n{}",
        weights.join(" "),
        evidence(&StyleMatch::of(&games)),
    ))?;
    if recorded.len() > 1 {
        terminal::print("\n")?;
        let header = ["recording", "moves", "keep going", "fitted", "style"];
        print_table(&columns(header, recorded.iter().map(|game| row(game, predictors))))?;
    }
    Ok(())
}

fn cells(hits: &HitStats) -> [String; 3] {
    let sd = hits.runs.sd().map(|sd| format!(" ± {sd:.2}")).unwrap_or_default();
    [accuracy(hits), format!("{:.2}{sd}", hits.mean_run()), count(hits.longest_run)]
}

fn accuracy(hits: &HitStats) -> String {
    if hits.moves == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * hits.accuracy()) }
}

fn row(game: &Recorded, predictors: &[Predictor]) -> Vec<String> {
    let shown = predictors.iter().filter(|it| !matches!(it, Predictor::Fixed(..)));
    let scores = shown.map(|predictor| {
        accuracy(&Scorecard::of([&*game.moves], |place, it| predictor.predict(place, it)).all)
    });
    let start = [plain(&game.name), count(game.moves.len() as u64)];
    start.into_iter().chain(scores).chain([verdict(&StyleMatch::of(&[&game.moves]))]).collect()
}

fn verdict(matched: &StyleMatch) -> String {
    let nearest = matched.nearest.name();
    match matched.verdict {
        Verdict::Sure => format!("{nearest}, clearly"),
        Verdict::Close => {
            let close = matched.rivals.iter().filter(|(_, test)| !test.is_clear());
            let close: Vec<_> = close.map(|(rival, _)| rival.name()).collect();
            format!("{nearest}, but it could be {}", close.join(" or "))
        }
        Verdict::TooShort => format!("too short to tell (nearest: {nearest})"),
        Verdict::FitsNone => format!("none fits (nearest: {nearest})"),
    }
}

fn evidence(matched: &StyleMatch) -> String {
    let line = |rival: &str, test: SignTest| {
        let (won, lost, p) = (count(test.won), count(test.lost), p_value(test.p_value()));
        format!("  than {rival} in {won}, and worse in {lost} ({p})\n")
    };
    let rivals = matched.rivals.map(|(rival, test)| line(rival.name(), test));
    format!(
        "Style: {}.\nBy stretches of {} moves, {} predicts better\n{}{}",
        verdict(matched),
        StyleMatch::STRETCH,
        matched.nearest.name(),
        rivals.concat(),
        line("keeping going, at junctions,", matched.plain_guess),
    )
}
