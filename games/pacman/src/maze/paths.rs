//! The length of the shortest walk between every two nodes of a maze.

use std::collections::VecDeque;

use super::geometry::Node;

/// A square table with a row for each node. No walk is as long as 256.
#[derive(Default)]
pub struct Paths {
    nodes: usize,
    lengths: Vec<u8>,
}

impl Paths {
    /// Searches from the junctions only. A walk from any other node either stays in its corridor
    /// or leaves by one of the two ends, which is many times quicker to work out.
    pub fn new<I: Iterator<Item = Node>>(
        nodes: usize,
        junctions: &[Node],
        corridors: &[Vec<Node>],
        neighbours: impl Fn(Node) -> I,
    ) -> Self {
        let mut paths = Self { nodes, lengths: vec![u8::MAX; nodes * nodes] };
        for &junction in junctions {
            paths.search_from(junction, &neighbours);
        }
        for corridor in corridors {
            paths.fill_corridor(corridor);
        }
        paths
    }

    #[inline]
    pub fn from(&self, node: Node) -> &[u8] {
        &self.lengths[node.index() * self.nodes..][..self.nodes]
    }

    fn row_mut(&mut self, node: Node) -> &mut [u8] {
        &mut self.lengths[node.index() * self.nodes..][..self.nodes]
    }

    fn search_from<I: Iterator<Item = Node>>(
        &mut self,
        start: Node,
        neighbours: impl Fn(Node) -> I,
    ) {
        let row = self.row_mut(start);
        row[start.index()] = 0;
        let mut frontier = VecDeque::from([start]);
        while let Some(node) = frontier.pop_front() {
            for next in neighbours(node) {
                if row[next.index()] == u8::MAX {
                    row[next.index()] = row[node.index()] + 1;
                    frontier.push_back(next);
                }
            }
        }
    }

    fn fill_corridor(&mut self, corridor: &[Node]) {
        let length = corridor.len() - 1;
        let [from_first, from_last] = [0, length].map(|end| self.from(corridor[end]).to_vec());
        for (offset, &node) in corridor.iter().enumerate().take(length).skip(1) {
            let (to_first, to_last) = (offset as u8, (length - offset) as u8);
            let row = self.row_mut(node);
            for (cell, (first, last)) in row.iter_mut().zip(from_first.iter().zip(&from_last)) {
                *cell = first.saturating_add(to_first).min(last.saturating_add(to_last));
            }
            for (other_offset, other) in corridor.iter().enumerate() {
                row[other.index()] = row[other.index()].min(offset.abs_diff(other_offset) as u8);
            }
        }
    }
}
