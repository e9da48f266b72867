//! Checks a list of links, and puts it in the order of evaluation.

use crate::{Link, MOST_LINKS, Network, Neuron, Shape};

/// Sums of this many, with weights this large, are still far from overflowing when squared.
const MOST_WEIGHT: f64 = 1e9;

/// Why some links make no network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WiringError {
    /// The place of the link that is at fault, if one is.
    pub link: Option<usize>,
    /// What is wrong, in words for a user.
    pub why: String,
}

impl Network {
    /// The network with these links, whose order changes nothing.
    pub fn new(shape: Shape, given: &[Link]) -> Result<Self, WiringError> {
        if (shape.inputs.max(shape.outputs) as usize).max(given.len()) > MOST_LINKS {
            let why = format!("a network may have up to {MOST_LINKS} links, inputs and outputs");
            return Err(WiringError { link: None, why });
        }
        let error = |place: usize, why: &str| {
            let Link(from, to, _) = given[place];
            WiringError { link: Some(place), why: format!("the link from {from} to {to} {why}") }
        };
        for (place, &link) in given.iter().enumerate() {
            check(shape, link).map_err(|why| error(place, why))?;
        }

        let ends = given.iter().flat_map(|link| [link.0, link.1]);
        let mut hidden: Vec<_> = ends.filter(|&node| node >= shape.first_hidden()).collect();
        hidden.sort_unstable();
        hidden.dedup();
        let number = |node| match hidden.binary_search(&node) {
            Ok(place) => shape.first_hidden() + place as u32,
            Err(_) => node,
        };
        let mut places: Vec<_> = (0..given.len()).collect();
        places.sort_by_key(|&place| (given[place].1, given[place].0));
        let sorted = places.iter().map(|&place| given[place]);
        let links: Vec<_> =
            sorted.map(|Link(from, to, weight)| Link(number(from), number(to), weight)).collect();
        let are_twins = |pair: &[Link]| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1);
        if let Some(first) = links.windows(2).position(are_twins) {
            return Err(error(places[first + 1], "is listed twice"));
        }

        let neurons = in_order(shape, hidden.len(), &links)
            .map_err(|link| error(places[link], "closes a loop"))?;
        Ok(Self { shape, links, neurons })
    }
}

fn check(shape: Shape, Link(from, to, weight): Link) -> Result<(), &'static str> {
    if to <= shape.bias() {
        Err("leads into an input or the bias")
    } else if shape.output_nodes().contains(&from) {
        Err("comes from an output")
    } else if weight.abs() <= MOST_WEIGHT {
        Ok(())
    } else {
        Err("has a weight beyond a billion")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Due,
    Open,
    Done,
}

/// Each neuron after all that feed it, by a depth-first walk, or the place of a link in a loop.
fn in_order(shape: Shape, hidden: usize, links: &[Link]) -> Result<Vec<Neuron>, usize> {
    let first = shape.output_nodes().start as usize;
    let mut visits = vec![Visit::Due; shape.first_hidden() as usize + hidden];
    visits[..first].fill(Visit::Done);
    let links_before = |node| links.partition_point(|link| (link.1 as usize) < node);
    let links_into = |node| links_before(node)..links_before(node + 1);

    let (mut neurons, mut open) = (Vec::new(), Vec::new());
    for root in first..visits.len() {
        if visits[root] == Visit::Due {
            open.push((root, links_into(root)));
        }
        while let Some(&mut (node, ref mut unseen)) = open.last_mut() {
            visits[node] = Visit::Open;
            let Some(link) = unseen.next() else {
                visits[node] = Visit::Done;
                neurons.push(Neuron { node, links: links_into(node) });
                open.pop();
                continue;
            };
            let source = links[link].0 as usize;
            match visits[source] {
                Visit::Due => open.push((source, links_into(source))),
                Visit::Open => return Err(link),
                Visit::Done => {}
            }
        }
    }
    Ok(neurons)
}
