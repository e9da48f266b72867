//! Plays the games that a peer in another language asks for. `scripts/peer.py` is the other end.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;
use serde_json::json;
use uphill_search::Moments;

use crate::cache::Record;
use crate::domain::numbers;
use crate::pipe::Pipe;
use crate::problem::{Game, Problem};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    /// Trials, each of a point and the number of a block of seeds. The reply has their mean costs.
    Play(Vec<(Vec<f64>, u64)>),
    /// The search's results, by the rule that gave them.
    Answers(BTreeMap<String, Vec<f64>>),
}

/// One search with `games` games a trial. A forbidden point is played as the nearest that is
/// allowed, just as for our methods.
pub fn search(
    file: &'static str,
    problem: &Problem,
    games: u64,
    search: u64,
) -> io::Result<Vec<Record>> {
    let mut task = problem.task(search);
    let space = task.domain.space(None);
    let realize = |point: &[f64]| numbers(&space.realize(&task.domain.point(point)));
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
        trials_left =
            trials_left.checked_sub(trials.len() as u64).expect("a peer keeps its budget");
        let mut batch: Vec<Game> = Vec::new();
        for (point, block) in trials {
            let (point, first) = (realize(&point), super::first_seed(search) + block * games);
            batch.extend((first..first + games).map(|seed| (point.clone(), seed)));
        }
        let costs = task.simulator.play(&batch);
        let means: Vec<_> = costs.chunks(games as usize).map(|it| Moments::of(it).mean()).collect();
        message = pipe.call(&means)?;
    };
    pipe.release();

    let record = |(rule, point): (&String, &Vec<f64>)| {
        let loss = task.simulator.loss(&realize(point));
        Record { variant: format!("{games} games a trial, {rule}"), search, loss }
    };
    Ok(answers.iter().map(record).collect())
}
