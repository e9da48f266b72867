//! What one decision of the look-ahead agent costs, by depth, in the states of one whole game.

use std::hint::black_box;
use std::time::{Duration, Instant};

use uphill_game::Game;
use uphill_pacman::{Episode, Pacman, Setup, State, agent};

fn main() {
    let schema = Pacman::new().schema().clone();
    let settings = |depth| {
        schema.assign(schema.defaults(), [("agent", "lookahead"), ("depth", depth)]).unwrap()
    };
    let mut play = Episode::new(&Setup::new(&settings("6")).unwrap(), 1).unwrap();
    let states = std::iter::from_fn(|| play.tick().cloned());
    let states: Vec<State> = states.filter(|state| state.maze.is_on_tile(state.pacman)).collect();

    println!("| depth | mean | slowest of {} |\n| --- | --- | --- |", states.len());
    for depth in ["3", "6", "12", "18", "30"] {
        let settings = settings(depth);
        let setup = Setup::new(&settings).unwrap();
        let mut agent = agent::create(&setup).unwrap();
        // The best of three passes over the game, which leaves out interruptions.
        let mut times = vec![Duration::MAX; states.len()];
        for _ in 0..3 {
            for (state, time) in states.iter().zip(&mut times) {
                let began = Instant::now();
                black_box(agent.choose(state));
                *time = began.elapsed().min(*time);
            }
        }
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        println!("| {depth} | {mean:.1?} | {:.1?} |", times.iter().max().unwrap());
    }
}
