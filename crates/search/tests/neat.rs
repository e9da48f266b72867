//! `neat` on XOR, which no network without a hidden node can learn.

use std::sync::Arc;

use uphill_neural::{Network, Shape};
use uphill_search::{
    Ask, Context, Dimension, Evaluation, Method, Methods, Range, Request, Results, Seeds, Space,
};

const CASES: [([f64; 2], f64); 4] =
    [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 0.0)];

fn neat(population: i64, start: u64) -> Box<dyn Method> {
    neat_after(Vec::new(), population, start)
}

fn neat_after(earlier: Vec<Evaluation>, population: i64, start: u64) -> Box<dyn Method> {
    let range = Range::Network(Shape { inputs: 2, outputs: 1 });
    let space = Arc::new(Space::new(vec![Dimension { name: String::new(), range, start: None }]));
    let plain = Context::new(&space, space.middle(), Seeds::new(0).search("", "neat", start).rng);
    let kind = Methods::default().find("neat").unwrap().clone();
    let mut options = kind.default_options();
    let place = kind.info.options.iter().position(|it| it.name == "population").unwrap();
    options.set(place, population.into());
    kind.factory.build(Context { options, earlier, ..plain })
}

/// Plays a generation, and gives its networks.
fn generation(method: &mut dyn Method, merit: impl Fn(&Network) -> f64) -> Vec<Network> {
    let mut networks = Vec::new();
    while let Ask::Play(Request { point, .. }) = method.ask() {
        networks.push(Network::parse(point[0].as_text().unwrap()).unwrap());
    }
    for network in &networks {
        method.tell(Results { merits: &[merit(network)], outcomes: &[] });
    }
    networks
}

fn errors(network: &Network) -> [f64; 4] {
    let mut values = Vec::new();
    CASES.map(|(inputs, right)| {
        (0.5 + 0.5 * network.evaluate(&inputs, &mut values)[0] - right).abs()
    })
}

/// NEAT's authors report 32 generations of 150 on average, and no failure, with this fitness.
#[test]
fn it_solves_xor_as_fast_as_its_authors_report() {
    let fitness = |network: &Network| (4.0 - errors(network).iter().sum::<f64>()).powi(2);
    let solves = |network: &Network| errors(network).iter().all(|&error| error < 0.5);
    let solve = |start| {
        let mut method = neat(150, start);
        (1..=300).find(|_| generation(&mut *method, fitness).iter().any(solves)).unwrap_or(300)
    };
    let generations: Vec<u32> = (0..100).map(solve).collect();
    let (mean, most) = (generations.iter().sum::<u32>() as f64 / 100.0, generations.iter().max());
    println!("XOR took {mean} generations on average, and at most {most:?}");
    assert!(mean <= 35.0 && most < Some(&300));
}

/// A failure here means that stored studies would resume with other networks: raise the method's
/// version, or undo the change.
#[test]
fn an_evolution_is_pinned() {
    let mut method = neat(20, 0);
    for _ in 0..20 {
        generation(&mut *method, |network| -errors(network).iter().sum::<f64>());
    }
    let best = r#"{"inputs":2,"outputs":1,"links":[[1,3,-3.29],[4,3,-6.04],[6,3,5.34],[1,4,2.62],[5,4,0.27],[2,5,2.84],[0,6,2.07]]}"#;
    assert_eq!(method.best().0[0].to_string(), best);
}

#[test]
fn structure_grows_and_shrinks_with_what_is_rewarded() {
    let mut method = neat(30, 0);
    let mut evolve = |sign: f64| {
        for _ in 0..150 {
            let networks = generation(&mut *method, |it| sign * it.links().len() as f64);
            assert_eq!(networks.len(), 30);
        }
        let best = Network::parse(method.best().0[0].as_text().unwrap()).unwrap();
        (best.hidden_nodes().len(), best.links().len())
    };
    let (nodes, links) = evolve(1.0);
    assert!(nodes > 10 && links > 3 + nodes, "{nodes} nodes and {links} links");
    assert_eq!(evolve(-1.0), (0, 0));
}

#[test]
fn an_evolution_goes_on_from_an_earlier_ones_last_networks() {
    let size = |network: &Network| network.links().len() as f64;
    let mut first = neat(10, 0);
    let last = (0..40).map(|_| generation(&mut *first, size)).last().unwrap();
    let evaluation = |network: &Network| Evaluation {
        point: [network.to_json().as_str().into()].into(),
        seed: 0,
        merits: vec![size(network)],
        outcomes: Vec::new(),
    };
    let mut second = neat_after(last.iter().map(evaluation).collect(), 10, 1);
    assert!(generation(&mut *second, size).iter().rev().eq(&last));
    let largest = |networks: &[Network]| networks.iter().map(size).fold(0.0, f64::max);
    let later = (0..20).map(|_| generation(&mut *second, size)).last().unwrap();
    assert!(largest(&later) > largest(&last));
}
