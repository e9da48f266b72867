//! A feed-forward neural network of any shape: what `neat` evolves, a game plays by, and the report
//! draws.
//!
//! A [`Network`] has no layers, only [`Link`]s between numbered nodes: the inputs, a bias that is
//! always 1, the outputs, and then the hidden nodes. It gives the same bits on every processor.
//!
//! ```
//! use uphill_neural::{Link, Network, Shape};
//!
//! // Nodes 0 and 1 are the inputs, 2 is the bias, and 3 is the output: "both are on".
//! let links = [Link(0, 3, 4.0), Link(1, 3, 4.0), Link(2, 3, -6.0)];
//! let network = Network::new(Shape { inputs: 2, outputs: 1 }, &links).unwrap();
//! let mut values = Vec::new();
//! assert!(network.evaluate(&[1.0, 1.0], &mut values)[0] > 0.9);
//! assert!(network.evaluate(&[1.0, 0.0], &mut values)[0] < -0.9);
//! assert_eq!(Network::parse(&network.to_json()), Ok(network));
//! ```

mod json;
mod wiring;

use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use wiring::WiringError;

/// The most links in a network, and the most inputs or outputs.
pub const MOST_LINKS: usize = 10_000;

/// The node that a link comes from, the node that it leads to, and its weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a link like [0, 21, -1.5]")]
pub struct Link(pub u32, pub u32, pub f64);

/// How many values a network takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// How many values it takes, without the bias.
    pub inputs: u32,
    /// How many values it gives.
    pub outputs: u32,
}

/// Weighted links without loops, checked and put in the order of evaluation.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    shape: Shape,
    /// By the node that they lead to, and then by the one that they come from.
    links: Vec<Link>,
    /// The outputs and the hidden nodes, each after all that feed it.
    neurons: Vec<Neuron>,
}

#[derive(Clone, Debug, PartialEq)]
struct Neuron {
    node: usize,
    links: Range<usize>,
}

impl Shape {
    /// The number of the node that is always 1.
    pub fn bias(self) -> u32 {
        self.inputs
    }

    /// The numbers of the output nodes.
    pub fn output_nodes(self) -> Range<u32> {
        self.bias() + 1..self.first_hidden()
    }

    /// The lowest number that a hidden node can have.
    pub fn first_hidden(self) -> u32 {
        self.inputs + 1 + self.outputs
    }
}

impl Network {
    /// How many values it takes and gives.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Its links, by the node that they lead to and then by the one that they come from.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Hidden nodes are numbered without gaps, whatever numbers they were given.
    pub fn hidden_nodes(&self) -> Range<u32> {
        self.shape.first_hidden()..self.nodes() as u32
    }

    /// For each node, the most links on a way to it.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes()];
        for Neuron { node, links } in &self.neurons {
            let sources = self.links[links.clone()].iter().map(|link| depths[link.0 as usize]);
            depths[*node] = sources.max().unwrap_or(0) + 1;
        }
        depths
    }

    /// The outputs, each between -1 and 1. `values` is room to work in, to be used again.
    pub fn evaluate<'a>(&self, inputs: &[f64], values: &'a mut Vec<f64>) -> &'a [f64] {
        let bias = self.shape.bias() as usize;
        values.resize(self.nodes(), 0.0);
        values[..bias].copy_from_slice(inputs);
        values[bias] = 1.0;
        for Neuron { node, links } in &self.neurons {
            let links = self.links[links.clone()].iter();
            let sum = links.map(|&Link(from, _, weight)| weight * values[from as usize]).sum();
            values[*node] = squash(sum);
        }
        &values[bias + 1..self.shape.first_hidden() as usize]
    }

    fn nodes(&self) -> usize {
        self.shape.bias() as usize + 1 + self.neurons.len()
    }
}

/// A sigmoid as steep as NEAT's, in arithmetic that every processor rounds alike. It passes through
/// 0, so that a node put into a link changes little.
fn squash(sum: f64) -> f64 {
    let steep = 2.5 * sum;
    steep / (1.0 + steep * steep).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_node_is_worked_out_before_those_that_it_feeds() {
        // Node 7 is a copy of node 90, which is "and". The output is "or, but not node 7".
        let text = r#"{"inputs": 2, "outputs": 1, "links": [
            [0, 3, 4], [1, 3, 4], [2, 3, -6], [7, 3, -4],
            [90, 7, 4], [0, 90, 4], [1, 90, 4], [2, 90, -6]]}"#;
        let network = Network::parse(text).unwrap();
        assert_eq!((network.hidden_nodes(), network.depths()), (4..6, vec![0, 0, 0, 3, 2, 1]));
        for (inputs, xor) in [([0., 0.], -1.), ([0., 1.], 1.), ([1., 0.], 1.), ([1., 1.], -1.)] {
            assert!((network.evaluate(&inputs, &mut Vec::new())[0] - xor).abs() < 0.03);
        }
        assert_eq!(Network::parse(&network.to_json()), Ok(network));
    }
}
