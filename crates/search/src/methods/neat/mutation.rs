//! The changes that a child may undergo: to its weights, its nodes and its links.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use uphill_neural::MOST_LINKS;

use super::Evolution;
use super::genome::{Gene, Genome, History, fresh_weight, tidy};

/// A mutation moves about this many weights, each by up to [`NUDGE`].
const NUDGED_WEIGHTS: f64 = 6.0;
const NUDGE: f64 = 1.5;

/// How many pairs of nodes are tried for one that a new link may join.
const LINK_ATTEMPTS: usize = 20;

impl Genome {
    pub fn mutate(&mut self, rates: &Evolution, history: &mut History, rng: &mut impl Rng) {
        if rng.random_bool(rates.weight_rate) {
            self.nudge_weights(rng);
        }
        if rng.random_bool(rates.node_rate) {
            if rng.random() {
                self.add_node(history, rng)
            } else {
                self.remove_node(rng)
            };
        }
        if rng.random_bool(rates.link_rate) {
            if rng.random() {
                self.add_link(history, rng)
            } else {
                self.remove_link(rng)
            };
        }
    }

    fn nudge_weights(&mut self, rng: &mut impl Rng) {
        let chance = (NUDGED_WEIGHTS / self.genes.len() as f64).min(1.0);
        for gene in &mut self.genes {
            if rng.random_bool(chance) {
                gene.weight = tidy(gene.weight + rng.random_range(-NUDGE..NUDGE));
            }
        }
    }

    /// Puts a node in the middle of a link.
    fn add_node(&mut self, history: &mut History, rng: &mut impl Rng) -> Option<()> {
        let split = *self.genes.choose(rng)?;
        if self.genes.len() >= MOST_LINKS {
            return None;
        }
        let node = history.node_splitting(&split);
        self.genes.retain(|gene| gene.innovation != split.innovation);
        self.insert(history.gene(split.from, node, 1.0));
        self.insert(history.gene(node, split.to, split.weight));
        Some(())
    }

    fn remove_node(&mut self, rng: &mut impl Rng) -> Option<()> {
        let node = *self.hidden_nodes().choose(rng)?;
        self.genes.retain(|gene| gene.to != node);
        self.prune();
        Some(())
    }

    fn add_link(&mut self, history: &mut History, rng: &mut impl Rng) -> Option<()> {
        let hidden = self.hidden_nodes().into_iter();
        let sources: Vec<_> = (0..=self.shape.bias()).chain(hidden.clone()).collect();
        let targets: Vec<_> = self.shape.output_nodes().chain(hidden).collect();
        let pairs = (0..LINK_ATTEMPTS).map(|_| sources.choose(rng).zip(targets.choose(rng)));
        let (&from, &to) = pairs.flatten().find(|&(&from, &to)| self.may_link(from, to))?;
        self.insert(history.gene(from, to, fresh_weight(rng)));
        Some(())
    }

    fn remove_link(&mut self, rng: &mut impl Rng) -> Option<()> {
        let removed = self.genes.choose(rng)?.innovation;
        self.genes.retain(|gene| gene.innovation != removed);
        self.prune();
        Some(())
    }

    fn insert(&mut self, gene: Gene) {
        let place = self.genes.partition_point(|it| it.innovation < gene.innovation);
        self.genes.insert(place, gene);
    }

    fn hidden_nodes(&self) -> Vec<u32> {
        let fed = self.genes.iter().map(|gene| gene.to);
        let hidden: BTreeSet<_> = fed.filter(|&node| node >= self.shape.first_hidden()).collect();
        hidden.into_iter().collect()
    }

    /// Whether there is room for this link, and it would be new and close no loop.
    fn may_link(&self, from: u32, to: u32) -> bool {
        let is_there = self.genes.iter().any(|gene| (gene.from, gene.to) == (from, to));
        let (mut downstream, mut open) = (BTreeSet::from([to]), vec![to]);
        while let Some(node) = open.pop() {
            let fed = self.genes.iter().filter(|gene| gene.from == node).map(|gene| gene.to);
            open.extend(fed.filter(|&node| downstream.insert(node)));
        }
        self.genes.len() < MOST_LINKS && !is_there && !downstream.contains(&from)
    }

    /// Removes the hidden nodes that nothing feeds, or that feed nothing.
    fn prune(&mut self) {
        loop {
            let (feeding, fed): (BTreeSet<_>, BTreeSet<_>) =
                self.genes.iter().map(|gene| (gene.from, gene.to)).unzip();
            let (first_hidden, before) = (self.shape.first_hidden(), self.genes.len());
            let stays =
                |node| node < first_hidden || feeding.contains(&node) && fed.contains(&node);
            self.genes.retain(|gene| stays(gene.from) && stays(gene.to));
            if self.genes.len() == before {
                return;
            }
        }
    }
}
