//! The slopes along the corridor that she is in, which each lane keeps close at hand.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::track::{CHUNK, MOST_CHUNKS, Spot};

/// A number for each of a chunk's spots: one cache line, and one vector.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Chunk(pub [i32; CHUNK]);

impl Chunk {
    pub fn split(numbers: &[i32]) -> impl Iterator<Item = Self> {
        numbers.as_chunks().0.iter().copied().map(Self)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }

    /// A hint that it will soon be loaded, which stable Rust can give only on x86.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = simd.level().as_sse2() {
            fearless_simd::kernel!(
                #[inline(always)]
                fn hint(sse2: Sse2, chunk: &Chunk) {
                    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                    _mm_prefetch::<_MM_HINT_T0>(chunk.0.as_ptr().cast());
                }
            );
            hint(sse2, self);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = simd;
    }
}

const SLOTS: usize = MOST_CHUNKS * CHUNK;

/// Where a window keeps a spot.
#[derive(Clone, Copy, Default)]
pub struct Slot(u8);

impl Slot {
    /// Beyond all spots, where every slope is 0.
    pub const LEVEL: Self = Self(SLOTS as u8);

    #[inline(always)]
    pub fn of(spot: Spot) -> Self {
        Self((spot.index() % SLOTS) as u8)
    }
}

/// One field's slopes along a corridor.
#[derive(Clone)]
#[repr(align(64))]
pub struct Slopes([i32; SLOTS + 1]);

impl Default for Slopes {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Slopes {
    #[inline(always)]
    pub fn at(&self, slot: Slot) -> i32 {
        self.0[usize::from(slot.0)]
    }

    /// The part for a chunk of the track.
    #[inline(always)]
    pub fn chunk_mut(&mut self, chunk: usize) -> &mut [i32; CHUNK] {
        &mut self.0.as_chunks_mut().0[chunk % MOST_CHUNKS]
    }
}

#[derive(Clone, Default)]
pub struct Window {
    /// Twice the slope, plus one where a pill lies.
    pub pills: Slopes,
    pub power_pills: Slopes,
    pub junctions: Slopes,
}
