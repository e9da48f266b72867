//! What the unit has seen, and where it knows that it can go.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::cell::{Cell, Disc};
use crate::cell_set::CellSet;
use crate::map::{CellCounts, Map, Resource};
use crate::path::Grid;

pub struct Knowledge<'a> {
    pub map: &'a Map,
    pub sight: Disc,
    pub unknown: CellSet,
    /// The ground to which the unit knows a way, as of the last [`Knowledge::settle`].
    pub reached: Grid,
    /// For the outcomes only. No strategy reads it.
    pub seen: CellCounts,
    /// The words that hold any of `reached`.
    reached_words: WordSet,
    /// The words in which something is new since the last [`Knowledge::settle`].
    changed: WordSet,
}

/// Some words of a set of cells, each listed once.
struct WordSet {
    list: Vec<usize>,
    is_listed: Vec<bool>,
}

impl<'a> Knowledge<'a> {
    pub fn new(map: &'a Map, sight: i32, start: Cell) -> Self {
        let layout = map.ground.layout;
        let mut knowledge = Self {
            map,
            sight: Disc::new(sight),
            unknown: CellSet::full(layout),
            reached: Grid::empty(layout),
            seen: CellCounts::default(),
            reached_words: WordSet::none_of(layout.words()),
            changed: WordSet::none_of(layout.words()),
        };
        knowledge.reached.set(start, true);
        knowledge.reached_words.add(layout.place(start) / 64);
        knowledge.look(start);
        knowledge
    }

    /// Sees every cell in range. Nothing blocks sight.
    pub fn look(&mut self, from: Cell) {
        self.unknown.layout.disc(&self.sight, from, |word, mask| {
            let new = self.unknown[word] & mask;
            if new != 0 {
                self.unknown[word] ^= new;
                self.seen.ground += (new & self.map.mainland[word]).count_ones();
                self.seen.edges += (new & self.map.edges[word]).count_ones();
                self.changed.add(word);
            }
        });
    }

    /// Works out where the unit can now go. Returns the words in which anything was seen or reached
    /// since the last time.
    pub fn settle(&mut self) -> Vec<usize> {
        let known_ground = |word| self.map.ground[word] & !self.unknown[word];
        self.reached.flood(&mut self.changed.list.clone(), known_ground, |word, _| {
            self.reached_words.add(word);
            self.changed.add(word);
        });
        self.changed.take()
    }

    /// Any reached cell, each as likely as another.
    pub fn anywhere(&self, rng: &mut ChaCha8Rng) -> Cell {
        let (words, layout) = (&self.reached_words.list, self.unknown.layout);
        loop {
            let word = words[rng.random_range(0..words.len() as u32) as usize];
            let cell = layout.first(word) + Cell::new(rng.random_range(0..64), 0);
            if self.reached.has(cell) {
                return cell;
            }
        }
    }

    /// The share of a resource's cells that have been seen.
    pub fn share_of(&self, Resource { center, disc }: &Resource) -> f64 {
        f64::from(disc.area - self.unknown.count_in(disc, *center)) / f64::from(disc.area)
    }
}

impl WordSet {
    fn none_of(words: usize) -> Self {
        Self { list: Vec::new(), is_listed: vec![false; words] }
    }

    fn add(&mut self, word: usize) {
        if !self.is_listed[word] {
            self.is_listed[word] = true;
            self.list.push(word);
        }
    }

    fn take(&mut self) -> Vec<usize> {
        for &word in &self.list {
            self.is_listed[word] = false;
        }
        std::mem::take(&mut self.list)
    }
}
