//! Sets of lanes, and arrays with a value for each lane.

use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut};

use fearless_simd::{Simd, SimdBase, SimdMask, f32x16, i16x16, i32x16, mask16x16};

/// How many games a batch plays at once.
pub const LANES: usize = 64;
/// Vectors have this many lanes on every instruction set, in as many registers as that takes.
pub const WIDTH: usize = 16;
const BLOCKS: usize = LANES / WIDTH;

#[derive(Clone, Copy, Debug)]
pub struct Lane(usize);

impl Lane {
    pub fn block(self) -> Block {
        Block(self.0 / WIDTH)
    }
}

/// The lanes that share a vector.
#[derive(Clone, Copy, Debug)]
pub struct Block(usize);

impl Block {
    #[inline(always)]
    pub fn lanes_where<S: Simd>(self, mask: mask16x16<S>) -> LaneSet {
        LaneSet(mask.to_bitmask() << (self.0 * WIDTH))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LaneSet(u64);

impl LaneSet {
    pub fn only(lane: Lane) -> Self {
        Self(1 << lane.0)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first_missing(self) -> Option<Lane> {
        let lane = self.0.trailing_ones() as usize;
        if lane < LANES { Some(Lane(lane)) } else { None }
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: Lane) {
        self.0 |= 1 << lane.0;
    }

    #[inline(always)]
    pub fn insert_if(&mut self, lane: Lane, condition: bool) {
        self.0 |= u64::from(condition) << lane.0;
    }

    #[inline(always)]
    pub fn remove(&mut self, lane: Lane) {
        self.0 &= !(1 << lane.0);
    }

    /// The blocks that have a lane in the set.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        (0..BLOCKS).filter(move |block| (self.0 >> (block * WIDTH)) as u16 != 0).map(Block)
    }
}

impl Iterator for LaneSet {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        if self.0 == 0 {
            return None;
        }
        let lane = Lane(self.0.trailing_zeros() as usize);
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl BitAnd for LaneSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A value for each lane.
#[derive(Clone)]
#[repr(align(64))]
pub struct Column<T>([T; LANES]);

impl<T: Clone> Column<T> {
    pub fn filled(value: T) -> Self {
        Self(std::array::from_fn(|_| value.clone()))
    }
}

impl<T> Column<T> {
    #[inline(always)]
    pub fn block(&self, block: Block) -> &[T; WIDTH] {
        &self.0.as_chunks().0[block.0 % BLOCKS]
    }

    #[inline(always)]
    pub fn block_mut(&mut self, block: Block) -> &mut [T; WIDTH] {
        &mut self.0.as_chunks_mut().0[block.0 % BLOCKS]
    }
}

impl<T: Clone + Default> Default for Column<T> {
    fn default() -> Self {
        Self::filled(T::default())
    }
}

impl<T> Index<Lane> for Column<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, lane: Lane) -> &T {
        &self.0[lane.0 % LANES]
    }
}

impl<T> IndexMut<Lane> for Column<T> {
    #[inline(always)]
    fn index_mut(&mut self, lane: Lane) -> &mut T {
        &mut self.0[lane.0 % LANES]
    }
}

/// A number that vectors can hold.
pub trait Element: Sized {
    type Vector<S: Simd>: SimdBase<S, Element = Self, Array = [Self; WIDTH]>;
}

impl Element for i16 {
    type Vector<S: Simd> = i16x16<S>;
}

impl Element for i32 {
    type Vector<S: Simd> = i32x16<S>;
}

impl Element for f32 {
    type Vector<S: Simd> = f32x16<S>;
}

impl<T: Element> Column<T> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, block: Block) -> T::Vector<S> {
        SimdBase::load_array_ref(simd, self.block(block))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, block: Block, vector: T::Vector<S>) {
        vector.store_array(self.block_mut(block));
    }
}

impl Column<[i32; 2]> {
    #[inline(always)]
    pub fn load_pairs<S: Simd>(&self, simd: S, block: Block) -> (i32x16<S>, i32x16<S>) {
        let halves = self.block(block).as_flattened().as_chunks().0;
        i32x16::load_array_ref(simd, &halves[0]).deinterleave(halves[1])
    }
}

impl Column<[i16; 4]> {
    #[inline(always)]
    pub fn load_fours<S: Simd>(&self, simd: S, block: Block) -> [i16x16<S>; 4] {
        let quarters = self.block(block).as_flattened().as_chunks().0;
        let (even, odd) = i16x16::load_array_ref(simd, &quarters[0]).deinterleave(quarters[1]);
        let (more_even, more_odd) =
            i16x16::load_array_ref(simd, &quarters[2]).deinterleave(quarters[3]);
        let ((first, third), (second, fourth)) =
            (even.deinterleave(more_even), odd.deinterleave(more_odd));
        [first, second, third, fourth]
    }
}
