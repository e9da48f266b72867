//! A network as NEAT breeds it: links with innovation numbers, by which two genomes line up.

use std::collections::BTreeMap;
use std::iter;

use rand::{Rng, RngExt};
use uphill_game::Value;
use uphill_neural::{Link, Network, Shape};

/// What a mean difference of 1 in the common links' weights counts for, beside one unmatched link.
const WEIGHT_DISTANCE: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Gene {
    pub innovation: u64,
    pub from: u32,
    pub to: u32,
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub struct Genome {
    pub shape: Shape,
    /// By innovation number. They make no loop.
    pub genes: Vec<Gene>,
}

/// Gives the same new structure the same number, in whichever genome it arises.
pub struct History {
    innovations: BTreeMap<(u32, u32), u64>,
    /// The node that splits a link, by the link's innovation number.
    splits: BTreeMap<u64, u32>,
    next_innovation: u64,
    next_node: u32,
}

impl Genome {
    /// No hidden nodes, and a link of random weight from each input and the bias to each output.
    pub fn minimal(history: &mut History, shape: Shape, rng: &mut impl Rng) -> Self {
        let ends = shape.output_nodes().flat_map(|to| (0..=shape.bias()).map(move |it| (it, to)));
        let genes = ends.map(|(from, to)| history.gene(from, to, fresh_weight(rng)));
        Self { shape, genes: genes.collect() }
    }

    /// The genome of a network that was bred elsewhere.
    pub fn of(network: &Network, history: &mut History) -> Self {
        history.next_node = history.next_node.max(network.hidden_nodes().end);
        let links = network.links().iter();
        let mut genes: Vec<_> = links.map(|link| history.gene(link.0, link.1, link.2)).collect();
        genes.sort_by_key(|gene| gene.innovation);
        Self { shape: network.shape(), genes }
    }

    /// A child with this, the fitter parent's, links. One that both have takes either's weight.
    pub fn cross(&self, other: &Self, rng: &mut impl Rng) -> Self {
        let inherit = |(own, twin): (&Gene, Option<&Gene>)| match twin {
            Some(twin) if rng.random() => *twin,
            _ => *own,
        };
        Self { shape: self.shape, genes: self.line_up(other).map(inherit).collect() }
    }

    /// NEAT's compatibility distance, with excess and disjoint links counting alike.
    pub fn distance(&self, other: &Self) -> f64 {
        let gaps = self.line_up(other).filter_map(|(own, twin)| Some(own.weight - twin?.weight));
        let (common, sum) = gaps.fold((0, 0.0), |(count, sum), gap| (count + 1, sum + gap.abs()));
        let unmatched = self.genes.len() + other.genes.len() - 2 * common;
        unmatched as f64 + WEIGHT_DISTANCE * sum / common.max(1) as f64
    }

    /// Each gene, beside the other's of the same innovation.
    fn line_up<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Gene, Option<&'a Gene>)> {
        let mut others = other.genes.iter().peekable();
        self.genes.iter().map(move |own| {
            let up_to_own = iter::from_fn(|| others.next_if(|it| it.innovation <= own.innovation));
            (own, up_to_own.last().filter(|twin| twin.innovation == own.innovation))
        })
    }

    /// The network's JSON.
    pub fn value(&self) -> Value {
        let links: Vec<_> = self.genes.iter().map(|it| Link(it.from, it.to, it.weight)).collect();
        let network = Network::new(self.shape, &links).expect("mutations keep a genome sound");
        network.to_json().as_str().into()
    }
}

impl History {
    pub fn new(shape: Shape) -> Self {
        let (innovations, splits) = Default::default();
        Self { innovations, splits, next_innovation: 0, next_node: shape.first_hidden() }
    }

    pub fn gene(&mut self, from: u32, to: u32, weight: f64) -> Gene {
        let innovation = *self.innovations.entry((from, to)).or_insert_with(|| {
            self.next_innovation += 1;
            self.next_innovation
        });
        Gene { innovation, from, to, weight }
    }

    pub fn node_splitting(&mut self, gene: &Gene) -> u32 {
        *self.splits.entry(gene.innovation).or_insert_with(|| {
            self.next_node += 1;
            self.next_node - 1
        })
    }

    /// Forgets all but the links that the `living` have, so that it does not grow with time.
    pub fn begin_generation<'a>(&mut self, living: impl Iterator<Item = &'a Genome>) {
        self.splits.clear();
        self.innovations.clear();
        for gene in living.flat_map(|genome| &genome.genes) {
            self.innovations.insert((gene.from, gene.to), gene.innovation);
        }
    }
}

pub fn fresh_weight(rng: &mut impl Rng) -> f64 {
    tidy(rng.random_range(-1.0..1.0))
}

/// A weight in bounds, and in hundredths to keep its text short.
pub fn tidy(weight: f64) -> f64 {
    const MOST: f64 = 8.0;
    (weight.clamp(-MOST, MOST) * 100.0).round() / 100.0 + 0.0
}
