//! A set of pills as the edges of its runs of consecutive ranks.

/// A bit for each rank at which a run starts, or just before which one ends.
#[derive(Clone, Copy, Default)]
pub struct Edges([u64; 4]);

/// Edges in rising order, so starts and ends take turns.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct EdgeList {
    len: u8,
    /// With room to write a whole word's worth after any length.
    ranks: [u8; 255 + 64],
}

impl Edges {
    #[inline(always)]
    pub fn toggle(&mut self, rank: u8) {
        self.0[usize::from(rank / 64)] ^= 1 << (rank % 64);
    }

    #[inline(always)]
    pub fn list(&self, list: &mut EdgeList) {
        let mut len = 0;
        for (base, mut bits) in [0, 64, 128, 192].into_iter().zip(self.0) {
            let room = &mut list.ranks[usize::from(len)..][..64];
            len += bits.count_ones() as u8;
            // Writing eight at a time, wanted or not, saves a branch that is hard to predict.
            for eight in room.as_chunks_mut::<8>().0 {
                for rank in eight {
                    *rank = (base + bits.trailing_zeros()) as u8;
                    bits &= bits.wrapping_sub(1);
                }
                if bits == 0 {
                    break;
                }
            }
        }
        list.len = len;
    }
}

impl EdgeList {
    #[inline(always)]
    pub fn runs(&self) -> &[[u8; 2]] {
        self.ranks[..self.len.into()].as_chunks().0
    }
}

impl Default for EdgeList {
    fn default() -> Self {
        Self { len: 0, ranks: [0; _] }
    }
}
