//! A game that costs nothing, and a worker's answers to its tasks.

use std::sync::Arc;

use fastrand::Rng;
use uphill_game::{Domain, Engine, Game, Kind, Outcome, Schema, Setting, Settings, Value};
use uphill_proto::wire::task::Work;
use uphill_proto::wire::task_result::Result as Answer;
use uphill_study::{Catalog, Plan};

struct Dice(Schema);

impl Game for Dice {
    fn schema(&self) -> &Schema {
        &self.0
    }

    /// So that workers drive its searches.
    fn lanes(&self, _: &Settings) -> usize {
        2
    }

    fn engine(&self) -> Box<dyn Engine> {
        unreachable!("the core plays nothing")
    }
}

pub fn catalog() -> Catalog {
    let setting = |name: &str| Setting {
        name: name.into(),
        about: String::new(),
        domain: Domain::Int { min: 0, max: 100 },
        default: Value::Int(6),
    };
    Catalog::new(vec![Arc::new(Dice(Schema {
        name: "dice".into(),
        about: String::new(),
        rules: 1,
        settings: vec![setting("sides"), setting("lean"), setting("shake"), setting("wobble")],
        outcomes: vec![Outcome { name: "score".into(), about: String::new(), kind: Kind::Int }],
    }))])
}

/// The first draws from neighbouring seeds are related, so a seed is mixed first.
fn scrambled(seed: u64) -> Rng {
    Rng::with_seed(seed).fork().fork()
}

/// An honest worker's `bias` is 0.
pub fn answers(plan: &Plan, work: Work, bias: i64) -> Vec<Answer> {
    let roll = |settings: &[Value], seed: u64| {
        let [sides, lean, shake, wobble] = [0, 1, 2, 3].map(|it| settings[it].as_int().unwrap());
        // The last two settings add noise, and leave the mean alone.
        let reach = shake + wobble;
        let noise = scrambled(seed ^ (reach as u64) << 53).i64(-reach..=reach);
        scrambled(!seed).i64(0..sides + lean) + noise + bias
    };
    match work {
        Work::Batch(batch) => {
            let (settings, first) = batch.first.unwrap().into_parts().unwrap();
            let games =
                (first..first + batch.games).map(|seed| vec![Value::Int(roll(&settings, seed))]);
            vec![Answer::Batch(games.collect::<Vec<_>>().as_slice().into())]
        }
        Work::Search(search) => {
            let id = search.id.unwrap().into();
            let mut driver = plan.driver(id, search.budget);
            for piece in search.history.unwrap().pieces {
                driver.recall(&piece.try_into().unwrap());
            }
            while let Some(games) = driver.take(u64::MAX) {
                let settings = plan.design.settings(id.arm, &games.point);
                for game in 0..games.count {
                    driver.score(games.number + game, roll(&settings, games.seed + game) as f64);
                }
            }
            driver.forget_pieces_before(search.first_piece);
            let pieces = driver.take_pieces();
            let count = if search.one_piece { 1 } else { pieces.len() };
            pieces[..count].iter().map(|piece| Answer::Piece(piece.into())).collect()
        }
    }
}
