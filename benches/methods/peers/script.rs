//! Plays the games that a peer in another language asks for. `scripts/peer.py` is the other end.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;
use serde_json::json;

use crate::cache::Record;
use crate::domain::numbers;
use crate::pipe::Pipe;
use crate::problem::{Game, Problem};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    /// Trials, each of a point and the number of a block of seeds. The reply has each one's mean
    /// cost, or null if it is forbidden, which uses up no games.
    Play(Vec<(Vec<f64>, u64)>),
    /// The search's results, by the rule that gave them. One that is forbidden yields to `best`.
    Answers(BTreeMap<String, Vec<f64>>),
}

/// One search with `games` games a trial.
pub fn search(
    file: &'static str,
    problem: &Problem,
    games: u64,
    search: u64,
) -> io::Result<Vec<Record>> {
    let mut task = problem.task(search);
    let space = task.domain.space(None);
    let admit = |point: &[f64]| space.admit(&task.domain.point(point)).ok().map(|it| numbers(&it));
    let mut trials_left = problem.budget / games;

    let mut pipe = Pipe::open(file)?;
    let mut message = pipe.call(&json!({
        "domain": task.domain,
        "baseline": task.baseline,
        "trials": trials_left,
        "seed": search,
    }))?;
    let answers = loop {
        let trials = match message {
            Message::Play(trials) => trials,
            Message::Answers(answers) => break answers,
        };
        let points: Vec<_> = trials.iter().map(|(point, _)| admit(point)).collect();
        let mut batch: Vec<Game> = Vec::new();
        for (point, (_, block)) in points.iter().zip(&trials) {
            let Some(point) = point else { continue };
            trials_left = trials_left.checked_sub(1).expect("a peer keeps to its budget");
            let first = super::first_seed(search) + block * games;
            batch.extend((first..first + games).map(|seed| (point.clone(), seed)));
        }
        let costs = task.simulator.play(&batch);
        let mut means =
            costs.chunks(games as usize).map(|it| it.iter().sum::<f64>() / games as f64);
        let reply: Vec<_> =
            points.iter().map(|it| it.as_ref().and_then(|_| means.next())).collect();
        message = pipe.call(&reply)?;
    };
    pipe.release();

    let record = |(rule, point): (&String, &Vec<f64>)| {
        let point = admit(point).or_else(|| admit(&answers["best"])).expect("an allowed answer");
        let loss = task.simulator.loss(&point);
        Record { variant: format!("{games} games a trial, {rule}"), search, loss }
    };
    Ok(answers.iter().map(record).collect())
}
