//! Runs of values by spot that line up with cache lines, and a way to fetch those early.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::track::{CHUNK, PAGE, Spot};

pub const CHUNKS_PER_PAGE: usize = PAGE / CHUNK;

/// A number for each of a chunk's spots: one cache line, and one vector.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Chunk(pub [i32; CHUNK]);

impl Chunk {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

/// A hint that a value will soon be read, which stable Rust can give only on x86.
#[inline(always)]
pub fn prefetch<S: Simd, T>(simd: S, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const i8) {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        hint(sse2, std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, value);
}

/// A value for each spot of a page.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Page<T>(pub [T; PAGE]);

impl<T: Copy + Default> Default for Page<T> {
    fn default() -> Self {
        Self([T::default(); _])
    }
}

impl<T: Copy> Page<T> {
    #[inline(always)]
    pub fn at(&self, spot: Spot) -> T {
        self.0[spot.index() % PAGE]
    }

    /// Four values in a row, from a slot that leaves room for them.
    #[inline(always)]
    pub fn four(&self, slot: u8) -> &[T; 4] {
        self.0[usize::from(slot).min(PAGE - 4)..].first_chunk().expect("there is room")
    }
}
